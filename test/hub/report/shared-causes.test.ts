import { expect, test } from 'vitest';
import { markdownSummary } from '../../../hub/report/markdown.ts';
import { sharedCauses } from '../../../hub/report/shared-causes.ts';

const failed = (journey: string, cause: object, rest = {}): any => ({
  journey,
  outcome: 'failed',
  summary: `${journey} broke.`,
  cause: { kind: 'rejected', source: 'product', confidence: 'likely', step: journey, ...cause },
  findings: [],
  steps: [],
  facts: [],
  durationMs: 1,
  ...rest,
});
const refused = (journey: string, id: number, status = 409, rest = {}) =>
  failed(
    journey,
    {
      location: { call: `PUT /carts/${id}` },
      status,
      message: `PUT /carts/${id} answered ${status} in the step ${journey}.`,
    },
    rest,
  );
const groupsOf = (...verdicts) => sharedCauses(verdicts).map((alike) => alike.map(({ journey }) => journey));

test('one fault is one cause, whatever the ids and the steps are called', () => {
  expect(groupsOf(refused('a', 1), refused('b', 2, 404), refused('c', 3))).toEqual([['a', 'c']]);
});

test('a failed call is one cause whatever each run then looked for, but two missing elements are two', () => {
  const missing = (kind: string) => (element: string) =>
    failed(element, { kind, location: { call: 'GET /cart', element }, message: 'GET /cart went wrong.' });
  expect(groupsOf(...['Total', 'Pay'].map(missing('server-error')))).toEqual([['Total', 'Pay']]);
  expect(groupsOf(...['Total', 'Pay'].map(missing('element-missing')))).toEqual([]);
});

test('a run in another environment, or with a further fault, is told in full', () => {
  const further = { findings: [{ severity: 'error', kind: 'script-error', message: 'It threw.' }] };
  expect(
    groupsOf(refused('a', 1), refused('b', 1, 409, { environment: 'staging' }), refused('c', 1, 409, further)),
  ).toEqual([]);
});

test('checks that fail in the same words, with no place, are not one cause', () => {
  const cause = { kind: 'value-mismatch', message: 'count is 0 where it should be 1.' };
  expect(groupsOf(failed('a', cause), failed('b', cause))).toEqual([]);
});

test('the summary has one section for them, and a row for each', () => {
  const summary = markdownSummary([refused('a', 1), refused('b', 2)]);
  expect(summary.match(/^### /gm)).toHaveLength(1);
  expect(summary).toMatch(/The same cause in 1 other run:\*\* b\n[^]*\| a \|[^]*\| b \|/);
});
