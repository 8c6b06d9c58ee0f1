import { writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { createClient } from '@redis/client';
import { connect } from 'amqplib';
import { createTransport } from 'nodemailer';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { folderWith, startThroughline } from '../../support/cli.ts';
import { example } from '../../support/docs.ts';
import { runJourneys, startForTest } from '../../support/journeys.ts';
import { overStdio } from '../../support/mcp.ts';
import { hubWith, receive } from '../../support/sender.ts';
import { recordingServer } from '../../support/server.ts';
import { startConnector } from '../connector/connector.ts';
import { startMailpit, startRabbitMq, startRedis } from '../support/brokers.ts';
import { makeCertificates } from '../support/certificates.ts';
import { freePort } from '../support/serve.ts';
import { startTryton } from '../tryton/tryton.ts';
import { startVendure } from '../vendure/vendure.ts';

// One after the other: the package manager takes one install at a time.
const [rabbit, redis, mailpit] = [await startRabbitMq(), await startRedis(), await startMailpit()];
const broker = await connect(rabbit.url);
const channel = await broker.createConfirmChannel();
await channel.assertExchange('orders', 'topic');
const store = await createClient({ url: redis.url }).connect();
const certificates = makeCertificates();
const app = await recordingServer();
afterAll(async () => {
  app.close();
  store.destroy();
  await broker.close();
  await Promise.all([rabbit, redis, mailpit].map(({ stop }) => stop()));
});

const { once } = await hubWith({ systems: { app: { url: app.url } } });
const on = (settings) => ({ systems: { events: settings } });
const send = (outgoing, id = 'send') => ({ id, system: 'events', message: { send: outgoing } });
const briefly = { eventually: '50ms' };
const during = (work) => {
  app.routes['/work'] = (_, response) => void work().finally(() => response.end());
  return { id: 'work', api: { post: '/work' } };
};

/** The application's own consumer of RabbitMQ, for the length of the test. */
async function consume(key, take) {
  const { queue } = await channel.assertQueue('');
  await channel.bindQueue(queue, 'orders', key);
  await channel.consume(queue, (message) => message && take(message), { noAck: true });
  onTestFinished(() => channel.deleteQueue(queue).then(() => {}));
}

describe('RabbitMQ', () => {
  const events = { queue: rabbit.url, topics: ['orders/order.*'] };

  test("the docs' journey sends a message, and hears the answer that the application's own consumer also gets", async () => {
    const taken: any[] = [];
    await consume('#', ({ fields, content, properties }) => {
      taken.push([fields.routingKey, properties.contentType]);
      if (fields.routingKey === 'payment.settled') channel.publish('orders', 'order.shipped', content);
    });
    const run = await once(parse(example('messages.md', 'A payment ships the order')).steps, on(events));
    expect(run.outcome, run.summary).toBe('passed');
    await expect
      .poll(() => taken)
      .toEqual([
        ['payment.settled', 'application/json'],
        ['order.shipped', undefined],
      ]);
    expect(JSON.stringify(run)).not.toContain(new URL(rabbit.url).password);
  });

  test('headers and properties go and come under the same names', async () => {
    const headers = { 'correlation-id': 'abc', tenant: 7 };
    const run = await once([send({ topic: 'orders/order.x', text: 'Zoë', headers }), receive('events')], on(events));
    expect(run.step.got.result.message).toEqual({
      topic: 'orders/order.x',
      headers: { ...headers, 'content-type': 'text/plain' },
      body: 'Zoë',
      text: 'Zoë',
    });
  });

  test.each([
    ['a wrong password', { queue: rabbit.url.replace(/:\w+@/, ':another@') }, 'auth', /its password/],
    ['an unknown virtual host', { queue: `${rabbit.url}/elsewhere` }, 'auth', /virtual host/],
    ['an unknown exchange', { topics: ['ordres/#'] }, 'setup', /no exchange 'ordres'/],
    ['a queue', { topics: ['/jobs'] }, 'setup', /only by taking it/],
  ])('%s is told', async (_, settings, kind, words) => {
    const { step } = await once([receive('events', {}, briefly)], on({ ...events, ...settings }));
    expect(step.got.error).toMatchObject({ kind, message: expect.stringMatching(words) });
  });

  test('a message that no queue takes is warned of, and one to no exchange fails', async () => {
    const run = await once(
      [send({ topic: 'orders/nobody', text: 'a' }), send({ topic: 'ordres/a', text: 'a' }, 'slip')],
      on(events),
    );
    expect(run.findings).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('No queue is bound') }),
    );
    expect(run.cause).toMatchObject({ kind: 'journey-error', step: 'slip' });
  });

  test('a journey from an MCP client sends only to the topics of the config, and is told no password', async () => {
    const { run, call } = await overStdio(folderWith({ 'throughline.config.yaml': JSON.stringify(on(events)) }));
    expect(await run([send({ topic: 'orders/order.x', text: 'a' }), receive('events')])).toMatchObject({
      outcome: 'passed',
    });
    for (const topic of ['orders/payment.settled', '/jobs'])
      expect((await run([send({ topic, text: 'a' })])).summary).toContain('may send only to the `topics`');
    expect(JSON.stringify(await call('describe'))).not.toContain(new URL(rabbit.url).password);
  });
});

