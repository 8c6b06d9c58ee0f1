/** Puts a run's outcome, and its diagnosis, in words. */
import type { Finding } from '../../../shared/finding.ts';
import { plural } from '../../../shared/text.ts';
import { complaintOf, judgedAt, type RunLog, type StepLog } from '../../log/run-log.ts';
import type { Cause } from '../cause.ts';
import type { Diagnosed, Diagnosis } from '../diagnosis/diagnose.ts';
import type { FailedRun } from '../diagnosis/failed-run.ts';
import { firstSentence, locksIn, sentence } from '../phrases.ts';
import { accountOf } from './account.ts';
import { consequenceOf } from './consequence.ts';
import { type History, historyOf, type Past } from './history.ts';
import { asRace, injectionFindings } from './injected.ts';
import { withSharedSession } from './shared-session.ts';
import { withStubs } from './stubs.ts';

export interface Narration {
  summary: string;
  cause?: Cause;
  /** Faults that the cause does not explain. */
  others?: Finding[];
  history?: History;
}

/** Past this length, a summary does without its last sentence. */
const BRIEF = 560;

interface Told {
  cause: Cause;
  summary: string;
}

/** For a run with nothing to explain: one that is under way, was cancelled, or passed. */
export function narrateProgress({ steps, facts, ended, awaitsLocks, held }: RunLog): Narration {
  const isCounted = ({ group, phase }: StepLog): boolean =>
    !group && (ended?.outcome !== 'cancelled' || phase === 'steps');
  const passed = plural(steps.filter((step) => isCounted(step) && step.ended?.outcome === 'passed').length, 'step');
  if (awaitsLocks && !ended) return { summary: `Waiting for ${locksIn(awaitsLocks)}.` };
  if (awaitsLocks) return { summary: `Cancelled while it waited for ${locksIn(awaitsLocks)}.` };
  if (!ended && held && held.to === undefined)
    return { summary: `${passed} passed. Its \`finally\` waits for the runs that start from it.` };
  if (!ended) return { summary: `Running: ${passed} passed so far.` };
  if (ended.outcome === 'cancelled') return { summary: `Cancelled after ${passed} had passed.` };
  return { summary: `${passed} passed${facts.length > 0 ? `, and ${plural(facts.length, 'fact')} agreed` : ''}.` };
}

export function narrateFailure({ cause, others }: Diagnosis, failedRun: FailedRun, past?: Past): Narration {
  const found = withInjections(tell(cause, failedRun), failedRun.runLog);
  const told = asSetup(found.cause.injected ? found : withSharedSession(found, failedRun), failedRun.runLog);
  return {
    ...told,
    others: others.map((other) => findingOf(tell(other, failedRun))),
    history: historyOf(cause.hypothesis, told.cause, failedRun, past),
  };
}

/** For a run whose diagnosis broke. Its first failure is given as it stands. */
export function narrateOwnFault(runLog: RunLog, problem: string): Narration {
  const message = `Throughline itself failed as it explained this run: ${problem}`;
  if (runLog.ended?.outcome !== 'failed' && runLog.ended?.outcome !== 'inconclusive')
    return { ...narrateProgress(runLog), others: [{ kind: 'internal', severity: 'warning', message, evidence: [] }] };
  const step = runLog.steps.find(({ group, ended }) => !group && ['failed', 'unknown'].includes(ended?.outcome ?? ''));
  const evidence = step ? [judgedAt(step)] : [];
  return {
    summary: step ? `The step ${step.id} did not pass: ${sentence(complaintOf(step) ?? '')} ${message}` : message,
    cause: { kind: 'internal', source: 'throughline', step: step?.id, confidence: 'unknown', message, evidence },
  };
}

function tell(rootCause: Diagnosed, failedRun: FailedRun): Told {
  const { refined, noticed } = rootCause;
  const { kind, pattern, source, step, boundary, confidence, behind } = refined;
  const { message, showed, location, chain } = accountOf(refined, noticed, failedRun);
  const consequence = consequenceOf(rootCause, failedRun);
  const symptoms = rootCause.symptoms.flatMap((symptom) => symptom.hypothesis.evidence.slice(-1));
  const evidence = [...new Set([...refined.evidence, ...(consequence?.evidence ?? []), ...symptoms])].sort(
    (a, b) => a - b,
  );
  const last = consequence?.words ?? (showed && firstSentence(showed));
  const status = (refined.call?.status ?? 0) >= 400 ? refined.call?.status : undefined;
  const told = {
    cause: { kind, pattern, source, step, location, status, chain, boundary, confidence, message, evidence, behind },
    summary: last && message.length + last.length < BRIEF ? `${message} ${last}` : message,
  };
  return withStubs(told, refined, noticed, failedRun);
}

/** A setup that never came to hold is the one failure of all the runs that needed it. */
function asSetup({ cause, summary }: Told, { header, held }: RunLog): Told {
  if (!header.setup || held) return { cause, summary };
  return {
    cause: { ...cause, kind: 'setup', because: cause.kind },
    summary: `The setup did not pass, so no journey that needs it was run. ${summary}`,
  };
}

function withInjections(told: Told, runLog: RunLog): Told {
  const injections = injectionFindings(runLog);
  const injected = injections.some(({ evidence }) => evidence.some((seq) => told.cause.evidence.includes(seq)));
  return {
    cause: { ...told.cause, ...(injected && { injected }), ...asRace(told.cause, runLog) },
    summary: [told.summary, ...injections.slice(0, 3).map(({ message }) => message)].join(' '),
  };
}

function findingOf({ cause: { kind, step, evidence }, summary }: Told): Finding {
  return {
    kind,
    severity: kind === 'agent-lost' || kind === 'internal' || kind === 'denied' ? 'warning' : 'error',
    step,
    message: summary,
    evidence,
  };
}
