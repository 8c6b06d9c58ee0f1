/**
 * Finds why a run did not pass. Each failure is taken as it showed, and traced to the earliest departure that it
 * depends on. Those that an earlier one explains fold into it.
 */
import { formatDuration } from '../../../shared/duration.ts';
import { TODO, WEAK_CHECK } from '../../../shared/finding.ts';
import { plural } from '../../../shared/text.ts';
import { racedCallIn } from '../../log/calls.ts';
import { errorOf, type RunLog, type StepLog } from '../../log/run-log.ts';
import { CAUSE_KINDS, type CauseKind } from '../cause.ts';
import { locksIn } from '../phrases.ts';
import { lookBehind } from './behind.ts';
import { blame } from './blame.ts';
import type { FailedRun } from './failed-run.ts';
import { fold, type RootCause } from './fold.ts';
import type { Failure, Hypothesis, Symptom } from './hypothesis.ts';
import { changedFact } from './symptoms/changed-fact.ts';
import { denied } from './symptoms/denied.ts';
import { failedCall } from './symptoms/failed-call.ts';
import { missingElement } from './symptoms/missing-element.ts';
import { missingReference } from './symptoms/missing-reference.ts';
import { overBudget } from './symptoms/over-budget.ts';
import { ownError, systemError } from './symptoms/step-error.ts';
import { unbalanced } from './symptoms/unbalanced.ts';
import { unexplained } from './symptoms/unexplained.ts';
import { wrongCalls } from './symptoms/wrong-calls.ts';
import { wrongCount } from './symptoms/wrong-count.ts';
import { wrongMessages } from './symptoms/wrong-messages.ts';
import { wrongRows } from './symptoms/wrong-rows.ts';
import { wrongValue } from './symptoms/wrong-value.ts';
import { trace } from './trace.ts';

/** A root cause, and what the system's own spans add to its hypothesis. */
export interface Diagnosed extends RootCause {
  refined: Hypothesis;
}

export interface Diagnosis {
  cause: Diagnosed;
  /** Faults that the cause does not explain. */
  others: Diagnosed[];
}

/** The ways in which a step can fail. The first that fits is the one. */
const SYMPTOMS: Symptom[] = [
  denied,
  ownError,
  failedCall,
  systemError,
  missingReference,
  wrongCalls,
  wrongRows,
  wrongMessages,
  wrongCount,
  unbalanced,
  wrongValue,
  missingElement,
  overBudget,
];

/** Looking into one failure may read the whole log, so this limit keeps the time in proportion to the log. */
const MOST_FAILURES = 20;

export function diagnose(failedRun: FailedRun): Diagnosis {
  const { runLog } = failedRun;
  const rootCauses = fold(failuresOf(failedRun), failedRun);
  // What could not be checked does not explain why a run failed.
  const decisive = rootCauses.find(
    ({ noticed }) => runLog.ended?.outcome !== 'failed' || noticed?.ended?.outcome !== 'unknown',
  );
  const refine = (one: RootCause): Diagnosed => ({ ...one, refined: lookBehind(one.hypothesis, failedRun) });
  return {
    cause: refine(decisive ?? { hypothesis: lastResort(runLog), noticed: undefined, symptoms: [] }),
    others: rootCauses.filter((one) => one !== decisive).map(refine),
  };
}

function failuresOf(failedRun: FailedRun): Failure[] {
  const { steps, reviews, facts, stopped } = failedRun.runLog;
  const failedSteps = steps.filter(isFailure).slice(0, MOST_FAILURES);
  const failed = failedSteps.map((step): Failure => ({ hypothesis: hypothesisFor(step, failedRun), noticed: step }));
  const differing = facts
    .filter(({ fact }) => fact.outcome === 'differs' || (fact.outcome === 'unchecked' && !failed[0] && !stopped))
    .slice(0, MOST_FAILURES)
    .flatMap((fact) => changedFact(fact, failedRun));
  // Within one step, a fact that shows how a value changed says more than a check that shows that it is wrong.
  const telling = differing.filter(
    ({ hypothesis, noticed }) =>
      hypothesis.pattern &&
      failed.some((failure) => failure.noticed === noticed && failure.hypothesis.kind === 'value-mismatch'),
  );
  const failures = [...new Set([...telling, ...failed, ...differing])].map(({ hypothesis, noticed }) => ({
    hypothesis: noticed ? traced(hypothesis, noticed, failedRun) : hypothesis,
    noticed,
  }));
  const lostReview = reviews.find(isFailure);
  if (failures.length > 0 || stopped || !lostReview) return failures;
  return [{ hypothesis: hypothesisFor(lostReview, failedRun), noticed: lostReview }];
}

/** Nothing that the system did lies behind these. */
const UNTRACED: CauseKind[] = ['denied', 'agent-lost', 'internal', 'over-budget'];

