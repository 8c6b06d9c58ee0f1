/** What the passing runs of a journey have in common, once ids, times and other values that vary are set aside. */
import { groupBy } from '../../shared/group-by.ts';
import { textOf } from '../../shared/json.ts';
import { isMail, topicOf } from '../../shared/message.ts';
import { nameOf } from '../log/calls.ts';
import type { Graph, Node } from '../log/graph.ts';
import { inputsOf } from '../log/inputs.ts';
import type { RunLog, StepLog } from '../log/run-log.ts';
import { canonical, frameOf } from '../log/values.ts';
import { expectedBy, type Norm, normOf, type Sample, slotOf, steadyOf } from './norms.ts';
import { isOfTimes, isTouch } from './upkeep.ts';

export interface Baseline {
  runs: number;
  /** Of the journey's text, and the inputs, as the latest run had them. */
  hash: string;
  inputs: string;
  steps: Record<string, UsualStep>;
}

export interface UsualStep {
  /** What it was given to do, less its figures. A step that has been edited has another. A saved baseline has no such step. */
  signature?: string;
  /** How well its rows are known: not at all, as far as they showed themselves to be the run's, or all. */
  rows: Watched;
  /** The same for the messages of each system that was listened to. */
  listened?: Record<string, Watched>;
  groups: Record<string, UsualGroup>;
  /** The frame of each line that came onto the screen, in any run. */
  lines: string[];
}

export type Watched = 'none' | 'own' | 'all';

/** The calls to one endpoint, the rows of one table that changed in one way, or the messages of one topic. */
export interface UsualGroup {
  kind: Node['kind'];
  /** How many each run had, the latest first. */
  counts: number[];
  /** Its rows only had times set or cleared. */
  ofTimes?: boolean;
  nodes: UsualNode[];
}

export interface UsualNode {
  /** As a sentence would name it. */
  name: string;
  /** How many runs had it. */
  runs: number;
  /**
   * Of a call or a frame: the `index` of the action that set it off, whether it writes, and the longest that it took.
   * A system's message took that long after its step had ended.
   */
  action?: number;
  writes?: boolean;
  durationMs?: number;
  /** It fetched a script; or a field set it off, and it was a later call that left the rows. */
  script?: boolean;
  incidental?: boolean;
  /** Of a row or a message. */
  system?: string;
  /** Of a row: the tables that it holds keys to. */
  parents?: string[];
  norms: Record<string, Norm>;
}

/** Of a larger group, the rest are only counted. */
const MOST_NODES = 30;

/** `passes` has the latest first. */
export function baselineOf(passes: Graph[]): Baseline | undefined {
  const [latest] = passes;
  if (!latest) return undefined;
  const { header } = latest.runLog;
  const steps = latest.steps.map((step): [string, UsualStep] => {
    const signature = signatureOf(step, latest);
    const all = passes.flatMap((graph) => {
      const same = graph.runLog.byId.get(step.id);
      const alike = same && same.attempts.length + same.footprints.length > 0;
      return alike && (graph.runLog.header.hash === header.hash || signatureOf(same, graph) === signature)
        ? { graph, step: same }
        : [];
    });
    return [step.id, usualStep(signature, all)];
  });
  return { runs: passes.length, hash: header.hash, inputs: inputsOf(header), steps: Object.fromEntries(steps) };
}

export function signatureOf({ layer, input = null }: StepLog, graph: Graph): string {
  return `${layer} ${frameOf(graph.impersonal(textOf(input)))}`;
}

export function watchedIn({ footprints }: StepLog): Watched {
  const lost = footprints.some(({ footprint }) => footprint.unseen?.some(({ table }) => table === undefined));
  if (footprints.length === 0 || lost) return 'none';
  return footprints.some(({ footprint }) => footprint.shared ?? footprint.others?.length) ? 'own' : 'all';
}

export function listenedIn({ listened }: RunLog, system: string): Watched {
  const { broken = true, untold } = listened.get(system) ?? {};
  return broken ? 'none' : untold ? 'own' : 'all';
}

function bestOf(levels: Watched[]): Watched {
  return (['all', 'own'] as const).find((best) => levels.includes(best)) ?? 'none';
}

function usualStep(signature: string, runs: { graph: Graph; step: StepLog }[]): UsualStep {
  const rows = bestOf(runs.map(({ step }) => watchedIn(step)));
  const systems = new Set(runs.flatMap(({ graph }) => [...graph.runLog.listened.keys()]));
  const listened = Object.fromEntries(
    [...systems].map((system) => [system, bestOf(runs.map(({ graph }) => listenedIn(graph.runLog, system)))]),
  );
  const grouped = runs.map(({ graph, step }) => ({
    graph,
    step,
    groups: groupBy(
      graph.nodesOf(step).filter((node) => !isTouch(node)),
      ({ group }) => group,
    ),
  }));
  const models = new Map(
    grouped.flatMap(({ groups }) => [...groups].map(([group, [node]]) => [group, node as Node] as const)),
  );
  const groups = [...models].flatMap(([group, model]): [string, UsualGroup][] => {
    const { kind } = model;
    const system = model.kind === 'message' ? model.message.system : undefined;
    if (kind === 'action' || kind === 'screen') return [];
    const telling = grouped.filter(({ graph, step }) =>
      system === undefined
        ? kind !== 'row' || watchedIn(step) === rows
        : listenedIn(graph.runLog, system) === listened[system],
    );
    if (telling.every(({ groups: its }) => system !== undefined && !its.has(group))) return [];
    return [
      [
        group,
        usualGroup(
          kind,
          telling.map(({ graph, groups: its }) => [its.get(group) ?? [], graph]),
        ),
      ],
    ];
  });
  const lines = grouped.flatMap(({ graph, step }) =>
    graph
      .nodesOf(step, 'screen')
      .flatMap(({ appeared }) => appeared.map(({ line }) => frameOf(graph.impersonal(line)))),
  );
  return {
    signature,
    rows,
    ...(systems.size > 0 && { listened }),
    groups: Object.fromEntries(groups),
    lines: [...new Set(lines)],
  };
}

