import { gzipSync } from 'node:zlib';
import { createTransport } from 'nodemailer';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../../agents/mobile/appium-server.ts';
import { load } from '../../support/hub.ts';
import { hubWith, order, receive, startSender } from '../../support/sender.ts';
import { json } from '../../support/server.ts';

const sender = await startSender();
const { app, systems, having } = sender;
const { once, journey } = await hubWith({ systems: { ...systems, mail: { ...systems.mail, footprint: false } } });
const socketAt = (path) => ({ systems: { live: { stream: `${app.url.replace('http', 'ws')}${path}` } } });
const briefly = { eventually: '50ms' };
/** A step during which the test does something. */
const during = (work) => {
  app.routes['/work'] = (_, response) => void work().finally(() => response.end());
  return { id: 'work', api: { post: '/work' } };
};

describe('mail', () => {
  const receipt = (more = {}) => receive('mail', { to: '${run.ref}@example.test' }, more);

  test('a journey follows its link, and holds its amount to the order', async () => {
    const follow = { id: 'follow', api: { get: '${got.message.links[0]}' } };
    const values = ["${minor(order.body.cents, 'EUR')}", "${extract(got.message.text, 'Total: (.*)')}"];
    const run = await once([order({ mails: true }), receipt(), follow], { agree: { total: { as: 'money', values } } });
    expect(run.outcome, run.summary).toBe('passed');
    expect(app.last().url).toBe(`/orders/${run.step.order.result.body.id}`);
    expect(run.step.order.messages).toContainEqual(
      expect.objectContaining({ system: 'mail', subject: 'Your receipt' }),
    );
    expect(run.findings.filter(({ kind }) => kind === 'unverified')).toEqual([]);
  });

  test('one that comes after a later write belongs to the write that it is about', async () => {
    const later = { id: 'later', api: { post: '/login' } };
    const { step } = await once([order({ mails: true }), later, receipt()]);
    expect([step.order.messages.at(-1).subject, step.later.messages]).toEqual(['Your receipt', undefined]);
  });

  test('`holds` finds a second one', async () => {
    const run = await having({ mail: (one) => [one, one] }, () =>
      once([order({ mails: true }), receipt({ holds: '5s', eventually: '2s', expect: { count: 1 } })]),
    );
    expect(run.cause).toMatchObject({ kind: 'duplicate-effect', step: 'order' });
  });

  test('a sender may sign in with anything, and one that is too large is told so', async () => {
    const transport = createTransport(sender.smtp.replace('//', '//any:thing@'));
    const answers: any[] = [];
    const mail = (text) => transport.sendMail({ from: 'a@a.test', to: 'b@b.test', text }).catch((error) => error);
    const run = await once([
      during(async () => answers.push(await mail('Small'), await mail('x'.repeat(11 * 2 ** 20)))),
      receive('mail'),
    ]);
    expect(answers).toMatchObject([{ accepted: ['b@b.test'] }, { responseCode: 552 }]);
    expect(run).toMatchObject({
      outcome: 'inconclusive',
      summary: expect.stringContaining('over the limit of 10 MiB'),
    });
  });
});