function traced(symptom: Hypothesis, noticed: StepLog, failedRun: FailedRun): Hypothesis {
  const isOwn = UNTRACED.includes(symptom.kind) || errorOf(noticed)?.kind === 'journey';
  const found = isOwn ? undefined : trace(symptom, noticed, failedRun);
  // What goes wrong after a race is not owed to an oddity before it.
  const racedAt = racedCallIn(failedRun.runLog)?.step.reached.seq ?? 0;
  const skipsRace = found && found.root.step.reached.seq < racedAt && racedAt <= noticed.reached.seq;
  return found && !skipsRace ? blame(found, noticed, failedRun) : symptom;
}

function isFailure(step: StepLog): boolean {
  const { ended } = step;
  if (!ended || ended.afterSkip || errorOf(step)?.kind === 'cancelled' || (step.group && !ended.error)) return false;
  return ended.outcome === 'failed' || ended.outcome === 'unknown';
}

function hypothesisFor(step: StepLog, failedRun: FailedRun): Hypothesis {
  for (const symptom of SYMPTOMS) {
    const hypothesis = symptom(step, failedRun);
    if (hypothesis) return hypothesis;
  }
  return unexplained(step, failedRun);
}

/** No step and no fact is to blame: an observer failed the run, or it never got to check anything. */
function lastResort({ header, findings, facts, stopped, startedAt, ended, steps, awaitsLocks }: RunLog): Hypothesis {
  const blocking = findings.find(({ finding }) => finding.severity === 'error');
  if (blocking) {
    const { kind, step, message, evidence } = blocking.finding;
    const known = kind === 'latency-regression' ? 'over-budget' : CAUSE_KINDS.find((one) => one === kind);
    return {
      kind: known ?? 'unexplained',
      source: known === 'journey-error' ? 'journey' : 'product',
      step: step ?? steps.find(({ id }) => id === blocking.step)?.id,
      confidence: known ? 'certain' : 'unknown',
      message,
      evidence: [...evidence, blocking.seq],
    };
  }
  const weak = findings.filter(({ finding }) => finding.kind === WEAK_CHECK);
  if (header.strict && weak[0] && ended?.outcome === 'failed') {
    const message = `The run is strict, and has ${plural(weak.length, 'weak check')}. ${weak[0].finding.message}`;
    const evidence = weak.slice(0, MOST_FAILURES).map(({ seq }) => seq);
    return { kind: 'journey-error', source: 'journey', step: weak[0].step, confidence: 'certain', message, evidence };
  }
  const todos = findings.filter(({ finding }) => finding.kind === TODO);
  if (todos[0] && !stopped && ended?.outcome === 'inconclusive') {
    const message = `The journey is not finished: it has ${plural(todos.length, 'todo')}, the first in the step ${todos[0].step}.`;
    const evidence = todos.slice(0, MOST_FAILURES).map(({ seq }) => seq);
    return { kind: 'journey-error', source: 'journey', step: todos[0].step, confidence: 'certain', message, evidence };
  }
  const base = { confidence: 'certain', evidence: [(stopped ?? ended)?.seq ?? 1] } satisfies Partial<Hypothesis>;
  if (stopped?.reason === 'internal')
    return {
      ...base,
      kind: 'internal',
      source: 'throughline',
      message: `Throughline itself failed. ${stopped.message}`,
    };
  if (stopped?.reason === 'abandoned')
    return { ...base, kind: 'agent-lost', source: 'environment', message: 'The process that ran it went away.' };
  if (stopped && awaitsLocks) {
    const message = `It waited ${formatDuration(stopped.at - awaitsLocks.at)} for ${locksIn(awaitsLocks)}, which another run had.`;
    return { ...base, kind: 'denied', source: 'environment', message };
  }
  if (!stopped && steps.some((step) => step.ended?.outcome !== 'skipped')) {
    const fact = facts.find((judged) => judged.fact.outcome !== 'agreed');
    const message = fact ? `The values of ${fact.fact.name} do not agree.` : 'No step or fact shows why.';
    const evidence = fact ? [fact.seq] : base.evidence;
    return { kind: 'unexplained', source: 'product', confidence: 'unknown', message, evidence };
  }
  if (!stopped)
    return {
      ...base,
      kind: 'journey-error',
      source: 'journey',
      message: 'Every step was skipped, so nothing was checked.',
    };
  const last = steps.findLast(({ group, reached }) => !group && reached.seq < stopped.seq);
  const [step, limit] = [last?.id, `The run reached its time limit after ${formatDuration(stopped.at - startedAt)}`];
  if (last && last.agent === undefined) {
    const unanswered = last.approval && !last.approval.given;
    const message = `${limit}, while the step ${step} still waited for ${unanswered ? 'approval' : 'an agent'}.`;
    return {
      ...base,
      kind: unanswered ? 'denied' : 'agent-lost',
      source: 'environment',
      step,
      confidence: 'likely',
      message,
    };
  }
  const message = `${limit}, in the step ${step}.`;
  return { ...base, kind: 'over-budget', source: 'product', step, confidence: 'likely', message };
}
