/** A step received fewer messages than it expects, or more. */
import { formatDuration } from '../../../../shared/duration.ts';
import { isObject } from '../../../../shared/json.ts';
import { plural, show } from '../../../../shared/text.ts';
import { soughtBy } from '../../../log/sought.ts';
import { countOf } from '../../../log/mismatches.ts';
import { failedChecks, judgedAt } from '../../../log/run-log.ts';
import { sentence } from '../../phrases.ts';
import type { Symptom } from '../hypothesis.ts';
import { isTooMany } from './wrong-count.ts';

export const wrongMessages: Symptom = (step, failedRun) => {
  const [pattern, count] = [soughtBy(step), countOf(step)];
  const failed = failedChecks(step).find(({ path, broken }) => !broken && (count === 0 || path[0] === 'count'));
  if (pattern === undefined || count === undefined || !failed) return undefined;
  const expected = failed.path[0] === 'count' && failed.from !== 'implied' ? failed.expected : undefined;
  const extra = isTooMany(expected, count);
  const like = isObject(pattern) && Object.keys(pattern).length > 0 ? ` like ${show(pattern)}` : '';
  const waited = extra ? '' : ` in ${formatDuration((step.ended?.at ?? 0) - step.reached.at)}`;
  const wanted =
    expected === undefined || (count === 0 && expected === 1)
      ? ''
      : `, where it expects ${expected === 0 ? 'none' : show(expected)}`;
  const write = failedRun.writeBehind(step);
  return {
    kind: extra ? (expected === 0 ? 'unexpected-effect' : 'duplicate-effect') : 'missing-effect',
    source: 'product',
    step: step.id,
    boundary: write && { from: write.layer, to: step.layer },
    confidence: failedRun.proven || extra ? 'likely' : 'unknown',
    message: sentence(
      `the step ${step.id} got ${plural(count, 'message').replace(/^0 messages/, 'no message')}${like} from ${step.system}${waited}${wanted}`,
    ),
    evidence: [judgedAt(step)],
    symptom: true,
    count,
  };
};
