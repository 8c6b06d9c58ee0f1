/** A run that began signed in, and was turned away. Its copy of the session is its own, but the server's is everyone's. */
import type { Finding } from '../../../shared/finding.ts';
import { nameOf } from '../../log/calls.ts';
import { credentialsSent, signsIn } from '../../log/credentials.ts';
import { type CallNode, Graph } from '../../log/graph.ts';
import { lastSeen, type RunLog, type StepLog } from '../../log/run-log.ts';
import type { Cause } from '../cause.ts';
import { asksToSignIn } from '../diagnosis/contradictions/exchanges.ts';
import type { FailedRun } from '../diagnosis/failed-run.ts';
import { SIGN_IN } from '../words.ts';

const ADVICE = {
  setup: 'It may have expired, or another run signed out; a journey that does so needs `setup: false`.',
  storageState: 'It may have expired, or a run signed out; save it again.',
};

type Origin = keyof typeof ADVICE;

export function withSharedSession<Told extends { cause: Cause; summary: string }>(
  told: Told,
  { runLog, graph }: FailedRun,
): Told {
  const { cause, summary } = told;
  const step = runLog.byId.get(cause.step ?? '');
  const sharedSession = step && originOfSession(step, runLog);
  if (!step || !sharedSession || cause.kind !== 'auth' || !refusalIn(step, graph)) return told;
  const note = `${notTaken(sharedSession)} ${ADVICE[sharedSession]}`;
  const confidence = cause.confidence === 'certain' ? 'likely' : cause.confidence;
  return {
    ...told,
    cause: { ...cause, source: 'environment', sharedSession, confidence, message: `${cause.message} ${note}` },
    summary: summary.startsWith(cause.message) ? `${cause.message} ${note}` : `${summary} ${note}`,
  };
}

/** A sign-in page answers 200, and lacks whatever a `notSee` names, so a run can pass on it. */
export function passedSignedOut(runLog: RunLog): Finding[] {
  if (runLog.ended?.outcome !== 'passed') return [];
  const isLedAway = (step: StepLog): boolean =>
    lastSeen(step, 'call').some(({ responseHeaders }) => SIGN_IN.test(responseHeaders?.location ?? ''));
  const step = runLog.steps.find((one) => originOfSession(one, runLog) && isLedAway(one));
  const origin = step && originOfSession(step, runLog);
  const refused = origin && refusalIn(step, new Graph(runLog));
  if (!refused || !refused.to) return [];
  const message = `${nameOf(refused.call)} was redirected to a sign-in page, so the checks may have held there. ${notTaken(origin)}`;
  return [
    { kind: 'signed-out', severity: 'warning', step: step.id, message, fix: ADVICE[origin], evidence: [refused.seq] },
  ];
}

function originOfSession(step: StepLog, { header }: RunLog): Origin | undefined {
  return header.signedIn?.find(({ actor }) => actor === step.actor)?.from;
}

function notTaken(origin: Origin): string {
  return `The server did not take the session that the run was given by its \`${origin}\`.`;
}

function refusalIn(step: StepLog, graph: Graph): CallNode | undefined {
  const refused = graph.nodesOf(step, 'call').find((node) => node.call.status === 401 || asksToSignIn(node));
  if (!refused || credentialsSent(refused.call).length === 0 || signsIn(refused.call)) return undefined;
  // With a write of its own, the run may have ended the session itself, or opened another.
  const hasWritten = graph.nodes.some(
    (node) => node.kind === 'call' && node.writes && node.step.actor === step.actor && node.order < refused.order,
  );
  return hasWritten ? undefined : refused;
}
