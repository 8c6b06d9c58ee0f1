import { closest, distance } from 'fastest-levenshtein';
import { type Json, stringifyJson } from './json.ts';

const HALF_A_PAIR = /[\ud800-\udbff]$/;

export function truncate(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(HALF_A_PAIR, '')}…`;
}

/** A value as a message shows it: JSON, exact, and short. */
export function show(value: Json | undefined, limit = 120): string {
  return value === undefined ? 'nothing' : truncate(stringifyJson(value), limit);
}

/** Two texts, each cut to `limit`. Where that would hide how they differ, both start shortly before they do. */
export function whereTheyDiffer(a: string, b: string, limit: number): [string, string] {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const lead = Math.floor(limit / 4);
  const isHidden = a !== b && Math.max(a.length, b.length) > limit && same > limit - 2 * lead;
  const cut = (text: string): string =>
    truncate(isHidden ? `…${text.slice(same - lead).replace(/^[\udc00-\udfff]/, '')}` : text, limit);
  return [cut(a), cut(b)];
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

/** "a, b and c", cut short after `limit` items. */
export function listOf(items: readonly string[], word = 'and', limit = 20): string {
  if (items.length > limit) return `${items.slice(0, limit).join(', ')} ${word} ${items.length - limit} more`;
  return items.length < 2 ? (items[0] ?? '') : `${items.slice(0, -1).join(', ')} ${word} ${items.at(-1)}`;
}

/** The known name that `typed` is probably a slip for. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const lower = known.map((name) => name.toLowerCase());
  const letters = (name: string): string => name.split('').sort().join('');
  // Two swapped letters count as two edits, which is too far for a short name.
  const swapped = lower.findIndex((name) => distance(typed, name) === 2 && letters(name) === letters(typed));
  if (swapped >= 0 && !lower.includes(typed.toLowerCase())) return known[swapped];
  const best = closest(typed.toLowerCase(), lower);
  const allowed = typed.length <= 3 ? 1 : Math.max(2, Math.floor(typed.length / 3));
  return distance(typed.toLowerCase(), best) <= allowed ? known[lower.indexOf(best)] : undefined;
}

/** Whether two names that are both in use differ by one slip. `buyer2` and `buyerB` differ from `buyer` on purpose. */
export function isSlip(a: string, b: string): boolean {
  const [x, y] = [a.toLowerCase(), b.toLowerCase()];
  if (x === y) return a !== b;
  const stem = (name: string): string => name.replace(/[._-]?\d+|[._-]\w$|(?<=[a-z])[A-Z]$/g, '');
  if (stem(a) === stem(b) || /\d/.test(a + b)) return false;
  const at = x.split('').findIndex((letter, index) => letter !== y[index]);
  const swapped = x.length > 2 && y === `${x.slice(0, at)}${x[at + 1]}${x[at]}${x.slice(at + 2)}`;
  // Short names such as `bob` and `rob` differ in one letter by chance.
  return swapped || (distance(x, y) === 1 && Math.max(x.length, y.length) > (x.length === y.length ? 4 : 3));
}

/** The fix for an unknown name: the near miss where there is one, else the choices. */
export function suggest(typed: string, known: readonly string[]): string {
  const near = nearest(typed, known);
  if (near !== undefined) return `Did you mean \`${near}\`?`;
  const choices = known.map((name) => `\`${name}\``);
  return known.length === 0 ? 'There are none to choose from.' : `Use ${listOf(choices, 'or', 30)}.`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function shellWord(text: string): string {
  return /^[\w:/.-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A system's text on one line, with nothing in it that a terminal, or a CI log reader, would obey. */
export function plain(text: string): string {
  return text
    .replace(/[\r\n]\s*/g, ' ')
    .replace(/#(?=#\w*\[)|(?<=^\s{0,20}):(?=:)/g, '$&\u2060')
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) =>
      char === '\t' ? ' ' : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** Control characters and changes of direction are spelled out, so that they neither hide nor reorder anything. */
export function spelled(text: string): string {
  return text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The name, numbered if it is taken. It is then taken. */
export function unused(name: string, taken: Set<string>): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name}_${number}`;
  taken.add(free);
  return free;
}
