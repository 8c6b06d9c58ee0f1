/** Faults that a journey pins on its steps or that a trial adds. */
import { callMatches } from '../../shared/call-pattern.ts';
import { formatDuration } from '../../shared/duration.ts';
import { type ArmedFault, type Fault, HOLD_MS } from '../../shared/fault.ts';
import type { Call } from '../../shared/observation.ts';
import { layerStepsOf } from '../journey/plan.ts';
import { isLeaf, type Leaf, type Node, type RunState } from './state.ts';
import type { Transition } from './transition.ts';

export function faultOf({ request }: RunState, { id, step }: Node): Fault | undefined {
  const { trial } = request.header;
  return trial?.step === id ? trial.fault : step.kind === 'layer' ? step.fault : undefined;
}

/** The fault that is still to be done in a step. It fires once, however many attempts the step takes. */
export function pendingFault(state: RunState, node: Leaf): ArmedFault | undefined {
  const fault = node.work.faulted ? undefined : faultOf(state, node);
  return fault && armed(state, fault);
}

/** The other call of a `reordered` may come during any step, so a proxy looks out for it from the start. */
export function reorderingsAt(state: RunState, proxy: string): ArmedFault[] {
  const { header, plan } = state.request;
  const faults = [header.trial?.fault, ...layerStepsOf(plan.body.steps).map(({ fault }) => fault)];
  return faults.flatMap((fault) =>
    state.phase === 'steps' && fault?.with && [fault.proxy, fault.with.proxy].includes(proxy)
      ? armed(state, fault)
      : [],
  );
}

function armed({ request: { header } }: RunState, fault: Fault): ArmedFault {
  if (fault.kind !== 'rivals' && fault.kind !== 'reordered') return fault;
  const isRival = fault.kind === 'rivals' && header.trial?.isRival === true;
  return { ...fault, meeting: JSON.stringify([isRival ? header.rival : header.id, fault]), isRival };
}

/** In the order in which they began. The steps of a `use` or an `each` are made after those that follow it. */
export function begunSteps(state: RunState): Leaf[] {
  const begun = [...state.nodes.values()].filter(isLeaf).filter(({ phase, watch }) => phase !== 'review' && !watch);
  return begun.sort((a, b) => a.work.firstOfferedAt - b.work.firstOfferedAt);
}

/** Under any prefix, since a path may leave out its system's own. */
export function isFaultsCall(fault: Fault | undefined, call: Call): boolean {
  return fault?.call !== undefined && callMatches(fault.call.replace(' /', ' **/'), call);
}

/** A regression test whose fault never fired has tested nothing, so it must not pass. */
export function reportUnfiredFaults(transition: Transition): void {
  const { state } = transition;
  if (state.tally.failed || state.tally.unsure || state.tally.cancelled) return;
  for (const node of begunSteps(state)) {
    const { id, step, work } = node;
    if (!step.fault || work.faulted || racedIn(state, node)) continue;
    const { why, fix } = whyUnfired(step.fault, node);
    const message = `The fault ${step.fault.kind} on the step ${id} never fired, so nothing was tested${why ? `: ${why}` : ''}.`;
    const finding = { kind: 'journey-error', severity: 'error' as const, message, fix, evidence: [] };
    transition.emit({ type: 'finding-published', step: id, finding });
  }
}

function whyUnfired(
  { kind, call, proxy, with: other, for: held = HOLD_MS }: Fault,
  { work }: Leaf,
): { why?: string; fix: string } {
  const isMeeting = kind === 'rivals' || other !== undefined;
  if (call !== undefined && proxy === undefined && !work.madeFaultsCall)
    return { why: `the step made no call ${call}`, fix: 'Check its `call` against the calls that the step makes.' };
  if (!isMeeting) return { fix: 'Check its `call` and `field` against the calls that the step makes.' };
  const partner = other ? `${other.call}${other.proxy === undefined ? '' : ` through ${other.proxy}`}` : "the rival's";
  return {
    why: `its call and ${partner} did not come within ${formatDuration(held)} of each other`,
    fix: 'Check its calls against those that are made. Both must come within its `for`, and pass through one process.',
  };
}

/** Two calls between services may both be put down to other steps than the one that has the fault. */
export function racedIn(state: RunState, { step: { fault }, work }: Leaf): Leaf['work']['raced'] {
  if (fault?.kind !== 'reordered' || fault.proxy === undefined) return work.faulted ? work.raced : undefined;
  return begunSteps(state).find((one) => one.work.raced?.kind === fault.kind)?.work.raced;
}
