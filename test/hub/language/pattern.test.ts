import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkCalls } from '../../../hub/language/calls.ts';
import { sameValue } from '../../../hub/language/numbers.ts';
import { fits, match, resolvePattern } from '../../../hub/language/pattern.ts';
import { parseJson } from '../../../shared/json.ts';
import { holdsFor } from '../../support/property.ts';

const holds = (pattern, actual) => fits(parseJson(pattern), parseJson(actual));

it.each([
  ['{"a":20}', '{"a":20.0000,"b":1}'],
  ['{"a":null}', '{"a":null}'],
  ['{"a":{"$exists":false}}', '{}'],
  ['{"a":{"$exists":true}}', '{"a":null}'],
  ['{"$gt":1,"$lte":2.0}', '2'],
  ['{"$lt":"2026-02-01"}', '"2026-01-31T10:00:00Z"'],
  ['{"$ne":1}', '2'],
  ['{"$oneOf":[1,{"$matches":"^a"}]}', '"ab"'],
  ['{"$contains":"b"}', '"abc"'],
  ['{"$contains":{"a":1}}', '[{"a":2},{"a":1,"b":2}]'],
  ['{"$contains":[{"a":1},{"a":1,"b":2}],"$length":2}', '[{"a":1,"b":2},{"a":1}]'],
  ['{"$each":{"a":{"$type":"integer"}}}', '[{"a":1},{"a":2.0}]'],
  ['{"$length":{"$gt":1}}', '"ab"'],
  ['{"$exact":{"$ne":1}}', '{"$ne":1}'],
  ['{"$schema":{"type":"object","required":["a"]}}', '{"a":1.50}'],
  ['{"$$ref":1}', '{"$ref":1}'],
])('%s matches %s', (pattern, actual) => {
  expect(holds(pattern, actual)).toBe(true);
});

it.each([
  ['0', '4'],
  ['false', '4'],
  ['""', '4'],
  ['20', '"20"'],
  ['{"a":null}', '{}'],
  ['{"a":{"$ne":1}}', '{}'],
  ['{"a":{}}', '{"a":1}'],
  ['{"a":{"b":{"$exists":false}}}', '{}'],
  ['[1,2]', '[2,1]'],
  ['[1]', '[1,2]'],
  ['[]', '[1]'],
  ['{"$each":{"a":1}}', '[]'],
  ['{"$each":{"b":{"$ne":1}}}', '[{"a":1}]'],
  ['{"$gt":9}', '"10"'],
  ['{"$matches":"1"}', '1'],
  ['{"$contains":[1,1]}', '[1,2]'],
  ['{"$exact":{"a":1}}', '{"a":1,"b":2}'],
  ['{"$schema":{"type":"string","format":"email"}}', '"nobody"'],
])('%s does not match %s', (pattern, actual) => {
  expect(holds(pattern, actual)).toBe(false);
});

it('prints both numbers exactly', () => {
  const [mismatch] = match(parseJson('{"id":9007199254740992}'), parseJson('{"id":9007199254740993}'));
  expect(mismatch!.message).toBe('id is 9007199254740993, expected 9007199254740992');
});

it('counts a runaway regular expression as a check that could not be made, under $ne too', () => {
  expect(match({ $ne: { $matches: '^(a+)+$' } }, `${'a'.repeat(60)}!`)).toMatchObject([
    { passed: false, broken: true },
  ]);
});

const values = fc
  .jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom('$', 'ne', 'gt', 'a') })
  .map((value) => parseJson(JSON.stringify(value)));

it('matches any value against itself as data, whatever keys it has', () => {
  holdsFor(values, (value) =>
    fits(
      resolvePattern('${v}', () => value),
      value,
    ),
  );
});

it('has $exact and $ne agree with equality', () => {
  holdsFor(values, values, (a, b) => fits({ $ne: { $exact: a } }, b) === !sameValue(a, b));
});

it('checks calls by method, path segment, operation, count, status and time', () => {
  const call = (path, more = {}) => ({
    method: 'POST',
    url: `http://x.test${path}?q=1`,
    path,
    status: 201,
    durationMs: 10,
    ...more,
  });
  const made = [call('/orders/7/pay'), call('/graphql', { operation: 'Add' }), call('/track', { status: 500 })];
  const failures = (expected) => checkCalls(expected, made).flatMap(({ message }) => message ?? []);
  expect(
    failures({
      'POST /orders/*/pay': { status: 201, times: 1, under: 20 },
      'POST /graphql Add': {},
      'GET /x': { times: 0 },
    }),
  ).toEqual([]);
  expect(failures({ 'POST /orders/*': {} })).toEqual([
    expect.stringMatching(/never sent POST \/orders\/\*; it sent POST \/orders\/7\/pay/),
  ]);
  expect(failures({ 'POST /graphql Remove': {} })).toHaveLength(1);
  expect(failures({ 'POST /track': { under: 5 } })).toEqual([
    'POST /track answered 500, expected success',
    expect.stringMatching(/over its budget/),
  ]);
});
