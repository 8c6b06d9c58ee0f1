import type { LoggedEvent } from '../../shared/events.ts';
import { readLog, readVerdict } from '../store/read-log.ts';
import type { Store } from '../store/store.ts';
import type { Verdict } from '../verdict/verdict.ts';

/** A run that has ended, with the way to its evidence. */
export interface FinishedRun {
  verdict: Verdict;
  /** The verdict as it is stored. */
  readVerdict?: () => Promise<Verdict | undefined>;
  /** The runs that its verdict names as `retried`. */
  earlier?: FinishedRun[];
  readLog: () => Promise<LoggedEvent[]>;
  readArtifact: (id: string) => Promise<Buffer | undefined>;
}

export function finishedRun(store: Store, verdict: Verdict): FinishedRun {
  const { id } = verdict;
  return {
    verdict,
    readVerdict: () => readVerdict(store, id),
    readLog: () => readLog(store, id),
    readArtifact: (artifact) => store.getArtifact(id, artifact),
  };
}

/** Without the systems' data, which may be of any size: what a suite keeps of each run until its end. */
export function lightened(run: FinishedRun): FinishedRun {
  const steps = run.verdict.steps.map(
    ({ result: _result, footprint: _rows, messages: _messages, failures, ...step }) => ({
      ...step,
      failures: failures?.map(({ expected: _expected, actual: _actual, ...check }) => check),
    }),
  );
  // A text that was cut from a longer one would keep the whole of that alive.
  return { ...run, verdict: JSON.parse(JSON.stringify({ ...run.verdict, steps })) as Verdict };
}

/** Where its hub has gone meanwhile, what was kept has to do. */
export async function wholeVerdict({ verdict, readVerdict: read }: FinishedRun): Promise<Verdict> {
  const stored = await read?.().catch(() => undefined);
  return stored ? { ...verdict, steps: stored.steps } : verdict;
}
