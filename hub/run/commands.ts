/**
 * Everything that can be asked of a run. Each command looks at the state, emits events and answers; none reads a clock
 * or does I/O. A command that refuses does so before it emits anything.
 */
import type { EventOf, RivalPoint } from '../../shared/events.ts';
import { WEAK_CHECK } from '../../shared/finding.ts';
import type { Json } from '../../shared/json.ts';
import type { AgentToolArguments } from '../../shared/protocol.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Span } from '../../shared/span.ts';
import { listOf } from '../../shared/text.ts';
import { schemaViolations } from '../language/json-schema.ts';
import { advance } from './advance.ts';
import { type Completion, endAttempt } from './complete.ts';
import { publishFinding, publishWeaknesses } from './findings.ts';
import { holderOf } from './lease.ts';
import { LIMITS } from './limits.ts';
import { endLook } from './looks.ts';
import { queueOf } from './offers.ts';
import { containedIn, losePhase, loseStep } from './own-faults.ts';
import type { LogEntry } from './server-logs.ts';
import { isLeaf, type Leaf } from './state.ts';
import { expire, stop } from './timers.ts';
import type { Transition } from './transition.ts';

export type Claimant = EventOf<'step-claimed'>['agent'] & {
  queues: readonly string[];
  /** The JSON Schemas that it registered, by layer. */
  layers?: readonly { name: string; input?: object; result?: object }[];
};
type Publication = Omit<AgentToolArguments<'publish'>, 'lease' | 'artifact'>;

export function start(transition: Transition): void {
  const { request } = transition.state;
  transition.emit({ type: 'run-started', run: request.header, hidden: { request } });
  publishWeaknesses(transition, undefined, request.weaknesses ?? []);
  advance(transition);
}

/** `busy` names the queues whose agents are there but have their hands full. */
export function tick(transition: Transition, busy: ReadonlySet<string>): void {
  if (transition.state.outcome) return;
  expire(transition, busy);
  advance(transition);
}

/** Undefined if the step is no longer there for this agent to take. */
export function claim(
  transition: Transition,
  stepId: string,
  { queues, layers, ...agent }: Claimant,
  lease: string,
): Leaf | undefined {
  const { state, now } = transition;
  const node = state.nodes.get(stepId);
  if (node?.status !== 'offered' || !isLeaf(node) || node.work.readyAt > now) return undefined;
  if (!queues.includes(queueOf(state, node))) return undefined;
  const until = now + (node.step.leaseMs ?? LIMITS.leaseMs);
  const schemas = layers?.find(({ name }) => name === node.step.layer);
  const resultSchema = schemas?.result as Json | undefined;
  transition.emit({
    type: 'step-claimed',
    step: stepId,
    agent,
    lease,
    until,
    ...(resultSchema && { hidden: { resultSchema } }),
  });
  const misfits = schemas?.input && !node.watch ? schemaViolations(schemas.input as Json, node.work.input) : [];
  if (misfits.length === 0) return node;
  const message = `The input does not fit what ${agent.name} registered for ${node.step.layer}: ${misfits.join('; ')}.`;
  complete(transition, lease, { error: { kind: 'journey', message } });
  return undefined;
}

export function leaseEnded(): Refusal {
  return new Refusal('lease-ended', 'This lease has ended.', 'Stop work on the step, and claim another.');
}

/** Confirms a lease, and extends it. Answers whether the agent must stop. */
export function heartbeat(transition: Transition, token: string): { cancelled: boolean } {
  const { state, now } = transition;
  const node = holderOf(state, token);
  const lease = node?.work.lease;
  if (!node || !lease || (state.stop && !node.watch)) return { cancelled: true };
  const length = node.step.leaseMs ?? LIMITS.leaseMs;
  const until = Math.min(now + length, lease.claimedAt + node.step.timeoutMs + LIMITS.overrunMs);
  // Most heartbeats find plenty of the lease left, and leave no trace in the log.
  if (!lease.confirmed || until - lease.until > length / 3) {
    transition.emit({ type: 'lease-confirmed', step: node.id, until: Math.max(until, lease.until) });
  }
  return { cancelled: false };
}

export function publish(transition: Transition, lease: string, publication: Publication): { version: number } {
  const { state } = transition;
  const node = holderOf(state, lease);
  if (!node) throw leaseEnded();
  const { state: values, baseVersion = 0 } = publication;
  const keys = Object.keys(values ?? {});
  const owned = keys.filter((key) => state.nodes.has(key));
  if (owned.length > 0) {
    throw new Refusal(
      'state-owned',
      `${listOf(owned)} is the result of a step, which only the hub writes.`,
      'Use another name.',
    );
  }
  const stale = keys.filter((key) => (state.versions.get(key) ?? 0) > baseVersion);
  if (stale.length > 0) {
    const message = `The write is stale: ${listOf(stale)} changed after version ${baseVersion}.`;
    throw new Refusal('stale-state', message, 'Call get_context, then publish with its `version` as `baseVersion`.');
  }
  record(transition, node, publication);
  if (values && keys.length > 0) transition.emit({ type: 'state-published', step: node.id, values });
  return { version: state.version };
}

