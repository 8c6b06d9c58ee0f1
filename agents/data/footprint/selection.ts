/** The tables and columns that a `footprint` leaves in. */
import { anyOf } from '../../kit/footprint-settings.ts';

export interface FootprintSettings {
  tables?: string[];
  ignore?: string[];
}

export class Selection {
  readonly #tables: RegExp | undefined;
  readonly #ignored: RegExp;

  constructor({ tables, ignore = [] }: FootprintSettings) {
    this.#tables = tables && anyOf(tables);
    this.#ignored = anyOf(ignore);
  }

  hasTable(table: string): boolean {
    return (this.#tables?.test(table) ?? true) && !this.#ignored.test(table);
  }

  hasColumn(table: string, column: string): boolean {
    return !this.#ignored.test(`${table}.${column}`);
  }

  /** Those of `patterns` that none of `tables` fits. */
  static unmatched(patterns: string[], tables: string[]): string[] {
    return patterns.filter((pattern) => !tables.some((table) => anyOf([pattern]).test(table)));
  }
}
