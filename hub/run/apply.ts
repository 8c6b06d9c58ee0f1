/**
 * How each event changes a run's state. Folding a log through `apply` rebuilds the run on any hub. The state is changed
 * in place, so that a step costs the same however long its run is.
 */
import type { EventOf } from '../../shared/events.ts';
import type { Injection } from '../../shared/fault.ts';
import { TODO, WEAK_CHECK } from '../../shared/finding.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import type { RunRequest } from '../journey/plan.ts';
import { asksForContents } from '../language/call-contents.ts';
import { faultOf, isFaultsCall } from './faults.ts';
import { applyHold } from './hold.ts';
import { LIMITS } from './limits.ts';
import { applyLocks } from './locks.ts';
import { noteWriting } from './message-cause.ts';
import { applyPause, applyResume, applyTry, endPause } from './pause.ts';
import { briefOf } from './proxied.ts';
import { applyRivalry } from './rivals.ts';
import { StepTurns } from './server-logs.ts';
import { addMentions } from './named-rows.ts';
import { keepChanges } from './sessions.ts';
import { Tracing } from './spans.ts';
import {
  type CoreEvent,
  heldAs,
  type Hidden,
  isEach,
  isLeaf,
  type Leaf,
  type Node,
  type RunState,
  weakCheckKey,
} from './state.ts';
import { createFrame, createNodes, reviewSteps, sequenceOf } from './tree.ts';
import { addWatches, applyAwaited, applyFootprint, applyLook, noteBegun } from './watch.ts';

/** The state before the run's first event, `run-started`, has been applied. */
export function initialState(request: RunRequest): RunState {
  return {
    request,
    seq: 0,
    phase: 'steps',
    sequence: sequenceOf([]),
    deadline: Infinity,
    root: createFrame(request.plan.body, '', request.header.inputs),
    added: [],
    used: [],
    nodes: new Map(),
    active: new Set(),
    watches: [],
    awaiting: new Set(),
    writers: [],
    rows: new Map(),
    overlapped: false,
    rivalry: { awaited: new Set(), heard: {} },
    sessions: new Map(Object.entries(request.sessions ?? {})),
    holders: new Map(),
    agents: new Set(),
    version: 0,
    versions: new Map(),
    settleUntil: 0,
    tracing: new Tracing(),
    turns: new StepTurns(),
    weakChecks: new Set(),
    contracts: new Map(),
    tally: { failed: false, unsure: false, cancelled: false, writeMissed: false, anyPassed: false },
  };
}

export function apply(state: RunState, event: CoreEvent): void {
  state.seq = event.seq;
  state.tracing.add(event);
  state.turns.add(event);
  const { tally, root, request } = state;
  for (const [value, name] of event.hidden?.derived ?? []) root.derived.known.set(value, name);
  switch (event.type) {
    case 'run-started':
      root.at = event.at;
      addWatches(state);
      state.sequence = sequenceOf(createNodes(state, root.body.steps, root, 'steps'));
      if (request.idleMs === undefined) state.deadline = event.at + (request.plan.timeoutMs ?? LIMITS.runMs);
      else state.openUntil = event.at + request.idleMs;
      return;
    case 'locks-awaited':
    case 'locks-taken':
      return applyLocks(state, event);
    case 'run-held':
      return applyHold(state, event);
    case 'rival-awaited':
    case 'rival-heard':
    case 'run-outrun':
      return applyRivalry(state, event);
    case 'run-paused':
      return applyPause(state, event);
    case 'run-resumed':
      return applyResume(state, event);
    case 'run-stopped':
      endPause(state);
      state.stop = event.reason;
      tally[event.reason === 'cancelled' ? 'cancelled' : 'unsure'] = true;
      return;
    case 'phase-started':
      return startPhase(state, event);
    case 'run-ended':
      state.outcome = event.outcome;
      return;
    case 'step-added':
      state.added.push(event);
      return addStep(state, event.hidden ?? {});
    case 'fact-judged':
      if (event.fact.outcome === 'differs' && !tally.writeMissed) tally.failed = true;
      else if (event.fact.outcome !== 'agreed' && !tally.cancelled) tally.unsure = true;
      return;
    case 'finding-published':
      if (event.finding.severity === 'error') tally.failed = true;
      if (event.finding.kind === TODO) tally.unfinished = true;
      if (event.finding.kind === WEAK_CHECK) state.weakChecks.add(weakCheckKey(event.step, event.finding));
      return;
    case 'cancel-noted':
    case 'span-received':
      return;
    case 'state-published':
      return write(state, Object.keys(event.values));
    default:
      return applyToStep(state, state.nodes.get(event.step) as Node, event);
  }
}

