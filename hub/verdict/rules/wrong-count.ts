/** A read found more, or fewer, records than the journey made. */
import { plural } from '../../../shared/text.ts';
import type { Cause, Rule } from '../cause.ts';
import { failedChecks } from '../story.ts';

export const wrongCount: Rule = ({ steps }) =>
  steps.flatMap((step): Cause[] => {
    const { expected, actual } = failedChecks(step).find(({ path }) => path.join() === 'count') ?? {};
    if (typeof expected !== 'number' || typeof actual !== 'number' || !step.ended || step.ended.afterSkip) return [];
    const kind = actual > expected ? 'duplicate-effect' : 'missing-effect';
    const message = `The step ${step.id} found ${plural(actual, 'record')} where there should be ${expected}.`;
    return [
      {
        kind,
        source: 'product',
        step: step.id,
        confidence: 'likely',
        message,
        evidence: [step.attempts.at(-1)?.seq ?? step.ended.seq],
      },
    ];
  });
