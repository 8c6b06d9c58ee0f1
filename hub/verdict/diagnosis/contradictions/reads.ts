/** What a read shows by itself: that it is wrong though its row is right, or that its row is wrong. */
import { numberFrom } from '../../../../shared/json.ts';
import { watchedIn } from '../../../baseline/baseline.ts';
import { type Departure, departureAt } from '../../../baseline/departure.ts';
import { writerOf } from '../../../baseline/writer.ts';
import type { CallNode, Graph, Value } from '../../../log/graph.ts';
import { columnsBehind, sqlOf, tablesIn } from '../../../log/mismatches.ts';
import type { StepLog } from '../../../log/run-log.ts';
import { keyOf, numberOf } from '../../../log/values.ts';
import type { FailedRun } from '../failed-run.ts';
import { pageOf } from '../page.ts';
import { isSamePlace } from '../ties.ts';
import { type Search, standing } from './sightings.ts';
import { inRowsOf } from './hand-offs.ts';

/** The row is right, and what was read is not. */
export function misread({ right, wrong, rows, clue, noticed, graph }: Search): Departure | undefined {
  const stored = standing(right, rows);
  const source = stored.findLast(({ path }) => isSamePlace(path, clue.path)) ?? stored[0];
  if (!source || sqlOf(noticed) !== '') return undefined;
  const inStep = (values: Value[]): Value | undefined =>
    values.findLast(({ node, stage }) => node.step === noticed && stage === 'answered');
  const answered = inStep(wrong);
  if (answered) return departureAt(answered, { by: 'run', usual: source.value, source });
  const own = graph.nodesOf(noticed, 'call').findLast(({ call }) => call.by === 'step');
  const list = clue.unlisted && own && ({ aspect: 'object', path: clue.unlisted.slice(1), usual: true } as const);
  if (list) return readOf(own, noticed, graph, { source, ...list });
  return readOf(own ?? pageOf(noticed, graph), noticed, graph, {
    source,
    usual: clue.wanted,
    now: clue.found,
    path: own && clue.path.slice(1),
  });
}

/** With no footprints, a query still shows what a table holds, and only a write can have put it there. */
export function heldWrong({ right, clue, noticed, graph }: Search, failedRun: FailedRun): Departure | undefined {
  const query = sqlOf(noticed);
  const [[table, ...joined], [column, ...others]] = [tablesIn(query), columnsBehind(query, keyOf(clue.path) ?? '')];
  const step = failedRun.writeBehind(noticed);
  const isOfOneColumn =
    table !== undefined &&
    column !== undefined &&
    joined.length + others.length === 0 &&
    /^rows?$/.test(String(clue.path[0]));
  if (!step || !isOfOneColumn || clue.found === undefined || watchedIn(step) !== 'none' || /\bcount\s*\(/i.test(query))
    return undefined;
  const call = writerOf(step, graph);
  if (!call?.writes) return undefined;
  const source = right.find(({ node }) => node.step !== noticed);
  const [now, usual] = [clue.found, clue.wanted].map((text) =>
    text !== undefined && numberOf(text) ? numberFrom(text) : text,
  );
  return inRowsOf(call, 'differs', { aspect: 'field', table, path: [column], now, usual, source });
}

/** What a step's own request, or its page, gave in the end. */
export function readOf(call: CallNode | undefined, step: StepLog, graph: Graph, more: Partial<Departure>): Departure {
  const stage = call?.call.by === 'step' ? 'answered' : 'shown';
  return {
    sort: 'differs',
    about: stage === 'shown' ? 'screen' : 'call',
    by: 'run',
    stage,
    aspect: 'field',
    step,
    order: graph.endOf(step) - 0.5,
    call,
    ...more,
  };
}
