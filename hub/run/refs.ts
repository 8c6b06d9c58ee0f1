/** A run's reference is `T` and its id less the first character. The id starts with the time, in base 36. */
const REFERENCE = /(?<![a-z\d])t[a-z\d]{15}(?![a-z\d])/g;
const TIME_DIGITS = 8;

/** What looks like one, in text that is in lower case and may be JSON. */
export function refsIn(text: string): string[] {
  return text.replaceAll(/\\[nrt]|%[\da-f]{2}/g, ' ').match(REFERENCE) ?? [];
}

/** How far apart two runs began. */
export function msBetween(ref: string, other: string): number {
  const timeOf = (one: string): number => Number.parseInt(one.slice(1, 1 + TIME_DIGITS), 36);
  return Math.abs(timeOf(ref) - timeOf(other));
}
