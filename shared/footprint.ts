/** What a step left behind in a database. */
import type * as z from 'zod';
import { type Json, type JsonObject, stringifyJson } from './json.ts';
import type { heardSchema, linkSchema, lookSchema, rowSchema, unseenSchema } from './look.ts';

export const CHANGES = ['inserted', 'updated', 'deleted'] as const;
export type Change = (typeof CHANGES)[number];

export type Look = z.output<typeof lookSchema>;
export type Heard = z.output<typeof heardSchema>;
export type Link = z.output<typeof linkSchema>;
export type Unseen = z.output<typeof unseenSchema> & { system: string };

export type RowChange = z.output<typeof rowSchema> & {
  system: string;
  /** It came after its own step had ended: during this one, or between steps if that is empty. */
  lateIn?: string;
};

/** Changes that are not shown to be the run's. Their contents may be other people's, and are not kept. */
export interface OtherChanges {
  system: string;
  table: string;
  change: Change;
  columns: string[];
  count: number;
  /** How many of them could be the run's after all. The rest belong to another run. */
  untold: number;
}

/** What one look found of one step's. A step may have several. */
export interface Footprint {
  system: string;
  rows: RowChange[];
  links?: (Link & { system: string })[];
  others?: OtherChanges[];
  unseen?: Unseen[];
  /** Others were writing too, so only the rows that show themselves to be the run's are here. */
  shared?: boolean;
}

/** The row as it is now; for one that was deleted, as it was last. */
export function valuesOf({ before, after }: Pick<RowChange, 'before' | 'after'>): JsonObject {
  return after ?? before ?? {};
}

/** The keys that a row holds to other rows. */
export function keyedTo(row: RowChange, links: readonly Link[]): (Link & { value: Json })[] {
  const values = valuesOf(row);
  return links.flatMap((link) => {
    const value = values[link.column] ?? null;
    const applies = link.table === row.table && (!link.when || values[link.when[0]] === link.when[1]);
    return applies && value !== null ? { ...link, value } : [];
  });
}

/** One spelling for a table's `time_entries`, and for the `timeEntry` of a column's name or an answer. */
export function tableWord(name: string): string {
  const letters = name.toLowerCase().replace(/^.*\.|[_ -]/g, '');
  return letters.replace(/ies$/, 'y').replace(/(?<=ss|us|x|ch|sh)es$|(?<![su])s$/, '');
}

export function changedColumns(before: JsonObject, after: JsonObject): string[] {
  return Object.keys(after).filter(
    (column) => column in before && stringifyJson(before[column]) !== stringifyJson(after[column]),
  );
}

/** Changes that followed each other, as one for each row: an insert and then an update is an insert. */
export function netChanges<Row extends RowChange>(rows: readonly Row[]): Row[] {
  const net = new Map<unknown, Row>();
  for (const row of rows) {
    const keyless = Object.keys(row.key).length === 0;
    const id = keyless ? row : stringifyJson([row.system, row.table, row.key]);
    const earlier = net.get(id);
    if (!earlier) {
      net.set(id, row);
      continue;
    }
    const [{ before }, { after }] = [earlier, row];
    // A value that was cut short, or masked, may have changed where it does not show.
    const columns =
      before && after && (row.columns && earlier.columns ? union(earlier, row) : changedColumns(before, after));
    if (columns?.length === 0 || (!before && !after)) net.delete(id);
    else net.set(id, { ...earlier, change: columns ? 'updated' : after ? 'inserted' : 'deleted', after, columns });
  }
  return [...net.values()];
}

function union(earlier: RowChange, later: RowChange): string[] {
  const differing = changedColumns(earlier.before ?? {}, later.after ?? {});
  const both = (column: string): boolean => [earlier, later].every(({ columns }) => columns?.includes(column));
  const all = new Set([...(earlier.columns ?? []), ...(later.columns ?? [])]);
  return [...all].filter((column) => !both(column) || differing.includes(column));
}
