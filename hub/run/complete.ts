/** An agent has finished an attempt: judge it, then end the step or offer it again. */
import type { Check, EventOf } from '../../shared/events.ts';
import { WEAK_CHECK } from '../../shared/finding.ts';
import { type Json, type JsonObject, valueAt } from '../../shared/json.ts';
import type { AgentToolArguments } from '../../shared/protocol.ts';
import { originOf } from '../../shared/system.ts';
import { tried } from '../../shared/tried.ts';
import { resolve } from '../language/template.ts';
import type { Judgement } from './assertions.ts';
import { concealed } from './conceal.ts';
import { publishFinding, publishWeaknesses } from './findings.ts';
import { judge } from './judge.ts';
import { pollPause } from './limits.ts';
import { withCarried } from './pause.ts';
import { recordOpenCalls, unusedProxies } from './proxied.ts';
import { isShort, received } from './received.ts';
import { nodeScope } from './scope.ts';
import { changesBetween, declaredChanges, type SessionChanges, sessionOf } from './sessions.ts';
import { finishStep, outcomeOf } from './settle.ts';
import type { Leaf, RunState } from './state.ts';
import { lateness, ownSlowness } from './timing.ts';
import type { Transition } from './transition.ts';

export type Completion = Omit<AgentToolArguments<'complete_step'>, 'lease'>;

interface Again {
  reason: NonNullable<EventOf<'step-offered'>['reason']>;
  at: number;
}

export function endAttempt(transition: Transition, node: Leaf, completion: Completion): void {
  const { state, now } = transition;
  const { work } = node;
  const { conclusion } = completion;
  const given = withCarried(node, completion.result);
  const tookMs = completion.durationMs ?? now - (work.lease?.claimedAt ?? now);
  const waived = node.step.defaultChecks === false && completion.error?.details?.from === 'implied';
  const brought = node.step.confined && given !== undefined ? concealed(state.request, given) : given;
  const {
    result,
    doubts = [],
    untold,
    broken,
  } = node.step.receives ? received(state, node, brought) : { result: brought };
  const problem = (waived ? undefined : completion.error) ?? broken ?? lateness(node, tookMs);
  // A result's own duration is the system's alone, without the agent's work around it.
  const reported = valueAt(result, ['durationMs']);
  const durationMs = typeof reported === 'number' ? reported : tookMs;
  const { checks, weaknesses }: Judgement = problem
    ? { checks: [], weaknesses: [] }
    : judge(state.request, node, result ?? null, durationMs, conclusion?.expected);
  const error = ownSlowness(node, completion.stalledMs ?? 0, problem, checks) ?? problem;
  let passed = !error && conclusion?.outcome !== 'failed' && checks.every((check) => check.passed);

  const session = completion.session ? changesBetween(sessionOf(state, node), completion.session) : {};
  if (passed) {
    const declared = tried(() => sessionFromStep(state, node, result ?? null));
    Object.assign(session, declared.value);
    if (declared.problem !== undefined) checks.push(brokenSession(declared.problem));
    passed = declared.problem === undefined;
  }
  const hidden = Object.keys(session).length > 0 ? { session } : undefined;
  const { id: step } = node;
  recordOpenCalls(transition, node);
  if (passed) weaknesses.push(...unusedProxies(state, node), ...doubts);
  transition.emit({
    type: 'attempt-ended',
    step,
    attempt: work.attempt,
    passed,
    durationMs,
    result,
    error,
    conclusion,
    checks,
    hidden,
  });

  const again = nextAttempt(state, node, now);
  // Only the last attempt decides the step, so what was weak in an earlier one does not matter.
  const weak = again ? [] : (completion.findings ?? []).filter(({ kind }) => kind === WEAK_CHECK);
  for (const finding of weak) publishFinding(transition, step, finding);
  if (!again) publishWeaknesses(transition, step, weaknesses);
  if (again && state.stop) transition.end(node, 'skipped', { skipped: 'stopped' });
  else if (again)
    transition.emit({ type: 'step-offered', step, attempt: work.attempt + 1, readyAt: again.at, reason: again.reason });
  else if (error?.kind === 'cancelled' && node.step.effect === 'read')
    transition.end(node, 'skipped', { skipped: 'stopped' });
  else if (untold && checks.some(isShort)) transition.end(node, 'unknown', { error: untold });
  else finishStep(transition, node);
}

function brokenSession(problem: string): Check {
  return {
    from: 'session',
    passed: false,
    broken: true,
    path: [],
    message: `its \`session\` cannot be set. ${problem}`,
  };
}

function sessionFromStep({ request }: RunState, node: Leaf, result: Json): SessionChanges {
  const system = request.systems[node.step.system ?? -1];
  if (!node.step.session || !system) return {};
  const declared = resolve(node.step.session, nodeScope(request, node, result)) as Record<string, JsonObject>;
  return declaredChanges(declared, originOf(system));
}

function nextAttempt(state: RunState, node: Leaf, now: number): Again | undefined {
  const { step, work } = node;
  const poll = (reason: Again['reason'], until: number): Again | undefined =>
    now < until ? { reason, at: Math.min(until, now + pollPause(work.attempt)) } : undefined;
  // On a write, `holds` is about its `wrote` alone.
  if (step.effect === 'write') return undefined;
  if (work.last?.passed) return poll('holds', work.afterSkip ? 0 : (work.heldSince ?? 0) + (step.holdsMs ?? 0));
  const hopeless = outcomeOf(node) === 'unknown' || work.last?.error?.kind === 'journey';
  if (hopeless || work.heldSince !== undefined) return undefined;
  // After a skipped write there is nothing to wait for, except what is still settling.
  return (
    (work.afterSkip ? undefined : poll('eventually', work.firstOfferedAt + (step.eventuallyMs ?? 0))) ??
    (step.effect === 'read' && node.phase === 'steps' ? poll('settling', state.settleUntil) : undefined) ??
    (step.retry && work.retries < step.retry.times && !work.afterSkip
      ? { reason: 'retry', at: now + step.retry.delayMs }
      : undefined)
  );
}
