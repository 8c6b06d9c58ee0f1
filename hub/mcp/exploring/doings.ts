/** What an explored step left behind, which is what a client would check next. */
import { type RowChange, valuesOf } from '../../../shared/footprint.ts';
import { textOf } from '../../../shared/json.ts';
import { listOf, truncate } from '../../../shared/text.ts';
import { rowsOf, unseenOf } from '../../log/footprints.ts';
import { messagesOf } from '../../log/messages.ts';
import type { RunLog } from '../../log/run-log.ts';
import { serverErrorsOf } from '../../report/doings.ts';
import { describeMessage } from '../../report/message-text.ts';
import { countRows, describeRow, describeUnseen } from '../../report/row-text.ts';
import { addedAs } from './explored.ts';
import { textsGiven } from './given.ts';

const ROWS = 5;
const ERRORS = 2;
const LINE = 240;
const TABLES = 700;

export function doingsOf(run: RunLog, id: string, databases: { watched: string[]; unwatched: string[] }): object {
  const leaves = run.steps.filter((step) => !step.group && addedAs(run, step) === id);
  const rows = leaves.flatMap(rowsOf);
  const writes = leaves.some(({ effect }) => effect !== 'read');
  const errors = leaves.flatMap(serverErrorsOf).slice(0, ERRORS);
  const messages = leaves.flatMap(messagesOf).slice(0, ROWS);
  const unseen = leaves.flatMap(unseenOf).slice(0, ERRORS);
  const isFirstWrite = leaves.some((leaf) => leaf === run.steps.find((step) => !step.group && step.effect !== 'read'));
  const notes = [
    ...unseen.map(describeUnseen),
    ...(isFirstWrite && databases.unwatched.length > 0 ? [howToWatch(databases.unwatched)] : []),
  ];
  const known = rows.length > 0 || (writes && databases.watched.length > 0 && unseen.length === 0);
  return {
    wrote: known ? truncate(countRows(rows), TABLES) : undefined,
    rows: rows.length > 0 ? mostTelling(rows, run).map((row) => truncate(describeRow(row), LINE)) : undefined,
    messages:
      messages.length > 0 ? messages.map((seen) => truncate(describeMessage(seen).join(': '), LINE)) : undefined,
    unwatched: notes.join(' ') || undefined,
    serverErrors: errors.length > 0 ? errors.map(({ text }) => truncate(text, LINE)) : undefined,
  };
}

function howToWatch(names: string[]): string {
  return `What steps write to ${listOf(names)} is not shown. A person can turn that on with \`footprint: true\` on the system in the config.`;
}

/** Rows that hold what the run typed or sent, as many different values and tables as fit. */
function mostTelling(rows: RowChange[], run: RunLog): RowChange[] {
  const given = new Set(run.steps.flatMap(({ input, effect }) => (effect === 'read' ? [] : textsGiven(input))));
  const left = rows.map((row) => {
    const values = valuesOf(row);
    const cells = (row.columns ?? Object.keys(values)).map((column) => textOf(values[column] ?? ''));
    return { row, own: cells.filter((cell) => given.has(cell) || cell.includes(run.header.ref)) };
  });
  const kept: typeof left = [];
  const weight = ({ row, own }: (typeof left)[number]): number =>
    4 * Number(own.some((cell) => !kept.some((other) => other.own.includes(cell)))) +
    3 * Number(!kept.some((other) => other.row.table === row.table)) +
    Number(own.length > 0) +
    Number(row.change === 'inserted') / 2;
  while (kept.length < ROWS && left.length > 0) {
    const best = left.reduce((so, one) => (weight(one) > weight(so) ? one : so));
    kept.push(...left.splice(left.indexOf(best), 1));
  }
  return rows.filter((row) => kept.some((one) => one.row === row));
}
