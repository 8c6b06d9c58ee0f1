/** What every dialect can do. */
import type { JsonObject } from '../../shared/json.ts';
import { StepFailure } from '../kit/failure.ts';
import type { Query } from './input.ts';
import type { Line } from './posting.ts';

export interface Erp {
  /** The lines of each standing document that carries the reference. */
  lines(reference: string): Promise<Line[]>;
  query(query: Query): Promise<JsonObject[]>;
  /** Resolves to the new record, as far as the system returns it. */
  create(entity: string, values: JsonObject): Promise<JsonObject>;
  /** The names that a query's `entity` takes. */
  entities(): Promise<string[]>;
}

const MAX_ROWS = 10_000;

/** How many rows to ask for: one more than may be read, so that a longer answer is noticed. */
export function rowLimit({ top }: Pick<Query, 'top'>): number {
  return Math.min(top ?? Infinity, MAX_ROWS + 1);
}

/** A count that was silently cut short would be a wrong one. */
export function allOf<Row>(rows: Row[], entity: string): Row[] {
  if (rows.length <= MAX_ROWS) return rows;
  throw new StepFailure('journey', `More than ${MAX_ROWS} rows of ${entity} match.`, {
    hint: 'Narrow the `filter`, or set a lower `top`.',
  });
}
