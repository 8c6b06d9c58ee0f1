import { expect, test } from 'vitest';
import { call, diagnosis, page, rows } from '../../support/logs.ts';

const CALL = 'c'.repeat(16);
const requestHeaders = { traceparent: `00-${'a'.repeat(32)}-${CALL}-01` };
const span = (id, parent, startedAt, durationMs, more = {}) => ({
  type: 'span-received',
  span: { id, parent, name: id, service: 'orders', startedAt, durationMs, ...more },
});
const sending = (answer, more = {}) => [
  page('send', { tap: [call('POST /orders', answer, { requestHeaders, durationMs: 2000, ...more })] }),
];

test('a failure is traced to where the chain of failed spans ends, past one that was got over', () => {
  const events = [
    span('root', CALL, 0, 90, { error: '' }),
    span('cache', 'root', 1, 5, { error: 'Miss' }),
    span('charge', 'root', 10, 70, { error: 'Upstream' }),
    span('authorize', 'charge', 12, 60, { service: 'bank', error: 'Refused' }),
  ];
  expect(diagnosis(sending(500), { events })).toMatchObject({
    behind: { service: 'bank', span: 'authorize' },
    summary: expect.stringContaining('in bank, authorize failed ("Refused")'),
  });
});

test('the spans of another call are not blamed', () => {
  expect(
    diagnosis(sending(500), { events: [span('other', 'd'.repeat(16), 0, 90, { error: 'No' })] }).behind,
  ).toBeUndefined();
});

test('a slow call is traced to where the time went, a query in a loop included', () => {
  const loop = Array.from({ length: 30 }, (_, at) =>
    span(`q${at}`, 'root', 500 + at * 50, 50, { statement: 'select 1' }),
  );
  const events = [span('root', CALL, 0, 2000), span('tax', 'root', 0, 400), ...loop];
  expect(diagnosis(sending('aborted'), { events }).summary).toContain(
    'the query `select 1` ran 30 times and took 1.5 s',
  );
  expect(diagnosis(sending('aborted'), { events: [span('root', CALL, 0, 40)] }).behind).toBeUndefined();
});

test('a call whose id is unknown is matched by its path and time', () => {
  const behind = (path) =>
    diagnosis(sending('aborted', { requestHeaders: {} }), { events: [span('root', CALL, 4, 2500, { path })] }).behind;
  expect(behind('/orders')).toMatchObject({ span: 'root' });
  expect(behind('/users')).toBeUndefined();
});

test('a missing record is traced to an error that a successful write swallowed', () => {
  const steps = [
    page('send', { passes: true, tap: [call('POST /orders', 201, { requestHeaders })] }),
    rows('kept', 'orders', []),
  ];
  const events = [span('root', CALL, 0, 9), span('insert', 'root', 1, 2, { error: 'Disk full' })];
  expect(diagnosis(steps, { events })).toMatchObject({ kind: 'missing-effect', behind: { span: 'insert' } });
});

test('spans that are each other’s parents do no harm', () => {
  const events = [span(CALL, 'b', 0, 9, { error: 'a' }), span('b', CALL, 0, 9, { error: 'b' })];
  expect(diagnosis(sending(500), { events }).kind).toBe('server-error');
});
