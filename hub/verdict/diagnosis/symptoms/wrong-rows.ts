/** A step's `wrote` does not hold. The rows themselves are the evidence, so nothing lies behind this but its own calls. */
import type { Check } from '../../../../shared/events.ts';
import { isNumeric, type Json, textOf } from '../../../../shared/json.ts';
import { show } from '../../../../shared/text.ts';
import { failedChecks, judgedAt } from '../../../log/run-log.ts';
import { defaulterOf } from '../../../baseline/writer.ts';
import { nameOf } from '../../../log/calls.ts';
import { isScalar } from '../../../log/mismatches.ts';
import { canonical } from '../../../log/values.ts';
import { sentence } from '../../phrases.ts';
import { changeBetween } from '../change.ts';
import type { Symptom } from '../hypothesis.ts';
import { isTooMany } from './wrong-count.ts';

export const wrongRows: Symptom = (step, { graph, edited, proven }) => {
  const failed = failedChecks(step).filter(({ from }) => from === 'wrote');
  const check = failed.find((one) => !differsInType(one)) ?? failed[0];
  if (!check) return undefined;
  const { path, expected, actual, message = '' } = check;
  const isStray = path[0] === '$only';
  const [table, column] = (isStray ? path.slice(1) : [...path.slice(0, 1), ...path.slice(3)]).map(String);
  const call =
    graph.nodesOf(step, 'row').find(({ row }) => table?.endsWith(row.table))?.call ?? defaulterOf(step, graph);
  const writer = call ? nameOf(call.call) : `the step ${step.id}`;
  const evidence = [...(call ? [call.seq] : []), ...step.footprints.map(({ seq }) => seq), judgedAt(step)];
  if (differsInType(check)) {
    const field = [table, ...path.slice(3)].join('.');
    return {
      ...(proven ? { kind: 'contract', source: 'product' } : { kind: 'journey-error', source: 'journey' }),
      step: step.id,
      location: { table, column },
      confidence: 'likely',
      message: `The \`wrote\` of ${step.id} expects ${typed(expected)}, and ${field} holds ${typed(actual)}: they differ only in type.`,
      evidence,
    };
  }
  const counted = typeof actual === 'number' && path.length === 2;
  const kindOfCount = isTooMany(expected, Number(actual))
    ? expected === 0
      ? 'unexpected-effect'
      : 'duplicate-effect'
    : 'missing-effect';
  return {
    kind: isStray ? 'unexpected-effect' : counted ? kindOfCount : 'value-mismatch',
    pattern:
      !counted && isScalar(expected) && isScalar(actual)
        ? changeBetween(canonical(expected), canonical(actual))?.pattern
        : undefined,
    source: 'product',
    step: step.id,
    location: { call: call && writer, table, column },
    confidence: edited ? 'unknown' : 'likely',
    message: sentence(message.startsWith('it ') ? message.replace('it', () => writer) : `after ${writer}, ${message}`),
    evidence,
    call: call?.call,
    symptom: true,
  };
};

/** As `"1"`, `1` and `true` do. */
function differsInType({ path, expected = null, actual = null }: Check): boolean {
  const spellings = (value: Json): string[] => [
    textOf(value),
    ...(typeof value === 'boolean' ? [`${Number(value)}`] : []),
  ];
  const [wanted, found] = [typeOf(expected), typeOf(actual)];
  if (path.length < 4 || !wanted || !found || wanted === found) return false;
  return spellings(expected).some((one) => spellings(actual).includes(one));
}

function typeOf(value: Json | undefined): string | undefined {
  if (isNumeric(value)) return 'number';
  return typeof value === 'string' ? 'text' : typeof value === 'boolean' ? 'boolean' : undefined;
}

function typed(value: Json | undefined): string {
  return `the ${typeOf(value)} ${show(value)}`;
}
