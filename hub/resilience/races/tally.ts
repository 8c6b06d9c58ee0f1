/** A run's rows as figures that mean the same in any run: how many went into a table, and how far a column moved. */
import { type RowChange, valuesOf } from '../../../shared/footprint.ts';
import { isNumberText, type Json } from '../../../shared/json.ts';
import { isTime } from '../../baseline/upkeep.ts';
import { Decimal } from '../../language/numbers.ts';
import { rowsOf } from '../../log/footprints.ts';
import type { RunLog } from '../../log/run-log.ts';
import { canonical } from '../../log/values.ts';

/** Keys and version stamps move like counters, and what they end at is no amount that anyone loses. */
const NO_AMOUNT = /(?:^|_)(?:id|rev|revision|version)$|[a-z](?:Id|ID|Revision|Version)$/;

function tableOf({ system, table }: RowChange): string {
  return JSON.stringify([system, table]);
}

export class Tally {
  readonly rows: RowChange[];
  readonly #keys: Set<string>;

  /** Of these steps, or of all but the clean-up. */
  constructor({ steps }: RunLog, ids?: readonly string[]) {
    const counted = steps.filter(({ id, phase }) => ids?.includes(id) ?? phase === 'steps');
    this.rows = counted.flatMap(rowsOf).map(({ seq: _seq, ...row }) => row);
    const links = counted.flatMap(({ footprints }) => footprints.flatMap(({ footprint }) => footprint.links ?? []));
    this.#keys = new Set(links.map(({ table, column }) => `${table}.${column}`));
  }

  /** Those of the same table as this one. */
  like(row: RowChange): RowChange[] {
    return this.rows.filter((one) => tableOf(one) === tableOf(row));
  }

  insertedLike(row: RowChange): RowChange[] {
    // With no key, an update shows as a delete and an insert.
    const own = this.like(row);
    const replaced = own.filter(({ change, key }) => change === 'deleted' && Object.keys(key).length === 0).length;
    return own.filter(({ change }) => change === 'inserted').slice(replaced);
  }

  /** The columns of a row that hold an amount, and that it changed. */
  amountsOf(row: RowChange): string[] {
    const columns = row.change === 'deleted' ? [] : (row.columns ?? Object.keys(valuesOf(row)));
    return columns.filter(
      (column) =>
        !(column in row.key) &&
        !NO_AMOUNT.test(column) &&
        !this.#keys.has(`${row.table}.${column}`) &&
        amountIn(row.after?.[column]) !== undefined,
    );
  }

  /**
   * How far the column moved the way that it did in this row, in all rows of the same table and change. A step that
   * restocks moves it the other way. A new row moved it from nothing.
   */
  moved(row: RowChange, column: string): number {
    const moveIn = ({ before, after }: RowChange): Decimal =>
      (amountIn(after?.[column]) ?? new Decimal(0)).minus(amountIn(before?.[column]) ?? 0);
    const moves = this.like(row).flatMap((one) => (one.change === row.change ? moveIn(one) : []));
    return Decimal.sum(0, ...moves.filter((move) => move.isNeg() === moveIn(row).isNeg())).toNumber();
  }

  /** What the table's rows hold in a column. */
  valuesIn(row: RowChange, column: string): string[] {
    return [...new Set(this.like(row).map((one) => canonical(valuesOf(one)[column] ?? null)))].sort();
  }
}

export function amountIn(value: Json | undefined): Decimal | undefined {
  const spelling = canonical(value ?? null);
  return spelling.length < 40 && isNumberText(spelling) && !isTime(value) ? new Decimal(spelling) : undefined;
}
