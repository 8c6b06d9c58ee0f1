/** How a tool waits for a run. */
import * as z from 'zod';
import type { LoggedEvent } from '../../shared/events.ts';
import { MAX_WAIT_MS } from '../../shared/protocol.ts';
import type { ToolContext } from './tool.ts';

/** It arrives as the time at which the wait ends, so that all that a call does counts against it. */
export function waitField(fallback: number): z.ZodType<number, number | undefined> {
  return z
    .number()
    .min(0)
    .default(fallback)
    .describe(`At most ${MAX_WAIT_MS}`)
    .transform((ms) => Date.now() + Math.min(ms, MAX_WAIT_MS));
}

/** Waits for the run's end, or for that of one step, and tells of each step that ends meanwhile. */
export async function follow(context: ToolContext, runId: string, until: number, step?: string): Promise<void> {
  const { hub, signal, progress } = context;
  let seen = 0;
  const ends = (event: LoggedEvent): boolean => event.type === 'step-ended' || event.type === 'run-ended';
  const look = async (): Promise<LoggedEvent | undefined> => {
    const events = await hub.readLog(runId, seen);
    seen = events.at(-1)?.seq ?? seen;
    for (const event of events) if (event.type === 'step-ended') progress?.(`${event.step} ${event.outcome}`);
    return events.find((event) => event.type === 'run-ended' || (event.type === 'step-ended' && event.step === step));
  };
  await hub.waitFor(runId, until - Date.now(), signal, look, ends);
}