describe('Redis', () => {
  const events = (...topics) => on({ queue: redis.url, topics });

  test("a stream's new entries are heard, though its consumer deletes them, and its group still gets them", async () => {
    await store.xAdd('jobs', '*', { old: 'yes' });
    await store.xGroupCreate('jobs', 'workers', '$');
    let taken;
    const work = async () => {
      const id = await store.xAdd('jobs', '*', { n: '1', order: '{"id":7}' });
      taken = await store.xReadGroup('workers', 'one', { key: 'jobs', id: '>' });
      await store.xDel('jobs', id);
    };
    const run = await once([during(work), receive('events')], events('jobs'));
    expect(run.step.got.result.messages).toMatchObject([{ topic: 'jobs', body: { n: '1', order: { id: 7 } } }]);
    expect(taken[0].messages).toHaveLength(1);
    expect(await store.xInfoGroups('jobs')).toHaveLength(1);
  });

  test('a pattern finds channels and new streams, and two that fit give one message', async () => {
    const steps = [
      send({ topic: 'shop.news', body: { a: 1 } }),
      send({ topic: 'shop.log', body: { b: 2 }, stream: true }, 'add'),
    ];
    const run = await once(
      [...steps, receive('events', {}, { holds: '100ms', expect: { count: 2 } })],
      events('shop.*', 'shop.news'),
    );
    expect(run.step.got.result.messages).toMatchObject([{ body: { a: 1 } }, { topic: 'shop.log', body: { b: '2' } }]);
  });

  test('a list, a wrong password and a lost connection are each told', async () => {
    await store.lPush('todo', 'a');
    expect((await once([receive('events')], events('todo'))).step.got.message).toContain('todo is a list');
    const wrong = on({ queue: redis.url.replace(/:\w+@/, ':another@'), topics: ['a'] });
    expect((await once([receive('events', {}, briefly)], wrong)).step.got.error.kind).toBe('auth');
    const cut = during(() => store.sendCommand(['CLIENT', 'KILL', 'TYPE', 'pubsub']));
    const run = await once([cut, receive('events', {}, { holds: '1s', expect: { count: 0 } })], events('a'));
    expect([run.outcome, run.step.got.message]).toEqual([
      'inconclusive',
      expect.stringContaining('may have been missed'),
    ]);
  });
});

test.each([
  ['RabbitMQ', rabbit.url.replace('amqp', 'amqps'), 'orders/order.secure'],
  ['Redis', redis.url.replace('redis', 'rediss'), 'secure'],
])('%s is reached over TLS, with a private authority and a client certificate', async (_, address, topic) => {
  const { dir, read } = await certificates;
  const url = new URL(address);
  const behind = Number(url.port);
  const own = { cert: read('by-address.pem'), key: read('by-address.key'), ca: read('ca.pem'), requestCert: true };
  const front = createServer(own, (socket) =>
    pipeline(socket, createConnection(behind, '127.0.0.1'), socket, () => {}),
  );
  url.port = String(await freePort());
  front.listen(Number(url.port), '127.0.0.1');
  onTestFinished(() => void front.close());
  const settings = { queue: url.href, topics: [topic] };
  const tls = { ca: join(dir, 'ca.pem'), cert: join(dir, 'client.pem'), key: join(dir, 'client.key') };
  const run = await once([send({ topic, text: 'a' }), receive('events')], on({ ...settings, tls }));
  expect(run.outcome, run.summary).toBe('passed');
  const { step } = await once([receive('events', {}, briefly)], on(settings));
  expect(step.got.error).toMatchObject({ kind: 'unreachable', hint: expect.stringContaining('tls: { ca }') });
});

