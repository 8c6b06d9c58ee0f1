/**
 * What a race's rows show that no run made in turn shows. Each rule names one harm, since a sound system may leave
 * other rows when two calls meet, such as a note of the conflict.
 */
import { type RowChange, valuesOf } from '../../../shared/footprint.ts';
import { groupBy } from '../../../shared/group-by.ts';
import { listOf, show } from '../../../shared/text.ts';
import { isTime } from '../../baseline/upkeep.ts';
import type { RunLog } from '../../log/run-log.ts';
import { canonical } from '../../log/values.ts';
import { changeWords } from '../../verdict/phrases.ts';
import { amountIn, Tally } from './tally.ts';

export interface Harm {
  /** What it is called, as the start of a sentence; and the clause that shows it. */
  name: string;
  words: string;
  /** For the step's `wrote`. */
  check?: string;
  /** The check counts on both calls, so it must spare a system that refuses one. */
  isOfBoth?: boolean;
  rows: RowChange[];
  serialRows: RowChange[];
}

export interface RaceRuns {
  step: string;
  trial: RunLog;
  serial: RunLog[];
  controls: readonly RunLog[];
  /** Both calls were answered as ones that go through. */
  bothAccepted: boolean;
}

interface Tallies {
  trial: Tally;
  serial: Tally[];
  controls: Tally[];
}

const isSame = (values: unknown[]): boolean => new Set(values.map(String)).size <= 1;

export class RaceRows {
  readonly #runs: RaceRuns;
  /** The two calls are the same, so neither order can differ from the other. */
  readonly #isSymmetric: boolean;
  readonly #raced: Tallies;
  /** Of the steps that every run made. A row that only came early or late shows in one of the two, and not in both. */
  readonly #wide: Tallies;
  readonly #whole: Tally[];

  constructor(runs: RaceRuns) {
    const { step, trial, serial, controls } = runs;
    const tallies = (ids: string[]): Tallies => ({
      trial: new Tally(trial, ids),
      serial: serial.map((one) => new Tally(one, ids)),
      controls: controls.map((one) => new Tally(one, ids)),
    });
    const made = trial.steps.filter(
      ({ id, phase }) => phase === 'steps' && [trial, ...serial].every(({ byId }) => byId.get(id)?.attempts.length),
    );
    this.#runs = runs;
    this.#isSymmetric = trial.header.trial?.fault?.kind !== 'reordered';
    this.#raced = tallies([step]);
    this.#wide = tallies(made.map(({ id }) => id));
    this.#whole = controls.map((one) => new Tally(one));
  }

