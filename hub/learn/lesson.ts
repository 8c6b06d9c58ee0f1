/** Runs a journey a few times, proposes checks, and tries them in a run that they were not learned from. */
import type { JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { plural } from '../../shared/text.ts';
import type { FinishedRun } from '../engine/finished-run.ts';
import type { Journey } from '../journey/load.ts';
import { layerStepsOf, type RunRequest } from '../journey/plan.ts';
import { isCodeFile } from '../journey/read-source.ts';
import { type RunLog, runLogOf } from '../log/run-log.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { baselineText } from './baseline-file.ts';
import { type Doubts, isEmpty, noteDoubts, type Proposal, propose } from './proposal.ts';
import { spliced } from './splice.ts';

/** A journey, and one way to start it for each of its cases. */
export interface Runnable {
  journey: Journey;
  cases: (() => RunRequest)[];
}

export interface LessonOptions extends Runnable {
  runs?: number;
  /** The same journey, with this text. */
  load: (text: string) => Promise<Runnable>;
  run: (request: RunRequest) => Promise<FinishedRun>;
  onRun?: (verdict: Verdict, isTrial: boolean) => void;
}

export interface Lesson {
  proposal: Proposal;
  /** The journey with the checks in it; absent if it gains none, or is code. */
  text?: string;
  baseline: string;
  /** No database's footprints were taken. */
  unwatched: boolean;
}

const RUNS = 3;
const MOST_TRIALS = 3;

/** What a lesson will do to the systems, in a sentence. Throws where it may not. */
export function announce({ journey: { plan }, cases, runs }: Runnable & { runs?: number }): string {
  if (plan.protected)
    throw new Refusal(
      'protected',
      `\`learn\` repeats a journey's writes, and ${plan.environment ?? 'this environment'} is protected.`,
      'Choose another environment with --env.',
    );
  const writes = layerStepsOf([...plan.body.steps, ...plan.body.finally]).filter(
    ({ effect }) => effect !== 'read',
  ).length;
  const count = runsFor(cases.length, runs);
  const where = plan.environment === undefined ? '' : ` in ${plan.environment}`;
  return (
    `${plural(count, 'run')} to learn from, and 1 to try the new checks (${MOST_TRIALS} at most). ` +
    `Each has ${plural(writes, 'step')} that may write${where}: ${(count + 1) * writes} real writes, ` +
    `or ${(count + MOST_TRIALS) * writes} at most.`
  );
}

/** Every case runs, since a check must hold for all. */
function runsFor(cases: number, runs = RUNS): number {
  return Math.max(runs, cases);
}

/** The last step's messages come after it has ended. */
function patient(request: RunRequest): RunRequest {
  if (!request.watches?.some(({ messages }) => messages)) return request;
  const plan = structuredClone(request.plan);
  Object.assign(layerStepsOf(plan.body.steps).at(-1) ?? {}, { lingers: true });
  return { ...request, plan };
}

export async function learn({
  journey,
  cases,
  runs,
  load,
  run,
  onRun,
}: LessonOptions): Promise<Lesson | { failed: Verdict }> {
  const passes: RunLog[] = [];
  const runOnce = async (from: Runnable['cases'], isTrial: boolean): Promise<[Verdict, RunLog]> => {
    const { verdict, readLog } = await run(patient((from[passes.length % from.length] as () => RunRequest)()));
    const log = runLogOf(await readLog());
    onRun?.(verdict, isTrial);
    if (verdict.outcome === 'passed') passes.unshift(log);
    return [verdict, log];
  };
  while (passes.length < runsFor(cases.length, runs)) {
    const [verdict] = await runOnce(cases, false);
    if (verdict.outcome !== 'passed') return { failed: verdict };
  }

  const { file, text: written } = journey.part.source;
  const unwatched = passes.every(({ steps }) => steps.every(({ footprints }) => footprints.length === 0));
  const doubts: Doubts = { tables: new Set(), calls: new Set(), messages: new Set(), values: new Set() };
  for (let trial = 1; ; trial++) {
    const proposal = propose(passes, journey.part.value as JsonObject, written, doubts);
    if (isEmpty(proposal) || isCodeFile(file)) return { proposal, unwatched, baseline: baselineText(passes, journey) };
    const text = spliced(written, proposal, /\.json$/i.test(file));
    const taught = await load(text);
    const [verdict, log] = await runOnce(taught.cases, true);
    if (verdict.outcome === 'passed')
      return { proposal, text, unwatched, baseline: baselineText(passes, taught.journey) };
    if (trial === MOST_TRIALS || !noteDoubts(log, proposal, doubts)) return { failed: verdict };
  }
}
