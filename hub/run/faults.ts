/** Faults that a journey pins on its steps or that a trial adds. */
import type { ArmedFault, Fault } from '../../shared/fault.ts';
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

/** A regression test whose fault never fired has tested nothing, so it must not pass. */
export function reportUnfiredFaults(transition: Transition): void {
  const { state } = transition;
  if (state.tally.failed || state.tally.unsure || state.tally.cancelled) return;
  for (const { id, step, work } of begunSteps(state)) {
    if (!step.fault || work.faulted || wasMet(state, step.fault)) continue;
    const message = `The fault ${step.fault.kind} on the step ${id} never fired, so nothing was tested.`;
    const fix =
      step.fault.kind === 'rivals' || step.fault.with
        ? 'Check its calls against those that are made. Both must come within its `for`, and pass through one process.'
        : 'Check its `call` and `field` against the calls that the step makes.';
    const finding = { kind: 'journey-error', severity: 'error' as const, message, fix, evidence: [] };
    transition.emit({ type: 'finding-published', step: id, finding });
  }
}

/** Two calls between services may both be put down to other steps than the one that has the fault. */
function wasMet(state: RunState, { kind, proxy }: Fault): boolean {
  return kind === 'reordered' && proxy !== undefined && begunSteps(state).some(({ work }) => work.raced?.kind === kind);
}
