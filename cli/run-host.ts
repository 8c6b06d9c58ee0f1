import type { RunRequest } from '../hub/journey/plan.ts';
import type { FinishedRun } from '../hub/report/reporter.ts';
import type { LoggedEvent } from '../shared/events.ts';

/** Somewhere to run journeys: a hub in this process, or a shared one. */
export interface RunHost {
  /** Resolves when the run has ended. When `signal` aborts, the run is cancelled, and still does its `finally`. */
  run: (request: RunRequest, onEvents: (events: LoggedEvent[]) => void, signal?: AbortSignal) => Promise<FinishedRun>;
  close: () => Promise<void>;
}
