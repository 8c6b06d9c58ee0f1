/** A message that is dropped, doubled or garbled, through the real hub, its agents and its masking. */
import { describe, expect, test } from 'vitest';
import { hubWith, order, receive, startSender } from '../../support/sender.ts';

const { systems, databases, having } = await startSender();
const { journey } = await hubWith({ systems: { ...systems, ...databases } });

const posting = {
  id: 'posting',
  system: 'books',
  data: { sql: 'select cents from postings where order_id = :id', params: { id: '${order.body.id}' } },
  expect: { count: 1, row: { cents: '${order.body.cents}' } },
};
const event = receive(
  'hooks',
  { topic: '/orders' },
  { eventually: '100ms', expect: { count: 1, message: { body: { order: { cents: 4990 } } } } },
);
const FAULTS = {
  dropped: () => [],
  doubled: (one) => [one, one],
  garbled: (one) => [{ ...one, order: { ...one.order, cents: 499000 } }],
  cut: (one) => [JSON.stringify(one).slice(0, 30)],
};

async function afterPasses(count, steps, more = {}) {
  const run = await journey(steps, more);
  for (let pass = 0; pass < count; pass++) expect(await run()).toMatchObject({ outcome: 'passed' });
  return (faults) => having(faults, run);
}

const unwatchedBooks = { systems: { books: { ...databases.books, footprint: false } } };

describe.each([
  ['a later read', [order(), posting], unwatchedBooks],
  ["a later read, with the consumer's rows watched", [order(), posting], {}],
  ['a step that receives it', [order(), event, posting], unwatchedBooks],
])('an event that goes wrong, noticed by %s', (_, steps, more) => {
  const message = expect.stringContaining('/orders');

  test('after passing runs', async () => {
    const run = await afterPasses(3, steps, more);
    const dropped = await run({ event: FAULTS.dropped });
    expect(dropped.cause).toMatchObject({ kind: 'missing-effect', step: 'order', location: { message } });
    expect(dropped.summary).toContain('wrote to orders, but did not publish the message /orders order.placed on hooks');
    expect((await run({ event: FAULTS.doubled })).cause).toMatchObject({
      kind: 'duplicate-effect',
      step: 'order',
      location: { message },
    });
    expect((await run({ event: FAULTS.garbled })).cause).toMatchObject({
      pattern: 'scale',
      step: 'order',
      location: { message, field: 'body.order.cents' },
    });
    expect((await run({ event: FAULTS.cut })).summary).toContain('not JSON');
  });

  test('with no history', async () => {
    const run = await afterPasses(0, steps, more);
    expect((await run({ event: FAULTS.dropped })).summary).toMatch(
      /sent nothing to .*hooks|did not publish the message \/orders/,
    );
    expect((await run({ event: FAULTS.doubled })).cause).toMatchObject({
      kind: 'duplicate-effect',
      step: 'order',
      location: { message },
    });
    expect((await run({ event: FAULTS.garbled })).cause).toMatchObject({
      step: 'order',
      location: { message, field: 'body.order.cents' },
    });
  });

  test('is not blamed for what its consumer does', async () => {
    const run = await afterPasses(2, steps, more);
    const lost = await run({ posting: () => [] });
    expect(lost.cause.location?.message).toBeUndefined();
    expect(lost.summary).toContain('did publish the message /orders order.placed, so look at what consumes that');
    const altered = await run({ posting: (one) => [{ ...one, cents: 49 }] });
    expect(altered.cause.location?.message).toBeUndefined();
    expect(altered.summary).toContain('still had the right value');
  });
});

test('a run that passes warns of a message that passing runs send once', async () => {
  const run = await afterPasses(2, [order()], { systems: { ...unwatchedBooks.systems } });
  const effects = async (faults) => (await run(faults)).findings.filter(({ kind }) => kind === 'unexpected-effect');
  expect(await effects({})).toEqual([]);
  expect(await effects({ event: FAULTS.doubled })).toMatchObject([{ message: expect.stringContaining('twice') }]);
});

describe('a receipt', () => {
  const steps = [order({ mails: true }), receive('mail', { to: '${run.ref}@example.test' }, { eventually: '1500ms' })];
  const total = {
    as: 'money',
    values: ["${minor(order.body.cents, 'EUR')}", "${extract(got.message.text, 'Total: (.*)')}"],
  };

  test('that is not sent, goes astray or has another amount', async () => {
    const run = await afterPasses(2, steps, { agree: { total } });
    const cause = (more) => ({ step: 'order', location: { message: 'Your receipt', ...more } });
    expect((await run({ mail: () => [] })).cause).toMatchObject({ kind: 'missing-effect', ...cause({}) });
    const astray = await run({ mail: (one) => [{ ...one, to: 'undefined@example.test' }] });
    expect(astray.cause).toMatchObject(cause({ field: 'to' }));
    const wrong = await run({ mail: (one) => [{ ...one, text: one.text.replace('49.90', '4.99') }] });
    expect(wrong.cause).toMatchObject(cause({ field: 'text' }));
    expect(wrong.summary).toContain('"Total: €4.99"');
  });

  test('that follows an event is put down to whatever consumes that', async () => {
    const { summary } = await (await afterPasses(1, steps))({ mail: () => [] });
    expect(summary).toMatch(/^After POST \/api\/orders, the system did not send.*came as in passing runs/);
  });

  test('that has never come may be a matter of where the application sends', async () => {
    const { cause, summary } = await (
      await afterPasses(0, [steps[0], { ...steps[1], eventually: '50ms' }])
    )({ mail: () => [] });
    expect([cause.confidence, summary]).toEqual([
      'unknown',
      expect.stringMatching(/is the application set to send there/),
    ]);
  });
});

test("a page's frames are its result and its footprint, and one that never came is the cause", async () => {
  const text = 'Hello ${run.ref}';
  const web = [
    { goto: '/chat' },
    { see: 'Ready' },
    { fill: { label: 'Say', value: text } },
    { click: 'Send' },
    { see: `Heard ${text}` },
  ];
  const frames = [
    { sent: true, body: { type: 'say', text } },
    { sent: false, body: { type: 'said' } },
  ];
  const run = await afterPasses(2, [{ id: 'chat', web, expect: { frames } }]);
  const lost = await run({ frame: () => [] });
  expect(lost.cause).toMatchObject({ kind: 'missing-effect', location: { message: '/live said' } });
  expect(lost.step.chat.messages).toMatchObject([{ sent: true, topic: '/live' }]);
  const garbled = await run({ frame: (one) => [{ ...one, text: one.text.slice(0, 9) }] });
  expect(garbled.cause).toMatchObject({ location: { message: '/live said', field: 'body.text' } });
});
