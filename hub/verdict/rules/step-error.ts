/** A step that did not pass, by its own account. */
import type { ErrorKind } from '../../../shared/step.ts';
import type { Cause, Rule } from '../cause.ts';
import { complaintOf, errorOf, failedChecks } from '../story.ts';

const BY_ERROR: Partial<Record<ErrorKind, Pick<Cause, 'kind' | 'source'>>> = {
  auth: { kind: 'auth', source: 'environment' },
  unreachable: { kind: 'unreachable', source: 'environment' },
  timeout: { kind: 'slow-call', source: 'product' },
  'element-missing': { kind: 'element-missing', source: 'product' },
  contract: { kind: 'contract', source: 'product' },
  journey: { kind: 'journey-error', source: 'journey' },
  reference: { kind: 'journey-error', source: 'journey' },
  setup: { kind: 'agent-lost', source: 'environment' },
  lost: { kind: 'agent-lost', source: 'environment' },
};

export const stepError: Rule = ({ steps, reviews }) =>
  [...steps, ...reviews].flatMap((step): Cause[] => {
    const { ended } = step;
    const complaint = complaintOf(step);
    if (!ended || !complaint || ended.afterSkip || ended.outcome === 'passed' || ended.outcome === 'skipped') return [];
    const overBudget = failedChecks(step).some(({ from }) => from === 'under');
    const known = overBudget
      ? ({ kind: 'over-budget', source: 'product' } as const)
      : BY_ERROR[errorOf(step)?.kind ?? 'other'];
    const message = `In the step ${step.id}: ${complaint.replace(/\.$/, '')}.`;
    return [
      {
        kind: 'unexplained',
        source: 'product',
        ...known,
        step: step.id,
        confidence: known ? 'likely' : 'unknown',
        message,
        evidence: [ended.seq],
      },
    ];
  });
