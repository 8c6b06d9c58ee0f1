/** The hub: the pure core, with a store, a clock and agents around it. */
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'eventemitter3';
import { endsIdleness, type LoggedEvent } from '../../shared/events.ts';
import { safeStack } from '../../shared/masking/own-errors.ts';
import type { Weakness } from '../../shared/finding.ts';
import type { Json } from '../../shared/json.ts';
import type { Call } from '../../shared/observation.ts';
import { ownFault, Refusal } from '../../shared/refusal.ts';
import type { Span } from '../../shared/span.ts';
import type { PlanFact, RunRequest } from '../journey/plan.ts';
import type { HubSettings } from '../journey/schema.ts';
import { addSpans, approve, cancel } from '../run/commands.ts';
import { addFact, type Addition, addStep, close, runClosed } from '../run/explore.ts';
import { publishWeaknesses } from '../run/findings.ts';
import { startFrom } from '../run/hold.ts';
import { addProxiedCall, type Arrival, callersOf, type ProxyTurn, takeTurn } from '../run/proxied.ts';
import { queues } from '../run/offers.ts';
import { resume, type Wish } from '../run/resume.ts';
import type { RunState } from '../run/state.ts';
import type { Turn } from '../store/batches.ts';
import { readLog } from '../store/read-log.ts';
import { type Decision, type Hint, type Store, WHOLE_RUN } from '../store/store.ts';
import { type Verdict, verdictOf } from '../verdict/verdict.ts';
import { decideThroughStore } from './approvals.ts';
import { Cases } from './cases.ts';
import { Dispatcher } from './dispatcher.ts';
import type { HubParts } from './parts.ts';
import { Presence } from './presence.ts';
import { attendRivals } from './rivals.ts';
import { Roster } from './roster.ts';
import { Runs } from './runs.ts';
import { ServerLogs } from './server-logs.ts';
import { SHARED_POOL, Sweeper } from './sweeper.ts';
import { Uploads } from './uploads.ts';
import { Vault } from './vault.ts';
import { WaitingRoom } from './waiting-room.ts';

export interface HubOptions {
  store: Store;
  /**
   * The key that seals live runs. Hubs with a key share their runs and agents through the store, and resume them after
   * a restart. A hub without one keeps to itself, so that two commands can use one data folder.
   */
  key?: string;
  /** From the config. */
  settings?: Pick<HubSettings, 'openRuns' | 'retention'>;
  /** With a clock of its own, the caller also calls `sweep`. */
  now?: () => number;
  /** For runs that are played back: the clock of their logs, which is never ahead of `now`. */
  logClock?: () => number;
  /** Told, masked, of faults of our own, and of trouble in background work, which has no caller to tell. */
  onError?: (text: string) => void;
}

export interface HubEvents {
  /** Masked events of a run, as this hub stores them. */
  events: (runId: string, events: LoggedEvent[]) => void;
  /** A run is about to start: the time to bring up the agents that it needs. */
  starting: (request: RunRequest) => void;
}

const SWEEP_MS = 250;
const STALL_MS = 5000;
/** A command does not wait for ever on a store that cannot be written to. */
const STORE_PATIENCE_MS = 10_000;

export class Hub extends EventEmitter<HubEvents> {
  readonly store: Store;
  readonly roster: Roster;
  readonly dispatcher: Dispatcher;
  readonly cases: Cases;
  readonly logs: ServerLogs;
  /** How long a failed run waits for late spans, unless its config says. Whatever receives spans sets it. */
  spanWaitMs = 0;
  readonly #runs: Runs;
  readonly #onError: (text: string) => void;
  readonly #pool: string;
  readonly #now: () => number;
  readonly #mostOpenRuns: number | undefined;
  readonly #room = new WaitingRoom();
  readonly #closing = new AbortController();
  readonly #presence: Presence;
  readonly #sweeper: Sweeper;
  readonly #timer: NodeJS.Timeout | undefined;
  #sweeping: Promise<void> | undefined;

