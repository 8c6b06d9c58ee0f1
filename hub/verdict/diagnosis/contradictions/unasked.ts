/**
 * What a write did that nobody asked of it, or left undone altogether. A healthy system does some of this too, so with
 * no baseline to say what is usual, each is only a suspicion.
 */
import { textOf } from '../../../../shared/json.ts';
import { marksIn } from '../../../../shared/masking/marks.ts';
import { watchedIn } from '../../../baseline/baseline.ts';
import { type Departure, departureAt, departureOf } from '../../../baseline/departure.ts';
import { writerOf } from '../../../baseline/writer.ts';
import { tellingOfExtra } from '../../../baseline/telling.ts';
import { isOfTimes, isUpkeep } from '../../../baseline/upkeep.ts';
import { type Graph, identityOf, type RowNode, type Value } from '../../../log/graph.ts';
import type { StepLog } from '../../../log/run-log.ts';
import { canonical, isSameValue } from '../../../log/values.ts';
import { isSamePlace } from '../ties.ts';
import { troubleOf } from '../trouble.ts';
import { inRowsOf, isMeant, sentIn } from './hand-offs.ts';

const MOST_ROWS = 60;

export function unaskedChanges(steps: Set<StepLog>, graph: Graph): Departure[] {
  const made = new Set<string>();
  const found = graph.steps.flatMap((step) => {
    const rows = graph.nodesOf(step, 'row');
    for (const node of rows) if (node.row.change === 'inserted') made.add(node.row.table).add(identityOf(node));
    if (!steps.has(step) || watchedIn(step) !== 'all') return [];
    const changed = rows.filter(({ row }) => row.change !== 'inserted').slice(0, MOST_ROWS);
    const isMade = (node: RowNode): boolean => made.has(identityOf(node));
    return [
      ...changed.filter(isMade).flatMap((node) => overwritten(node, graph)),
      ...changed.filter((node) => !isMade(node) && made.has(node.row.table)).flatMap((node) => anothers(node, graph)),
      ...(rows.length === 0 ? nothingDone(step, graph) : []),
    ];
  });
  return found.map((one) => ({ ...one, unsteady: true }));
}

/** A column of the run's own record was cleared, switched or pointed elsewhere, and nobody had touched its field. */
function overwritten(node: RowNode, graph: Graph): Departure[] {
  const sent = node.call ? sentIn(node.call) : [];
  return node.values.flatMap((value) => {
    const { aspect, path, place, spelling } = value;
    const was = node.row.before?.[place] ?? '';
    if (aspect !== 'field' || was === '' || !node.row.columns?.includes(place)) return [];
    const fields = sent.filter((field) => isSamePlace(field.path, path));
    if (fields.some((field) => isMeant(field, graph))) return [];
    const isGiven = (other: Value): boolean =>
      other.stage === 'sent' &&
      other.node.step !== node.step &&
      other.order < node.order &&
      isSamePlace(other.path, path) &&
      isMeant(other, graph);
    const source = graph.carrying(canonical(was)).findLast(isGiven);
    const isReplaced = (value.value ?? '') === '' || node.links.some(({ column }) => column === place);
    const isSwitched = fields.some(
      (field) => typeof field.value === 'boolean' && isSameValue(field.spelling, spelling),
    );
    return (source && isReplaced) || isSwitched ? departureAt(value, { by: 'run', usual: source?.value, source }) : [];
  });
}

/** A record of the kind that the run makes, but not one of its own, and one that it never named. */
function anothers(node: RowNode, graph: Graph): Departure[] {
  const { row, step, call } = node;
  if (isOfTimes(node) || isUpkeep(node, [`${row.table} inserted`])) return [];
  const named = graph
    .nodesOf(step, 'call')
    .flatMap((one) => [...sentIn(one).map(({ spelling }) => spelling), ...one.call.url.split(/[/.?=&]/)]);
  const isCounter = row.columns?.every(
    (column) =>
      node.values.some(({ aspect, place }) => aspect === 'by' && place === column) &&
      !node.links.some((link) => link.column === column),
  );
  // That it makes one itself, in this step, accounts for the form's own 0s and 1s.
  const isNamed =
    !call?.rows.some(({ group }) => group === `${row.table} inserted`) &&
    Object.values(row.key).every((key) => named.includes(canonical(key)));
  if (isNamed || isCounter) return [];
  const count = graph.nodesOf(step, 'row').filter(({ group }) => group === node.group).length;
  return [{ ...departureOf(node, 'extra', 'run'), count, usualCount: 0, telling: tellingOfExtra(node, []) }];
}

/** A write about the run's own records was answered well, and changed no row. A sign-in need not. */
function nothingDone(step: StepLog, graph: Graph): Departure[] {
  const call = writerOf(step, graph);
  if (!call?.writes || troubleOf(call.call) || step.ended?.outcome !== 'passed') return [];
  const request = `${call.call.url} ${sentIn(call)
    .map(({ spelling }) => spelling)
    .join(' ')}`;
  const given = `${request} ${textOf(step.input ?? null)}`;
  const signsIn = marksIn(request).some(({ kind }) => kind === 'secret' || kind === 'password');
  if (signsIn || (graph.impersonal(given) === given && step.uses.length === 0)) return [];
  return [inRowsOf(call, 'missing')];
}
