import type { Stage } from '../log/fields.ts';

export const CAUSE_KINDS = [
  'server-error',
  'rejected',
  'auth',
  'rate-limited',
  'slow-call',
  'unreachable',
  'script-error',
  'element-missing',
  'contract',
  'value-mismatch',
  'duplicate-effect',
  'missing-effect',
  'unexpected-effect',
  'race',
  'unbalanced',
  'insecure',
  'over-budget',
  'denied',
  'setup',
  'journey-error',
  'agent-lost',
  'internal',
  'unexplained',
] as const;

export type CauseKind = (typeof CAUSE_KINDS)[number];

/** How a value changed. */
export type ChangePattern =
  | 'scale'
  | 'rounding'
  | 'sign'
  | 'currency'
  | 'timezone'
  | 'day-month'
  | 'truncation'
  | 'encoding'
  | 'precision'
  | 'stale';

/** Where to look, as far as that is known. */
export type Location = Partial<
  Record<'call' | 'message' | 'field' | 'table' | 'column' | 'script' | 'element', string>
>;

/** One stage on the way from the cause to the check that failed. */
export interface ChainLink {
  step: string;
  stage: Stage;
  text: string;
  /** Here the value was still right. */
  right?: boolean;
}

export interface Cause {
  kind: CauseKind;
  /** Where `kind` is `setup` or `race`: what it would be in any other journey. */
  because?: CauseKind;
  pattern?: ChangePattern;
  source: 'product' | 'journey' | 'environment' | 'throughline';
  /** The step that did the harm, which may have passed. */
  step?: string;
  location?: Location;
  /** That of the call which it lies in, where that is an error's. */
  status?: number;
  chain?: ChainLink[];
  boundary?: { from: string; to: string };
  confidence: 'certain' | 'likely' | 'unknown';
  message: string;
  /** The `seq` of each event that shows it, earliest first. */
  evidence: number[];
  /** It lies in a call that was broken on purpose. */
  injected?: boolean;
  /** A call that the journey answered itself may account for it. */
  stubbed?: boolean;
  /** The server turned away a session that the run did not open itself, but had from this. */
  sharedSession?: 'setup' | 'storageState';
  /** What the system's own spans say was slow, or failed, behind the call. */
  behind?: { service: string; span: string; statement?: string };
}