function usualGroup(kind: Node['kind'], runs: [Node[], Graph][]): UsualGroup {
  const [[model, modelGraph] = [[], undefined], ...others] = runs.toSorted(([a], [b]) => b.length - a.length);
  const nodes = model.slice(0, MOST_NODES);
  const traits = nodes.map((node) => traitsOf(node, modelGraph as Graph));
  const aligned = others.map(([its, graph]) => ({ graph, partners: partnersAmong(its, traits, graph) }));
  return {
    kind,
    counts: runs.map(([{ length }]) => length),
    ofTimes: runs.every(([its]) => its.every(isOfTimes)),
    nodes: nodes.map((node, at) =>
      usualNode([
        [node, modelGraph as Graph],
        ...aligned.flatMap(({ graph, partners }) => (partners[at] ? [[partners[at], graph] as [Node, Graph]] : [])),
      ]),
    ),
  };
}

function usualNode(runs: [Node, Graph][]): UsualNode {
  const [[node, graph]] = runs as [[Node, Graph]];
  const samples = runs.flatMap(([one, its]) => [
    ...new Map(one.values.map((value) => [slotOf(value), [value, its] as Sample])).values(),
  ]);
  const norms = [...groupBy(samples, ([value]) => slotOf(value))].map(
    ([slot, its]) => [slot, normOf(its, runs.length)] as const,
  );
  const usual = { name: node.group, runs: runs.length, norms: Object.fromEntries(norms) };
  if (node.kind === 'row')
    return { ...usual, name: node.row.table, system: node.row.system, parents: node.links.map(({ to }) => to) };
  if (node.kind === 'message') {
    const { system, sent, content } = node.message;
    const delays = runs.map(([one]) =>
      one.kind === 'message' ? one.message.at - (one.step.ended?.at ?? Infinity) : 0,
    );
    const name = graph.impersonal(isMail(content) ? textOf(content.subject ?? '') : topicOf(content));
    return {
      ...usual,
      name,
      system,
      writes: sent,
      action: node.action?.action.index,
      durationMs: Math.max(0, ...delays),
    };
  }
  if (node.kind !== 'call') return usual;
  const durationMs = Math.max(...runs.map(([one]) => (one.kind === 'call' ? one.call.durationMs : 0)));
  const incidental =
    node.rows.length === 0 &&
    graph.nodesOf(node.step, 'row').length > 0 &&
    ['fill', 'type', 'check', 'select'].includes(node.action?.action.action ?? '');
  const name = node.group.includes('{id}') ? node.group : graph.impersonal(nameOf(node.call));
  return {
    ...usual,
    name,
    action: node.action?.action.index,
    writes: node.writes,
    durationMs,
    script: node.call.by === 'asset',
    incidental,
  };
}

/** What tells a node from the others of its group: its slots, and its values. */
export type Traits = Map<string, string | undefined>;

export function traitsOf({ values }: Node, graph: Graph): Traits {
  return new Map(values.map((value) => [slotOf(value), steadyOf(value, graph)]));
}

/** For each of `wanted`, the most alike of the nodes; none is taken twice. Of equals, they pair in order. */
export function partnersAmong(nodes: Node[], wanted: Traits[], graph: Graph): (Node | undefined)[] {
  if (nodes.length === 1 && wanted.length === 1) return nodes;
  const pairs = nodes.slice(0, MOST_NODES * 2).flatMap((node, index) => {
    const own = [...traitsOf(node, graph)].slice(0, 200);
    return wanted.map((traits, at) => {
      // What was asked for says more than what came back.
      const worth = ([slot, text]: (typeof own)[number]): number =>
        (Number(traits.has(slot)) + (text?.includes('{ref') ? 4 : 2) * Number(traits.get(slot) === text)) *
        (slot.startsWith('sent field') ? 5 : 1);
      return { node, at, likeness: own.reduce((sum, trait) => sum + worth(trait), 0) - Math.abs(index - at) / 100 };
    });
  });
  const partners: (Node | undefined)[] = wanted.map(() => undefined);
  for (const { node, at } of pairs.sort((a, b) => b.likeness - a.likeness))
    if (!partners[at] && !partners.includes(node)) partners[at] = node;
  return partners;
}

export function traitsIn({ norms }: UsualNode, graph: Graph): Traits {
  const traitOf = (norm: Norm): string | undefined => {
    const value = norm.constant === undefined ? expectedBy(norm, graph) : undefined;
    return value === undefined ? norm.constant : steadyOf({ spelling: canonical(value) }, graph);
  };
  return new Map(Object.entries(norms).map(([slot, norm]) => [slot, traitOf(norm)]));
}

/** Counts, run by run. */
export function added(a: number[], b: number[]): number[] {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, at) => (a[at] ?? 0) + (b[at] ?? 0));
}
