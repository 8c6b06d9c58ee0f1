/** Carries out commands on runs: bring the run up to date, let the core decide, commit, and only then answer. */
import type { LoggedEvent } from '../../shared/events.ts';
import type { RunRequest } from '../journey/plan.ts';
import { start } from '../run/commands.ts';
import { type Offer, offersOf } from '../run/offers.ts';
import { wakeAt } from '../run/timers.ts';
import { Transition } from '../run/transition.ts';
import type { Change, RunRecord, Store } from '../store/store.ts';
import { conclude } from './conclude.ts';
import { LiveRun } from './live-run.ts';
import type { Vault } from './vault.ts';

export type Command<Answer> = (transition: Transition, run: LiveRun) => Answer;

export interface RunsOptions {
  store: Store;
  vault: Vault;
  pool: string;
  now: () => number;
  /** The names of the observers that are connected. */
  observers: () => Promise<readonly string[]>;
  /** Told of each change, once it is stored. */
  committed: (change: Change, events: LoggedEvent[]) => void;
}

/** A run that no command has touched for this long is probably being served by another hub. */
const CACHE_MS = 60_000;

export class Runs {
  readonly #options: RunsOptions;
  readonly #cache = new Map<string, { run: LiveRun; usedAt: number }>();
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(options: RunsOptions) {
    this.#options = options;
  }

  /** Returns the run's id; with a `requestId` that has been seen, the id of the run that it started. */
  async start(request: RunRequest, requestId?: string): Promise<string> {
    const { store, vault, pool, now, observers } = this.#options;
    const { id } = request.header;
    const run = new LiveRun(request, vault);
    const transition = new Transition(run.state, now(), await observers());
    start(transition);
    if (await this.#inTurn(id, () => this.#commit(run, transition, [], { pool, requestId }))) return id;
    const [first] = requestId === undefined ? [] : await store.listRuns({ requestId, limit: 1 });
    return first?.id ?? id;
  }

  /** Undefined if there is no such run, or it has ended. */
  change<Answer>(runId: string, command: Command<Answer>): Promise<Answer | undefined> {
    return this.#inTurn(runId, async () => {
      for (;;) {
        const run = await this.#upToDate(runId);
        if (!run) return undefined;
        const offered = offersOf(run.state);
        const observers = await this.#options.observers();
        const transition = new Transition(run.state, this.#options.now(), observers);
        try {
          const answer = command(transition, run);
          if (transition.events.length === 0 || (await this.#commit(run, transition, offered))) return answer;
        } catch (error) {
          if (transition.events.length > 0) this.#cache.delete(runId);
          throw error;
        }
      }
    });
  }

  /** Whether an agent holds a step of a run that this hub has been serving. */
  async anyInHand(): Promise<boolean> {
    const inHand: Command<boolean> = ({ state }) => [...state.active].some(({ status }) => status === 'claimed');
    const ids = new Set([...this.#cache.keys(), ...this.#turns.keys()]);
    return (await Promise.all([...ids].map((id) => this.change(id, inHand).catch(() => false)))).includes(true);
  }

  forgetIdle(): void {
    const cutoff = this.#options.now() - CACHE_MS;
    for (const [id, { usedAt }] of this.#cache) if (usedAt < cutoff) this.#cache.delete(id);
  }

  /** Settles once no command is under way. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#turns.values());
  }

  /** Commands on one run take turns within a hub; between hubs, the store settles who was first. */
  #inTurn<Answer>(runId: string, work: () => Promise<Answer>): Promise<Answer> {
    const turn = (this.#turns.get(runId) ?? Promise.resolve()).then(work, work);
    const leave = (): void => {
      if (this.#turns.get(runId) === turn) this.#turns.delete(runId);
    };
    this.#turns.set(runId, turn);
    turn.then(leave, leave);
    return turn;
  }

  async #upToDate(runId: string): Promise<LiveRun | undefined> {
    const { store, vault, now } = this.#options;
    const cached = this.#cache.get(runId)?.run;
    const missed = await store.readEvents(runId, cached?.state.seq);
    this.#cache.delete(runId);
    const run = cached ? (cached.catchUp(missed) ? cached : undefined) : LiveRun.restore(missed, vault);
    if (run) this.#cache.set(runId, { run, usedAt: now() });
    return run;
  }

  async #commit(
    run: LiveRun,
    transition: Transition,
    offered: Offer[],
    first?: Pick<RunRecord, 'pool' | 'requestId'>,
  ): Promise<boolean> {
    const { store, pool, committed } = this.#options;
    const { state, now } = transition;
    const runId = state.request.header.id;
    // Until the store has the change, what is in memory is ahead of the truth.
    this.#cache.delete(runId);
    const events = run.record(transition.events);
    const offers = offersOf(state);
    const change: Change = {
      runId,
      events,
      wakeAt: wakeAt(state),
      created: first && recordOf(run.log, first),
      offers: JSON.stringify(offers) === JSON.stringify(offered) ? undefined : { pool, list: offers },
      ended: state.outcome && (await conclude(store, run.log, [...state.agents])),
    };
    if (!(await store.commit(change))) return false;
    if (!state.outcome) this.#cache.set(runId, { run, usedAt: now });
    committed(change, run.log.slice(-events.length));
    return true;
  }
}

function recordOf([first]: LoggedEvent[], given: Pick<RunRecord, 'pool' | 'requestId'>): RunRecord | undefined {
  if (first?.type !== 'run-started') return undefined;
  const { id, journey, environment, build, traceId } = first.run;
  const trial = first.run.trial !== undefined;
  return { id, journey, environment, build, traceId, trial, startedAt: first.at, outcome: 'running', ...given };
}
