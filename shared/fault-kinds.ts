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
  simultaneous: 'the request was delivered twice at the same instant',
  rivals: "it was held until a second run's had come, and both were released together",
  reordered: 'it was held until another call had come, and both were released together',
} as const;

export type FaultKind = keyof typeof FAULTS;
export const FAULT_KINDS = Object.keys(FAULTS) as [FaultKind, ...FaultKind[]];

/** It takes two calls, and is judged against the same two made one after the other. */
export function isRace(kind: FaultKind | undefined): boolean {
  return kind === 'simultaneous' || kind === 'rivals' || kind === 'reordered';
}
