/** Parts a suite by what its files say, and nothing that differs between machines. */
import { hash } from 'node:crypto';
import { layerStepsOf, type Plan } from '../../hub/journey/plan.ts';
import type { PlannedRun } from '../../hub/journey/prepare.ts';

export interface Shard {
  /** From 1. */
  index: number;
  total: number;
}

/** A step in a browser or on a phone takes about as long as this many others. */
const PAGE_STEP = 10;

/** The shard's runs, in their own order; and a name for the whole, which tells whether shards belong together. */
export function partOf(runs: PlannedRun[], { index, total }: Shard): { runs: PlannedRun[]; suite: string } {
  const plans = new Map([...new Set(runs.map(({ plan }) => plan))].map((plan) => [plan, traitsOf(plan)]));
  const dealt = runs
    .map((run, position) => ({ run, position, ...(plans.get(run.plan) as ReturnType<typeof traitsOf>) }))
    .sort(
      (a, b) => b.weight - a.weight || compare(a.name, b.name) || compare(a.path, b.path) || a.run.case - b.run.case,
    );
  // Heaviest first, and back and forth, so that no shard always has the heaviest of a round.
  const shardAt = (at: number): number => (Math.floor(at / total) % 2 === 0 ? (at % total) + 1 : total - (at % total));
  return {
    runs: dealt
      .filter((_, at) => shardAt(at) === index)
      .sort((a, b) => a.position - b.position)
      .map(({ run }) => run),
    suite: hash('sha256', JSON.stringify(dealt.map(({ name, run }) => [name, run.case, run.plan.environment]))).slice(
      0,
      16,
    ),
  };
}

/** The flags that every shard must be given alike. An input may be a secret, so too little is kept to tell which. */
export function sharedFlags({
  build = '',
  input = [],
  strict = false,
}: {
  build?: string;
  input?: string[];
  strict?: boolean;
}): Record<string, string> {
  const lastOfEach = new Map(input.map((pair) => [pair.split('=', 1)[0], pair]));
  const inputs = hash('sha256', JSON.stringify([...lastOfEach.values()].sort(compare))).slice(0, 4);
  return { '--build': build, '--input': inputs, '--strict': String(strict) };
}

/** Paths only settle the order of journeys with one name, which the folder above them all does not change. */
function traitsOf({ journey, file = '', body }: Plan): { name: string; path: string; weight: number } {
  const steps = layerStepsOf([...body.steps, ...body.finally]);
  return {
    name: journey.normalize(),
    path: file.replaceAll('\\', '/').normalize(),
    weight: steps.reduce((sum, { sticky }) => sum + (sticky ? PAGE_STEP : 1), 0),
  };
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
