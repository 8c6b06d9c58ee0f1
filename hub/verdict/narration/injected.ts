/** Faults that were done on purpose. Nobody should go looking for them in the product. */
import { FAULTS } from '../../../shared/fault-kinds.ts';
import { bothAnswers, type Injection } from '../../../shared/fault.ts';
import type { Finding } from '../../../shared/finding.ts';
import { injectedCalls, nameOf, racedCallIn } from '../../log/calls.ts';
import type { RunLog } from '../../log/run-log.ts';
import type { Cause, CauseKind } from '../cause.ts';

export function injectionFindings(runLog: RunLog): Finding[] {
  return injectedCalls(runLog).map(({ step, call, ...injected }) => ({
    kind: 'injected-fault',
    severity: 'info',
    step: step.id,
    message: `The fault ${injected.kind} was injected into ${nameOf(call)}: ${whatWasDone(injected)}.${injected.other ? ` The two calls were answered ${bothAnswers(injected)}.` : ''}`,
    evidence: [call.seq],
  }));
}

function whatWasDone({ kind, field, released }: Injection): string {
  if (released === 'first') return 'it was held, and sent before the other call';
  if (released === 'last') return 'it was held until the other call had been answered';
  return `${FAULTS[kind]}${field ? ` (${field})` : ''}`;
}

const WRONG_EFFECTS: CauseKind[] = ['duplicate-effect', 'missing-effect', 'unexpected-effect', 'value-mismatch'];

/** Wrong data that is found after two calls were made to race is put down to that. */
export function asRace({ kind, source, evidence }: Cause, runLog: RunLog): Partial<Cause> | undefined {
  const raced = racedCallIn(runLog);
  if (!raced || source !== 'product' || !WRONG_EFFECTS.includes(kind)) return undefined;
  const isAfter = evidence.some((seq) => seq >= raced.call.seq);
  return isAfter ? { kind: 'race', because: kind, injected: true } : undefined;
}
