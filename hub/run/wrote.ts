/** Holds a step's footprint to its `wrote`. */
import type { Check } from '../../shared/events.ts';
import { type Finding, weakCheck } from '../../shared/finding.ts';
import { type Change, CHANGES, netChanges, type RowChange } from '../../shared/footprint.ts';
import { groupBy } from '../../shared/group-by.ts';
import { isObject, type Json, type JsonObject, textOf } from '../../shared/json.ts';
import type { StepError } from '../../shared/step.ts';
import { listOf, plural } from '../../shared/text.ts';
import { columnsIn, judgeRows, straysIn, wantsNone } from '../language/row-patterns.ts';
import { onlyStamps } from '../language/stamps.ts';
import { expectationsOf } from './expectations.ts';
import { publishFinding } from './findings.ts';
import type { Leaf, RunState } from './state.ts';
import { findTable, leftOut, type Table, unknownColumn, untoldIn } from './tables.ts';
import type { Transition } from './transition.ts';
import { databasesAmong } from './watch.ts';

export interface WroteJudgement {
  checks: Check[];
  findings: Finding[];
  /** Why it cannot be judged. */
  error?: StepError;
  /** Nothing that it asks for is missing. */
  holds: boolean;
  /** A late write could still make it hold. */
  mayYetHold: boolean;
  /** It says that something did not happen, which a moment's wait may disprove. */
  saysNone: boolean;
}

export function judgeWrote(state: RunState, node: Leaf): WroteJudgement {
  const { $only, ...tables } = expectationsOf(state.request, node, node.step).wrote as JsonObject;
  const judged: WroteJudgement = { checks: [], findings: [], holds: true, mayYetHold: true, saysNone: $only === true };
  const rows = netChanges(node.work.footprints.flatMap((footprint) => footprint.rows));
  const named: Table[] = [];
  const isStamped = (row: RowChange): boolean => onlyStamps(row, node.work.firstOfferedAt);
  if (databasesAmong(state.watches).length === 0)
    judged.error = { kind: 'journey', message: 'No database has `footprint` on.' };
  for (const [name, wanted] of Object.entries(tables)) {
    const { table, error } = findTable(node, name);
    const columns = columnsIn(wanted);
    const changed = table ? rows.filter((row) => isOf(table, row)) : [];
    const problem = error ?? (table && (leftOut(node, table, columns) ?? unknownColumn(table, changed, columns)));
    if (table) named.push(table);
    if (!table || problem) judged.error ??= problem;
    else if (isObject(wanted)) {
      for (const change of CHANGES) {
        const pattern = wanted[change];
        if (pattern === undefined) continue;
        const all = changed.filter((row) => row.change === change);
        const own = Array.isArray(pattern) ? rowsToList(pattern, all, isStamped) : all;
        judgeChange(state, node, { name, table, change, pattern, own }, judged);
      }
      if (wanted.$only === true) judgeRest(name, wanted, changed, node.work.firstOfferedAt, judged);
    }
  }
  if ($only === true)
    judgeOnly(
      node,
      named,
      rows.filter((row) => !isStamped(row)),
      judged,
    );
  judged.error &&= { ...judged.error, details: { ...judged.error.details, from: 'wrote' } };
  return judged;
}

function isOf({ system, table }: Table, other: Partial<Table>): boolean {
  return other.system === system && other.table === table;
}

/** A list need not have the rows that were only stamped with the time. */
function rowsToList(patterns: Json[], rows: RowChange[], isStamped: (row: RowChange) => boolean): RowChange[] {
  const rest = rows.filter((row) => !isStamped(row));
  return patterns.length > 0 && rest.length >= patterns.length ? rest : rows;
}

interface Wanted {
  /** As the journey writes it. */
  name: string;
  table: Table;
  change: Change;
  pattern: Json;
  own: RowChange[];
}

function judgeChange(state: RunState, node: Leaf, wanted: Wanted, judged: WroteJudgement): void {
  const { name, table, change, pattern, own } = wanted;
  const { matches, weaknesses, short } = judgeRows(pattern, own, [name, change]);
  const untold = untoldIn(node, table, change);
  judged.saysNone ||= wantsNone(pattern);
  // Two runs' updates of one row may even cancel out, so there the lack of a change proves nothing.
  const blurred = change === 'updated' && node.work.footprints.some(({ shared }) => shared) && !hasMade(state, table);
  if (short && (untold > 0 || blurred)) {
    const message = `\`wrote\` could not check ${name}.${change}: others were writing too, and no such row shows whose it is.`;
    judged.findings.push(weakCheck({ message, fix: fixForDoubt(state, node, table) }));
    judged.holds &&= change === 'updated';
    return;
  }
  judged.checks.push(...matches.map((match) => ({ from: 'wrote' as const, ...match })));
  judged.findings.push(...weaknesses.map(weakCheck));
  const passed = matches.every((match) => match.passed);
  judged.holds &&= passed;
  judged.mayYetHold &&= passed || !wantsNone(pattern);
  if (passed && untold > 0 && own.length === 0) judged.findings.push(untoldNote([name]));
}

