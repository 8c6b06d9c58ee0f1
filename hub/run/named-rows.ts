/** The rows that a write's own answers name, which shows them to be its doing where others write too. */
import { isSafeMethod } from '../../shared/call-pattern.ts';
import { type RowChange, tableWord, valuesOf } from '../../shared/footprint.ts';
import { parseJson, scalarsOf, textOf } from '../../shared/json.ts';
import type { Call } from '../../shared/observation.ts';
import { tried } from '../../shared/tried.ts';
import type { Leaf } from './state.ts';

/** Each value, with the names that it stood under: `17` under `issues`, from `/issues/17`. */
export type Mentions = Map<string, Set<string>>;

/** A code or a token, as no count or word is. */
export const ONE_OF_A_KIND = /^(?=.*\d)(?=.*[a-z])\S{10,}$|^[A-Z]{16}$/i;

export function addMentions(mentions: Mentions, call: Call): void {
  if (isSafeMethod(call.method) || call.by === 'asset') return;
  const add = (value: string, name = ''): void =>
    void mentions.set(value, (mentions.get(value) ?? new Set()).add(name));
  const segmentsOf = (url = ''): string[] => url.replace(/(?:\.\w+)?(?:[?#].*)?$/, '').split('/');
  const { location, 'set-cookie': cookies = '', ...headers } = call.responseHeaders ?? {};
  for (const segments of [call.url, location].map(segmentsOf))
    for (const [at, segment] of segments.entries()) add(segment, segments[at - 1]);
  for (const value of [...Object.values(headers), ...(cookies.match(/(?<=^[^=]+=)[^;]+/gm) ?? [])]) add(value);
  const body = call.responseOutline ?? tried(() => parseJson(call.responseBody ?? '')).value;
  for (const [value, path] of scalarsOf(body)) {
    // A list may hold everyone's latest.
    if (value === null || path.some((key) => typeof key === 'number')) continue;
    const [key = '', parent = segmentsOf(call.url).at(-1)] = path.map(String).reverse();
    add(textOf(value), /^id$/i.test(key) ? parent : /^(.+?)_?id$/i.exec(key)?.[1]);
  }
}

/** Anyone may update a row that was there before, whatever a step says of it. */
export function isNamedBy(row: RowChange, { work: { mentions } }: Leaf, unique: string[]): boolean {
  if (row.change === 'updated') return false;
  const [key, ...more] = Object.values(row.key).map(textOf);
  const names = more.length === 0 ? [...(mentions.get(key ?? '') ?? [])] : [];
  const codes = [
    ...(more.length === 0 ? [key ?? ''] : []),
    ...unique.map((column) => textOf(valuesOf(row)[column] ?? '')),
  ];
  return (
    names.some((name) => tableWord(name) === tableWord(row.table)) ||
    codes.some((code) => ONE_OF_A_KIND.test(code) && mentions.has(code))
  );
}
