/** All that is wrong in a run, whatever the failure: by its baseline, and by the run's own contradictions. */
import type { Departure } from '../../baseline/departure.ts';
import { putConsumersAfter } from '../../baseline/messages.ts';
import type { Stage } from '../../log/fields.ts';
import type { Graph, Value } from '../../log/graph.ts';
import { canonical, isDistinctive, isSameValue } from '../../log/values.ts';
import { troubledExchanges } from './contradictions/exchanges.ts';
import { brokenHandOffs, sentIn } from './contradictions/hand-offs.ts';
import { repeatedMessages } from './contradictions/messages.ts';
import { unaskedChanges } from './contradictions/unasked.ts';
import type { FailedRun } from './failed-run.ts';
import { isSamePlace } from './ties.ts';

/** This limit keeps the time in proportion to the log. */
const MOST_TRACED = 3000;
const SHORTEST_PART = 12;

const BEFORE: Record<Stage, Stage[]> = {
  typed: [],
  sent: ['typed'],
  stored: ['sent'],
  published: ['sent', 'stored', 'answered'],
  answered: ['stored'],
  read: ['stored'],
  shown: ['stored'],
};

const known = new WeakMap<FailedRun, Departure[]>();

export function departuresIn(failedRun: FailedRun): Departure[] {
  if (!known.has(failedRun)) {
    const { graph, comparison } = failedRun;
    const troubles = troubledExchanges(failedRun);
    const told = new Set(troubles.flatMap(({ node, aspect }) => (aspect === 'status' && node) || []));
    const usual = (comparison?.departures ?? []).filter(
      ({ node, aspect }) => !(aspect === 'status' && node && told.has(node)),
    );
    const unknown = graph.steps.filter((step) => !comparison?.usualStep(step));
    const handOffs = [
      ...unknown.flatMap((step) => brokenHandOffs(step, graph)),
      ...unknown.flatMap((step) => repeatedMessages(step, graph)),
      ...unaskedChanges(new Set(unknown), graph),
    ];
    putConsumersAfter(handOffs, graph);
    const withSources = usual.slice(0, MOST_TRACED).map((one) => ({
      ...one,
      source: one.source ?? sourceOf(one, graph),
      ...(one.aspect === 'status' && { order: Math.floor(one.order) + 0.1 }),
    }));
    known.set(
      failedRun,
      [...troubles, ...withSources, ...handOffs].sort((a, b) => a.order - b.order),
    );
  }
  return known.get(failedRun) as Departure[];
}

/** Where the layer before had the value that passing runs have here. */
function sourceOf(departure: Departure, graph: Graph): Value | undefined {
  const { stage, usual, now, path = [], step, order, aspect, call } = departure;
  if (usual === undefined || usual === null || (aspect !== 'field' && aspect !== 'by')) return undefined;
  const spelling = canonical(usual).replace(aspect === 'by' ? /^-/ : /^$/, '');
  const fitting = graph
    .carrying(spelling)
    .filter(
      (value) =>
        BEFORE[stage].includes(value.stage) &&
        value.order < order &&
        (value.stage === 'stored' || value.node.step === step),
    )
    .filter(
      (value) => now === undefined || !isSameValue(value.spelling, canonical(now)) || value.spelling === spelling,
    );
  const whole =
    fitting.findLast((value) => isSamePlace(value.path, path)) ?? fitting.findLast(() => isDistinctive(spelling));
  if (whole) return whole;
  if (stage !== 'stored' || typeof usual !== 'string' || !call) return undefined;
  // A text may be stored with more around it.
  return sentIn(call).find(
    ({ value }) => typeof value === 'string' && value.length >= SHORTEST_PART && usual.includes(value),
  );
}