function fixForDoubt({ request, watches }: RunState, { work }: Leaf, { system }: Table): string {
  const sendsRef = textOf(work.input).toUpperCase().includes(request.header.ref);
  const first = sendsRef
    ? 'These rows do not hold the ${run.ref} that the step sends. Check them with a `data` step'
    : 'Put ${run.ref} into what the step sends';
  // Under `shared`, a run never has the database to itself.
  const isShared = watches.some((watch) => watch.system === system && watch.shared);
  return `${first}${isShared ? '' : ', or run the journey alone'}.`;
}

function hasMade({ writers }: RunState, table: Table): boolean {
  const rows = writers.flatMap(({ work }) => work.footprints.flatMap((footprint) => footprint.rows));
  return rows.some((row) => isOf(table, row) && row.change === 'inserted');
}

function judgeOnly({ work: { footprints } }: Leaf, named: Table[], rows: RowChange[], judged: WroteJudgement): void {
  const isOther = (one: Partial<Table>): boolean => !named.some((table) => isOf(table, one));
  for (const [table, stray] of groupBy(rows.filter(isOther), (row) => row.table)) {
    const told = [...groupBy(stray, ({ change }) => change)].map(
      ([change, { length }]) => `${change} ${plural(length, 'row')}`,
    );
    const columns = [...new Set(stray.flatMap((row) => row.columns ?? []))];
    const message = `it also ${listOf(told)} of ${table}${columns.length > 0 ? ` (${listOf(columns)})` : ''}, which \`$only\` rules out`;
    judged.checks.push({
      from: 'wrote',
      passed: false,
      path: ['$only', table],
      expected: 0,
      actual: stray.length,
      message,
    });
    judged.holds = judged.mayYetHold = false;
  }
  const unseen = footprints.flatMap((footprint) => footprint.unseen ?? []).find(isOther);
  if (unseen) {
    const message = `\`$only\` cannot be checked, since ${unseen.table ?? unseen.system} was left out. ${unseen.reason}`;
    judged.error ??= { kind: 'setup', message, hint: unseen.table && 'Name the table under `footprint.ignore`.' };
  } else if (!rows.some(isOther)) judged.checks.push({ from: 'wrote', passed: true, path: ['$only'], expected: true });
  const untold = footprints.flatMap(({ others = [] }) => others).filter((other) => other.untold > 0 && isOther(other));
  if (untold.length > 0) judged.findings.push(untoldNote(untold.map(({ table }) => table)));
}

/** A table's own `$only`. */
function judgeRest(name: string, wanted: JsonObject, rows: RowChange[], now: number, judged: WroteJudgement): void {
  const strays = straysIn(wanted, rows, now, name);
  judged.checks.push(...strays.map((match) => ({ from: 'wrote' as const, ...match })));
  judged.saysNone = true;
  if (strays.length > 0) judged.holds = judged.mayYetHold = false;
}

function untoldNote(tables: string[]): Finding {
  const message = `Rows of ${listOf([...new Set(tables)])} changed meanwhile that do not show whose they are, so \`wrote\` did not count them.`;
  return { kind: 'footprint-untold', severity: 'info', message, evidence: [] };
}

/** Rows came for a step that had passed. Which step a late row is of cannot be sure, so it fails nothing. */
export function warnOfLateRows(transition: Transition, node: Leaf): void {
  if (node.step.wrote === undefined || node.outcome !== 'passed') return;
  const late = node.work.footprints.at(-1)?.rows.filter(({ change }) => change !== 'updated') ?? [];
  const broken = judgeWrote(transition.state, node).checks.find(
    ({ passed, path }) => !passed && late.some(({ table }) => path.some((key) => String(key).endsWith(table))),
  );
  if (!broken) return;
  const message = `\`wrote\` held when the step ended, but rows came later: ${broken.message}.`;
  const finding = weakCheck({ message, fix: 'Give the step `holds`, for as long as the system may go on writing.' });
  publishFinding(transition, node.id, { ...finding, evidence: [transition.state.seq] });
}