describe('webhooks', () => {
  const post = (path, body, headers = {}) => fetch(sender.hooks + path, { method: 'POST', body, headers });

  test('JSON, forms, XML, compressed and binary bodies are read', async () => {
    const send = async () => {
      await post('/a?x=1', '{"cents":12345678901234567890}');
      await post('/b', new URLSearchParams({ name: 'Zoë' }));
      await post('/c', '<paid id="7"/>', { 'content-type': 'application/xml' });
      await post('/d', gzipSync('{"ok":true}'), { 'content-encoding': 'gzip' });
      await post('/e', Buffer.from([0, 255]));
    };
    expect((await once([during(send), receive('hooks')])).step.got.result.messages).toMatchObject([
      { topic: '/a', method: 'POST', query: { x: '1' }, body: { cents: { $num: '12345678901234567890' } } },
      { body: { name: 'Zoë' } },
      { xml: { paid: { '@id': '7' } } },
      { body: { ok: true } },
      { body: null, bytes: 2 },
    ]);
  });

  test('an inbox with a path takes only what is under it, and a value in a pattern is no operator', async () => {
    app.routes['/trick'] = json({ $ne: 0 });
    const send = () => Promise.all(['/pay', '/pay/late', '/payroll'].map((path) => post(path, '{"n":1}')));
    const tricked = {
      ...receive('pay', { body: { n: '${trick.body}' } }),
      id: 'tricked',
      holds: '1ms',
      expect: { count: 0 },
    };
    const run = await once(
      [during(send), receive('pay', {}, { expect: { count: 2 } }), { id: 'trick', api: { get: '/trick' } }, tricked],
      {
        systems: { pay: { inbox: `${sender.hooks}/pay` } },
      },
    );
    expect(run.outcome, run.summary).toBe('passed');
  });

  test('a run hears nothing from before it began, and a step that says nothing needs one', async () => {
    await once([order()]);
    expect((await once([receive('hooks', {}, briefly)])).cause.kind).toBe('missing-effect');
  });

  test.each([
    ['its reference', order(), {}],
    ['the id in its answer', order({ note: 'same' }), { topic: '/orders' }],
  ])('runs side by side each get their own, by %s', async (_, write, pattern) => {
    const run = await journey([write, receive('hooks', pattern, { holds: '200ms', expect: { count: 1 } })]);
    for (const { outcome, summary, step } of await Promise.all([run(), run(), run()])) {
      expect(outcome, summary).toBe('passed');
      expect(step.got.result.message.body.order.id).toBe(step.order.result.body.id);
      expect(step.order.messages).toHaveLength(1);
    }
  });

  test("another run's message is not picked, though its reference is joined to a letter", async () => {
    const { ref } = await once([order()]);
    const run = await once([
      during(() => post('/users', JSON.stringify({ name: `u${ref}x` }))),
      receive('hooks', {}, briefly),
    ]);
    expect(run.cause.kind).toBe('missing-effect');
  });

  test('a count that leaves out one of no known owner is warned of, or is inconclusive', async () => {
    const shared = { systems: { hooks: { ...systems.hooks, footprint: { shared: true } } } };
    const counting = (count) =>
      once(
        [order(), during(() => post('/any', '{}')), receive('hooks', {}, { ...briefly, expect: { count } })],
        shared,
      );
    const [one, two] = [await counting(1), await counting(2)];
    expect([one.outcome, two.outcome]).toEqual(['passed', 'inconclusive']);
    for (const told of [JSON.stringify(one.findings), two.summary])
      expect(told).toContain('do not show whose they are');
  });

  test('where others send too, one that shows no owner is picked with a warning, and is in no footprint', async () => {
    const shared = { systems: { hooks: { ...systems.hooks, footprint: { shared: true } } } };
    const run = await once([during(() => post('/any', '{}')), receive('hooks')], shared);
    expect(run.findings).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('whose they are') }),
    );
    expect(run.step.work.messages).toBeUndefined();
  });

  test('a port that another program has makes only the step that needs it inconclusive', async () => {
    const run = await once([order(), receive('hooks')], { systems: { hooks: { inbox: app.url } } });
    expect([run.step.order.outcome, run.step.got.outcome]).toEqual(['passed', 'unknown']);
    expect(run.step.got.error).toMatchObject({ message: expect.stringContaining('another program has that port') });
  });
});

