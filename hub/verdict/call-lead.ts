import { type SeenCall, type Trouble } from './calls.ts';
import type { Cause } from './cause.ts';
import type { Lead } from './lead.ts';
import type { StepStory } from './story.ts';
import { aside, callerOf, sentence } from './words.ts';

/** The far side of a page's own requests. */
const BEHIND_THE_PAGE = 'api';

export function callLead(step: StepStory, call: SeenCall, trouble: Trouble, confidence: Cause['confidence']): Lead {
  const { kind, words, said } = trouble;
  return {
    kind,
    source: call.failure === 'unreachable' || kind === 'rate-limited' ? 'environment' : 'product',
    step: step.id,
    boundary: boundaryOf(step, call),
    confidence,
    message: sentence(`${senderOf(step, call)} ${words}${aside(said)}`),
    evidence: [call.seq],
    call,
    symptom: kind === 'rejected',
  };
}

export function senderOf(step: StepStory, { proxy }: SeenCall): string {
  return proxy === undefined ? callerOf(step) : `the service that calls ${proxy}`;
}

export function boundaryOf(step: StepStory, call: SeenCall): Cause['boundary'] {
  if (call.proxy !== undefined) return { from: step.system ?? step.layer, to: call.proxy };
  return call.by === 'step' ? undefined : { from: step.layer, to: BEHIND_THE_PAGE };
}
