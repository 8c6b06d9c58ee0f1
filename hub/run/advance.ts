/** Moves a run forward, in business order, until all that is left waits for an agent, an approver or the clock. */
import type { RunOutcome } from '../../shared/step.ts';
import { beginStep, offerStep } from './begin.ts';
import { reportIdleContracts } from './contracts.ts';
import { judgeFacts } from './facts.ts';
import { reportUnfiredFaults } from './faults.ts';
import { endGroup } from './groups.ts';
import { beginHold } from './hold.ts';
import { turnOf } from './locks.ts';
import { isClearToBegin } from './looks.ts';
import { containedIn, losePhase } from './own-faults.ts';
import { waitsAfter } from './pause.ts';
import { reportRefusals } from './refusals.ts';
import { waitsToBegin, waitsToEnd } from './rivals.ts';
import { settleStep } from './settle.ts';
import { isLeaf, type Node, type RunState, type Sequence, spansDueAt } from './state.ts';
import type { Transition } from './transition.ts';

export function advance(transition: Transition): void {
  const { state, now } = transition;
  while (!state.outcome) {
    if (state.held && !state.stop && now < state.held.until) return;
    if (state.held) transition.emit({ type: 'phase-started', phase: 'finally' });
    const turn = turnOf(transition);
    if (turn === 'never') transition.emit({ type: 'run-ended', outcome: outcomeOf(state) });
    if (turn !== 'now') return;
    const done =
      state.phase === 'review' ? advanceAll(transition, state.sequence) : advanceInOrder(transition, state.sequence);
    if (!done || (!state.stop && now < (state.openUntil ?? 0))) return;
    if (now < (spansDueAt(state) ?? 0) || waitsToEnd(transition)) return;
    endPhase(transition);
  }
}

export function endPhase(transition: Transition): void {
  const { state } = transition;
  if (state.phase === 'steps') {
    try {
      if (!state.stop && !state.rivalry.outrun) judgeFacts(transition, state.root);
    } catch (thrown) {
      if (transition.torn) throw thrown;
      transition.ownFaults.push(thrown);
      losePhase(transition, thrown);
    }
    if (waitsAfter(transition) || beginHold(transition)) return;
    transition.emit({ type: 'phase-started', phase: 'finally' });
    return;
  }
  if (state.phase === 'finally') {
    reportUnfiredFaults(transition);
    reportRefusals(transition);
    reportIdleContracts(transition);
  }
  const required = Object.entries(state.request.plan.observers).flatMap(([name, { required }]) =>
    required ? name : [],
  );
  const observers = [...new Set([...transition.observers, ...required])].sort();
  // A trial's traffic is not the system's usual, so it is no material for a review or a baseline.
  const reviewed = observers.length > 0 && !state.tally.cancelled && !state.request.header.trial;
  if (state.phase === 'finally' && reviewed) {
    transition.emit({ type: 'phase-started', phase: 'review', hidden: { observers } });
  } else transition.emit({ type: 'run-ended', outcome: outcomeOf(state) });
}

function outcomeOf({ tally, request, weakChecks }: RunState): RunOutcome {
  const { failed, unsure, cancelled, anyPassed } = tally;
  if (failed || tally.mended === 'failed') return 'failed';
  if (unsure) return 'inconclusive';
  if (cancelled) return 'cancelled';
  if (tally.unfinished || tally.mended) return 'inconclusive';
  // Only at the end: a strict run takes the same steps as any other.
  if (request.header.strict && weakChecks.size > 0) return 'failed';
  return anyPassed ? 'passed' : 'inconclusive';
}

/** Each of these returns whether its steps have all ended. */
function advanceInOrder(transition: Transition, sequence: Sequence): boolean {
  const waits = (): boolean => sequence.next > 0 && waitsAfter(transition, sequence.nodes[sequence.next - 1]);
  for (let node; (node = sequence.nodes[sequence.next]); sequence.next++) {
    if (node.status === 'waiting' && !node.tried && waits()) return false;
    if (!advanceNode(transition, node)) return false;
  }
  return !waits();
}

function advanceAll(transition: Transition, { nodes }: Sequence): boolean {
  return nodes.map((node) => advanceNode(transition, node)).every(Boolean);
}

function advanceNode(transition: Transition, node: Node): boolean {
  const contained = (work: () => void): boolean => containedIn(transition, node, work);
  const isClear = (): boolean => node.step.kind !== 'layer' || isClearToBegin(transition);
  if (node.status === 'waiting' && !waitsToBegin(transition, node) && isClear())
    contained(() => beginStep(transition, node));
  if (node.status === 'approval' && node.approval?.granted && isClear()) contained(() => offerStep(transition, node));
  if (node.status === 'awaiting' && isLeaf(node)) contained(() => settleStep(transition, node));
  if (node.status === 'open' && node.children) {
    const { children } = node;
    const advanceChildren = node.step.kind === 'parallel' ? advanceAll : advanceInOrder;
    if (advanceChildren(transition, children)) contained(() => endGroup(transition, node, children.nodes));
  }
  return node.status === 'ended';
}
