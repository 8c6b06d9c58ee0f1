import { expect, it } from 'vitest';
import { fieldsOfRow } from '../../../hub/log/fields.ts';
import { whyNoTrials } from '../../../hub/resilience/no-trials.ts';
import { judgeRace } from '../../../hub/resilience/races/judge.ts';
import { verdictOf } from '../../../hub/verdict/verdict.ts';
import { call, logOf, request } from '../../support/logs.ts';
import { controlsOf, runLog } from './run-logs.ts';

const buy = (released?) => {
  const injected = released && { kind: 'simultaneous', status: 200, released, other: { status: 200, alike: true } };
  return request('buy', 'POST /buy', 200, { seen: [call('POST /buy', 200, { by: 'step', injected })] });
};
const trial = { step: 'buy', fault: { kind: 'simultaneous', call: 'POST /buy' } };
const controls = controlsOf(() => [buy()]);

it('is unverified where a row changed that does not show whose it is', () => {
  const judged = (untold) => {
    const rows = [{ system: 'db', table: 'entries', change: 'inserted', key: { id: 1 }, after: { id: 1 } }];
    const others = [{ system: 'db', table: 'stock', change: 'updated', columns: ['qty'], count: 1, untold }];
    const events = [{ type: 'footprint-taken', step: 'buy', footprint: { system: 'db', rows, others, shared: true } }];
    const raced = (released) => runLog([buy(released)], { trial, events });
    return judgeRace(raced('together'), [raced('first'), raced('first')], controls);
  };
  expect([judged(1), judged(0)]).toMatchObject([{ unverified: true }, { outcome: 'recovered', unverified: undefined }]);
});

it('says which check a pin lacks', () => {
  const steps = (count, released?) => [buy(released), request('list', 'GET /list', 200, { body: { count } })];
  const inTurn = runLog(steps(1, 'first'), { trial });
  const plain = controlsOf(() => steps(1));
  expect(judgeRace(runLog(steps(2, 'together'), { trial }), [inTurn, inTurn], plain).fix).toMatch(
    /^The pin has no check that fails on this. Give the step list `assert: result.body.count == 1`/,
  );
});

it('tells controls, runs made in turn and trials apart', () => {
  const parts = [undefined, {}, { ...trial, inTurn: true }, trial].map(
    (one) => verdictOf(logOf([buy('together')], { trial: one })).trial?.role,
  );
  expect(parts).toEqual([undefined, 'control', 'in turn', 'trial']);
});

it.each([
  [{ step: ['by'] }, 'has no step `by`'],
  [{ call: ['pay'] }, 'no hand-off fits that --call'],
  [{ fault: ['reordered'] }, 'reordered needs two writes'],
  [{ fault: ['stale'] }, 'stale suits none'],
])('says why %j leaves no trial', (narrowing: any, why) => {
  expect(whyNoTrials(controls, narrowing).message).toContain(why);
});

it('takes Unix seconds for a time, and not for a counter', () => {
  const [before, after] = [0, 3].map((by) => ({ updated_unix: 1798714433 + by, uses: 5 + by }));
  const row: any = { before, after, key: {}, columns: Object.keys(after!) };
  expect(fieldsOfRow(row, 'TREF').filter(({ aspect }) => aspect === 'by')).toMatchObject([{ place: 'uses', value: 3 }]);
});
