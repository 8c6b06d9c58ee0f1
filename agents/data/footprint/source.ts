/** What taking footprints needs of a database engine. */
import type { Look } from '../../../shared/footprint.ts';
import type { Json } from '../../../shared/json.ts';
import type { FootprintSettings } from './selection.ts';

/** docs/footprints.md lists them for users. */
export const MOST_CHANGED_ROWS = 1000;
export const MOST_TABLE_BYTES = 256 * 2 ** 20;

/** Written out, since the first number that a process formats takes it longer than a look does. */
export const TOO_MANY = 'More than 1,000 of its rows changed at once.';
export const TOO_LARGE = `It is larger than ${MOST_TABLE_BYTES / 2 ** 20} MiB.`;

export interface Keys {
  primary: string[];
  /** Columns that are unique by themselves. */
  unique: string[];
  /** Columns that the schema declares to hold another table's primary key, with that table. */
  foreign: Record<string, string>;
}

/** Rows as they were and as they are, with their values in the order of `columns`. One that is in both did not change. */
export interface Versions {
  columns: string[];
  old: Json[][];
  fresh: Json[][];
}

export interface Difference extends Pick<Look, 'unseen'> {
  /** Every table, watched or not. */
  tables: string[];
  changed: (Versions & { table: string; keys: Keys })[];
}

export interface Source {
  /** What changed since the last look. Rejects with a `DatabaseError`. */
  look: (settings: FootprintSettings) => Promise<Difference>;
  /** Forgets the last look, and lets go of whatever it held open for it. It may then serve another run. */
  rest: () => Promise<void>;
  /** Never rejects. */
  close: () => Promise<void>;
}

/** Thrown where a table is known to have changed, and its rows cannot be had. The message is the reason. */
export class Untold extends Error {}

/** What `a` has more of than `b`. */
export function surplus<Item>(a: Item[], b: Item[], textOf: (item: Item) => string = String): Item[] {
  const counts = new Map<string, number>();
  for (const text of b.map((item) => textOf(item))) counts.set(text, (counts.get(text) ?? 0) + 1);
  return a.filter((item) => {
    const text = textOf(item);
    const left = counts.get(text) ?? 0;
    if (left > 0) counts.set(text, left - 1);
    return left === 0;
  });
}