function applyToStep(state: RunState, node: Node, event: CoreEvent): void {
  switch (event.type) {
    case 'step-reached':
      node.status = 'reached';
      node.reachedAt = event.at;
      return;
    case 'group-opened':
      return openGroup(state, node, event.values ?? null);
    case 'approval-requested':
      node.status = 'approval';
      node.approval = { deadline: event.at + LIMITS.approvalMs, input: event.input };
      state.active.add(node);
      return stretch(state, LIMITS.approvalMs);
    case 'approval-given':
      node.approval = { ...node.approval, deadline: Infinity, granted: event.granted, by: event.by };
      return;
    case 'step-offered':
      return offer(state, node, event);
    case 'look-ended':
      return node.watch && applyLook(state, node.watch, event);
    case 'step-ended':
      return end(state, node, event);
    default:
      if (isLeaf(node)) applyToWork(state, node, event);
  }
}

function applyToWork(state: RunState, node: Leaf, event: CoreEvent): void {
  const { work, step } = node;
  switch (event.type) {
    case 'step-claimed': {
      const agentId = event.agent.id;
      node.status = 'claimed';
      work.lease = {
        token: event.lease,
        agentId,
        claimedAt: event.at,
        until: event.until,
        confirmed: false,
        observations: 0,
        calls: new Map(),
        whole: [],
        resultSchema: event.hidden?.resultSchema,
      };
      if (node.phase !== 'review') state.agents.add(agentId);
      work.madeHolder = step.sticky === true && !state.holders.has(heldAs(node));
      if (work.madeHolder) state.holders.set(heldAs(node), agentId);
      if (node.watch) node.watch.claimed = event;
      return;
    }
    case 'lease-confirmed':
      if (work.lease) Object.assign(work.lease, { confirmed: true, until: event.until });
      return;
    case 'lease-revoked':
      work.lease = undefined;
      work.lostLeases++;
      // Nothing was held before this claim, so any agent can start afresh.
      if (work.madeHolder) state.holders.delete(heldAs(node));
      return;
    case 'call-sent':
      work.proxied = true;
      work.lease?.calls.set(event.id, event.call);
      return;
    case 'observed':
      work.observations++;
      if (event.observation.kind === 'call' && event.sent !== undefined && work.lease?.calls.has(event.sent))
        work.lease.calls.set(event.sent, briefOf(event.observation));
      if (event.observation.kind === 'call' && event.observation.by !== 'asset' && asksForContents(step.calls))
        work.lease?.whole.push(event.observation);
      // The hub heard it, not the agent.
      if (event.observation.kind === 'server-log') return;
      if (event.observation.kind === 'message' && event.observation.system !== undefined) {
        work.messages++;
        return;
      }
      if (work.lease && !('proxy' in event.observation && event.observation.proxy)) work.lease.observations++;
      noteWriting(work, event.observation);
      if (event.observation.kind === 'call' && event.observation.injected)
        noteInjection(state, node, event.observation.injected, event.seq);
      if (event.observation.kind === 'call' && isFaultsCall(step.fault, event.observation)) work.madeFaultsCall = true;
      if (event.observation.kind === 'call' && !event.observation.stubbed && state.watches.length > 0) {
        work.calls++;
        addMentions(work.mentions, event.observation);
      }
      return noteContract(state, event);
    case 'footprint-awaited':
      return applyAwaited(state, node, event);
    case 'footprint-taken':
      return applyFootprint(state, node, event);
    case 'attempt-ended':
      work.lease = undefined;
      work.last = { passed: event.passed, error: event.error, conclusion: event.conclusion };
      if (event.passed) work.heldSince ??= event.at;
      node.result = event.result;
      if (event.hidden?.session) keepChanges(state, node, step.actor, event.hidden.session);
      return;
    default:
  }
}

/** A call of a `reordered` may be put down to a step that has another fault still to come. */
function noteInjection(state: RunState, node: Leaf, injected: Injection, seq: number): void {
  if (injected.released) node.work.raced = { ...injected, seq };
  if (injected.kind !== 'reordered' || faultOf(state, node)?.kind === 'reordered') node.work.faulted = true;
}

function startPhase(state: RunState, event: EventOf<'phase-started'> & { hidden?: Hidden }): void {
  const { phase } = event;
  // The run's own clean-up comes first: it may still need what a journey that it used set up.
  const nodes =
    phase === 'finally'
      ? [state.root, ...state.used.toReversed()].flatMap((frame) =>
          createNodes(state, frame.body.finally, frame, phase),
        )
      : createNodes(state, reviewSteps(event.hidden?.observers ?? []), state.root, phase);
  state.phase = phase;
  state.sequence = sequenceOf(nodes);
  state.stop = state.openUntil = state.held = undefined;
  state.deadline = phase === 'finally' ? event.at + LIMITS.finallyMs : Infinity;
}

function addStep(state: RunState, { step, request }: Hidden): void {
  if (request) state.request = request;
  addWatches(state);
  if (step && state.paused) applyTry(state, step);
  else if (step) state.sequence.nodes.push(...createNodes(state, [step], state.root, 'steps'));
}

