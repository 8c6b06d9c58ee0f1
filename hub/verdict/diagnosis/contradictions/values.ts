/** Follows what a check wanted, and what it found, back through the run, to where the one gave way to the other. */
import { textOf } from '../../../../shared/json.ts';
import { watchedIn } from '../../../baseline/baseline.ts';
import { type Departure, departureAt, departureOf } from '../../../baseline/departure.ts';
import { writerOf } from '../../../baseline/writer.ts';
import { urlOf } from '../../../log/calls.ts';
import type { Node, RowNode, Value } from '../../../log/graph.ts';
import { conditionsOf, sqlOf, tablesIn } from '../../../log/mismatches.ts';
import type { StepLog } from '../../../log/run-log.ts';
import { canonical, isDistinctive, isSameValue, keyOf, likenessOf, nameAt } from '../../../log/values.ts';
import type { FailedRun } from '../failed-run.ts';
import type { Clue } from '../hypothesis.ts';
import { isSamePlace } from '../ties.ts';
import { isSelected, type Search, isWritten, sightingsOf, standing, undoerOf } from './sightings.ts';
import {
  type Column,
  columnDeparture,
  columnsNamed,
  holds,
  isStored,
  lostBy,
  nearestColumn,
  sentIn,
} from './hand-offs.ts';
import { publishedWrong } from './messages.ts';
import { inUnitsOf, movedByTheGap, shouldHaveMoved, summedWrong } from './numbers.ts';
import { heldWrong, misread } from './reads.ts';

export function whereItChanged(clue: Clue, noticed: StepLog, failedRun: FailedRun): Departure | undefined {
  const { graph } = failedRun;
  const end = graph.endOf(noticed);
  const rows = graph.rowsBefore(end);
  // They differ only in case or spacing, which layers are otherwise allowed to.
  const isSubtle = clue.wanted !== clue.found && likenessOf(clue.wanted ?? '') === likenessOf(clue.found ?? '');
  const [right, wrong] = [clue.wanted, clue.found].map((spelling) =>
    sightingsOf(spelling, clue, noticed, graph).filter(
      (one) => one.order < end && (!isSubtle || one.spelling === spelling),
    ),
  ) as [Value[], Value[]];
  const search: Search = { clue, noticed, graph, right, wrong: wrong.filter((value) => !right.includes(value)), rows };
  return (
    mislabelled(search) ??
    undone(search) ??
    sentWrong(search) ??
    publishedWrong(search) ??
    summedWrong(search) ??
    storedWrong(search) ??
    passedOver(search) ??
    lost(search) ??
    misread(search) ??
    heldWrong(search, failedRun) ??
    movedByTheGap(search)
  );
}

/** The id that came back is that of the option which was chosen, and yet its name is another. */
function mislabelled({ right, clue }: Search): Departure | undefined {
  const sent = clue.wanted === clue.found ? right.findLast(isWritten) : undefined;
  const source = right.findLast(({ stage, node }) => stage === 'typed' && node.step === sent?.node.step);
  return sent && source && departureAt(sent, { by: 'run', source });
}

/** It was stored rightly, and a later step changed it or took its row away. */
function undone({ right, rows, clue }: Search): Departure | undefined {
  const stored = right.filter(({ node }) => node.kind === 'row' && node.row.after);
  const kept = standing(stored, rows);
  for (const source of stored.toReversed()) {
    const node = undoerOf(source, rows);
    const isKept = kept.some(
      (other) => other.place === source.place && other.node.group.split(' ')[0] === source.node.group.split(' ')[0],
    );
    if (!node || isKept) continue;
    if (!node.row.after) return { ...departureOf(node, 'extra', 'run'), count: 1, usualCount: 0, source };
    const now = node.values.find(({ aspect, place }) => aspect === 'field' && place === source.place);
    // A counter passes through many values on its way.
    const isCount =
      node.values.some(
        ({ aspect, place, spelling }) => aspect === 'by' && place === source.place && /^-?1$/.test(spelling),
      ) && source.node.values.some(({ aspect, place }) => aspect === 'by' && place === source.place);
    const isFound = kept.length === 0 || (clue.found !== undefined && isSameValue(now?.spelling ?? '', clue.found));
    if (!isFound) continue;
    const more = { by: 'run', usual: source.value, source: isCount ? undefined : source } as const;
    return now ? departureAt(now, more) : columnDeparture([node, String(source.path[0])], more);
  }
  return undefined;
}

