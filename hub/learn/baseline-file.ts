/** The text of `NAME.baseline.json`, which changes only where the journey or its systems have. */
import { isDeepStrictEqual } from 'node:util';
import type { SavedBaseline } from '../../shared/saved-baseline.ts';
import { type Baseline, baselineOf } from '../baseline/baseline.ts';
import type { Departure } from '../baseline/departure.ts';
import { Comparison } from '../baseline/departures.ts';
import { baselineFrom, savedStepOf } from '../baseline/saved.ts';
import type { Journey } from '../journey/load.ts';
import { fingerprintOf, fingerprintOfStep } from '../journey/saved-baseline.ts';
import { Graph } from '../log/graph.ts';
import type { RunLog } from '../log/run-log.ts';

/** So deep lie a node's norms, each of which has a line. */
const LINED_DEPTH = 8;

/** `runs` has the latest first. A step of the saved baseline stays, unless all of them depart from it in one way. */
export function baselineText(runs: RunLog[], { plan, part }: Journey): string {
  const graphs = runs.map((run) => new Graph(run));
  const { inputs, steps } = baselineOf(graphs) as Baseline;
  const old = plan.baseline;
  const outdated = old ? outdatedSteps(old, graphs) : [];
  const saved = Object.entries(steps).map(([id, usual]) => {
    const kept = old && Object.hasOwn(old.steps, id) && !outdated.includes(id) ? old.steps[id] : undefined;
    const written = fingerprintOfStep(id, [...plan.body.steps, ...plan.body.finally]) ?? '';
    return [
      id,
      kept && isDeepStrictEqual([kept.rows, kept.listened], [usual.rows, usual.listened])
        ? kept
        : savedStepOf(usual, written),
    ] as const;
  });
  const about = { format: 1, written: fingerprintOf(part.value ?? null), runs: old?.runs ?? runs.length, inputs };
  return `${laidOut(JSON.parse(JSON.stringify({ ...about, steps: Object.fromEntries(saved) })), 0)}\n`;
}

function outdatedSteps(saved: SavedBaseline, graphs: Graph[]): string[] {
  const nameOf = ({ step, sort, node, usualNode, aspect, path }: Departure): string =>
    [step.id, sort, usualNode?.name ?? node?.group, aspect, path].join('\n');
  const [first = [], ...others] = graphs.map((graph) =>
    new Comparison(graph, baselineFrom({ ...saved, edited: false }, graph.runLog.header.hash)).departures
      .filter(({ restless, unsteady, stage, about }) => !restless && !unsteady && isTheRunsOwn(stage, about))
      .map(nameOf),
  );
  return first.filter((name) => others.every((names) => names.includes(name))).map((name) => name.split('\n')[0] ?? '');
}

/** What comes back holds other records too, which move on between one lesson and the next. */
function isTheRunsOwn(stage: Departure['stage'], about: Departure['about']): boolean {
  return about === 'row' || stage === 'sent' || stage === 'published';
}

function laidOut(value: unknown, depth: number): string {
  const line = JSON.stringify(value);
  const isOfScripts = depth > 3 && line.includes('"script":true');
  if (typeof value !== 'object' || value === null || depth >= LINED_DEPTH || line.length < 160 || isOfScripts)
    return line;
  const margin = '\t'.repeat(depth);
  const lines = Object.entries(value).map(
    ([key, inner]) =>
      `${margin}\t${Array.isArray(value) ? '' : `${JSON.stringify(key)}: `}${laidOut(inner, depth + 1)}`,
  );
  return `${line[0]}\n${lines.join(',\n')}\n${margin}${line.at(-1)}`;
}