function record(transition: Transition, node: Leaf, { observations = [], findings = [], offset }: Publication): void {
  const step = node.id;
  // An agent that did not hear the answer sends its evidence again.
  const repeated = offset === undefined ? 0 : Math.max(0, (node.work.lease?.observations ?? 0) - offset);
  for (const observation of observations.slice(repeated)) {
    const room = LIMITS.observationsPerStep - node.work.observations;
    if (room < 0) break;
    const text = `Further observations were dropped: a step keeps ${LIMITS.observationsPerStep}.`;
    transition.emit({ type: 'observed', step, observation: room > 0 ? observation : { kind: 'note', text } });
  }
  for (const finding of findings) publishFinding(transition, step, finding);
}

/**
 * A late or repeated completion is not accepted. What servers have logged meanwhile comes with it,
 * so that the calls' span ids and credentials are known when it is placed and masked.
 */
export function complete(
  transition: Transition,
  lease: string,
  completion: Completion,
  logged: LogEntry[] = [],
): { accepted: boolean } {
  const node = holderOf(transition.state, lease);
  if (!node || node.watch) addLogEntries(transition, logged);
  if (!node) return { accepted: false };
  const { watch } = node;
  if (watch) {
    const accepted = containedIn(transition, node, () => endLook(transition, watch, completion));
    advance(transition);
    return { accepted };
  }
  refuseMisfit(node, completion);
  const { findings = [] } = completion;
  record(transition, node, { ...completion, findings: findings.filter(({ kind }) => kind !== WEAK_CHECK) });
  addLogEntries(transition, logged, node.id);
  const accepted = containedIn(transition, node, () => endAttempt(transition, node, completion));
  advance(transition);
  return { accepted };
}

export function addLogEntries(transition: Transition, entries: LogEntry[], completing?: string): void {
  const { turns, nodes, request } = transition.state;
  const systemOf = (id: string): string | undefined => {
    const step = nodes.get(id)?.step;
    return step?.kind === 'layer' ? request.systems[step.system ?? -1]?.name : undefined;
  };
  for (const entry of entries) {
    const placed = turns.place(entry, { completing, systemOf });
    if (placed) transition.emit({ type: 'observed', ...placed });
  }
}

/** An answer in the wrong form is its agent's slip, and says nothing of the system. The lease stands, so it can be put right. */
function refuseMisfit({ step }: Leaf, { result, error }: Completion): void {
  const misfits =
    step.claim && step.resultSchema !== undefined && !error ? schemaViolations(step.resultSchema, result ?? null) : [];
  if (misfits.length === 0) return;
  const message = `The result does not fit the task's schema: ${misfits.join('; ')}.`;
  throw new Refusal(
    'bad-result',
    message,
    'Correct it, and call complete_step again. If the task cannot be done, give `error`.',
  );
}

/** An exporter may send a batch twice. */
export function addSpans(transition: Transition, spans: Span[]): void {
  const { received } = transition.state.tracing;
  for (const span of spans) {
    if (received.size < LIMITS.spansPerRun && !received.has(span.id)) transition.emit({ type: 'span-received', span });
  }
  advance(transition);
}

/** Stops the steps; `finally` still runs. For a setup that holds, that is all that is left, and it has not been cut short. */
export function cancel(transition: Transition, by?: string): void {
  const { state } = transition;
  if (state.outcome || state.tally.cancelled) return;
  if (state.held) transition.emit({ type: 'phase-started', phase: 'finally' });
  else if (state.stop || state.phase !== 'steps') return transition.emit({ type: 'cancel-noted', by });
  else stop(transition, 'cancelled', by);
  advance(transition);
}

/** The other of two rivals has come to this point. `passed`: its raced step did. */
export function hearOfRival(transition: Transition, point: RivalPoint, passed?: boolean): void {
  const { outcome, rivalry } = transition.state;
  if (outcome || rivalry.heard[point]) return;
  transition.emit({ type: 'rival-heard', point, passed });
  advance(transition);
}

/** Answers every approval that the run waits for, or just `step`'s. Returns the steps that it answered. */
export function approve(transition: Transition, decision: { by: string; granted: boolean; step?: string }): string[] {
  const { by, granted, step } = decision;
  const waiting = [...transition.state.active].filter(
    (node) => node.status === 'approval' && (step ?? node.id) === node.id,
  );
  for (const node of waiting) {
    transition.emit({ type: 'approval-given', step: node.id, by, granted });
    if (!granted)
      transition.end(node, 'unknown', { error: { kind: 'setup', message: `${by} did not approve the step.` } });
  }
  advance(transition);
  return waiting.map(({ id }) => id);
}

/** After a command that threw, and left no trace: ends the step that it was about, or without one the phase. */
export function recover(transition: Transition, thrown: unknown, step?: string): void {
  const node = [...transition.state.active].find(({ id }) => id === step);
  if (node) loseStep(transition, node, thrown);
  else losePhase(transition, thrown);
  advance(transition);
}