/** A page was the first to have the wrong value, and did not send the right one. */
function sentWrong({ right, wrong: [first], clue, noticed }: Search): Departure | undefined {
  if (!first || !isWritten(first) || first.node.kind !== 'call' || first.node.call.by === 'step') return undefined;
  // 4990 on the wire may be 49.90 in cents.
  if (
    isSameValue(clue.wanted ?? '', first.spelling) ||
    right.some(({ node, stage }) => node === first.node && stage === 'sent')
  )
    return undefined;
  const source = right.findLast(
    ({ order, node }) => order < first.order || (node.step === first.node.step && node.kind === 'result'),
  );
  return source || first.node.step !== noticed
    ? departureAt(first, { by: 'run', usual: source?.value ?? clue.wanted, source })
    : undefined;
}

function storedWrong({ right, wrong, rows, clue, noticed, graph }: Search): Departure | undefined {
  const stored = standing(wrong, rows)
    .filter(({ node, place }) => node.kind === 'row' && !(node.row.change === 'updated' && place in node.row.key))
    // An index keeps a text's words, and the record the text itself.
    .sort((a, b) => Number(b.spelling.trim() === clue.found) - Number(a.spelling.trim() === clue.found));
  const closest = [
    stored.filter((value) => isSelected(value, clue.path, noticed)),
    stored.filter(({ path }) => keyOf(path) === keyOf(clue.path)),
    stored.filter(({ path }) => isSamePlace(path, clue.path)),
    stored,
  ].find(({ length }) => length > 0);
  const source = right.findLast(isWritten);
  // The second item of a list is likely to be the second row that the run made there.
  const index = clue.path.findLast((key) => typeof key === 'number');
  const value =
    closest?.find(({ node }) => node.step === source?.node.step) ??
    closest?.find(({ node }) => ordinalOf(node, rows) === index) ??
    closest?.[0];
  if (!value || value.node.kind !== 'row') return undefined;
  // It was rightly stored as that, and a later write should have changed it.
  if (source && source.order > value.order) return undefined;
  // Other reads have since found the right value, so the rows give it.
  const isReadRightly = ({ stage, order, node }: Value): boolean =>
    (stage === 'read' || stage === 'answered') &&
    order > Math.ceil(value.order) &&
    node.step !== noticed &&
    node.step.effect === 'read';
  if (isDistinctive(clue.wanted ?? '') && sqlOf(noticed) === '' && right.some(isReadRightly)) return undefined;
  const wasAskedFor =
    value.node.call &&
    sentIn(value.node.call).some(
      (sent) => isSameValue(sent.spelling, value.spelling) && isSamePlace(sent.path, value.path),
    );
  if (wasAskedFor && (value.node.call?.call.by === 'step' || standing(right, rows).length > 0)) return undefined;
  const elsewhere = notTheRowRead(value.node, noticed);
  if (elsewhere) return elsewhere;
  const usual = inUnitsOf(value, clue);
  const idle = source ? undefined : shouldHaveMoved(value, usual, noticed, graph);
  if (idle) return idle;
  const earlier =
    source ??
    right.findLast(
      ({ stage, node }) =>
        (stage !== 'stored' || isDistinctive(clue.wanted ?? '')) &&
        (node.order < value.order || (stage === 'shown' && node.step === value.node.step)),
    );
  return departureAt(value, { by: 'run', usual, source: earlier });
}

