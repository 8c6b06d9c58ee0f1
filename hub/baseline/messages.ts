/**
 * How a run's messages depart from its baseline. One may come a step later in one run than in another, so they are
 * counted over the whole run. A page's frames are counted step by step.
 */
import { groupBy } from '../../shared/group-by.ts';
import type { Graph, MessageNode, Node } from '../log/graph.ts';
import type { StepLog } from '../log/run-log.ts';
import {
  added,
  type Baseline,
  listenedIn,
  partnersAmong,
  traitsIn,
  type UsualNode,
  type UsualStep,
} from './baseline.ts';
import { type Departure, departureOf } from './departure.ts';
import { defaulterOf } from './writer.ts';

export interface Compared {
  graph: Graph;
  baseline: Baseline;
  by: Departure['by'];
  /** The steps that passing runs had alike. */
  held: ReadonlyMap<StepLog, UsualStep>;
  /** Sets a message's values against those of its like. */
  compare: (node: Node, usual: UsualNode, restless: boolean) => void;
}

interface Usual {
  step: StepLog;
  node: UsualNode;
}

/** A run that ends sooner than this after a message was due may only have been too early for it. */
const GRACE_MS = 1000;
const MOST_TOLD = 3;

export function messageDepartures(compared: Compared): Departure[] {
  const { graph, held, baseline } = compared;
  const scopeOf = (step: string, group: string, system: string | undefined): string =>
    system === undefined ? `${step}\n${group}` : group;
  const usual = groupBy(
    Object.entries(baseline.steps).flatMap(([id, { groups }]) =>
      Object.entries(groups).flatMap(([group, its]) => (its.kind === 'message' ? { id, group, ...its } : [])),
    ),
    ({ id, group, nodes: [first] }) => scopeOf(id, group, first?.system),
  );
  const nodes = groupBy(
    [...held.keys()].flatMap((step) => graph.nodesOf(step, 'message')),
    ({ step, group, message: { system, content } }) => {
      const own = scopeOf(step.id, group, system);
      // A body that cannot be read does not say what kind it is.
      const isUnread = typeof content.body === 'string' && !usual.has(own);
      return (isUnread && [...usual.keys()].find((scope) => scope.startsWith(`${own} `))) || own;
    },
  );
  return [...new Set([...nodes.keys(), ...usual.keys()])].flatMap((scope) => {
    const all = usual.get(scope) ?? [];
    const due = all.flatMap((one) => {
      const step = graph.runLog.byId.get(one.id);
      return step && held.has(step) ? { ...one, step } : [];
    });
    const totals = (some: { counts: number[] }[]): number[] => some.map(({ counts }) => counts).reduce(added, [0]);
    const expected = due.flatMap(({ step, nodes: its }) => its.map((node) => ({ step, node })));
    const range = [Math.min(...totals(due)), Math.max(...totals(all))] as const;
    return departuresOf(nodes.get(scope) ?? [], expected, range, compared);
  });
}

function departuresOf(
  nodes: MessageNode[],
  expected: Usual[],
  [fewest, most]: readonly [number, number],
  compared: Compared,
): Departure[] {
  const { graph, by, compare, held } = compared;
  const likeliest = expected.toSorted((a, b) => b.node.runs - a.node.runs);
  const partners = partnersAmong(
    nodes,
    likeliest.map(({ node }) => traitsIn(node, graph)),
    graph,
  );
  for (const [at, { node }] of likeliest.entries()) if (partners[at]) compare(partners[at], node, fewest !== most);
  const count = nodes.length;
  const missing = likeliest
    .filter((_, at) => !partners[at])
    .slice(0, Math.max(0, fewest - count))
    .flatMap((usual) => missingOne(usual, compared) ?? [])
    .map((one) => ({ ...one, count, usualCount: fewest }));
  const wasListenedFor = ({ step, message: { system } }: MessageNode): boolean =>
    system === undefined || most > 0 || held.get(step)?.listened?.[system] === 'all';
  const extra = nodes
    .filter((node) => count > most && !partners.includes(node) && wasListenedFor(node))
    .slice(0, 1)
    .map((node) => ({ ...departureOf(node, 'extra', by), count, usualCount: most, usualNode: likeliest[0]?.node }));
  return [...missing.slice(0, MOST_TOLD), ...extra.map((one) => ({ ...one, restless: fewest !== most }))];
}

/** Undefined where this run cannot show that it never came. */
function missingOne({ step, node: usualNode }: Usual, { graph, by }: Compared): Departure | undefined {
  const { system, action = -1, durationMs = 0, norms } = usualNode;
  const actions = graph.nodesOf(step, 'action');
  const failed = actions.find((node) => node.action.outcome === 'failed');
  const common = { sort: 'missing', about: 'message', stage: 'published', by, step, usualNode } as const;
  if (system === undefined) {
    const trigger = actions.find((node) => node.action.index === action);
    const order = (failed ?? trigger)?.order ?? 0;
    return action < (failed?.action.index ?? Infinity) ? { ...common, order: order + 0.5 } : undefined;
  }
  const isMarked = Object.values(norms).some(({ constant }) => constant?.includes('{ref'));
  const listened = listenedIn(graph.runLog, system);
  const spareMs = (graph.runLog.listened.get(system)?.until ?? 0) - (step.ended?.at ?? Infinity) - 2 * durationMs;
  if (listened === 'none' || (listened === 'own' && !isMarked)) return undefined;
  const order =
    (graph.nodesOf(step).findLast(({ kind }) => kind !== 'screen' && kind !== 'result') ?? graph.nodesOf(step)[0])
      ?.order ?? 0;
  return {
    ...common,
    order: order + 0.8,
    call: defaulterOf(step, graph),
    restless: spareMs < 0,
    unsteady: spareMs < GRACE_MS,
  };
}

/**
 * What a message's consumer stores is among the rows of the step that set it all off. Where one database has its rows
 * as usual, and another does not, the message that went wrong lies between the two.
 */
export function putConsumersAfter(departures: Departure[], graph: Graph): void {
  for (const message of departures.filter(({ about, node, usualNode }) => about === 'message' && (node ?? usualNode))) {
    const rows = departures.filter(
      ({ about, step, restless }) => about === 'row' && step === message.step && !restless,
    );
    const troubled = new Set(
      rows.map(({ node, usualNode }) => (node?.kind === 'row' ? node.row.system : usualNode?.system)),
    );
    const hasSoundOne =
      !troubled.has(undefined) && graph.nodesOf(message.step, 'row').some(({ row }) => !troubled.has(row.system));
    for (const row of rows) {
      const isLate = row.node?.kind === 'row' && row.node.row.lateIn !== undefined;
      if (hasSoundOne || isLate) row.order = Math.max(row.order, message.order + 0.1);
    }
  }
}
