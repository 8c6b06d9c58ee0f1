/** A read found too few records, or too many: which write it was that left them so. */
import { groupBy } from '../../../../shared/group-by.ts';
import { textOf } from '../../../../shared/json.ts';
import { watchedIn } from '../../../baseline/baseline.ts';
import { type Departure, departureAt, departureOf } from '../../../baseline/departure.ts';
import { writerOf } from '../../../baseline/writer.ts';
import type { Telling } from '../../../baseline/telling.ts';
import { urlOf } from '../../../log/calls.ts';
import { AFTER_REQUEST, type CallNode, identityOf, type RowNode, type Value } from '../../../log/graph.ts';
import { conditionsOf, sqlOf, tablesIn } from '../../../log/mismatches.ts';
import { lastSeen, type StepLog } from '../../../log/run-log.ts';
import { canonical, isDistinctive, isSameName, isSameValue, nameAt, numberOf, wordsOf } from '../../../log/values.ts';
import type { FailedRun } from '../failed-run.ts';
import type { Clue, Hypothesis } from '../hypothesis.ts';
import { pageOf } from '../page.ts';
import { namesPart } from '../ties.ts';
import { troubleOf } from '../trouble.ts';
import { columnDeparture, holds, inRowsOf, isStored, sentIn } from './hand-offs.ts';
import { readOf } from './reads.ts';