  /** The raced step's rows, in the trial and in turn. */
  get all(): Pick<Harm, 'rows' | 'serialRows'> {
    return { rows: this.#raced.trial.rows, serialRows: this.#raced.serial[0]?.rows ?? [] };
  }

  harm(): Harm | undefined {
    const { trial } = this.#raced;
    const amounts = trial.rows.flatMap((row) => trial.amountsOf(row).map((column) => [row, column] as const));
    const tables = [...groupBy(trial.rows, ({ system, table }) => `${system} ${table}`).values()] as [RowChange][];
    const harms = [
      ...amounts.map(([row, column]) => this.#belowZero(row, column)),
      ...tables.map(([row]) => this.#doneTwice(row)),
      ...amounts.map(([row, column]) => this.#movedTooFar(row, column) ?? this.#lostUpdate(row, column)),
    ];
    return harms.find(Boolean);
  }

  /** Another order ended in another state. That may be harmless, as where a column says who came first. */
  otherState(): Harm | undefined {
    const { trial, serial } = this.#raced;
    for (const row of serial[0]?.rows ?? []) {
      const count = (tally: Tally): number => tally.insertedLike(row).length;
      if (this.#isSteady(count) && this.#holds((one, usual) => count(one) < Math.min(...usual.map(count)))) {
        const usual = count(serial[0] as Tally);
        const words = this.#insertedWords(row, count(trial), usual);
        return this.#harm(row, 'Rows are missing', words, `inserted: ${usual}`);
      }
      for (const column of trial.like(row).length > 0 ? this.#wordColumns(row) : []) {
        const held = (tally: Tally): string => listOf(tally.valuesIn(row, column).map((one) => show(one)));
        if (!isSame(serial.map(held)) || serial.map(held).includes(held(trial))) continue;
        const words = `${row.table}.${column} is ${held(trial)}, but ${held(serial[0] as Tally)} when they are sent ${this.#reference}`;
        return this.#harm(row, 'It ended in another state', words);
      }
    }
    return undefined;
  }

  #belowZero(row: RowChange, column: string): Harm | undefined {
    const isBelow = (one: RowChange, side: 'before' | 'after' = 'after'): boolean =>
      amountIn(one[side]?.[column])?.lt(0) === true;
    const { serial, controls } = this.#wide;
    const goesBelow = (tally: Tally): boolean => tally.like(row).some((one) => isBelow(one));
    const isDrawnOn = controls.every((tally) => tally.moved(row, column) < 0);
    if (row.change !== 'updated' || !isBelow(row) || isBelow(row, 'before') || !isDrawnOn) return undefined;
    if ([...serial, ...controls].some(goesBelow)) return undefined;
    const words = `${row.table}.${column} went from ${show(row.before?.[column])} to ${show(row.after?.[column])}, which it never does one after the other`;
    return this.#harm(row, 'It went below zero', words, `updated: { $each: { ${column}: { $gte: 0 } } }`);
  }

  #doneTwice(row: RowChange): Harm | undefined {
    const { trial, serial, controls } = this.#raced;
    const columns = this.#wordColumns(row);
    const known = columns.map((column) => [...serial, ...this.#whole].flatMap((tally) => tally.valuesIn(row, column)));
    // A row of a sort that no other run has is the loser's own, and no second effect.
    const isUsual = (one: RowChange): boolean =>
      columns.every((column, at) => known[at]?.includes(canonical(valuesOf(one)[column] ?? null)));
    const count = (tally: Tally): number => tally.insertedLike(row).filter(isUsual).length;
    const [usual, alone] = [Math.max(...[...serial, ...controls].map(count)), Math.max(...controls.map(count))];
    const isWritten = usual > 0 && this.#whole.every((tally) => count(tally) > 0);
    // Where each call leaves its rows anyway, any more are of a retry inside the system.
    const isGuarded = !this.#isSymmetric || alone === 0 || usual < 2 * alone;
    if (!isWritten || !isGuarded || !this.#isSteady(count)) return undefined;
    if (!this.#holds((one, others, plain) => count(one) > Math.max(...[...others, ...plain].map(count))))
      return undefined;
    const words = this.#insertedWords(row, count(trial), usual);
    return {
      ...this.#harm(row, 'It was done twice', words, `inserted: ${usual}`),
      isOfBoth: this.#isSymmetric && alone > 0 && usual > alone,
    };
  }

  #movedTooFar(row: RowChange, column: string): Harm | undefined {
    const distance = (tally: Tally): number => Math.abs(tally.moved(row, column));
    const { serial, controls } = this.#raced;
    if (row.change !== 'updated' || !this.#isCounter(row, column)) return undefined;
    if (this.#isSymmetric && serial.some((one) => controls.some((alone) => distance(one) === 2 * distance(alone))))
      return undefined;
    if (!this.#holds((one, others, plain) => distance(one) > Math.max(...[...others, ...plain].map(distance))))
      return undefined;
    const isOfBoth = this.#isSymmetric && !isSame([...serial, ...controls].map(distance));
    return { ...this.#movedHarm(row, column, 'It was done twice'), isOfBoth };
  }

  #lostUpdate(row: RowChange, column: string): Harm | undefined {
    const { trial, serial, controls } = this.#raced;
    const moved = (tally: Tally): number => tally.moved(row, column);
    const isSwapped = !this.#isSymmetric && this.#runs.trial.header.trial?.fault?.release !== 'together';
    if (!this.#runs.bothAccepted || isSwapped || !this.#isCounter(row, column) || !isSame(serial.map(moved)))
      return undefined;
    // It is just what one call does alone; and in a new row, the second call added to the first one's.
    if (this.#isSymmetric && !controls.some((alone) => moved(alone) === moved(trial))) return undefined;
    if (row.change === 'inserted' && !isSame([trial, ...serial].map((tally) => tally.insertedLike(row).length)))
      return undefined;
    if (!this.#holds((one, others) => others.every((other) => Math.abs(moved(one)) < Math.abs(moved(other)))))
      return undefined;
    return { ...this.#movedHarm(row, column, 'An update was lost'), isOfBoth: true };
  }

  /** Every run moves it, and as far as its like do. A column that is set to an id or a time does not. */
  #isCounter(row: RowChange, column: string): boolean {
    const moved = (tally: Tally): number => tally.moved(row, column);
    return this.#isSteady(moved) && this.#raced.serial.every((tally) => moved(tally) !== 0);
  }

  /** Runs that were made alike have the same figure, so it is not one of background work. */
  #isSteady(figureOf: (tally: Tally) => number): boolean {
    const orderOf = (at: number): unknown => this.#isSymmetric || this.#runs.serial[at]?.header.trial?.fault?.release;
    const orders = groupBy([...this.#raced.serial.entries()], ([at]) => orderOf(at));
    const alike = [this.#whole, ...[...orders.values()].map((entries) => entries.map(([, tally]) => tally))];
    return alike.every((tallies) => isSame(tallies.map(figureOf)));
  }

  #holds(rule: (trial: Tally, serial: Tally[], controls: Tally[]) => boolean): boolean {
    return [this.#raced, this.#wide].every(({ trial, serial, controls }) => rule(trial, serial, controls));
  }

  /** Those in which both controls have the same words, such as a state or a type. */
  #wordColumns(row: RowChange): string[] {
    return Object.entries(valuesOf(row)).flatMap(([column, value]) => {
      const held = this.#whole.map((tally) => tally.valuesIn(row, column));
      return amountIn(value) === undefined && !isTime(value) && held[0]?.length && isSame(held) ? column : [];
    });
  }

  get #reference(): string {
    const { release } = this.#runs.trial.header.trial?.fault ?? {};
    return release === undefined || release === 'together' ? 'one after the other' : 'in their usual order';
  }

  #insertedWords({ table }: RowChange, count: number, usual: number): string {
    return `the two calls ${changeWords({ table, change: 'inserted' }, count)}, but ${usual} when sent ${this.#reference}`;
  }

  #movedHarm(row: RowChange, column: string, name: string): Harm {
    const [now, usual] = [this.#raced.trial, this.#raced.serial[0] as Tally].map((tally) => tally.moved(row, column));
    const isNew = row.change === 'inserted';
    const words = `the two calls ${isNew ? 'brought' : 'changed'} ${row.table}.${column} ${isNew ? 'to' : 'by'} ${now}, but ${isNew ? 'to' : 'by'} ${usual} when sent ${this.#reference}`;
    const isOneRow = this.#raced.serial[0]?.like(row).length === 1;
    const check = `${row.change}: [{ ${column}: ${isNew ? usual : `{ $by: ${usual} }`} }]`;
    return this.#harm(row, name, words, isOneRow ? check : undefined);
  }

  #harm(row: RowChange, name: string, words: string, check?: string): Harm {
    const { trial, serial } = this.#raced;
    const rows = { rows: trial.like(row), serialRows: serial[0]?.like(row) ?? [] };
    return { name, words, check: check && `{ ${row.table}: { ${check} } }`, ...rows };
  }
}
