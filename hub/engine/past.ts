/** The earlier runs that a failure is set against. */
import { hash } from 'node:crypto';
import type { LoggedEvent, RunHeader } from '../../shared/events.ts';
import { sizeExceeds } from '../../shared/json.ts';
import { inputsOf } from '../log/inputs.ts';
import { readLog, readVerdict } from '../store/read-log.ts';
import type { RunFilter, RunRecord, Store } from '../store/store.ts';
import { isSameCause, type Past, type PastRun } from '../verdict/narration/history.ts';
import type { Verdict } from '../verdict/verdict.ts';

const PAST_RUNS = 20;
/** How many passing runs make a baseline; and how many are looked through for the rows that passing runs change. */
export const BASELINE_RUNS = 4;
export const EFFECT_RUNS = 12;
/** Under this name a passing run's rows are kept for later ones, like an observer's result. */
export const FOOTPRINTS = '@footprints';
const LARGEST_KEPT = 500_000;

/** What the store finds the runs with the same inputs by. */
export function inputsHashOf(header: RunHeader): string {
  return hash('sha256', inputsOf(header)).slice(0, 32);
}

/** The events that say what each step wrote and sent. */
export function footprintsIn(log: LoggedEvent[]): LoggedEvent[] {
  const listened = log.some(isListening);
  return log.flatMap((event): LoggedEvent | [] => {
    if (['run-started', 'step-reached', 'footprint-taken', 'run-ended'].includes(event.type)) return event;
    if (!listened) return [];
    if (event.type === 'observed') return event.observation.kind === 'message' && event.observation.system ? event : [];
    // Of these, a message needs only to know which steps ran, and until when.
    if (event.type === 'attempt-ended' || event.type === 'step-ended')
      return { ...event, result: undefined, checks: [] };
    return isListening(event) ? event : [];
  });
}

function isListening(event: LoggedEvent): boolean {
  return event.type === 'look-ended' && event.listened !== undefined;
}

function hasFootprints(log: LoggedEvent[]): boolean {
  return log.some((event) => event.type === 'footprint-taken' || isListening(event));
}

/** Undefined if a passing run has no footprints, or too much to read at every pass. */
export function footprintsToKeep(log: LoggedEvent[], verdict: Verdict): string | undefined {
  const kept = footprintsIn(log);
  if (!hasFootprints(kept) || sizeExceeds(kept, LARGEST_KEPT)) return undefined;
  return JSON.stringify({ log: kept, warned: verdict.findings.some(({ kind }) => kind === 'unexpected-effect') });
}

/** A new effect is warned of until it has been there for most of these runs. One that came and went is known at once. */
async function passesBefore(store: Store, header: RunHeader): Promise<LoggedEvent[][]> {
  const all = (await store.pastReviews(header, FOOTPRINTS, EFFECT_RUNS)).map(
    (json) => JSON.parse(json) as { log: LoggedEvent[]; warned: boolean },
  );
  const alike = all.filter(
    ({ log: [first] }) => first?.type === 'run-started' && inputsOf(first.run) === inputsOf(header),
  );
  const since = alike.findIndex(({ warned }) => !warned);
  return alike.slice(since >= 0 && since < alike.length - 1 ? since : 0).map(({ log }) => log);
}

/** Only a run with something to explain, or with rows to compare, pays for looking back. */
export async function pastOf(store: Store, log: LoggedEvent[]): Promise<Past | undefined> {
  const [first, last] = [log[0], log.at(-1)];
  if (first?.type !== 'run-started' || last?.type !== 'run-ended' || first.run.trial) return undefined;
  if (last.outcome === 'cancelled') return undefined;
  if (last.outcome === 'passed')
    return hasFootprints(log) ? { runs: [], passes: await passesBefore(store, first.run) } : undefined;
  const { id: before, journey, environment = null } = first.run;
  const any = { journey, environment, before };
  const alike = { ...any, inputsHash: inputsHashOf(first.run) };
  const otherInputs = (await store.listRuns({ ...alike, limit: 1 })).length === 0;
  const passes = (filter: typeof any): Promise<RunRecord[]> =>
    store.listRuns({ ...filter, outcome: 'passed', limit: BASELINE_RUNS });
  const same = await passes(alike);
  const logs = await Promise.all((same.length > 0 ? same : await passes(any)).map(({ id }) => readLog(store, id)));
  // A run that could not check says nothing of whether a failure was there.
  const counted = ['passed', 'failed', last.outcome];
  const runs = await runsBefore(store, otherInputs ? any : alike, counted);
  return { runs, otherInputs, passes: logs.filter(({ length }) => length > 0) };
}

/** The latest few; and more while they all fail alike and none of them knows when that began. */
async function runsBefore(store: Store, filter: Omit<RunFilter, 'limit'>, counted: string[]): Promise<PastRun[]> {
  const runs: PastRun[] = [];
  let unbroken = true;
  for (let { before } = filter; ;) {
    const page = await store.listRuns({ ...filter, before, limit: PAST_RUNS });
    for (const { id, build, outcome } of page) {
      const verdict = counted.includes(outcome) && (await readVerdict(store, id));
      if (!verdict) continue;
      const { cause, findings, history } = verdict;
      runs.push({ id, build, outcome, cause, findings, since: history?.since });
      unbroken &&= isSameCause(cause, runs[0]?.cause);
      if (runs.length >= PAST_RUNS && (!unbroken || history?.since)) return runs;
    }
    if (page.length < PAST_RUNS) return runs;
    before = page.at(-1)?.id;
  }
}
