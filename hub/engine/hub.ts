/** The hub: the pure core, with a store, a clock and agents around it. */
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'eventemitter3';
import type { LoggedEvent } from '../../shared/events.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { RunRequest } from '../journey/plan.ts';
import { cancel, tick } from '../run/commands.ts';
import { type Addition, addStep, runClosed } from '../run/explore.ts';
import { queues } from '../run/offers.ts';
import type { Change, Store } from '../store/store.ts';
import { type Verdict, verdictOf } from '../verdict/verdict.ts';
import { abandon, readLog } from './conclude.ts';
import { Desk } from './desk.ts';
import { Roster } from './roster.ts';
import { Runs } from './runs.ts';
import { Vault } from './vault.ts';
import { WaitingRoom } from './waiting-room.ts';

export interface HubOptions {
  store: Store;
  /**
   * The key that seals live runs. Hubs with a key share their runs and agents through the store, and resume them after
   * a restart. A hub without one keeps to itself, so that two commands can use one data folder.
   */
  key?: string;
  now?: () => number;
  /** Told of trouble in background work, which has no caller to tell. */
  onError?: (error: unknown) => void;
}

export interface HubEvents {
  /** Masked events of a run, as this hub stores them. */
  events: (runId: string, events: LoggedEvent[]) => void;
  /** A run is about to start: the time to bring up the agents that it needs. */
  starting: (request: RunRequest) => void;
}

const SHARED_POOL = 'shared';
const SWEEP_MS = 250;
/** After a restart, agents get this long to come back before their leases and offers are held against them. */
const RETURN_MS = 4000;
/** A private hub that leaves a run unattended for this long past its time has gone. */
const ABANDONED_MS = 60_000;

export class Hub extends EventEmitter<HubEvents> {
  readonly store: Store;
  readonly runs: Runs;
  readonly roster: Roster;
  readonly desk: Desk;
  readonly #pool: string;
  readonly #now: () => number;
  readonly #startedAt: number;
  readonly #room = new WaitingRoom();
  readonly #closing = new AbortController();
  readonly #sweeper: NodeJS.Timeout;
  #sweeping: Promise<void> | undefined;

  constructor({ store, key, now = Date.now, onError = () => {} }: HubOptions) {
    super();
    const pool = key === undefined ? randomUUID() : SHARED_POOL;
    this.store = store;
    this.#pool = pool;
    this.#now = now;
    this.#startedAt = now();
    this.roster = new Roster(store, pool, now);
    this.runs = new Runs({
      store,
      pool,
      now,
      vault: new Vault(key),
      observers: () => this.roster.observers(),
      committed: (change, events) => this.#announce(change, events),
    });
    this.desk = new Desk({
      store,
      pool,
      now,
      runs: this.runs,
      roster: this.roster,
      room: this.#room,
      closing: this.#closing.signal,
    });
    this.#sweeper = setInterval(() => {
      this.#sweeping ??= this.sweep()
        .catch(onError)
        .finally(() => (this.#sweeping = undefined));
    }, SWEEP_MS).unref();
  }

  startRun(request: RunRequest, requestId?: string): Promise<string> {
    this.emit('starting', request);
    return this.runs.start(request, requestId);
  }

  /** Gives an open run one more step, and answers with the step's id. */
  async addStep(runId: string, addition: Addition): Promise<string> {
    this.emit('starting', addition.request);
    const step = await this.runs.change(runId, (transition) => addStep(transition, addition));
    if (step === undefined) throw runClosed();
    return step;
  }

  async cancelRun(runId: string, by?: string): Promise<void> {
    await this.runs.change(runId, (transition) => cancel(transition, by));
  }

  readLog(runId: string, after = 0): Promise<LoggedEvent[]> {
    return readLog(this.store, runId, after);
  }

