/**
 * A read-only connection is what keeps `sql` from writing. This refuses the statements that could lift that setting,
 * and those that act on files, which the setting does not cover. Each pattern is held to a statement's bare words.
 */
import { StepFailure } from '../kit/failure.ts';
import type { Statement } from './statement.ts';

const QUERY = /^(?:select|with|values|table|show|explain|describe|desc|pragma)\b/;
const CHANGE =
  /^(?:insert|update|delete|replace|merge|truncate|(?:create|alter|drop) (?:table|view|(?:unique )?index))\b/;
const WRITES_FILE = /\binto (?:outfile|dumpfile)\b/;
/** A PRAGMA acts when it is parsed, even under EXPLAIN, and can say where SQLite keeps files. */
const SETS_PRAGMA = /^(?:explain (?:query plan )?)?pragma(?! (?:table_|index_|foreign_key_list))/;

export const WRITE_HINT = 'Use `execute` in place of `sql` to change data.';

export function assertPermitted(statements: Statement[], readOnly: boolean, confined: boolean): void {
  if (statements.length === 0) throw new StepFailure('journey', 'The SQL holds no statement.');
  if (readOnly && statements.length > 1) {
    throw new StepFailure('journey', `\`sql\` takes one statement, but this has ${statements.length}.`, {
      hint: `Give each query a step of its own. ${WRITE_HINT}`,
    });
  }
  for (const { words } of statements) {
    const code = words.join(' ');
    const file = WRITES_FILE.exec(code)?.[0];
    const name = (file ?? words[0] ?? 'this').toUpperCase();
    if (readOnly && (file || !QUERY.test(code))) {
      throw new StepFailure('journey', `\`sql\` is read-only, and ${name} is not a query.`, { hint: WRITE_HINT });
    }
    if (confined && (file || SETS_PRAGMA.test(code) || !(QUERY.test(code) || CHANGE.test(code)))) {
      throw new StepFailure('journey', `A journey from an MCP client may not run this ${name}.`, {
        hint: 'It may work with rows, tables, views and indexes, but not with settings, routines or files.',
      });
    }
  }
}