test('a run that is killed leaves nothing on either broker', async () => {
  const systems = { a: { queue: rabbit.url, topics: ['orders'] }, b: { queue: redis.url, topics: ['left'] } };
  const text = JSON.stringify({ journey: 'J', systems, steps: [receive('a', {}, { eventually: '60s' })] });
  const run = startThroughline(['run'], { cwd: folderWith({ 'a.journey.json': text }) });
  const held = async () => [(await rabbit.queues()).length, await store.pubSubNumPat(), await store.exists('left')];
  await expect.poll(() => store.pubSubNumPat(), { timeout: 30_000 }).toBe(1);
  await expect.poll(held, { timeout: 30_000 }).toEqual([1, 1, 0]);
  await run.stop('SIGKILL');
  await expect.poll(held, { timeout: 30_000 }).toEqual([0, 0, 0]);
});

test("a Mailpit's new mail is read as our own listener would read it, and stays unread there", async () => {
  const mail = (more) =>
    createTransport(mailpit.smtpUrl).sendMail({ from: 'shop@example.test', to: 'a@example.test', ...more });
  await mail({ subject: 'Before' });
  const receipt = { subject: 'Grüße', bcc: 'b@example.test', html: '<a href="https://shop.test/1">Open</a>' };
  const work = () => mail({ ...receipt, attachments: [{ filename: 'a.csv', content: 'a,b' }] });
  const run = await once(
    [during(work), receive('events', {}, { expect: { message: { to: 'b@example.test' } } })],
    on({ mailpit: mailpit.url }),
  );
  expect(run.step.got.result.messages).toMatchObject([
    {
      subject: 'Grüße',
      text: 'Open',
      links: ['https://shop.test/1'],
      attachments: [{ filename: 'a.csv', text: 'a,b' }],
    },
  ]);
  expect(await (await fetch(`${mailpit.url}/api/v1/messages`)).json()).toMatchObject({ total: 2, unread: 2 });
});

test(
  'a Vendure order goes through each broker into Tryton, and what befalls its message is located',
  { timeout: 600_000 },
  async () => {
    const publishing = join(folderWith(), 'publishing.json');
    const brokers = { RABBITMQ_URL: rabbit.url, REDIS_URL: redis.url };
    const extensions = [new URL('publisher.mjs', import.meta.url).href];
    const tryton = await startForTest(startTryton);
    const vendure = await startForTest(startVendure, { extensions, env: { ...brokers, PUBLISHING: publishing } });
    const connector = await startForTest(startConnector, { tryton });
    const book = (body) => fetch(connector.url, { method: 'POST', body });
    await consume('order.placed', ({ content }) => book(content));
    const reader = await store.duplicate().connect();
    onTestFinished(() => reader.destroy());
    await store.xGroupCreate('orders', 'books', '$', { MKSTREAM: true });
    const readOn = async () => {
      const [{ messages }]: any = await reader.xReadGroup('books', 'one', { key: 'orders', id: '>' }, { BLOCK: 0 });
      for (const { message } of messages) await book(message.order);
      return readOn();
    };
    readOn().catch(() => {});

    const options = {
      config: 'test/real/messages/throughline.config.yaml',
      env: { ...vendure.env, ...tryton.env, ...brokers },
      flags: ['--data', folderWith()],
    };
    const run = async (way, fault?) => {
      writeFileSync(publishing, JSON.stringify({ way, fault }));
      const verdict = (await runJourneys(`test/real/messages/by-${way}.journey.yaml`, options))[0];
      return verdict;
    };
    const expectCause = ({ cause, summary }, kind, location) =>
      expect.soft(cause, summary).toMatchObject({ kind, step: 'purchase.pay', location });

    expect(await run('rabbitmq')).toMatchObject({ outcome: 'passed' });
    const placed = { message: 'orders/order.placed' };
    expectCause(await run('rabbitmq', 'dropped'), 'missing-effect', placed);
    expectCause(await run('rabbitmq', 'doubled'), 'duplicate-effect', placed);
    expectCause(await run('rabbitmq', 'garbled'), 'value-mismatch', { ...placed, field: 'body.totalWithTax' });

    for (const _ of [1, 2]) expect(await run('redis')).toMatchObject({ outcome: 'passed' });
    const entry = { message: 'orders order.placed' };
    expectCause(await run('redis', 'dropped'), 'missing-effect', entry);
    expectCause(await run('redis', 'garbled'), 'value-mismatch', { ...entry, field: 'body.order.totalWithTax' });
    // The connector books it once, so the run passes.
    const { findings } = await run('redis', 'doubled');
    expect(findings).toContainEqual(
      expect.objectContaining({
        kind: 'unexpected-effect',
        step: 'purchase.pay',
        message: expect.stringContaining('twice'),
      }),
    );
  },
);
