/** Which failures have one cause, so that it can be told once. */
import { endpointOf } from '../../shared/endpoint.ts';
import { groupBy } from '../../shared/group-by.ts';
import { ANY_REF, frameOf } from '../log/values.ts';
import type { Cause, CauseKind } from '../verdict/cause.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { problemKeyOf } from './shared-warnings.ts';

export type SharedCause = [Verdict, Verdict, ...Verdict[]];

/** A call or a script failed. Which element was then missed depends only on what each run looked for next. */
const BEHIND_THE_SCREEN: readonly CauseKind[] = [
  'server-error',
  'rejected',
  'auth',
  'rate-limited',
  'slow-call',
  'unreachable',
  'script-error',
];

/** The runs of each cause that has several, in their order. The cause with the most comes first. */
export function sharedCauses(verdicts: readonly Verdict[]): SharedCause[] {
  return [...groupBy(verdicts, causeKeyOf)]
    .flatMap(([key, alike]) => (key !== undefined && alike.length > 1 ? [alike as SharedCause] : []))
    .sort((a, b) => b.length - a.length);
}

export function titleOf(alike: SharedCause): string {
  return `${alike.length} ${alike[0].quarantine === undefined ? '' : 'quarantined '}runs have one cause:`;
}

/** By run: the first run with its cause, where that is another. */
export function firstsOf(verdicts: readonly Verdict[]): Map<Verdict, Verdict> {
  return new Map(sharedCauses(verdicts).flatMap(([first, ...rest]) => rest.map((echo) => [echo, first] as const)));
}

/**
 * Equal for the same kind of fault in the same place, whatever the journey and its step are called. Undefined where
 * telling it once would hide something: the run has other faults too, or its cause is a check of its own with no place.
 */
export function causeKeyOf({ cause, environment, findings, quarantine, steps }: Verdict): string | undefined {
  // A failure that counts must not be told only as the echo of one that does not.
  const among = [environment, quarantine !== undefined];
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (cause?.kind === 'insecure' && errors.every(({ kind }) => kind === 'insecure'))
    return JSON.stringify([among, errors.map(problemKeyOf).sort()]);
  if (cause?.sharedSession) {
    // A session that has ended fails at whatever each run asks for first, and at all that follows.
    const { system, actor } = steps.find(({ id }) => id === cause.step) ?? {};
    const isWhole = errors.every(({ kind }) => kind === 'auth');
    if (isWhole) return JSON.stringify([among, cause.sharedSession, system, actor]);
  }
  return cause && errors.length === 0 ? faultKeyOf(cause, among) : undefined;
}

/** For two tries of one journey. */
export function isSameFault(a: Cause, b: Cause): boolean {
  const [first, second] = [a, b].map((cause) => faultKeyOf(cause) ?? cause.message.replace(ANY_REF, '0'));
  return a.step === b.step && first === second;
}

function faultKeyOf(cause: Cause, among?: unknown): string | undefined {
  const {
    kind,
    pattern,
    source,
    step,
    status,
    message,
    location: { call, field, table, column, script, element } = {},
  } = cause;
  const [method = '', url = '', operation] = call?.split(' ') ?? [];
  const missed = (call ?? script) && BEHIND_THE_SCREEN.includes(kind) ? undefined : element;
  const place = [call && endpointOf({ method, url, operation }), field, table, column, script, missed];
  const isPlaced = place.some(Boolean);
  if (!isPlaced && source !== 'environment' && source !== 'throughline') return undefined;
  const [first = ''] = message
    .replaceAll(`step ${step}`, 'step')
    .replace(ANY_REF, '0')
    .split(/; |\. /, 1);
  // A status tells one refusal from another. Other figures, such as ids and times, differ between runs of one fault.
  const words = [frameOf(first), status];
  return JSON.stringify([among, kind, pattern, source, place.map((part) => part?.replace(ANY_REF, '0')), words]);
}
