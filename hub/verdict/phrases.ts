/** A verdict speaks in the journey's own words: its steps, systems and tables, and what its pages showed. */
import { isAnswerKey } from '../../shared/call-bodies.ts';
import type { FactValue } from '../../shared/events.ts';
import type { Change } from '../../shared/footprint.ts';
import { formatPath, isNumberText, type Path } from '../../shared/json.ts';
import { listOf, plural, truncate } from '../../shared/text.ts';
import { codesFor, minorDigits } from '../language/currency.ts';
import { Decimal } from '../language/numbers.ts';
import { callsOf, nameOf } from '../log/calls.ts';
import { sqlOf, tablesIn } from '../log/mismatches.ts';
import { lastSeen, type StepLog } from '../log/run-log.ts';
import { BAD_NEWS } from './words.ts';

export function capital(text: string): string {
  // The name of a table, a field or a function keeps its spelling.
  return /^[a-z][a-z\d]*[._([A-Z]/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? capital(text) : `${capital(text)}.`;
}

/** A full stop within a quotation ends none. */
export function firstSentence(text: string): string {
  const end = /(?<=[^\d\s]\.) (?=[A-Z])/.exec(text.replace(/"[^"]*"/g, (quoted) => '"'.repeat(quoted.length)));
  return text.slice(0, end?.index);
}

export function quote(text: string): string {
  return `"${truncate(text.trim().replace(/\s+/g, ' '), 160)}"`;
}

/** A system's own words, to follow what it did. */
export function aside(text: string | undefined): string {
  return text ? ` (${quote(text)})` : '';
}

/** Asked once for each suspect, so it looks from the end, where the screen is. */
function deviceOf({ observations }: StepLog): string | undefined {
  return observations.findLast((seen) => seen.kind === 'screen')?.device;
}

/** Who made a step's calls: "the phone", or "the step order". */
export function callerOf(step: StepLog): string {
  return deviceOf(step) ?? `the step ${step.id}`;
}

/** Where a step looked: "on the phone", or "in the orders database". */
export function whereOf(step: StepLog): string {
  const device = deviceOf(step);
  if (device) return `${device.endsWith('browser') ? 'in' : 'on'} ${device}`;
  return step.system === undefined ? `in the step ${step.id}` : `in ${holderOf(step)}`;
}

/** As `whereOf`, and with the step, since a journey may look in one place several times. */
export function placeOf(step: StepLog): string {
  const where = whereOf(step);
  return where.startsWith('in the step') ? where : `${where} (step ${step.id})`;
}

function holderOf(step: StepLog): string {
  const [name, sort] = [step.system ?? step.layer, lastSeen(step, 'query').length > 0 ? 'database' : 'system'];
  return /^(?:db|database|system)$/i.test(name) ? `the ${sort}` : `the ${name} ${sort}`;
}

/** The table that a step's query reads, where it is just one. */
export function tableOf(step: StepLog): string | undefined {
  const [table, ...more] = tablesIn(sqlOf(step));
  return more.length === 0 ? table : undefined;
}

/** "the orders database holds 2 rows in charges", or "GET /orders lists no items in orders". `path` is the list's. */
export function holding(step: StepLog, count: number, path: Path = []): string {
  const some = (noun: string): string => plural(count, noun).replace(/^0/, 'no');
  const table = tableOf(step);
  const isOfValues = path[0] === 'row' && !/\bcount\s*\(\s*[*1]\s*\)/i.test(sqlOf(step));
  if (isOfValues && path.length > 1)
    return `the query of the step ${step.id} counted ${count} as ${formatPath(path.slice(1))}`;
  if (table)
    return `${holderOf(step)} holds ${count === 0 && /\bwhere\b/i.test(sqlOf(step)) ? 'no such row' : some('row')} in ${table}`;
  if (sqlOf(step) !== '') return `the query of the step ${step.id} found ${some('row')}`;
  const list = isAnswerKey(path[0]) ? formatPath(path.slice(1)) : '';
  const own = callsOf(step).findLast(({ by }) => by === 'step');
  return `${own && step.title.endsWith(' /') ? nameOf(own) : step.title} gave ${some(list ? 'item' : 'record')}${list && ` in ${list}`}`;
}

const INTO = { inserted: 'into', updated: 'of', deleted: 'from' } as const;

/** "inserted 2 rows into charges". `uncounted` stands for a number of rows that is not known. */
export function changeWords(
  { table, change = 'updated' }: { table?: string; change?: Change },
  count: number | undefined,
  uncounted = 'very many rows',
): string {
  const rows = count === undefined ? uncounted : count === 0 ? 'no row' : plural(count, 'row');
  return `${change} ${rows} ${INTO[change]} ${table}`;
}

/** The error on the screen when a step ended. */
export function errorShown(step: StepLog): string | undefined {
  return lastSeen(step, 'screen')
    .at(-1)
    ?.alerts.find((alert) => BAD_NEWS.test(alert));
}

/** The text that a step saw as its last action: what the page claimed to have done. */
export function claimOf(step: StepLog): string | undefined {
  const last = lastSeen(step, 'action').findLast(({ action }) => action !== 'read' && action !== 'screenshot');
  if (last?.outcome !== 'done' || (last.action !== 'see' && last.action !== 'waitFor')) return undefined;
  return /(?:text|heading|status|alert) "(.*)"/.exec(last.target ?? '')?.[1];
}

/** A fact's amount of money, with the places that its currency has. */
export function amountOf({ normal = '0', currency }: FactValue): string {
  // An amount that is also a secret has been masked.
  if (!isNumberText(normal)) return normal;
  const amount = new Decimal(normal);
  const digits = amount.toFixed(Math.max(amount.dp(), minorDigits(codesFor(currency ?? '')[0] ?? '')));
  if (currency === undefined) return digits;
  return /^[A-Z]{3}(?: |$)/.test(currency) ? `${digits} ${currency}` : `${currency}${digits}`;
}

export function locksIn({ names }: { names: string[] }): string {
  return `the ${names.length > 1 ? 'locks' : 'lock'} ${listOf(names)}`;
}
