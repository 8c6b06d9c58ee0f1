/** A page did not do what the step expected, and a call or a script in it shows why. */
import { isBackground, triggerOf } from '../bystanders.ts';
import { isWrite, nameOf, troubleOf } from '../calls.ts';
import type { Inquiry } from '../inquiry.ts';
import type { Rule } from '../lead.ts';
import { errorOf, failedChecks, judgedAt, lastSeen, type StepStory } from '../story.ts';
import { suspectsIn, WEIGHT } from '../suspects.ts';
import { errorShown } from '../words.ts';
import { candidatesOf, lookalikeOf } from './missing-element.ts';

/** What a failed write weighs when it is the answer to the step's last action. */
const STRONG = WEIGHT.present + WEIGHT.triggered + WEIGHT.vital;

export const pageTrouble: Rule = (step, inquiry) => {
  if (!errorOf(step) && failedChecks(step).every(({ from, path }) => from === 'under' || path[1] === 'under'))
    return undefined;
  // Being new since the last pass lifts every suspect alike, so it must not lift one over the bar.
  const lift = inquiry.lastPass ? WEIGHT.new : 0;
  const bar = barFor(step, inquiry) + lift;
  const [first, ...rest] = suspectsIn(step, inquiry).filter(({ weight }) => weight >= bar);
  if (!first) return undefined;
  const { lead, weight } = first;
  const rivals = rest.filter(({ lead: { call }, weight: own }) => {
    const repeat = call && lead.call && nameOf(call) === nameOf(lead.call);
    return !repeat && own >= weight - 1;
  });
  const borneOut = weight - lift > STRONG || (weight - lift === STRONG && errorShown(step) !== undefined);
  const inferred = lead.call !== undefined && !troubleOf(lead.call);
  return {
    ...lead,
    confidence: borneOut && !inferred && rivals.length === 0 ? 'certain' : 'likely',
    evidence: [...lead.evidence, ...lastSeen(step, 'screen').map(({ seq }) => seq), judgedAt(step)],
  };
};

/** The more that the failure can be explained without a suspect, the more a suspect must weigh. */
function barFor(step: StepStory, inquiry: Inquiry): number {
  const error = errorOf(step);
  const triggered = WEIGHT.present + WEIGHT.triggered;
  if (!error) return failedChecks(step).some(({ actual }) => actual === 0) ? triggered : STRONG;
  const obstructed =
    error.kind === 'element-missing' && /^matches|cover|intercept/.test(`${error.details?.reason as string}`);
  if (!errorShown(step) && (obstructed || lookalikeOf(step))) return STRONG;
  const since = triggerOf(step)?.startedAt ?? 0;
  const didItsJob = lastSeen(step, 'call').some(
    (call) =>
      call.startedAt >= since &&
      isWrite(call) &&
      inquiry.isOurs(call.url) &&
      !isBackground(call.url, call.operation) &&
      !troubleOf(call),
  );
  const hasOthers = error.kind === 'element-missing' && candidatesOf(step).length > 0 && !errorShown(step);
  return didItsJob || hasOthers ? WEIGHT.triggered : WEIGHT.present;
}
