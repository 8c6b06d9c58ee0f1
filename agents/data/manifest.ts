import * as z from 'zod';
import { objectField } from '../../shared/fields.ts';
import { isObject, textOf } from '../../shared/json.ts';
import type { LayerManifest } from '../../shared/manifest.ts';
import { truncate } from '../../shared/text.ts';
import { footprintField, footprintOf } from '../kit/footprint-settings.ts';

export const dataInput = z
  .strictObject({
    sql: z.string().min(1).optional().describe('One query. The database refuses it if it writes'),
    execute: z.string().min(1).optional().describe('Statements that may write; several run as one transaction'),
    params: objectField.optional().describe('A value for each :name in the SQL'),
  })
  .refine(
    ({ sql, execute }) => (sql === undefined) !== (execute === undefined),
    'needs either `sql`, to read, or `execute`, to write',
  );

export type DataInput = z.output<typeof dataInput>;

const database = z
  .string()
  .regex(/^(?:sqlite:.|(?:postgres|postgresql|mysql|mariadb):\/\/)/, {
    error: 'must start with sqlite:, postgres:// or mysql://, as in sqlite:./shop.db',
  })
  .describe('sqlite:./shop.db, postgres://user:password@host/name or mysql://user:password@host/name');

const BIND_HINT = 'Write `:name` in the SQL and give the value under `params`, so that it can never be read as SQL.';

const SELECTS_COUNT =
  /\bas\s+\W?count\b|^\W*select\s+(?:(?!\bfrom\b)[^(])*\b(?:count\b|(?:sum|avg|min|max|exists)\s*\()/i;

const COUNT_OF_ROWS = {
  key: 'count',
  instead: ['row', 'rows'],
  message: '`count` is the number of rows, not a column of this query, which gives a row whatever it counts.',
  fix: 'Check the column, as in `row: { count: 1 }`.',
};

export const dataManifest: LayerManifest<typeof dataInput> = {
  name: 'data',
  summary: 'Runs SQL on SQLite, PostgreSQL, MySQL or MariaDB.',
  input: dataInput,
  example: '{ sql: "select * from orders where id = :id", params: { id: 7 } }',
  system: {
    keys: { database: database.optional(), footprint: footprintField.optional() },
    fits: (settings) => 'database' in settings,
    example: '{ database: "sqlite:./shop.db" }',
    probe: () => ({ data: { sql: 'select 1' } }),
    watch(settings) {
      const terms = footprintOf(settings);
      return terms && { shared: terms.shared, waitMs: terms.wait };
    },
  },
  traits(input) {
    const given = isObject(input) ? input : {};
    const key = 'sql' in given ? 'sql' : 'execute';
    const text = textOf(given[key] ?? 'SQL');
    return {
      title: truncate(text.replace(/\s+/g, ' ').trim(), 60),
      effect: key === 'sql' ? 'read' : 'write',
      resultKeys: ['rows', 'row', 'count'],
      ...(key === 'sql' &&
        SELECTS_COUNT.test(text) &&
        !/\b(group\s+by|over)\b/i.test(text) && { lookalike: COUNT_OF_ROWS }),
      literal: [{ path: isObject(input) ? [key] : [], hint: BIND_HINT }],
    };
  },
};
