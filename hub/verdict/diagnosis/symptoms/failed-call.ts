/** The request that a step made itself went wrong. */
import { marksIn } from '../../../../shared/masking/marks.ts';
import type { SeenCall } from '../../../log/calls.ts';
import { errorOf, failedChecks, judgedAt, lastSeen, type StepLog } from '../../../log/run-log.ts';
import { aside, callerOf, sentence } from '../../phrases.ts';
import { isExpected } from '../contradictions/exchanges.ts';
import type { FailedRun } from '../failed-run.ts';
import type { Hypothesis, Symptom } from '../hypothesis.ts';
import { troubleOf } from '../trouble.ts';

export const failedCall: Symptom = (step, failedRun) => {
  const call = lastSeen(step, 'call').findLast(({ by }) => by === 'step');
  const trouble = call && troubleOf(call);
  if (!trouble || isExpected({ call, step })) return undefined;
  if (!errorOf(step) && failedChecks(step).every(({ from }) => from === 'under')) return undefined;
  const { kind, words, said } = trouble;
  const write = failedRun.writeBehind(step);
  const hypothesis: Hypothesis = {
    kind,
    source: call.failure === 'unreachable' || kind === 'rate-limited' ? 'environment' : 'product',
    step: step.id,
    // A refusal may be right, for what an earlier write left behind.
    confidence: kind === 'rejected' && write && !failedRun.proven ? 'likely' : 'certain',
    message: sentence(`${callerOf(step)} ${words}${aside(said)}`),
    evidence: [call.seq, judgedAt(step)],
    call,
    symptom: kind === 'rejected' || (kind === 'auth' && failedRun.proven),
  };
  if (write && asksForRecord(step, call, failedRun)) {
    const message = `what the step ${write.id} should have left is not there: ${step.title} answered ${call.status}`;
    const boundary = { from: write.layer, to: step.layer };
    const absent = { kind: 'missing-effect', confidence: 'likely', count: 0, boundary } satisfies Partial<Hypothesis>;
    return { ...hypothesis, ...absent, message: sentence(message + aside(said)) };
  }
  // A token that the agent asks for by itself rests on the configured credentials, whatever the run has done so far.
  const isGrantRefused = call.status === 400 && errorOf(step)?.kind === 'auth';
  if (kind === 'auth' && (isGrantRefused || !wasAdmitted(step, failedRun)))
    return { ...hypothesis, source: 'environment' };
  if (call.status === 401 && !failedRun.proven && isAnonymous(call)) {
    const message = `${hypothesis.message} It sent no cookie or token: \`session\` hands one on from the sign-in.`;
    return { ...hypothesis, source: 'journey', confidence: 'likely', message };
  }
  if (kind !== 'rejected' || failedRun.proven) return hypothesis;
  if (failedRun.edited) return { ...hypothesis, source: 'journey', confidence: 'likely' };
  // Until the journey has passed once, a path or a field that the system does not take may as well be mistyped.
  return [400, 404, 405, 415, 422].includes(call.status ?? 0) ? { ...hypothesis, confidence: 'unknown' } : hypothesis;
};

/** A 404 for something that the run itself named means a missing record, unless it speaks of a missing route. */
function asksForRecord(step: StepLog, call: SeenCall, { runLog }: FailedRun): boolean {
  const named = step.uses.length > 0 || call.url.includes(runLog.header.ref);
  const noRoute = /endpoint|\broute\b|Cannot GET/i.test(call.responseBody ?? '');
  return step.effect === 'read' && call.status === 404 && named && !noRoute;
}

function isAnonymous({ url, requestHeaders, requestBody = '' }: SeenCall): boolean {
  if (!requestHeaders || Object.keys(requestHeaders).some((name) => /^(?:x-|cookie$)|auth/i.test(name))) return false;
  return marksIn([url, requestBody, ...Object.values(requestHeaders)].join(' ')).length === 0;
}

/** Credentials that never worked are the environment's; a session that stops working is the product's. */
function wasAdmitted(step: StepLog, failedRun: FailedRun): boolean {
  return failedRun
    .writesBefore(step)
    .some(({ system, actor, ended }) => system === step.system && actor === step.actor && ended?.outcome === 'passed');
}
