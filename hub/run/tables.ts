/** The tables of a step's footprint, by the names that a journey gives them. */
import { type Change, CHANGES, netChanges, type RowChange, valuesOf } from '../../shared/footprint.ts';
import type { JsonObject, Path } from '../../shared/json.ts';
import type { StepError } from '../../shared/step.ts';
import { listOf, nearest, suggest } from '../../shared/text.ts';
import { EvaluationError, UnknownValue } from '../language/evaluation-error.ts';
import type { Leaf } from './state.ts';
import { databasesAmong, type Watch } from './watch.ts';

export interface Table {
  system: string;
  table: string;
}

function tablesOf({ tables, ignored, system }: Watch, { work }: Leaf): string[] {
  const unseen = work.footprints.flatMap((footprint) => (footprint.system === system && footprint.unseen) || []);
  return [...new Set([...tables, ...ignored, ...unseen.flatMap(({ table }) => table ?? [])])];
}

/** `name` is a table's, or `SYSTEM.table`. */
export function findTable(node: Leaf, name: string): { table?: Table; error?: StepError } {
  const watches = databasesAmong(node.work.watches);
  const all = watches.flatMap((watch) => tablesOf(watch, node).map((table) => ({ system: watch.system, table })));
  const qualified = ({ system, table }: Table): string => `${system}.${table}`;
  const whole = all.find((table) => qualified(table) === name);
  const found = whole ? [whole] : all.filter(({ table }) => table === name);
  if (found.length === 1) return { table: found[0] };
  if (found.length > 1) {
    const hint = `Write ${listOf(found.map(qualified), 'or')}.`;
    return { error: { kind: 'journey', message: `Several systems have a table \`${name}\`.`, hint } };
  }
  const lost = node.work.footprints.flatMap(({ unseen = [] }) => unseen).find(({ table }) => table === undefined);
  if (lost) return { error: leftOutError(name, lost.reason) };
  const known = watches.flatMap(({ tables }) => tables);
  const message = `No database with \`footprint\` has a table \`${name}\`. A view has no footprint of its own.`;
  return { error: absenceError(message, name, known) };
}

/** Only a row tells which columns its table has, so `rows` are any of that table's. */
export function unknownColumn({ table }: Table, rows: RowChange[], columns: string[]): StepError | undefined {
  const known = [...new Set(rows.flatMap((row) => Object.keys(valuesOf(row))))];
  // A pattern doubles the `$` that a name starts with.
  const isKnown = (column: string): boolean => known.includes(column) || known.includes(column.replace(/^\$/, ''));
  const name = rows.length > 0 ? columns.find((column) => !isKnown(column)) : undefined;
  return name === undefined ? undefined : absenceError(`The table ${table} has no column \`${name}\`.`, name, known);
}

function absenceError(message: string, absent: string, known: string[]): StepError {
  const details = { absent, nearest: nearest(absent, known) ?? null };
  return { kind: 'journey', message, hint: suggest(absent, known), details };
}

/** Why the step's footprint says nothing of this table, or of one of these columns. */
export function leftOut(node: Leaf, { system, table }: Table, columns: string[] = []): StepError | undefined {
  const { ignored = [] } = databasesAmong(node.work.watches).find((watch) => watch.system === system) ?? {};
  const name = [table, ...columns.map((column) => `${table}.${column}`)].find((one) => ignored.includes(one));
  if (name !== undefined) return leftOutError(name, `The \`footprint\` of ${system} says so.`);
  const unseen = node.work.footprints
    .flatMap((footprint) => footprint.unseen ?? [])
    .find((one) => one.system === system && (one.table ?? table) === table);
  return unseen && leftOutError(table, unseen.reason);
}

function leftOutError(name: string, reason: string): StepError {
  const message = `${name} was left out of the step's footprint, so it cannot be checked. ${reason}`;
  return { kind: 'setup', message, hint: 'Have it watched, or check it with a `data` step.' };
}

/** How many changes could have been the step's, and are not shown to be. */
export function untoldIn({ work }: Leaf, { system, table }: Table, change: Change): number {
  return work.footprints
    .flatMap(({ others = [] }) => others)
    .filter((other) => other.system === system && other.table === table && other.change === change)
    .reduce((sum, { untold }) => sum + untold, 0);
}

/** A step's `wrote` as expressions read it. `paths` are what they ask of it. */
export function wroteOf(node: Leaf, paths: Path[]): JsonObject {
  const rows = netChanges(node.work.footprints.flatMap((footprint) => footprint.rows));
  const rowsIn = ({ system, table }: Table): JsonObject => {
    const own = rows.filter((row) => row.system === system && row.table === table);
    const lists = CHANGES.map((change) => [change, own.filter((row) => row.change === change).map(valuesOf)] as const);
    return { ...Object.fromEntries(lists), before: own.flatMap((row) => (row.after && row.before) ?? []) };
  };
  const wrote: JsonObject = Object.fromEntries(rows.map((row) => [row.table, rowsIn(row)]));
  for (const [name, asked] of paths) {
    if (typeof name !== 'string') continue;
    const { table, error = table && leftOut(node, table) } = findTable(node, name);
    if (!table || error)
      throw new (error?.kind === 'setup' ? UnknownValue : EvaluationError)(`${error?.message} ${error?.hint}`);
    const change = CHANGES.find((one) => one === asked) ?? 'updated';
    const lists = (wrote[name] = rowsIn(table));
    if (asked !== undefined && (lists[change] as unknown[]).length === 0 && untoldIn(node, table, change) > 0)
      throw new UnknownValue(`Others were writing to ${name} too, and no row shows itself to be ${node.id}'s.`);
  }
  return wrote;
}