/** A fault further back than this many writes would have shown by now. */
const FURTHEST = 20;
const MOST_DELETED = 200;
const NOT_NULL = /\bcount\(\s*(?:\w+\.)?(\w+)\s*\)|(\w+)["`]?\s+is\s+not\s+null/gi;

export function whoLeftThem(
  symptom: Hypothesis,
  clues: Clue[],
  noticed: StepLog,
  failedRun: FailedRun,
): Departure | undefined {
  const { graph } = failedRun;
  const rows = graph.rowsBefore(graph.endOf(noticed));
  const tables = tablesIn(sqlOf(noticed));
  const isRead = ({ row: { table } }: RowNode): boolean =>
    tables.length > 0
      ? tables.includes(table.toLowerCase())
      : clues.slice(0, 1).some(({ path }) => isSameName(wordsOf(table), nameAt(path)));
  const writes = failedRun.writesBefore(noticed).slice(0, FURTHEST);
  if (symptom.kind === 'duplicate-effect')
    return doubled(rows, isRead) ?? leftBehind(noticed, writes, tables, failedRun, 'extra');
  const inserted = rows.filter((node) => isRead(node) && node.row.change === 'inserted');
  const removed = rows.find(
    (node) =>
      isRead(node) &&
      node.row.change === 'deleted' &&
      inserted.some(({ row }) => textOf(row.key) === textOf(node.row.key)),
  );
  if (removed) return { ...departureOf(removed, 'extra', 'run'), count: 1, usualCount: 0 };
  if (tables.length === 0 && symptom.kind !== 'missing-effect') return undefined;
  if (tables.length === 0)
    return neverStored(noticed, rows, failedRun) ?? unlisted(noticed, clues, rows, writes, failedRun);
  const lacking = tables.filter((table) => !inserted.some(({ row }) => row.table.toLowerCase() === table));
  return (
    misfiled(noticed, rows.filter(isRead)) ??
    leftBehind(noticed, writes, lacking.length > 0 ? lacking : tables, failedRun, 'missing')
  );
}

/** A row was deleted that the check looked for: the record that it names, or one of the run's that fits what it asked for. */
export function takenAway(clues: Clue[], noticed: StepLog, failedRun: FailedRun): Departure | undefined {
  const { graph } = failedRun;
  const rows = graph.rowsBefore(graph.endOf(noticed));
  const made = new Map(
    rows.flatMap((node) => (node.row.change === 'inserted' ? [[identityOf(node), node] as const] : [])),
  );
  const isOfList = clues[0] !== undefined && (clues[0].wanted ?? clues[0].found) === undefined;
  const identifiers = failedRun.identifiersOf(noticed);
  const sought = clues.flatMap(({ record = [] }) => record);
  const asked = graph
    .nodesOf(noticed, 'call')
    .filter(({ call }) => call.by === 'step' || call.by === 'document')
    .flatMap((call) => sentIn(call).map(({ spelling }) => spelling));
  for (const node of rows.filter(({ row }) => row.change === 'deleted').slice(0, MOST_DELETED)) {
    const { table } = node.row;
    const insertion = made.get(identityOf(node));
    const name = node.values.find(
      ({ spelling }) =>
        sought.some((one) => isSameValue(one, spelling)) ||
        (insertion !== undefined &&
          isDistinctive(spelling) &&
          !numberOf(spelling) &&
          asked.some((one) => holds(one, spelling))),
    );
    const isReplaced =
      node.step !== insertion?.step &&
      graph.nodesOf(node.step, 'row').some(({ group }) => group === `${table} inserted`);
    const isListed =
      insertion !== undefined && isOfList && node.links.some(({ value }) => identifiers.includes(textOf(value)));
    if (isReplaced || !(name ?? isListed)) continue;
    const count = graph.nodesOf(node.step, 'row').filter(({ group }) => group === node.group).length;
    const telling: Telling = name ? [[name.place, name.value]] : [];
    return { ...departureOf(node, 'extra', 'run'), count, usualCount: 0, telling, source: insertion?.values[0] };
  }
  return undefined;
}

/** A sum is short by just what one of the run's rows holds, and that row does not meet the query's condition. */
export function leftOutOfSum(clues: Clue[], noticed: StepLog, { graph }: FailedRun): Departure | undefined {
  if (!/\bsum\s*\(/i.test(sqlOf(noticed))) return undefined;
  const gaps = clues.flatMap(
    ({ wanted, found }) =>
      numberOf(wanted)
        ?.minus(numberOf(found) ?? Number.NaN)
        .toString() ?? [],
  );
  const tables = tablesIn(sqlOf(noticed));
  const rows = graph
    .rowsBefore(graph.endOf(noticed))
    .filter(
      (node) =>
        tables.includes(node.row.table.toLowerCase()) &&
        node.values.some(({ aspect, spelling }) => aspect === 'field' && gaps.includes(spelling)),
    );
  const found = misfiled(noticed, rows);
  return found && { ...found, uncounted: true };
}

/** One step inserted several of the rows that were read. */
function doubled(rows: RowNode[], isRead: (node: RowNode) => boolean): Departure | undefined {
  const inserted = rows.filter((node) => node.row.change === 'inserted' && isRead(node));
  const twice = [...groupBy(inserted, ({ step, row }) => `${step.id} ${row.table}`).values()].find(
    ({ length }) => length > 1,
  );
  return twice && { ...departureOf(twice[1] as RowNode, 'extra', 'run'), count: twice.length, usualCount: 1 };
}

/** The run's row is in the table, with another value in a column that the query picks by. */
function misfiled(read: StepLog, rows: RowNode[]): Departure | undefined {
  for (const [column, wanted] of conditionsOf(read)) {
    const having = rows.filter(({ row }) => row.after && column in row.after);
    const latest = [...new Map(having.map((node) => [identityOf(node), node])).values()];
    if (latest.some(({ row }) => isSameValue(canonical(row.after?.[column] ?? null), canonical(wanted)))) continue;
    const node = having.findLast(({ row }) => row.columns?.includes(column) ?? true);
    if (node && !(column in node.row.key)) return columnDeparture([node, column], { usual: wanted });
  }
  for (const [, counted, tested] of sqlOf(read).matchAll(NOT_NULL)) {
    const column = counted ?? tested ?? '';
    const having = rows.filter(({ row }) => row.after && column in row.after);
    const last = having.at(-1);
    if (last && having.every(({ row }) => row.after?.[column] === null)) return columnDeparture([last, column], {});
  }
  return undefined;
}

/** The write that should have left a row in one of `tables`. Which that is, the run may not show. */
function leftBehind(
  read: StepLog,
  writes: StepLog[],
  tables: string[],
  failedRun: FailedRun,
  sort: 'missing' | 'extra',
): Departure | undefined {
  const { graph } = failedRun;
  if (tables.length === 0) return undefined;
  const identifiers = failedRun.identifiersOf(read);
  const { text = '', params = {} } = lastSeen(read, 'query').at(-1) ?? {};
  const sought = [...Object.values(params ?? {}).map(textOf), ...(text.match(/(?<=')[^']{3,}(?=')/g) ?? [])].filter(
    (one) => !identifiers.includes(one),
  );
  const names = [...(/select\s([^]*?)\sfrom\s/i.exec(text)?.[1]?.match(/\w{3,}(?![\w.(])/g) ?? []), ...tables].map(
    wordsOf,
  );
  const isAbout = ({ path, spelling }: Value): boolean =>
    sought.some((one) => one.length > 2 && isSameValue(one, spelling)) ||
    (spelling !== '' && names.some((name) => isSameName(nameAt(path), name)));
  const calls = writes.flatMap((step) => graph.nodesOf(step, 'call').filter((node) => node.writes && node.ours));
  // What was sent and is in no row is more likely to be what is missing.
  const about = calls.flatMap(sentIn).filter(isAbout);
  const source =
    about.find(
      ({ spelling, node }) => node.step.footprints.length > 0 && !isStored(spelling, graph.nodesOf(node.step, 'row')),
    ) ?? (sought.length > 0 || writes.every((write) => write.footprints.length === 0) ? about[0] : undefined);
  const step = source?.node.step ?? idle(writes, read, failedRun)?.step ?? failedRun.writeBehind(read);
  if (!step) return undefined;
  const call = source?.node.kind === 'call' ? source.node : writerOf(step, graph);
  // Of a join, only the rows can tell which table lacks one.
  const table =
    tables.length === 1
      ? tables[0]
      : watchedIn(step) === 'all'
        ? (tables.find((one) => source && namesPart(one, source.path)) ?? tables.join(' or '))
        : undefined;
  if (table === undefined) return undefined;
  const order = (call?.order ?? graph.endOf(step) - 1) + AFTER_REQUEST.rows;
  return { sort, about: 'row', by: 'run', stage: 'stored', step, order, call, table, change: 'inserted', source };
}

/** A write about the same records that was answered well, and changed no row at all. */
export function idle(writes: StepLog[], read: StepLog, failedRun: FailedRun): CallNode | undefined {
  const { graph } = failedRun;
  const concerns = failedRun.concernOf(read);
  return writes
    .filter((step) => watchedIn(step) === 'all' && graph.nodesOf(step, 'row').length === 0)
    .flatMap((step) => writerOf(step, graph) ?? [])
    .find((node) => node.writes && !troubleOf(node.call) && concerns(node));
}

/** A read was answered 404, and no row holds the name that it asked for. */
function neverStored(read: StepLog, rows: RowNode[], failedRun: FailedRun): Departure | undefined {
  const { graph } = failedRun;
  const own = graph.nodesOf(read, 'call').findLast(({ call }) => call.by === 'step' && call.status === 404);
  const name =
    own &&
    urlOf(own.call)
      .pathname.split('/')
      .findLast((part) => graph.impersonal(part) !== part);
  const step = failedRun.writeBehind(read);
  if (!name || !step || watchedIn(step) !== 'all' || isStored(name, rows)) return undefined;
  const call = writerOf(step, graph);
  return call && inRowsOf(call, 'missing', { path: [name] });
}

/** A list or a page lacks a record. Either no write stored it, or it is there and the read leaves it out. */
function unlisted(
  read: StepLog,
  clues: Clue[],
  rows: RowNode[],
  writes: StepLog[],
  failedRun: FailedRun,
): Departure | undefined {
  const { graph } = failedRun;
  const names = clues.slice(0, 1).map(({ path }) => nameAt(path));
  const isNamed = (name: string[]): boolean => names.some((other) => isSameName(name, other));
  const stored = rows.findLast(({ row }) => row.change === 'inserted' && isNamed(wordsOf(row.table)));
  const calls = writes
    .filter((step) => watchedIn(step) === 'all')
    .flatMap((step) => graph.nodesOf(step, 'call').filter((node) => node.writes && node.ours));
  const asked = stored
    ? undefined
    : (calls.find((node) => sentIn(node).some(({ path, spelling }) => spelling !== '' && isNamed(nameAt(path)))) ??
      calls.find(({ group }) => group.split('/').some((part) => isNamed(wordsOf(part)))));
  const call = asked ?? (stored ? undefined : idle(writes, read, failedRun));
  const itsRows = new Set(call?.rows.filter(({ row }) => row.change === 'inserted').map(identityOf));
  const undone = rows.find((node) => node.row.change === 'deleted' && itsRows.has(identityOf(node)));
  if (undone) {
    const source = call?.rows.find((node) => identityOf(node) === identityOf(undone))?.values[0];
    return { ...departureOf(undone, 'extra', 'run'), count: 1, usualCount: 0, source };
  }
  if (call) {
    const source = sentIn(call).find(({ path, spelling }) => spelling !== '' && isNamed(nameAt(path)));
    return inRowsOf(call, 'missing', { source, path: clues[0]?.path.slice(1) });
  }
  const identifiers = [...clues.flatMap(({ wanted }) => wanted ?? []), ...failedRun.identifiersOf(read)].filter(
    isDistinctive,
  );
  const values = rows.filter(({ row }) => row.change === 'inserted').flatMap((node) => node.values);
  const source = values.find(({ spelling }) => identifiers.some((one) => holds(spelling, one))) ?? stored?.values[0];
  const own = graph.nodesOf(read, 'call').findLast((node) => node.call.by === 'step');
  const empty = own?.values.find(
    ({ aspect, value, path }) => aspect === 'length' && value === 0 && String(path) === String(clues[0]?.path.slice(1)),
  );
  if (source && empty) return departureAt(empty, { by: 'run', source, usual: true });
  return (
    source &&
    readOf(own ?? pageOf(read, graph), read, graph, {
      source,
      aspect: 'object',
      path: clues[0]?.path.slice(1),
      usual: true,
    })
  );
}
