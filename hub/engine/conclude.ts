import type { LoggedEvent } from '../../shared/events.ts';
import type { RunOutcome } from '../../shared/step.ts';
import type { Change, Store } from '../store/store.ts';
import { verdictOf } from '../verdict/verdict.ts';

/** What is stored with a run's last event. */
export async function conclude(_store: Store, log: LoggedEvent[], agents: string[]): Promise<Change['ended']> {
  const verdict = verdictOf(log);
  const reviews: Record<string, string> = {};
  for (const event of verdict.outcome === 'passed' ? log : []) {
    const reviewed = event.type === 'attempt-ended' && event.step.startsWith('@') && event.passed;
    if (reviewed && event.result) reviews[event.step.slice(1)] = JSON.stringify(event.result);
  }
  const { summary } = verdict;
  return {
    at: log.at(-1)?.at ?? 0,
    outcome: verdict.outcome as RunOutcome,
    summary,
    verdict: JSON.stringify(verdict),
    agents,
    reviews,
  };
}

/** Ends a run whose hub is gone for good. Its real values went with that hub, so it cannot be carried on. */
export async function abandon(store: Store, runId: string, at: number): Promise<void> {
  const log = (await store.readEvents(runId)).map(({ json }) => JSON.parse(json) as LoggedEvent);
  if (log.at(-1)?.type === 'run-ended') return;
  const closing: LoggedEvent[] = [
    { type: 'run-stopped', reason: 'abandoned', seq: log.length + 1, at },
    { type: 'run-ended', outcome: 'inconclusive', seq: log.length + 2, at },
  ];
  const events = closing.map((event) => ({ seq: event.seq, json: JSON.stringify(event) }));
  await store.commit({ runId, events, wakeAt: Infinity, ended: await conclude(store, [...log, ...closing], []) });
}
