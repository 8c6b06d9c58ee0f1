/** A run's reference is `T` and its id less the first character. The id starts with the time, in base 36. */
import { LIMITS } from './limits.ts';

const TIME_DIGITS = 8;
const SAME_DAYS = 3;

/**
 * Those of other runs in a text, which is in lower case and may be JSON. One that is `recent` began about when this run
 * did, which no word does by chance, so it counts even where it is joined to other letters.
 */
export function otherRefsIn(text: string, ownRef: string): { ref: string; recent: boolean }[] {
  const own = ownRef.toLowerCase();
  const timeOf = (ref: string): number => Number.parseInt(ref.slice(1, 1 + TIME_DIGITS), 36);
  const plain = text.replaceAll(/\\[nr]/g, ' ');
  return [...plain.matchAll(new RegExp(`(?=(${own.slice(0, 2)}[a-z\\d]{14}))`, 'g'))].flatMap(
    ({ 1: ref = '', index }) => {
      const recent = Math.abs(timeOf(ref) - timeOf(own)) < LIMITS.runMs;
      const standsAlone = !/[a-z\d]/.test(plain.charAt(index - 1) + plain.charAt(index + ref.length));
      return ref !== own && (recent || (standsAlone && ref.startsWith(own.slice(0, SAME_DAYS)))) ? { ref, recent } : [];
    },
  );
}
