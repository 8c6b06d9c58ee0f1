import type { Story } from './story.ts';

export type CauseKind =
  | 'server-error'
  | 'rejected'
  | 'auth'
  | 'rate-limited'
  | 'slow-call'
  | 'unreachable'
  | 'script-error'
  | 'element-missing'
  | 'contract'
  | 'value-mismatch'
  | 'duplicate-effect'
  | 'missing-effect'
  | 'unbalanced'
  | 'insecure'
  | 'over-budget'
  | 'journey-error'
  | 'agent-lost'
  | 'unexplained';

export interface Cause {
  kind: CauseKind;
  pattern?: string;
  source: 'product' | 'journey' | 'environment';
  /** Where the earliest evidence of the fault was recorded. */
  step?: string;
  boundary?: { from: string; to: string };
  confidence: 'certain' | 'likely' | 'unknown';
  message: string;
  /** The `seq` of each event that shows it, earliest first. */
  evidence: number[];
}

/** Looks at a run that did not pass, and names the faults that it recognises. */
export type Rule = (story: Story) => Cause[];