describe('streams', () => {
  test('a WebSocket and server-sent events are open before the first step', async () => {
    const run = await once([order(), receive('live'), { ...receive('feed', { topic: 'placed' }), id: 'fed' }]);
    const body = { type: 'order.placed', order: { note: run.ref } };
    expect(run.step.got.result).toMatchObject({ count: 1, message: { topic: '/live', body } });
    expect(run.step.fed.result).toMatchObject({ count: 1, message: { headers: { id: expect.any(String) }, body } });
  });

  test('a frame is sent, and none once the server has closed', async () => {
    const say = (id, body) => ({ id, system: 'live', message: { send: { body } } });
    const closed = { ...receive('live'), id: 'closed', expect: { closed: { code: 4001, reason: 'Goodbye' } } };
    const steps = [
      say('say', { text: 'Hello' }),
      receive('live', { body: { text: 'Hello' } }),
      say('leave', { type: 'leave' }),
      closed,
    ];
    const run = await once([...steps, say('late', {})]);
    expect(run.steps.map(({ outcome }) => outcome)).toEqual([...Array(4).fill('passed'), 'failed']);
    expect(run.step.late.message).toContain('had closed the connection');
  });

  test('one that needs a session opens once the actor has signed in', async () => {
    const refused = await once([receive('live', {}, briefly)], socketAt('/private'));
    expect(refused.cause.kind).toBe('auth');
    const run = await once([{ id: 'login', api: { post: '/login' } }, receive('live')], socketAt('/private'));
    expect(run.step.got.result.message.body).toMatchObject({ type: 'welcome', origin: app.url });
  });

  test('`connect` opens it anew, as its own actor, and on no other host', async () => {
    const connect = (to) => ({ id: 'connect', actor: 'bo', system: 'live', message: { connect: to } });
    const login = { id: 'login', actor: 'bo', api: { post: '/login' } };
    const run = await once([login, connect('/private?room=${run.ref}'), receive('live')]);
    expect(run.step.got.result.message.body.url).toBe(`/private?room=${run.ref}`);
    expect((await once([connect('ws://localhost:1/')])).summary).toContain('can only lead to');
  });

  test('one that the server has ended proves no absence, and is told as that', async () => {
    app.routes['/over'] = [200, { 'content-type': 'text/event-stream' }, 'event: close\ndata: who?\n\n'];
    const waiting = (more) =>
      once([order(), receive('feed', { topic: 'placed' }, more)], { systems: { feed: { stream: `${app.url}/over` } } });
    expect(JSON.stringify((await waiting({ holds: '100ms', expect: { count: 0 } })).findings)).toContain(
      'had ended the stream',
    );
    const { cause, summary } = await waiting({ eventually: '100ms' });
    expect([cause.step, summary]).toEqual(['got', expect.stringContaining('`connect: true`')]);
  });

  test('what is no Mailpit is not the fault of the product', async () => {
    const run = await once([receive('mail')], { systems: { mail: { mailpit: app.url } } });
    expect(run).toMatchObject({
      cause: { source: 'environment' },
      summary: expect.stringContaining('as a Mailpit does'),
    });
  });

  test('server-sent events whose headers come only with the first are heard', async () => {
    let stream;
    app.routes['/quiet'] = (_, response) => void (stream = response.setHeader('content-type', 'text/event-stream'));
    const quiet = { systems: { feed: { stream: `${app.url}/quiet` } } };
    const run = await once([during(async () => stream.end('data: one\r\ndata: two\r\n\r\n')), receive('feed')], quiet);
    expect(run.step.got.result.message).toMatchObject({ topic: 'message', text: 'one\ntwo' });
  });

  test.each([
    ['a page', () => `${app.url}/chat`, 'contract'],
    ['a closed port', async () => `http://127.0.0.1:${await freePort()}/`, 'unreachable'],
    ['a closed port, for a socket', async () => `ws://127.0.0.1:${await freePort()}/`, 'unreachable'],
  ])('%s in place of a stream is told', async (_, address, kind) => {
    const run = await once([receive('feed', {}, briefly)], { systems: { feed: { stream: await address() } } });
    expect(run.step.got.error.kind).toBe(kind);
  });

  test('an `api` step that meets an open stream names the layer, and blames the journey', async () => {
    const run = await once([{ id: 'read', api: { get: '/events' }, timeout: '1s' }]);
    expect(run.cause).toMatchObject({ kind: 'journey-error', source: 'journey' });
    expect(run.step.read.error.hint).toContain('`message` step');
  });
});

describe('a journey is checked', () => {
  const all = {
    ...systems,
    broker: { queue: 'amqp://127.0.0.1' },
    events: { queue: 'amqp://127.0.0.1', topics: ['orders/order.#'] },
  };
  const problemsOf = async (step, more = {}) =>
    (await load(JSON.stringify({ journey: 'J', systems: { ...all, ...more }, steps: [step] }))).problems
      .map(({ message, hint }) => `${message} ${hint}`)
      .join('\n');
  const sending = (system, send) => ({ id: 'a', system, message: { send } });

  test.each([
    [receive('mail', { subjet: 'Hello' }), /A mail has no `subjet`.*`subject`/],
    [receive('hooks', { orderId: 7 }), /has no `orderId`.*under `body`/],
    [receive('hooks', { topic: { $contain: 'a' } }), /Unknown operator/],
    [receive('events', { topic: 'orders/order.*' }), /stand for themselves.*\^orders\/order\[\.\]/],
    [receive('events', { topic: 'stock/low' }), /not among the system's `topics`/],
    [receive('events', { topic: 'orders/order.line.added' }), /^$/],
    [receive('broker'), /has no `topics`/],
    [receive('mail', {}, { expect: { count: 0 } }), /holds at once.*`holds: 2s`/],
    [sending('mail', { text: 'a' }), /Only a `queue` or a WebSocket/],
    [sending('feed', { text: 'a' }), /Only a `queue` or a WebSocket/],
    [sending('broker', { text: 'a' }), /needs a `topic`/],
    [sending('live', { text: 'a', body: {} }), /either `body` or `text`/],
    [{ ...sending('live', { text: 'a' }), retry: 2 }, /would repeat a write/],
    [{ id: 'a', system: 'mail', message: { connect: true } }, /Only a `stream`/],
    [{ ...order(), wrote: { orders: { inserted: 1 } } }, /needs a database/],
  ])('%j', async (step, words) => expect(await problemsOf(step)).toMatch(words));

  test.each([
    [{ inbox: 'smtp://127.0.0.1' }, /with a port/],
    [{ queue: 'kafka://127.0.0.1', topics: ['a'] }, /must start with amqp/],
    [{ inbox: 'smtp://127.0.0.1:25', mailpit: 'http://127.0.0.1:8025' }, /Make a system of each/],
  ])('the system %j', async (own, words) => expect(await problemsOf(receive('own'), { own })).toMatch(words));
});
