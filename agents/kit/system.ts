import type { ClaimedStep } from '../../shared/protocol.ts';
import type { System } from '../../shared/system.ts';
import { StepFailure } from './failure.ts';

/** The step's system, for a layer that cannot work without one. */
export function systemOf({ system, layer }: Pick<ClaimedStep, 'system' | 'layer'>): System {
  if (system) return system;
  throw new StepFailure('journey', `This \`${layer}\` step has no system.`, { hint: 'Add one under `systems`.' });
}