/** The write changed a row that the query does not pick. */
function notTheRowRead(node: RowNode, read: StepLog): Departure | undefined {
  if (!tablesIn(sqlOf(read)).includes(node.row.table.toLowerCase())) return undefined;
  const [other] = conditionsOf(read).flatMap(([column, usual]) => {
    const kept = node.values.find(({ aspect, place }) => aspect === 'kept' && place === column);
    return kept && !isSameValue(kept.spelling, canonical(usual))
      ? departureAt(kept, { by: 'run', aspect: 'field', usual })
      : [];
  });
  return other;
}

function ordinalOf(node: Node, rows: RowNode[]): number {
  const made = rows.filter(
    ({ row }) => node.kind === 'row' && row.table === node.row.table && row.change === 'inserted',
  );
  return made.findIndex(({ row }) => node.kind === 'row' && textOf(row.key) === textOf(node.row.key));
}

/** A step named a row, and its write was sent the right value and left the wrong value in that row. */
function passedOver({ right, wrong, rows, clue, graph }: Search): Departure | undefined {
  const source = right.findLast(isWritten);
  if (source?.node.kind !== 'call' || watchedIn(source.node.step) !== 'all') return undefined;
  const call = source.node;
  const named = graph
    .nodesOf(call.step, 'call')
    .flatMap((one) => [
      ...sentIn(one).flatMap(({ spelling }) => spelling.split('|')),
      ...urlOf(one.call).pathname.split(/[/.]/),
    ]);
  for (const { node, path, order } of standing(wrong, rows)) {
    if (node.kind !== 'row' || order > call.order || !isSamePlace(path, clue.path)) continue;
    const [key, ...more] = Object.entries(node.row.key);
    if (key && more.length === 0 && named.includes(canonical(key[1])))
      return lostBy(call, source, { table: node.row.table, path, telling: [key] });
  }
  return undefined;
}

/** A write was sent it, and answered well, and it is in none of the rows. */
function lost({ right, rows, clue, noticed, graph }: Search): Departure | undefined {
  const source = right.findLast(isWritten);
  if (!source || source.node.kind !== 'call') return undefined;
  const { step } = source.node;
  const call = source.node;
  if (watchedIn(step) === 'none') {
    if (step === noticed || (noticed.observations.some(({ kind }) => kind === 'screen') && clue.found === undefined))
      return undefined;
    // The row has something from a later write, which is then the last to have had a hand in it.
    const isInRow = (sent: Value): boolean =>
      isDistinctive(sent.spelling) &&
      !textOf(noticed.input ?? null).includes(sent.spelling) &&
      graph.carrying(sent.spelling).some(({ node }) => node.kind === 'result' && node.step === noticed);
    const later = graph.nodes.filter(
      (node) => node.step !== step && node.order > call.order && node.order < graph.endOf(noticed),
    );
    if (later.some(({ values }) => values.some((value) => isWritten(value) && isInRow(value)))) return undefined;
    const [table] = tablesIn(sqlOf(noticed));
    const column = table && clue.path.length > 1 ? keyOf(clue.path) : undefined;
    // It may be the read that is wrong, unless the read is of the table itself or the write's own answer lacks it too.
    return column || isSamePlace(source.path, clue.path)
      ? lostBy(call, source, { table: column && table, path: column ? [column] : undefined, now: clue.found })
      : undefined;
  }
  const own = rows.filter((node) => node.step === step && node.row.after);
  const named = columnsNamed(nameAt(source.path), own).concat(columnsNamed(nameAt(clue.path), own));
  const isRight = ([node, column]: Column): boolean =>
    holds(canonical(node.row.after?.[column] ?? null), source.spelling);
  if (
    named.some(isRight) ||
    (isDistinctive(source.spelling)
      ? isStored(source.spelling, rows)
      : right.some(({ stage, node }) => stage === 'stored' && node.step === step))
  )
    return undefined;
  const column = named[0] ?? nearestColumn(source, own);
  if (column) return columnDeparture(column, { usual: source.value, source, call });
  const [known] = columnsNamed(
    nameAt(source.path),
    rows.filter((node) => node.order < call.order),
  ).toReversed();
  return lostBy(writerOf(step, graph) ?? call, source, known && { table: known[0].row.table, path: [known[1]] });
}