  /** The run's verdict, waiting up to `waitMs` for it to end. Until then its outcome is `running`. */
  async verdict(runId: string, waitMs = 0, signal?: AbortSignal): Promise<Verdict> {
    const ended = await this.waitFor(
      runId,
      waitMs,
      signal,
      async () => {
        const stored = await this.store.readVerdict(runId);
        if (stored === undefined && !(await this.store.getRun(runId))) {
          throw new Refusal('unknown-run', `There is no run ${runId}.`, 'List the runs to find its id.');
        }
        return stored;
      },
      ({ type }) => type === 'run-ended',
    );
    return ended === undefined ? verdictOf(await this.readLog(runId)) : (JSON.parse(ended) as Verdict);
  }

  /** Looks until there is something to find: at once on an event that `matters`, and now and then for other hubs' work. */
  async waitFor<Found>(
    runId: string,
    waitMs: number,
    signal: AbortSignal | undefined,
    look: () => Promise<Found | undefined>,
    matters: (event: LoggedEvent) => boolean = () => true,
  ): Promise<Found | undefined> {
    const until = this.#now() + waitMs;
    const room = new WaitingRoom();
    const listener = (id: string, events: LoggedEvent[]): void => {
      if (id === runId && events.some(matters)) room.wakeAll();
    };
    this.on('events', listener);
    try {
      for (;;) {
        const { woken, leave } = room.enter([runId], Math.min(SWEEP_MS, until - this.#now()), signal);
        try {
          const found = await look();
          if (found !== undefined || this.#now() >= until || signal?.aborted || this.#closing.signal.aborted)
            return found;
          await woken;
        } finally {
          leave();
        }
      }
    } finally {
      this.off('events', listener);
    }
  }

  /** Does what has come due, and looks for work that another hub put up. It runs by itself several times a second. */
  async sweep(): Promise<void> {
    const now = this.#now();
    const waiting = await this.store.waitingWork(this.#pool, now);
    for (const queue of [...waiting.queues, ...waiting.agents.map(queues.agent)]) this.#room.wakeOne(queue);
    this.runs.forgetIdle();
    if (this.#pool === SHARED_POOL && now - this.#startedAt < RETURN_MS) return;
    const due = (await this.store.dueRuns(now)).map(async ({ id, pool, wakeAt }) => {
      if (pool === this.#pool)
        await this.runs.change(id, tick).catch((error: unknown) => this.#abandonIfSealed(id, wakeAt, error));
      else if (pool !== SHARED_POOL && now - wakeAt > ABANDONED_MS) await abandon(this.store, id, now);
    });
    for (const outcome of await Promise.allSettled(due)) if (outcome.status === 'rejected') throw outcome.reason;
  }

  /** Stops handing out work, and ends the calls that wait. Steps in hand can still be completed. */
  drain(): void {
    this.#closing.abort();
    this.#room.wakeAll();
  }

  async close(): Promise<void> {
    this.drain();
    clearInterval(this.#sweeper);
    await this.#sweeping;
    await this.runs.idle();
    if (this.#pool !== SHARED_POOL) await this.store.removeAgents({ pool: this.#pool });
    await this.store.close();
  }

  async #abandonIfSealed(runId: string, wakeAt: number, error: unknown): Promise<void> {
    if (!(error instanceof Refusal) || error.code !== 'wrong-key') throw error;
    if (this.#now() - wakeAt > ABANDONED_MS) await abandon(this.store, runId, this.#now());
  }

  #announce({ runId, offers, ended }: Change, events: LoggedEvent[]): void {
    for (const { queue, readyAt } of offers?.list ?? []) {
      const delay = readyAt - this.#now();
      // A timer may fire a millisecond early, when the offer would not yet be ready.
      if (delay > 0) setTimeout(() => this.#room.wakeOne(queue), delay + 1).unref();
      else this.#room.wakeOne(queue);
    }
    for (const agent of ended?.agents ?? []) this.#room.wakeOne(queues.agent(agent));
    this.emit('events', runId, events);
  }
}
