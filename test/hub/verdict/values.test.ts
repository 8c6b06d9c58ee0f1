import { expect, test } from 'vitest';
import { frameOf } from '../../../hub/log/values.ts';
import { changeBetween } from '../../../hub/verdict/diagnosis/change.ts';
import { sentence } from '../../../hub/verdict/phrases.ts';
import { call, diagnosis, fact, page, passedWith, request, rows, wrong } from '../../support/logs.ts';

test.each([
  ['49.9', '4990', 'scale'],
  ['49.9', '0.499', 'scale'],
  ['49.9', '49.89', 'rounding'],
  ['49.9', '50', 'rounding'],
  ['49.9', '-49.9', 'sign'],
  ['0.3', '0.30000000000000004', 'precision'],
  ['9007199254740993', '9007199254740992', 'precision'],
  ['2027-03-04', '2027-03-03', 'timezone'],
  ['2027-03-04T09:30:00Z', '2027-03-04 15:00:00', 'timezone'],
  ['2027-03-04', '2027-04-03', 'day-month'],
  ['12 Long Street', '12 Long St…', 'truncation'],
  ['00123', '123', 'truncation'],
  ['Zoë Müller', 'ZoÃ« MÃ¼ller', 'encoding'],
  ['東京', '??', 'encoding'],
  ["O'Neil", 'O&#39;Neil', 'encoding'],
  ['49.9', '59.88', undefined],
  ['49.9', '0', undefined],
  ['1', '2', undefined],
  ['2027-03-04', '2027-03-09', undefined],
  ['2027-03-04T09:30:00Z', '2027-03-04T09:37:00Z', undefined],
  ['Zoë', 'Ada', undefined],
  ['— Tide Tables', 'Tide Tables', undefined],
  ['東京', '大阪', undefined],
  ['paid', 'pending', undefined],
])('from %s to %s is %s', (right, changed, pattern) => {
  expect(changeBetween(right, changed)?.pattern).toBe(pattern);
});

const chain = (more = {}) => [
  page('shown', { passes: true, ...more }),
  request('told', 'GET /t'),
  rows('kept', 'fees', [{}]),
  rows('booked', 'books', [{}]),
];
const fee = (shown, told, kept, booked = kept) => ({ facts: [fact('fee', 'money', { booked, kept, told, shown })] });

test('a fact is followed in business order to the hand-off where it changed, and is one fault from there on', () => {
  expect(diagnosis(chain(), fee('12.5', '12.5', '1250'))).toMatchObject({
    kind: 'value-mismatch',
    pattern: 'scale',
    step: 'kept',
    boundary: { from: 'wire', to: 'store' },
    confidence: 'certain',
    others: [],
  });
});

test('a currency is followed past a hop that states none', () => {
  const found = diagnosis(chain(), fee('12.5 EUR', '12.5', '12.5 USD'));
  expect(found).toMatchObject({
    pattern: 'currency',
    step: 'kept',
    message: expect.stringMatching(/12.50 EUR on the phone.*12.50 USD/),
  });
});

test('a first hop that stands alone is blamed only if something vouches for the others', () => {
  const odd = fee('13.75', '12.5', '12.5');
  expect(diagnosis(chain(), odd)).toMatchObject({ step: 'told', confidence: 'likely' });
  expect(diagnosis(chain({ load: [call('GET /fee', 200, { body: { fee: '12.50' } })] }), odd).step).toBe('shown');
  expect(diagnosis(chain(), { ...odd, ...passedWith(chain(), fee('12.5', '12.5', '12.5')) }).step).toBe('shown');
});

test('a page that already sent the wrong value is where it changed', () => {
  const sending = (requestBody) =>
    diagnosis(chain({ tap: [call('POST /fees', 201, { requestBody })] }), fee('12.55', '12.54', '12.54'));
  expect(sending('{"fee":12.54}')).toMatchObject({ step: 'shown', pattern: 'rounding' });
  expect(sending('{"fee":12.55}').message).toContain('POST /fees was sent fee = 12.55');
});

test('two facts that change in different ways are two faults', () => {
  const facts = [
    ...fee('12.5', '12.5', '1250').facts,
    fact('day', 'date', { told: '2027-03-04', booked: '2027-04-03' }),
  ];
  expect(diagnosis(chain(), { facts })).toMatchObject({
    pattern: 'scale',
    others: [{ kind: 'value-mismatch', step: 'booked' }],
  });
});

test('a value from before a write is stale if the write shows elsewhere, and else a write that did nothing', () => {
  const before = request('before', 'GET /stock', 200, { body: { left: 5 } });
  const after = request('after', 'GET /stock', 200, { body: { left: 5 }, checks: [wrong('body.left', 4, 5)] });
  const take = request('take', 'POST /stock');
  expect(diagnosis([before, take, rows('kept', 'stock', [{ left: 4 }]), after])).toMatchObject({
    pattern: 'stale',
    step: 'after',
  });
  expect(diagnosis([before, take, after]).kind).toBe('missing-effect');
  expect(diagnosis([take, after])).toMatchObject({ kind: 'value-mismatch', pattern: undefined });
});

test.each([
  ['297c974f-0697-41e9-a3fb-57fc7318e239', 'deadbeef-face-4abc-abfb-57fc7318e239'],
  ['Order DV6DLH7WEZE9GVJQ placed', 'Order DVXDLHYWEZEKGVJQ placed'],
  ['tok_9fK2-aZ81xQ_4mm', 'tok_xfKbqaZpRxQtGmm'],
])('%s and %s differ only as random tokens do', (one, other) => {
  expect(frameOf(other)).toBe(frameOf(one));
  expect(frameOf('Unauthenticated')).toBe('Unauthenticated');
});

test('a name that begins a sentence keeps its spelling', () => {
  const begun = ['sha256() takes text', 'orders.total is 1', 'it is 1'].map(sentence);
  expect(begun).toEqual(['sha256() takes text.', 'orders.total is 1.', 'It is 1.']);
});
