/** Whose change is whose: the run's or another's, and which step's. */
import {
  type Footprint,
  keyedTo,
  type Look,
  type OtherChanges,
  type RowChange,
  valuesOf,
} from '../../shared/footprint.ts';
import { groupBy } from '../../shared/group-by.ts';
import { type Json, scalarsOf, textOf } from '../../shared/json.ts';
import { isNamedBy } from './named-rows.ts';
import { otherRefsIn } from './refs.ts';
import type { Leaf, RunState } from './state.ts';
import { idOfRow, rowId, type Watch } from './watch.ts';

export type Found = Pick<Footprint, 'rows' | 'links' | 'others'>;

/** One look's changes, with the keys between them. */
class Changes {
  readonly rows: RowChange[];
  readonly #look: Look;
  readonly #inserted = new Map<string, RowChange>();
  readonly #referrers = new Map<string, RowChange[]>();
  readonly #parents = new Map<RowChange, string[]>();

  constructor(system: string, look: Look) {
    this.#look = look;
    this.rows = look.rows.map((row) => ({ system, ...row }));
    const links = groupBy(look.links, ({ table }) => table);
    for (const row of this.rows) {
      const id = idOfRow(row);
      if (id !== undefined && row.change === 'inserted') this.#inserted.set(id, row);
      // A key into the row's own table, such as to the entry before it, may well lead to another's.
      const keys = keyedTo(row, links.get(row.table) ?? []).filter(({ to }) => to !== row.table);
      const parents = keys.map(({ to, value }) => rowId(system, to, [value]));
      this.#parents.set(row, parents);
      for (const parent of parents)
        (this.#referrers.get(parent) ?? this.#referrers.set(parent, []).get(parent))?.push(row);
    }
  }

  /** The row itself, and those that it holds a key to. */
  idsAround(row: RowChange): string[] {
    return [idOfRow(row) ?? '', ...(this.#parents.get(row) ?? [])];
  }

  isNamedBy(row: RowChange, step: Leaf): boolean {
    return isNamedBy(row, step, this.#look.unique[row.table] ?? []);
  }

  /**
   * Gives each row without an owner that of an inserted row which it holds a key to; and an inserted row, that of the
   * only rows which hold a key to it. A row that was there before leads nowhere: anyone may hold a key to it.
   */
  spread<Owner>(owners: Map<RowChange, Owner>): Map<RowChange, Owner> {
    // The loop also meets the entries that it adds.
    for (const [row, owner] of owners) {
      const children = row.change === 'inserted' ? (this.#referrers.get(idOfRow(row) ?? '') ?? []) : [];
      const parents = (this.#parents.get(row) ?? []).flatMap((id) => {
        const alone = this.#referrers.get(id)?.every((other) => owners.get(other) === owner);
        return (alone && this.#inserted.get(id)) || [];
      });
      for (const next of [...children, ...parents]) if (!owners.has(next)) owners.set(next, owner);
    }
    return owners;
  }
}

/** `steps` are those that were under way since the last look. */
export function footprintsOf(
  state: RunState,
  { system }: Watch,
  look: Look,
  steps: Leaf[],
  shared: boolean,
): Map<Leaf, Found> {
  const changes = new Changes(system, look);
  // Between steps, whatever happens is another's unless it shows otherwise.
  const owners = shared || steps.length === 0 ? ownersOf(state, changes) : undefined;
  const own = changes.rows.filter((row) => !owners || owners.get(row) === 'run');
  const stepOf = stepsOf(state, changes, own, steps);
  const found = new Map<Leaf, Found>();
  for (const [step, rows] of groupBy(own, (row) => stepOf.get(row))) {
    if (!step) continue;
    const tables = new Set(rows.map(({ table }) => table));
    const links = look.links.filter(({ table }) => tables.has(table)).map((link) => ({ ...link, system }));
    const lateIn = steps.includes(step) ? undefined : (steps[0]?.id ?? '');
    found.set(step, { rows: rows.map((row) => ({ ...row, lateIn })), ...(links.length > 0 && { links }) });
  }
  const rest = changes.rows.filter((row) => !stepOf.has(row));
  const others = summed(rest, (row) => owners?.get(row) !== 'another');
  for (const step of rest.length > 0 ? steps : []) found.set(step, { rows: [], ...found.get(step), others });
  return found;
}

function ownersOf(state: RunState, changes: Changes): Map<RowChange, 'run' | 'another'> {
  const ref = state.request.header.ref.toLowerCase();
  const owners = new Map<RowChange, 'run' | 'another'>();
  const doubtful = new Set<RowChange>();
  for (const row of changes.rows) {
    const text = textOf(Object.values(valuesOf(row))).toLowerCase();
    const theirs = otherRefsIn(text, ref).length > 0;
    const marked = text.includes(ref.slice(1));
    const linked = changes.idsAround(row).some((id) => state.rows.get(id)?.made);
    if (theirs && marked) doubtful.add(row);
    else if (theirs) owners.set(row, 'another');
    else if (marked || linked || state.writers.some((step) => changes.isNamedBy(row, step))) owners.set(row, 'run');
  }
  changes.spread(owners);
  for (const row of doubtful) owners.delete(row);
  return owners;
}

/** A row that is in none of the answers is the run's, but of no step that can be named. */
function stepsOf(state: RunState, changes: Changes, rows: RowChange[], steps: Leaf[]): Map<RowChange, Leaf> {
  const writers = steps.filter(({ step }) => step.effect !== 'read' || step.wrote !== undefined);
  const [writer] = writers;
  if (writer && writers.length === 1) return new Map(rows.map((row) => [row, writer]));
  const told = new Map<RowChange, Leaf>();
  const inputs = new Map(writers.map((step) => [step, valuesIn(step.work.input)]));
  // A value may be one that another step's call worked out too, so it counts only where answers and keys say nothing.
  const signs: ((row: RowChange) => Leaf | undefined)[] = writer
    ? [(row) => namerOf(row, changes, writers), (row) => senderOf(row, inputs)]
    : [(row) => earlierStepOf(state, row, changes)];
  for (const stepOf of signs) {
    for (const row of rows) {
      const step = told.get(row) ?? stepOf(row);
      if (step) told.set(row, step);
    }
    changes.spread(told);
  }
  // A read that sent nothing, such as a query, cannot have been the one.
  const rest = writer ? undefined : (steps.find(({ work }) => work.calls > 0) ?? state.writers.at(-1) ?? steps[0]);
  return new Map(rows.flatMap((row) => [told.get(row) ?? rest ?? []].flat().map((step) => [row, step] as const)));
}

/** Of writes that ran side by side: the only one whose answer names the row. */
function namerOf(row: RowChange, changes: Changes, steps: Leaf[]): Leaf | undefined {
  const named = steps.filter((step) => changes.isNamedBy(row, step));
  return named.length === 1 ? named[0] : undefined;
}

/** Of the same: the one that alone sent one of its new values. */
function senderOf(row: RowChange, inputs: Map<Leaf, Set<string>>): Leaf | undefined {
  const steps = [...inputs.keys()];
  const senders = [...valuesIn(valuesOf(row))].flatMap((value) => {
    const sent = steps.filter((step) => inputs.get(step)?.has(value));
    return sent.length === 1 ? sent : [];
  });
  return new Set(senders).size === 1 ? senders[0] : undefined;
}

/** Those that are too long to be alike by chance. */
function valuesIn(value: Json): Set<string> {
  return new Set(
    [...scalarsOf(value)]
      .flatMap(([scalar]) => (scalar && scalar !== true ? textOf(scalar) : []))
      .filter(({ length }) => length > 2),
  );
}

/** A change that came while nothing was writing is late, and belongs to the last write that it is linked to. */
function earlierStepOf(state: RunState, row: RowChange, changes: Changes): Leaf | undefined {
  const [own, ...parents] = changes.idsAround(row).map((id) => state.rows.get(id));
  const linked = [own, ...parents.filter((known) => known?.made)].map((known) => known?.step);
  const marked = textOf(valuesOf(row)).toUpperCase().includes(state.request.header.ref);
  return (
    state.writers.findLast((step) => linked.includes(step) || changes.isNamedBy(row, step)) ??
    (marked ? state.writers.at(-1) : undefined)
  );
}

function summed(rows: RowChange[], isUntold: (row: RowChange) => boolean): OtherChanges[] {
  return [...groupBy(rows, ({ table, change }) => `${change} ${table}`).values()].map((group) => {
    const { system, table, change } = group[0] as RowChange;
    const columns = [...new Set(group.flatMap((row) => row.columns ?? []))];
    return { system, table, change, columns, count: group.length, untold: group.filter(isUntold).length };
  });
}
