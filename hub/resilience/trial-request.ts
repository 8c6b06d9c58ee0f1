import { layerStepsOf, type RunRequest } from '../journey/plan.ts';
import type { PlannedTrial } from './hand-offs.ts';

/** How long a read that waits for an effect goes on looking, for a second one that a service's retry may bring. */
const LATE_DUPLICATE_MS = 2000;

/** A new run as a trial; without `planned`, as a control. */
export function trialRequest(create: () => RunRequest, planned?: PlannedTrial): RunRequest {
  const request = create();
  const trial = planned ? { step: planned.handOff.step, fault: planned.fault, inTurn: planned.inTurn } : {};
  const plan = structuredClone(request.plan);
  // Else a row that the system writes a moment later is in one run's footprint, and not in another's.
  const final = layerStepsOf(plan.body.steps).at(-1);
  if (final) final.lingers = true;
  if (planned?.handOff.proxy !== undefined && planned.handOff.writes) {
    const last = layerStepsOf(plan.body.steps).findLast(({ effect }) => effect === 'read');
    for (const step of layerStepsOf(plan.body.steps)) {
      const waits = step.effect === 'read' && (step === last || step.eventuallyMs !== undefined);
      if (waits) step.holdsMs = Math.max(step.holdsMs ?? 0, LATE_DUPLICATE_MS);
    }
  }
  const rival = planned?.fault.kind === 'rivals' ? create() : request.rival;
  return { ...request, rival, plan, header: { ...request.header, trial } };
}
