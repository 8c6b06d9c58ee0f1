/** How a run departs from its baseline. */
import type { Change } from '../../shared/footprint.ts';
import { groupBy } from '../../shared/group-by.ts';
import type { Call } from '../../shared/observation.ts';
import { type Aspect, isUnread, type Stage } from '../log/fields.ts';
import { unseenOf } from '../log/footprints.ts';
import { AFTER_REQUEST, type Graph, type Node, type Value } from '../log/graph.ts';
import { inputsOf } from '../log/inputs.ts';
import type { StepLog } from '../log/run-log.ts';
import {
  added,
  type Baseline,
  partnersAmong,
  signatureOf,
  traitsIn,
  type UsualGroup,
  type UsualNode,
  type UsualStep,
  watchedIn,
} from './baseline.ts';
import { type Departure, departureAt, departureOf } from './departure.ts';
import { messageDepartures, putConsumersAfter } from './messages.ts';
import { departureFrom, type Norm, sampleFor, slotOf } from './norms.ts';
import { tellingOfExtra, tellingOfMissing } from './telling.ts';
import { isOfTimes, isTime, isTouch, isUpkeep } from './upkeep.ts';
import { defaulterOf } from './writer.ts';

/** Of one call or row. Any more only repeat that it is another. */
const MOST_OF_A_NODE = 25;
const MOST_EXTRA = 5;
/** How many steps away a late row is looked for. */
const FURTHEST = 10;
const NONE: UsualGroup = { kind: 'row', counts: [0], nodes: [] };

export class Comparison {
  readonly departures: Departure[] = [];
  /** The journey's text is not what passed. */
  readonly edited: boolean;
  readonly baseline: Baseline;
  readonly #graph: Graph;
  readonly #by: Departure['by'];
  readonly #partners = new Map<Node, UsualNode>();
  readonly #held = new Map<StepLog, UsualStep>();
  /** The groups of rows that passing runs do not agree on, their tables, and errors that any passing run had. */
  readonly #restless = new Set<string>();
  readonly #unsteady = new Set<string>();
  readonly #usualErrors = new Set<string>();