  constructor({ store, key, settings, now = Date.now, logClock = now, onError = () => {} }: HubOptions) {
    super();
    const pool = key === undefined ? randomUUID() : SHARED_POOL;
    this.store = store;
    this.#pool = pool;
    this.#now = now;
    this.#mostOpenRuns = settings?.openRuns;
    const presence = (this.#presence = new Presence(pool === SHARED_POOL ? randomUUID() : pool, store, now));
    this.roster = new Roster(store, pool, now, presence);
    this.#onError = onError;
    const vault = new Vault(key);
    this.#runs = new Runs({
      store,
      pool,
      now,
      logClock,
      vault,
      report: onError,
      observers: () => this.roster.observers(),
      committed: ({ runId, offers, ended, idle, released, locks }, events, request) => {
        this.#wake({ runId, offers: offers?.list ?? [], ended: ended?.agents ?? released });
        if (ended || idle) this.logs.end(runId);
        else if (events.some((event) => endsIdleness(event, request.header))) this.logs.resume(request);
        // This only saves the wait for a sweep, which also meets whatever goes wrong here.
        if (locks || (ended && request.plan.locks)) this.#sweeper.passLocksOn().catch(() => {});
        if (ended) this.cases.runEnded();
        this.emit('events', runId, events);
      },
    });
    const parts: HubParts = { store, pool, now, runs: this.#runs, roster: this.roster, room: this.#room };
    const logs = (this.logs = new ServerLogs({ ...parts, shared: pool === SHARED_POOL }));
    this.dispatcher = new Dispatcher({
      ...parts,
      logs,
      uploads: new Uploads(store, vault),
      closing: this.#closing.signal,
    });
    this.cases = new Cases({
      ...parts,
      vault,
      presence,
      refusal: () => this.#refusalOfRuns(),
      start: (...given) => this.#start(...given),
    });
    this.#sweeper = new Sweeper({ ...parts, logs, presence, cases: this.cases, retention: settings?.retention });
    // Trouble that lasts is told once, not at every sweep.
    let failing = false;
    const fail = (error: unknown): void => {
      if (!failing) onError(error instanceof Refusal ? error.message : safeStack(error));
      failing = true;
    };
    let sweptAt = now();
    const sweep = (): void => {
      if (now() - sweptAt > STALL_MS) this.#sweeper.noteStall();
      sweptAt = now();
      this.#sweeping ??= this.sweep()
        .then(() => void (failing = false), fail)
        .finally(() => (this.#sweeping = undefined));
    };
    this.#timer = now === Date.now ? setInterval(sweep, SWEEP_MS).unref() : undefined;
    if (pool === SHARED_POOL) store.onHint((hint) => this.#wake(hint));
  }

  /** Whether it should be sent work. */
  get ready(): boolean {
    return !this.#closing.signal.aborted && !this.store.trouble();
  }

  /** Whether other hubs carry on its runs. */
  get isShared(): boolean {
    return this.#pool === SHARED_POOL;
  }

  openRuns(): Promise<number> {
    return this.store.countOpenRuns(this.#pool);
  }

  async startRun(request: RunRequest, requestId?: string): Promise<string> {
    const refusal = await this.#refusalOfRuns();
    if (!refusal) return this.#start(request, requestId);
    const [repeated] = requestId === undefined ? [] : await this.store.listRuns({ requestId, limit: 1 });
    if (repeated) return repeated.id;
    throw refusal;
  }

  /** Gives an open run one more step, and answers with the step's id. */
  async addStep(runId: string, addition: Addition): Promise<string> {
    this.emit('starting', addition.request);
    const step = await this.#runs.change(runId, (transition) => addStep(transition, addition));
    if (step === undefined) throw runClosed();
    return step;
  }

  async addFact(runId: string, fact: PlanFact): Promise<void> {
    await this.#runs.change(runId, (transition) => addFact(transition, fact));
  }

  /** A step's real result, for the code in this process that gave the step. Undefined once the run has ended. */
  resultOf(runId: string, step: string): Promise<Json | undefined> {
    return this.#runs.change(runId, ({ state }) => state.nodes.get(step)?.result);
  }

  /** Lets a paused run go on. */
  async resumeRun(runId: string, wish: Wish): Promise<void> {
    if (wish.to !== 'finish') this.emit('starting', wish.edited);
    await this.#runs.change(runId, (transition) => resume(transition, wish));
  }

  /** For a case, it cancels them all. Answers with the run that was under way, which may be another of them. */
  async cancelRun(given: string, by?: string): Promise<string> {
    const runId = await this.cases.stop(given, by ?? 'its command');
    if (await this.#isElsewhere(runId))
      await this.store.leaveDecision({ runId, step: WHOLE_RUN, by: by ?? '', granted: false });
    else await this.#runs.change(runId, (transition) => cancel(transition, by));
    return runId;
  }

  async isCancelWaiting(runId: string): Promise<boolean> {
    return (await this.store.decisionsFor(this.#pool)).some((left) => left.runId === runId && left.step === WHOLE_RUN);
  }

  /** Lets a run that takes its steps one at a time go on to its end. */
  async closeRun(runId: string): Promise<void> {
    await this.#runs.change(runId, close);
  }

  /** The steps that an open run was given, as written. Undefined once it has ended: its log has them masked. */
  addedSteps(runId: string): Promise<RunState['added'] | undefined> {
    return this.#runs.change(runId, ({ state }) => state.added);
  }

  /** Answers with the steps that were waiting for this decision. */
  async decide(runId: string, decision: Omit<Decision, 'runId'>): Promise<string[]> {
    if (await this.#isElsewhere(runId))
      return (await decideThroughStore(this.store, { ...decision, runId })) ? [decision.step] : [];
    return (await this.#runs.change(runId, (transition) => approve(transition, decision))) ?? [];
  }

  async addSpans(runId: string, spans: Span[]): Promise<void> {
    await this.#runs.change(runId, (transition) => addSpans(transition, spans));
  }

  /** The steps under way whose app calls through this proxy. */
  async proxyCallers(runId: string, proxy: string): Promise<string[]> {
    return (await this.#runs.change(runId, ({ state }) => callersOf(state, proxy))) ?? [];
  }

  /** The step that a call through a proxy belongs to just now, and the fault that is to be done to it. */
  proxyTurn(runId: string, arrival: Arrival): Promise<ProxyTurn | undefined> {
    return this.#runs.change(runId, (transition) => takeTurn(transition, arrival));
  }

  async addProxiedCall(runId: string, turn: ProxyTurn, call: Call): Promise<void> {
    await this.#runs.change(runId, (transition) => addProxiedCall(transition, turn, call));
  }

  async warn(runId: string, step: string, weakness: Weakness): Promise<void> {
    await this.#runs.change(runId, (transition) => publishWeaknesses(transition, step, [weakness]));
  }

  /** Whether an agent holds a step of a run that this hub has been serving. */
  anyInHand(): Promise<boolean> {
    return this.#runs.anyInHand();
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
        const trouble = this.store.trouble();
        if (trouble && trouble.lastAt - trouble.since > STORE_PATIENCE_MS && this.#pool !== SHARED_POOL) {
          throw new Refusal(
            'hub-lost',
            `The run ${runId} cannot go on. ${trouble.message} Its \`finally\` did not run, or not to its end.`,
            'Clean up what the run left in the systems, free some disk space, and run it again.',
          );
        }
        const stored = await this.#runs.verdictOf(runId);
        if (stored === undefined && !(await this.store.getRun(runId))) {
          throw new Refusal('unknown-run', `There is no run ${runId}.`, 'List the runs to find its id.');
        }
        return stored;
      },
      ({ type }) => type === 'run-ended',
    );
    return ended ?? verdictOf(await this.readLog(runId));
  }

  /** The event by which a setup came to hold. Undefined if it has ended without, or is still at its steps after `waitMs`. */
  async whenHeld(runId: string, waitMs: number, signal?: AbortSignal): Promise<LoggedEvent | undefined> {
    const decides = ({ type }: LoggedEvent): boolean => type === 'run-held' || type === 'run-ended';
    const found = await this.waitFor(
      runId,
      waitMs,
      signal,
      async () => (await this.readLog(runId)).find(decides),
      decides,
    );
    return found?.type === 'run-held' ? found : undefined;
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

  /** What to tell a caller of something thrown. An exception goes to the hub's log, and its text nowhere else. */
  refusalFor(thrown: unknown): Refusal {
    if (thrown instanceof Refusal) return thrown;
    this.#onError(safeStack(thrown));
    return ownFault();
  }

  /** It runs by itself several times a second. */
  sweep(): Promise<void> {
    return this.#sweeper.sweep();
  }

  /** Stops handing out work, and ends the calls that wait. Steps in hand can still be completed. */
  drain(): void {
    this.#closing.abort();
    this.#room.wakeAll();
  }

  async close(): Promise<void> {
    this.drain();
    clearInterval(this.#timer);
    await this.#sweeping;
    await this.cases.idle();
    this.logs.close();
    await this.#runs.idle();
    await this.store.hubs.remove(this.#presence.id).catch(() => {});
    if (this.#pool !== SHARED_POOL) await this.store.removeAgents({ pool: this.#pool }).catch(() => {});
    await this.store.close();
  }

  async #refusalOfRuns(): Promise<Refusal | undefined> {
    if (this.#closing.signal.aborted) return new Refusal('unavailable', 'The hub is stopping.', 'Try again shortly.');
    const most = this.#mostOpenRuns;
    if (most === undefined || (await this.openRuns()) < most) return undefined;
    const hint = "Wait for some to end, or raise the config's `hub.openRuns`.";
    return new Refusal('too-many-runs', `The hub has ${most} open runs, which is its limit.`, hint);
  }

  async #start({ rival, ...given }: RunRequest, requestId?: string, turn?: Turn): Promise<string> {
    if (!rival) return this.#startOne(given, requestId, turn);
    const id = await this.#startOne({ ...given, header: { ...given.header, rival: rival.header.id } }, requestId, turn);
    if (id !== given.header.id) return id;
    attendRivals(given, rival, {
      runs: this.#runs,
      start: (request) => this.#startOne(request),
      waitFor: (runId, look) => this.waitFor(runId, Infinity, undefined, look),
    }).catch((error: unknown) => this.#closing.signal.aborted || this.refusalFor(error));
    return id;
  }

  async #startOne(given: RunRequest, requestId?: string, turn?: Turn): Promise<string> {
    const request = await this.#fromSetups(given);
    this.emit('starting', request);
    // If this process is killed, others know whose run it was.
    await this.#presence.beat();
    const spanWaitMs = this.spanWaitMs && (request.plan.spanWaitMs ?? this.spanWaitMs);
    const start = (): Promise<string> =>
      this.#runs.start({ ...request, plan: { ...request.plan, spanWaitMs } }, requestId, turn);
    return this.logs.around(request, start);
  }

  /** Sessions pass from run to run within the hub, so no caller ever holds them. */
  async #fromSetups(given: RunRequest): Promise<RunRequest> {
    let request = given;
    for (const id of given.setupRuns ?? []) {
      const next = await this.#runs.change(id, (transition, { masker }) =>
        startFrom(transition, request, masker.known()),
      );
      if (!next)
        throw new Refusal(
          'setup-ended',
          `The setup, run ${id}, has already done its \`finally\`: it was cancelled, or no run needed it for an hour.`,
          'Run the suite again.',
        );
      request = next;
    }
    return request;
  }

  /** Whether the run is open in another pool, whose key this hub lacks: its hub is reached through the store. */
  async #isElsewhere(runId: string): Promise<boolean> {
    const run = await this.store.getRun(runId);
    return run?.outcome === 'running' && run.pool !== this.#pool;
  }

  #wake({ offers, ended = [] }: Hint): void {
    for (const { queue, readyAt } of offers) {
      const delay = readyAt - this.#now();
      // A timer may fire a millisecond early, when the offer would not yet be ready.
      if (delay > 0) setTimeout(() => this.#room.wakeOne(queue), delay + 1).unref();
      else this.#room.wakeOne(queue);
    }
    for (const agent of ended) this.#room.wakeOne(queues.agent(agent));
  }
}
