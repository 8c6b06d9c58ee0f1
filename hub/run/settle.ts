/** Where systems are watched, a step ends only once its rows and messages are known, and its `wrote` has been held to them. */
import { isRace } from '../../shared/fault-kinds.ts';
import type { StepOutcome } from '../../shared/step.ts';
import { publishFinding } from './findings.ts';
import { LIMITS, pollPause } from './limits.ts';
import { hasLookedSince, noteGivenUp, stepsUnderWay } from './looks.ts';
import { isSparedItsWrote } from './refusals.ts';
import { leadsAt, waitsForRivalsStep, wasOutrun } from './rivals.ts';
import type { Leaf } from './state.ts';
import type { Transition } from './transition.ts';
import { databasesAmong, type Watch } from './watch.ts';
import { judgeWrote, type WroteJudgement } from './wrote.ts';

export function outcomeOf({ work: { last } }: Leaf): StepOutcome {
  if (last?.passed) return 'passed';
  return ['setup', 'lost', 'cancelled', 'internal'].includes(last?.error?.kind ?? '') ? 'unknown' : 'failed';
}

/** The step's last attempt is over. */
export function finishStep(transition: Transition, node: Leaf): void {
  const { state, now } = transition;
  const watched = (state.watches.length > 0 || node.step.wrote !== undefined) && node.phase !== 'review';
  if (watched || leadsAt(state, node) || wasOutrun(state, node))
    transition.emit({ type: 'footprint-awaited', step: node.id, readyAt: now });
  else transition.end(node, outcomeOf(node));
}

export function settleStep(transition: Transition, node: Leaf): void {
  const { state, now } = transition;
  const { awaited, last } = node.work;
  if (!awaited || waitsForRivalsStep(transition, node)) return;
  const rivalsEnd = leadsAt(state, node) ? state.rivalry.heard.after : undefined;
  // Two writes are told apart best when both have their answers.
  const beside = stepsUnderWay(state).some(({ step }) => step.effect !== 'read');
  const readyAt = Math.max(awaited.readyAt, beside ? awaited.since + LIMITS.siblingWriteMs : 0);
  if (!hasLookedSince(transition, Math.max(awaited.seq, rivalsEnd?.seq ?? 0), readyAt)) return;
  noteGivenUp(transition, node);
  const outrun = wasOutrun(state, node);
  if (outrun && !state.rivalry.outrun) noteOutrun(transition, node);
  const { trial } = state.request.header;
  // Its rows are those of two calls, which its `wrote` was not written for, and are wanted whether or not it passed.
  const isRaceTrial = trial?.step === node.id && isRace(trial.fault?.kind);
  if (node.step.wrote === undefined || isRaceTrial || isSparedItsWrote(state, node) || !(last?.passed || outrun)) {
    const lastLookAt = (rivalsEnd?.at ?? awaited.since) + lateWriteMs(state.watches);
    const lingers = isRaceTrial ? !trial.isRival : node.step.lingers && !node.pass && last?.passed;
    if (!lingers || state.stop || now >= lastLookAt) return transition.end(node, outrun ? 'passed' : outcomeOf(node));
    transition.emit({ type: 'footprint-awaited', step: node.id, readyAt: lastLookAt });
    return settleStep(transition, node);
  }

  const judged = judgeWrote(state, node);
  const until = waitsUntil(node, judged, awaited.heldSince ?? now, transition);
  if (now < until && !state.stop) {
    const next = Math.min(until, now + pollPause(awaited.looks + 3));
    transition.emit({ type: 'footprint-awaited', step: node.id, readyAt: next, held: judged.holds || undefined });
    return settleStep(transition, node);
  }
  if (now < until && state.stop) {
    const error = { kind: 'cancelled', message: 'The run was stopped while `wrote` waited for late writes.' } as const;
    return transition.end(node, 'unknown', { error });
  }
  const { checks, error, findings } = judged;
  // The other checks prove nothing then: late rows were not waited for, and `$only` lacks the table that was meant.
  if (error?.kind === 'journey') return transition.end(node, 'failed', { error });
  if (checks.some(({ passed }) => !passed)) return transition.end(node, 'failed', { checks });
  for (const finding of findings) publishFinding(transition, node.id, finding);
  transition.end(node, error ? 'unknown' : 'passed', { checks, error });
}

function noteOutrun(transition: Transition, { id }: Leaf): void {
  transition.emit({ type: 'run-outrun' });
  const message = `The rival won the race, and the call of ${id} was refused, so its answer and the later steps were not checked.`;
  publishFinding(transition, id, { kind: 'outrun', severity: 'info', message, evidence: [] });
}

function waitsUntil({ step, work }: Leaf, judged: WroteJudgement, heldSince: number, { state }: Transition): number {
  if (judged.error || work.afterSkip) return 0;
  if (judged.holds) return heldSince + (step.holdsMs ?? (judged.saysNone ? LIMITS.quietMs : 0));
  if (work.awaited?.heldSince !== undefined || !judged.mayYetHold) return 0;
  return (work.awaited?.since ?? 0) + (step.eventuallyMs ?? lateWriteMs(databasesAmong(state.watches)));
}

/** A system that is no longer looked at is not waited for. */
function lateWriteMs(watches: Watch[]): number {
  return Math.max(0, ...watches.map((watch) => (watch.givenUp ? 0 : (watch.waitMs ?? LIMITS.lateWriteMs))));
}
