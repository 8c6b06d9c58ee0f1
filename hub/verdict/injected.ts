/** Faults that were done on purpose. Nobody should go looking for them in the product. */
import { FAULTS } from '../../shared/fault-kinds.ts';
import type { Injection } from '../../shared/fault.ts';
import type { Finding } from '../../shared/finding.ts';
import { callsOf, nameOf, type SeenCall } from './calls.ts';
import type { StepStory, Story } from './story.ts';

export interface InjectedCall extends Injection {
  step: StepStory;
  call: SeenCall;
}

export function injectedCalls({ steps }: Story): InjectedCall[] {
  return steps.flatMap((step) =>
    callsOf(step).flatMap((call) => (call.injected ? { ...call.injected, step, call } : [])),
  );
}

export function injectionFindings(story: Story): Finding[] {
  return injectedCalls(story).map(({ kind, field, step, call }) => ({
    kind: 'injected-fault',
    severity: 'info',
    step: step.id,
    message: `The fault ${kind} was injected into ${nameOf(call)}: ${FAULTS[kind]}${field ? ` (${field})` : ''}.`,
    evidence: [call.seq],
  }));
}
