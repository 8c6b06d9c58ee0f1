/** What is wrong with a step's `wrote`. */
import { CHANGES } from '../../shared/footprint.ts';
import { isNumeric, isObject, type Json, type JsonObject } from '../../shared/json.ts';
import { isOperatorKey } from '../language/pattern.ts';
import { isAboutCount } from '../language/row-patterns.ts';
import { wholeExpression } from '../language/template.ts';
import { checkPattern } from './check-pattern.ts';
import type { StepSurroundings } from './compilation.ts';
import type { SourcePart } from './source.ts';
import { reportUnknownKey } from './validate.ts';
import { watchedDatabases } from './watches.ts';

const EXAMPLE = 'For example: { orders: { inserted: [{ total: 4990 }] }, refunds: { inserted: 0 } }';

export function checkWrote(step: SourcePart, wrote: JsonObject, { systems, compilation }: StepSurroundings): void {
  const part = step.at('wrote');
  if (watchedDatabases(systems.values(), compilation.catalog).length === 0)
    step
      .key('wrote')
      .error('no-footprint', '`wrote` needs a database whose footprints are taken.', 'Add `footprint: true` to one.');
  if (Object.keys(wrote).every((key) => key === '$only' && wrote.$only === false))
    part.error(
      'bad-value',
      'This `wrote` checks nothing.',
      `Name a table, or write \`$only: true\` for a step that writes nothing.`,
    );
  for (const [table, changes] of Object.entries(wrote)) {
    if (table === '$only') checkOnly(part.at(table));
    else if (isOperatorKey(table)) reportUnknownKey(part, table, ['$only']);
    else if (!isObject(changes))
      part.at(table).error('bad-value', `\`${table}\` needs \`inserted\`, \`updated\` or \`deleted\`.`, EXAMPLE);
    else {
      if (Object.keys(changes).length === 0 && wrote.$only !== true)
        part.at(table).warn('empty-wrote', 'This checks nothing, unless `$only` stands beside it.', EXAMPLE);
      for (const [change, pattern] of Object.entries(changes)) {
        if (CHANGES.some((known) => known === change)) checkRows(part.at(table, change), pattern, change === 'updated');
        else if (change === '$only') checkOnly(part.at(table, change));
        else reportUnknownKey(part.at(table), change, [...CHANGES, '$only']);
      }
    }
  }
}

function checkOnly(part: SourcePart): void {
  if (typeof part.value !== 'boolean') part.error('bad-value', '`$only` needs true or false.', 'Write `$only: true`.');
}

function checkRows(part: SourcePart, pattern: Json, updated: boolean): void {
  if (wholeExpression(pattern) !== undefined) return;
  const isRow = (row: Json): boolean => isObject(row) || wholeExpression(row) !== undefined;
  const fits = Array.isArray(pattern)
    ? pattern.every(isRow)
    : isObject(pattern)
      ? Object.keys(pattern).length > 0 && Object.keys(pattern).every(isOperatorKey)
      : isNumeric(pattern) && /^\d+$/.test(JSON.stringify(pattern));
  if (!fits) {
    const hint = isObject(pattern) ? 'Put the row into a list: [{ … }].' : EXAMPLE;
    return part.error('bad-value', 'This must be a count, or a list with a pattern for each row.', hint);
  }
  checkPattern(part, isAboutCount(pattern) ? undefined : (by) => checkBy(by, updated));
}

function checkBy(part: SourcePart, updated: boolean): void {
  const { value } = part;
  if (!updated) part.error('bad-operand', '`$by` is for a row that was updated.', 'Give the value itself.');
  else if (isObject(value)) checkPattern(part);
  else if (!isNumeric(value) && wholeExpression(value) === undefined)
    part.error('bad-operand', '`$by` needs a number without quotes.', 'For example: { qty: { $by: -1 } }');
}
