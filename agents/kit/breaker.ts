import { formatDuration } from '../../shared/duration.ts';
import type { StepError } from '../../shared/step.ts';
import type { System } from '../../shared/system.ts';

const TRIPS_AFTER = 3;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15_000;

/** Stops an agent from hammering a system that it cannot reach. After each pause, one step is let through to try. */
export class Breaker {
  readonly #failing = new Map<string, { count: number; until: number; last: StepError }>();
  readonly #now: () => number;

  constructor(now: () => number = Date.now) {
    this.#now = now;
  }

  /** The error to give instead of trying; undefined if the step may go ahead. */
  refusal(system: System | undefined): StepError | undefined {
    const failing = system && this.#failing.get(keyOf(system));
    if (!failing || failing.count < TRIPS_AFTER) return undefined;
    const left = failing.until - this.#now();
    if (left <= 0) {
      failing.until = this.#now() + pauseAfter(failing.count);
      return undefined;
    }
    const message = `Not tried: ${failing.count} attempts in a row could not reach \`${system.name}\`, so the breaker leaves it alone for ${formatDuration(left)}. The last: ${failing.last.message}`;
    return { kind: 'unreachable', message, hint: failing.last.hint, details: { breaker: 'open' } };
  }

  note(system: System | undefined, error: StepError | undefined): void {
    if (!system) return;
    // A connection that broke once the request was sent has reached the system.
    if (error?.kind !== 'unreachable' || error.unsettled) return void this.#failing.delete(keyOf(system));
    const count = (this.#failing.get(keyOf(system))?.count ?? 0) + 1;
    this.#failing.set(keyOf(system), { count, until: this.#now() + pauseAfter(count), last: error });
  }
}

function pauseAfter(count: number): number {
  return Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (count - TRIPS_AFTER));
}

function keyOf({ name, settings }: System): string {
  return JSON.stringify([name, settings]);
}