function openGroup(state: RunState, node: Node, values: Json): void {
  const { step, frame, phase } = node;
  node.status = 'open';
  if (isEach(node)) {
    const passes = (values as Json[]).map((item, index): Node => ({
      id: `${node.id}[${index}]`,
      step,
      frame,
      phase,
      parent: node,
      pass: { item },
      status: 'waiting',
    }));
    for (const pass of passes) state.nodes.set(pass.id, pass);
    node.children = sequenceOf(passes);
  } else if (step.kind === 'use') {
    const inner = (node.inner = createFrame(step.body, `${node.id}.`, values as JsonObject, node));
    const steps = phase === 'finally' ? [...step.body.steps, ...step.body.finally] : step.body.steps;
    node.children = sequenceOf(createNodes(state, steps, inner, phase, node));
    if (phase === 'steps') state.used.push(inner);
  }
}

function offer(state: RunState, node: Node, event: EventOf<'step-offered'>): void {
  const first = !node.work;
  if (first && node.step.kind === 'layer') stretch(state, (node.step.eventuallyMs ?? 0) + (node.step.holdsMs ?? 0));
  const work = (node.work ??= {
    input: event.input ?? null,
    attempt: 0,
    firstOfferedAt: event.at,
    readyAt: 0,
    retries: 0,
    lostLeases: 0,
    observations: 0,
    afterSkip: state.tally.writeMissed,
    watches: state.watches,
    footprints: [...(node.carried?.footprints ?? [])],
    messages: 0,
    calls: 0,
    mentions: new Map(),
  });
  if (first && isLeaf(node)) noteBegun(state, node);
  work.attempt = event.attempt;
  work.readyAt = event.readyAt;
  if (event.reason === 'retry') work.retries++;
  node.status = 'offered';
  state.active.add(node);
}

/** A default limit makes room for waiting that the journey asks for; a limit that the journey sets is kept. */
function stretch(state: RunState, ms: number): void {
  if (state.phase === 'finally' || state.request.plan.timeoutMs === undefined) state.deadline += ms;
}

function end(state: RunState, node: Node, event: EventOf<'step-ended'>): void {
  node.status = 'ended';
  node.frame.at = event.at;
  node.outcome = event.outcome;
  node.skippedByCondition = event.skipped === 'condition';
  if (event.result !== undefined) node.result = event.result;
  if (isLeaf(node)) {
    node.work.lease = undefined;
    node.work.doneSeq ??= event.seq;
    state.awaiting.delete(node);
  }
  state.active.delete(node);
  if (state.openUntil !== undefined) state.openUntil = event.at + (state.request.idleMs ?? 0);
  for (const branch of node.step.kind === 'parallel' ? (node.children?.nodes ?? []) : []) {
    for (const [actor, changes] of branch.branchSessions ?? []) keepChanges(state, node, actor, changes);
  }
  if (node.phase === 'review') {
    if (event.outcome !== 'passed' && state.request.plan.observers[node.id.slice(1)]?.required)
      state.tally.unsure = true;
    return;
  }
  if (node.result !== undefined) write(state, [node.id]);
  // A group's outcome only repeats its steps', unless it went wrong itself.
  if (!node.children || event.error) count(state, node, event);
}

function count(state: RunState, node: Node, { outcome, skipped, error, afterSkip, at }: EventOf<'step-ended'>): void {
  const { tally } = state;
  const problem = error ?? node.work?.last?.error;
  const writes = node.step.kind === 'use' || (node.step.kind === 'layer' && node.step.effect !== 'read');
  if (outcome === 'passed' && node.phase === 'steps') tally.anyPassed = true;
  if (outcome === 'failed' && !afterSkip) tally.failed = true;
  if (outcome === 'unknown' && problem?.kind !== 'cancelled') tally.unsure = true;
  if (!writes || state.request.idleMs !== undefined) return;
  // One step of the clean-up does not depend on another, so a missed one excuses no later failure.
  const missed =
    (outcome === 'unknown' && !node.work?.last?.passed) || (outcome === 'skipped' && skipped !== 'condition');
  if (missed && node.phase === 'steps') tally.writeMissed = true;
  // An answer is lost on purpose only once the server has given it, so nothing is left to settle.
  if ((problem?.unsettled || problem?.kind === 'timeout') && !node.work?.faulted)
    state.settleUntil = at + LIMITS.settleMs;
}

function write(state: RunState, keys: string[]): void {
  state.version++;
  for (const key of keys) state.versions.set(key, state.version);
}

function noteContract(
  { contracts }: RunState,
  { observation: call, step, seq }: EventOf<'observed'> & CoreEvent,
): void {
  if (call.kind !== 'call' || !call.contract) return;
  const { system, checked, base } = call.contract;
  const held = contracts.get(system);
  if (checked) contracts.set(system, 'checked');
  // A call that shows where the API is served makes the better example.
  else if (!held || (held !== 'checked' && base !== undefined)) contracts.set(system, { call, step, seq });
}
