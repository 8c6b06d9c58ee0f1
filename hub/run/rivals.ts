/**
 * A run with the fault `rivals`, and the second run that is its rival. Each waits for the other at three points, so
 * that only the raced step runs side by side, and that step's footprint holds the rows of both.
 */
import type { EventOf, RivalPoint } from '../../shared/events.ts';
import { faultOf } from './faults.ts';
import { isEach, type Leaf, type Node, type RunState, troubled } from './state.ts';
import type { Transition } from './transition.ts';

export function applyRivalry(state: RunState, event: EventOf<'rival-awaited' | 'rival-heard' | 'run-outrun'>): void {
  const { rivalry } = state;
  if (event.type === 'run-outrun') rivalry.outrun = true;
  else if (event.type === 'rival-awaited') {
    rivalry.awaited.add(event.point);
    rivalry.step ??= event.raced;
  } else {
    rivalry.heard[event.point] = event;
    // What the rival wrote on its way here is not the raced step's.
    for (const { looked } of event.point === 'before' ? state.watches : []) if (looked) looked.endedAt = 0;
  }
}

function waits(transition: Transition, point: RivalPoint, raced?: string): boolean {
  const { rivalry, stop } = transition.state;
  if (stop || rivalry.heard[point]) return false;
  if (!rivalry.awaited.has(point)) transition.emit({ type: 'rival-awaited', point, raced });
  return true;
}

export function waitsToBegin(transition: Transition, node: Node): boolean {
  const { state } = transition;
  const { header } = state.request;
  if (header.rival === undefined || node.phase !== 'steps' || node.step.kind !== 'layer' || isEach(node)) return false;
  const { step = node.id } = state.rivalry;
  if (step === node.id)
    return faultOf(state, node)?.kind === 'rivals' && !troubled(state) && waits(transition, 'before', step);
  return state.nodes.get(step)?.status === 'ended' && waitsAsRival(transition);
}

/** A rival goes no further than the raced step, and keeps its `finally` back until it is cancelled. */
function waitsAsRival(transition: Transition): boolean {
  const { request, phase } = transition.state;
  return request.header.trial?.isRival === true && phase === 'steps' && waits(transition, 'end');
}

/** The rival's `finally` comes after this run's, and is within its time and under its locks. */
export function waitsToEnd(transition: Transition): boolean {
  const { request, phase, rivalry } = transition.state;
  if (request.header.trial?.isRival) return waitsAsRival(transition);
  return phase === 'finally' && rivalry.step !== undefined && waits(transition, 'end');
}

export function leadsAt({ rivalry, request }: RunState, { id }: Leaf): boolean {
  return rivalry.step === id && !request.header.trial?.isRival;
}

export function waitsForRivalsStep(transition: Transition, node: Leaf): boolean {
  return leadsAt(transition.state, node) && waits(transition, 'after');
}

/** Either may lose a fair race, so a pinned one must not fail for that. A trial is judged as it went. */
export function wasOutrun(state: RunState, node: Leaf): boolean {
  const { last, raced } = node.work;
  if (node.step.fault?.with && node.step.fault.refusal && !state.request.header.trial)
    return last?.passed === false && (raced?.status ?? 0) >= 400 && (raced?.other?.status ?? 500) < 400;
  const lost = last?.passed === false && raced?.other?.alike === false && state.rivalry.heard.after?.passed === true;
  return lost && leadsAt(state, node) && !state.request.header.trial;
}
