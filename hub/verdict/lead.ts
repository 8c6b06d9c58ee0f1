import type { SeenCall } from './calls.ts';
import type { Cause } from './cause.ts';
import type { Inquiry } from './inquiry.ts';
import type { StepStory } from './story.ts';

/** A cause as a rule proposes it, before it is followed back and weighed against the others. */
export interface Lead extends Cause {
  /** The call that it lies in. */
  call?: SeenCall;
  /** It says only that things are not as they should be, which an earlier fault could explain. */
  symptom?: boolean;
  /** How many records there are, where that is what is wrong. */
  count?: number;
  /** The value that is wrong, as `canonical` writes it. */
  wrong?: string;
}

/** Looks at a step that did not pass, and names the fault if it recognises one. */
export type Rule = (step: StepStory, inquiry: Inquiry) => Lead | undefined;

/** A lead, and the step whose failure gave rise to it. */
export interface Trail {
  lead: Lead;
  noticed: StepStory | undefined;
}
