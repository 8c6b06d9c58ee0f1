/** The values of a run that an expression can reach, and how it would name each. */
import { repeatsAnswer } from '../../shared/call-bodies.ts';
import { valuesOf } from '../../shared/footprint.ts';
import { isObject, type Json, type Path, type Scalar, scalarsOf, textOf } from '../../shared/json.ts';
import { marksIn } from '../../shared/masking/marks.ts';
import { withoutExchange } from '../log/fields.ts';
import type { RowNode } from '../log/graph.ts';
import { framesOf } from '../log/messages.ts';
import { lastSeen, resultOf, type StepLog } from '../log/run-log.ts';
import { StubbedAnswers } from '../log/stubbed-answers.ts';
import type { Pass } from './passes.ts';

export interface Place {
  step: StepLog;
  /** Within the step's result. */
  path: Path;
  expression: string;
  value: Scalar;
  /** `shown`, `stored`, or the layer of the step that it was an answer to. */
  layer: string;
  row?: RowNode;
}

/** Parts of a result that describe the exchange. */
const ENVELOPE = new Set(['calls', 'headers', 'durationMs', 'status', 'bytes', 'url', 'title', 'count', 'redirected']);
const MOST_IN_A_RESULT = 2000;
const LONGEST = 200;
const RESERVED = /^(?:in|true|false|null)$/;

export function placesOf(pass: Pass, ids: string[]): Place[] {
  const stubbed = new StubbedAnswers(pass.graph);
  return ids
    .flatMap((id) => pass.step(id) ?? [])
    .flatMap((step) => [
      ...inResult(step).filter((place) => !stubbed.mayLieBehind(step, [place])),
      ...pass.rowsOf(step.id).flatMap((row) => inRow(row, pass)),
    ])
    .filter(({ value }) => (value ?? '') !== '' && isPlain(textOf(value)));
}

export function inRow(node: RowNode, pass: Pass): Place[] {
  const { step, row } = node;
  if (row.change === 'deleted') return [];
  const at = pass
    .rowsOf(step.id)
    .filter(({ group }) => group === node.group)
    .indexOf(node);
  return Object.entries(valuesOf(row)).flatMap(([column, held]) =>
    [...scalarsOf(held)].flatMap(([value, { length }]) => {
      const path = ['wrote', row.table, row.change, at, column];
      const isWritten = row.columns?.includes(column) ?? true;
      return length === 0 && isWritten ? { ...placeAt(step, path, value), layer: 'stored', row: node } : [];
    }),
  );
}

function inResult(step: StepLog): Place[] {
  const result = resultOf(step);
  if (!isObject(result)) return [];
  const layer = lastSeen(step, 'screen').length > 0 ? 'shown' : step.layer;
  const repeats = (key: string): boolean =>
    repeatsAnswer(key, result) ||
    (key === 'messages' && step.receives !== undefined) ||
    (key === 'frames' && framesOf(step).length > 0) ||
    (key === 'rows' && result.count === 1 && 'row' in result);
  const own = Object.entries(result)
    .filter(([key]) => !ENVELOPE.has(key) && !repeats(key))
    .map(([key, value]) => [key, withoutExchange(value)]);
  return [...scalarsOf(Object.fromEntries(own) as Json)]
    .slice(0, MOST_IN_A_RESULT)
    .map(([value, path]) => ({ ...placeAt(step, path, value), layer }));
}

function placeAt(step: StepLog, path: Path, value: Scalar): Omit<Place, 'layer'> {
  const keys = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[a-z_]\w*$/i.test(key) && !RESERVED.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  });
  return { step, path, value, expression: step.id + keys.join('') };
}

function isPlain(text: string): boolean {
  return text.length <= LONGEST && marksIn(text).length === 0;
}
