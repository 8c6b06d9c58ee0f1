/** The faults by name, apart from their schema, so that `--help` can list them without loading it. */

/** Each with what happens to the call, in the order in which they tend to tell most. */
export const FAULTS = {
  '503-after': 'the server acted, and its answer became a 503',
  'timeout-after': 'the server acted, and its answer never came',
  'reset-after': 'the server acted, and the connection was reset',
  duplicate: 'the request was delivered twice',
  'field-changed': 'a field of the answer was changed',
  'field-missing': 'a field of the answer was removed',
  truncated: "the answer's JSON was cut short",
  stale: 'the answer was replaced by an earlier one',
  delay: 'the answer was held back',
  '503-before': 'it got a 503, and the server never saw it',
  '429-before': 'it got a 429, and the server never saw it',
  '401-before': 'its credential was refused as expired, and the server never saw it',
} as const;

export type FaultKind = keyof typeof FAULTS;
export const FAULT_KINDS = Object.keys(FAULTS) as [FaultKind, ...FaultKind[]];