  constructor(graph: Graph, baseline: Baseline) {
    const { header } = graph.runLog;
    this.#graph = graph;
    this.baseline = baseline;
    this.edited = header.hash !== baseline.hash;
    this.#by = baseline.runs > 1 && !this.edited && inputsOf(header) === baseline.inputs ? 'baseline' : 'sample';
    for (const step of graph.steps) {
      const usual = Object.hasOwn(baseline.steps, step.id) ? baseline.steps[step.id] : undefined;
      if (
        usual &&
        !step.ended?.afterSkip &&
        (!this.edited || [undefined, signatureOf(step, graph)].includes(usual.signature))
      )
        this.#held.set(step, usual);
    }
    this.#noteNoise();
    const held = [...this.#held].map(([step, usual]) => ({
      step,
      usual,
      groups: groupBy(graph.nodesOf(step), ({ group }) => group),
    }));
    for (const [at, one] of held.entries()) this.#compareStep(one, stepsAround(held, at));
    const compare = this.#compareNode.bind(this);
    const counted = messageDepartures({ graph, baseline, by: this.#by, held: this.#held, compare });
    this.departures.push(...counted);
    putConsumersAfter(this.departures, graph);
    this.departures.sort((a, b) => a.order - b.order);
  }

  /** Undefined for a step that passing runs did not have, or had otherwise. */
  usualStep(step: StepLog): UsualStep | undefined {
    return this.#held.get(step);
  }

  partnerOf(node: Node): UsualNode | undefined {
    return this.#partners.get(node);
  }

  normOf(value: Value): Norm | undefined {
    return this.#partners.get(value.node)?.norms[slotOf(value)];
  }

  #noteNoise(): void {
    const totals = new Map<string, number[]>();
    const telling = new Set<string>();
    for (const [group, { kind, counts, ofTimes }] of Object.values(this.baseline.steps).flatMap(({ groups }) =>
      Object.entries(groups),
    )) {
      if (kind === 'error') this.#usualErrors.add(group);
      if (kind === 'row' && !ofTimes) telling.add(group);
      if (kind === 'row') totals.set(group, added(totals.get(group) ?? [], counts));
    }
    for (const [group, counts] of totals) {
      if (new Set(counts).size > 1) this.#restless.add(group);
      // The oldest run may have been the first, which makes what later ones find there.
      const later = counts.length > 2 ? counts.slice(0, -1) : counts;
      if (telling.has(group) && new Set(later).size > 1) this.#unsteady.add(tableIn(group));
    }
  }

  #compareStep(held: Held, around: Held[]): void {
    const { step, usual, groups } = held;
    const stoppedAt = this.#graph.nodesOf(step, 'action').find(({ action }) => action.outcome === 'failed')
      ?.action.index;
    const isReached = ({ action }: UsualNode): boolean => stoppedAt === undefined || (action ?? -1) < stoppedAt;
    const gotToWrite = Object.values(usual.groups).every(({ nodes }) =>
      nodes.every((node) => !node.writes || isReached(node)),
    );
    const watched = watchedIn(step);
    const unseen = unseenOf(step);
    for (const group of new Set([...groups.keys(), ...Object.keys(usual.groups)])) {
      const [nodes = [], its = NONE] = [groups.get(group), usual.groups[group]];
      const kind = nodes[0]?.kind ?? its.kind;
      if (kind === 'error' && !this.#usualErrors.has(group) && nodes[0])
        this.departures.push(departureOf(nodes[0], 'extra', this.#by));
      if (kind !== 'call' && kind !== 'result' && (kind !== 'row' || watched === 'none' || usual.rows === 'none'))
        continue;
      const traits = its.nodes.map((node) => traitsIn(node, this.#graph));
      const partners = partnersAmong(nodes, traits, this.#graph);
      const paired = partners.filter((node) => node !== undefined);
      const varies = kind === 'row' && this.#restless.has(group) && new Set(its.counts).size > 1;
      for (const [at, node] of partners.entries())
        if (node) this.#compareNode(node, its.nodes[at] as UsualNode, varies);
      const { fewer, more } = kind === 'row' ? countsAround(group, held, around) : countsOf(nodes.length, its.counts);
      const isSeen =
        kind !== 'row' ||
        (gotToWrite &&
          (watched === 'all' || usual.rows === 'own') &&
          !unseen.some(({ table }) => table === tableIn(group)));
      const lost = fewer && isSeen ? its.nodes.filter((node, at) => !partners[at] && isReached(node)) : [];
      const counts = {
        count: nodes.length,
        usualCount: fewer ? Math.max(1, Math.min(...its.counts)) : Math.max(...its.counts),
      };
      for (const node of lost.slice(0, MOST_EXTRA))
        this.departures.push({
          ...this.#missing(step, group, kind, node),
          ...counts,
          ...(kind === 'row' && {
            telling: tellingOfMissing(node, paired, this.#graph),
            restless: this.#restless.has(group) && its.ofTimes,
            unsteady: this.#restless.has(group),
          }),
        });
      const surplus =
        // A row that was only touched has not had its change, which another then has had in its place.
        (more || paired.some(isTouch)) && (kind !== 'row' || usual.rows === 'all' || watched === 'own')
          ? nodes.filter((node) => !partners.includes(node) && !isTouch(node))
          : [];
      for (const node of surplus.slice(0, MOST_EXTRA))
        this.departures.push({
          ...departureOf(node, 'extra', this.#by),
          ...counts,
          usualNode: its.nodes[0],
          ...(node.kind === 'row' && {
            telling: tellingOfExtra(node, paired),
            restless:
              (this.#restless.has(group) && (isOfTimes(node) || !usual.groups[group]?.ofTimes)) ||
              isUpkeep(node, Object.keys(usual.groups)),
            unsteady: this.#unsteady.has(node.row.table),
          }),
        });
    }
    for (const { table, changed } of unseen) {
      const isNew = !Object.keys(usual.groups).some((group) => tableIn(group) === table);
      if (table !== undefined && changed && isNew && usual.rows === 'all' && watched === 'all')
        this.departures.push({ ...this.#missing(step, `${table} updated`, 'row'), sort: 'extra', usualCount: 0 });
    }
  }

  #missing(step: StepLog, group: string, kind: Node['kind'], usualNode?: UsualNode): Departure {
    const graph = this.#graph;
    const common = { sort: 'missing', about: kind, by: this.#by, step, usualNode } as const;
    const start = graph.nodesOf(step)[0]?.order ?? 0;
    if (kind !== 'row') {
      const action = graph.nodesOf(step, 'action').find((node) => node.action.index === usualNode?.action);
      const after = graph.nodesOf(step, 'call').findLast((node) => node.action === action) ?? action;
      // What else that action set off may be why it was not sent.
      return { ...common, stage: 'sent', order: (after?.order ?? start) + AFTER_REQUEST.answer + 0.1 };
    }
    const call = defaulterOf(step, graph);
    const [table, change] = [tableIn(group), group.slice(group.lastIndexOf(' ') + 1) as Change];
    const order = (call?.order ?? start) + AFTER_REQUEST.rows;
    return { ...common, stage: 'stored', order, call, table, change };
  }

  #compareNode(node: Node, usualNode: UsualNode, restless: boolean): void {
    this.#partners.set(node, usualNode);
    const found: Departure[] = [];
    const unsteady = node.kind === 'row' && this.#unsteady.has(node.row.table);
    const common = { by: usualNode.runs > 1 ? this.#by : 'sample', usualNode, restless, unsteady } as const;
    const slots = new Set<string>();
    for (const value of node.values.filter(({ aspect }) => aspect !== 'kept')) {
      const norm = usualNode.norms[slotOf(value)];
      slots.add(slotOf(value));
      const departure = movedAsUsual(value, usualNode)
        ? undefined
        : norm
          ? departureFrom(norm, value, this.#graph)
          : isTellingAddition(value) && {};
      if (departure)
        found.push(
          departureAt(value, { ...common, ...departure, ...(!norm && isLaterTime(value) && { restless: true }) }),
        );
    }
    for (const [slot, { always, stage, aspect, path, sample }] of Object.entries(usualNode.norms)) {
      if (!always || slots.has(slot) || ['by', 'before', 'kept', 'version'].includes(aspect)) continue;
      if (node.kind === 'call' && wentUnreported(node.call, stage, aspect)) continue;
      const usual = sampleFor({ sample }, this.#graph);
      const order = node.order + (stage === 'answered' ? AFTER_REQUEST.answer : 0);
      found.push({
        ...departureOf(node, 'differs', this.#by),
        ...common,
        stage,
        order,
        aspect,
        path,
        usual,
        // A time that is only brought forward stays as it is where the row was last written within that second.
        restless: restless || (isTime(sample) && !(node.kind === 'row' && node.row.after?.[String(path[0])] === null)),
      });
    }
    this.departures.push(...found.filter((one) => !isEcho(one, found)).slice(0, MOST_OF_A_NODE));
  }
}

interface Held {
  step: StepLog;
  usual: UsualStep;
  groups: Map<string, Node[]>;
}

function tableIn(group: string): string {
  return group.slice(0, group.lastIndexOf(' '));
}

/** A browser does not report the headers of a request that got no answer, nor every answer's body. */
function wentUnreported(call: Call, stage: Stage, aspect: Aspect): boolean {
  if (call.failure) return stage === 'answered' || aspect === 'cookie' || aspect === 'header';
  return stage === 'answered' && ['field', 'length', 'object'].includes(aspect) && isUnread(call);
}

/** A counter that started from another figure ends at another. */
function movedAsUsual({ aspect, node, place }: Value, { norms }: UsualNode): boolean {
  if (aspect !== 'field' || node.kind !== 'row' || node.links.some(({ column }) => column === place)) return false;
  const step = node.values.find((one) => one.aspect === 'by' && one.place === place);
  return step !== undefined && norms[slotOf(step)]?.constant === step.spelling;
}

/** As against a time that was not there before, such as that of a closing or a deletion. */
function isLaterTime({ node, path: [column], value }: Value): boolean {
  return isTime(value) && !(node.kind === 'row' && node.row.before?.[String(column)] === null);
}

/** An answer may gain a field, and a request a cookie, and do no harm. */
function isTellingAddition({ stage, aspect, node, path, value }: Value): boolean {
  if (aspect === 'redirect' || (aspect === 'sets' && value === 'cleared')) return true;
  if (aspect !== 'field') return false;
  return stage === 'sent' || (node.kind === 'row' && node.row.columns?.includes(String(path[0])) === true);
}

/** What is within a missing object is missing too, and a counter's step says more than where it ended. */
function isEcho({ aspect, path = [], now, stage, node }: Departure, all: Departure[]): boolean {
  const isAbove = (other: Departure): boolean =>
    other.stage === stage &&
    other.now === undefined &&
    (other.path?.length ?? 0) < path.length &&
    (other.aspect === 'object' || other.aspect === 'length') &&
    (other.path ?? []).every((key, at) => path[at] === key);
  if (now === undefined && (node?.kind !== 'row' || path.length > 1)) return all.length < 400 && all.some(isAbove);
  return aspect === 'by' && all.some((other) => other.aspect === 'field' && other.path?.[0] === path[0]);
}

function countsOf(count: number, usual: number[]): { fewer: boolean; more: boolean } {
  return { fewer: count < Math.min(...usual), more: count > Math.max(...usual) };
}

/** From the write before a step to the write after it. A late row may come during any of the reads between. */
function stepsAround(held: Held[], at: number): Held[] {
  const writes = ({ step }: Held): boolean => step.effect !== 'read';
  const [before, after] = [held.slice(Math.max(0, at - FURTHEST), at), held.slice(at + 1, at + 1 + FURTHEST)];
  return [
    ...before.slice(Math.max(0, before.findLastIndex(writes))),
    held[at] as Held,
    ...after.slice(0, after.findIndex(writes) + 1 || FURTHEST),
  ];
}

/** A system may write a moment after it has answered, so a row may turn up later in one run than in another. */
function countsAround(group: string, own: Held, around: Held[]): { fewer: boolean; more: boolean } {
  const countIn = ({ groups }: Held): number => groups.get(group)?.length ?? 0;
  const usualIn = ({ usual }: Held): number[] => usual.groups[group]?.counts ?? [0];
  const changedIn = ({ groups }: Held): number => groups.get(group)?.filter((node) => !isTouch(node)).length ?? 0;
  const usualAround = around.map(usualIn).reduce(added);
  const here = countsOf(countIn(own), usualIn(own));
  const near = countsOf(
    around.reduce((sum, one) => sum + (one === own ? countIn(one) : changedIn(one)), 0),
    usualAround,
  );
  const isElsewhere = around.some((one) => one !== own && countsOf(countIn(one), usualIn(one)).fewer);
  const couldBeHere = countIn(own) < Math.max(...usualIn(own)) && !isElsewhere;
  const changed = around.reduce((sum, one) => sum + changedIn(one), 0);
  const more = countsOf(changed, usualAround).more && countsOf(changedIn(own), usualIn(own)).more;
  return { fewer: near.fewer && (here.fewer || couldBeHere), more };
}
