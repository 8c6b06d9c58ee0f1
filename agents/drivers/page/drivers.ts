/** The browsers or devices that an agent holds: one for each run and actor, from its first step until the run ends. */
import type { JsonObject } from '../../../shared/json.ts';
import { StepFailure } from '../../kit/failure.ts';
import type { Driver, PageStep } from './driver.ts';
import { Performance } from './performance.ts';
import type { PageSettings } from './settings.ts';

interface Held {
  runId: string;
  driver: Promise<Driver>;
  secrets: Set<string>;
  /** Steps in a `parallel` that share an actor take turns. */
  turn: Promise<unknown>;
}

export class Drivers {
  readonly #held = new Map<string, Held>();
  readonly #closing = new Set<Promise<void>>();

  get isEmpty(): boolean {
    return this.#held.size === 0;
  }

  /** Systems with the same `profile` share a driver; `open` makes one when the actor has none. */
  async perform(
    step: PageStep,
    settings: PageSettings,
    profile: unknown,
    open: () => Promise<Driver>,
  ): Promise<JsonObject> {
    const key = JSON.stringify([step.runId, step.actor, profile]);
    const held = this.#held.get(key) ?? {
      runId: step.runId,
      driver: open(),
      secrets: new Set(),
      turn: Promise.resolve(),
    };
    this.#held.set(key, held);
    for (const secret of step.secrets) held.secrets.add(secret);
    const result = held.turn.then(() => this.#performOn(key, held, step, settings));
    held.turn = result.catch(() => {});
    return result;
  }

  /** Without a run, lets go of everything. */
  async release(runId?: string): Promise<void> {
    for (const [key, held] of this.#held) if (runId === undefined || held.runId === runId) this.#drop(key, held);
    await this.closed();
  }

  /** Settles when all that was let go of has closed. */
  async closed(): Promise<void> {
    await Promise.all(this.#closing);
  }

  /** A driver that is of no more use is dropped: the next step, which may be the run's clean-up, gets a new one. */
  async #performOn(key: string, held: Held, step: PageStep, settings: PageSettings): Promise<JsonObject> {
    let performance: Performance | undefined;
    try {
      performance = new Performance(await step.offClock(() => held.driver), step, settings, [...held.secrets]);
      return await performance.run();
    } catch (error) {
      if (error instanceof StepFailure && error.error.kind === 'lost') this.#drop(key, held);
      throw error;
    } finally {
      if (!performance || performance.frozen) this.#drop(key, held);
    }
  }

  #drop(key: string, held: Held): void {
    if (this.#held.get(key) !== held) return;
    this.#held.delete(key);
    const closing: Promise<void> = held.driver
      .then((driver) => driver.close())
      .catch(() => {})
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}
