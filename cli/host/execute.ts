import { type FinishedRun, lightened } from '../../hub/engine/finished-run.ts';
import { Setups } from '../../hub/engine/setups.ts';
import type { Plan } from '../../hub/journey/plan.ts';
import type { PlannedRun } from '../../hub/journey/prepare.ts';
import type { Reporter } from '../../hub/report/reporter.ts';
import { isExcused } from '../../hub/report/standing.ts';
import { suiteOutcome, type SuiteResult } from '../../hub/report/suite-result.ts';
import { overallOutcome } from '../../hub/verdict/verdict.ts';
import type { LoggedEvent } from '../../shared/events.ts';
import { Refusal } from '../../shared/refusal.ts';
import { plural } from '../../shared/text.ts';
import type { Host } from './host.ts';
import { Queue } from './queue.ts';
import { hasFailed, lastOf, mayRetry } from './retries.ts';

export interface Execution {
  host: Host;
  reporter: Required<Reporter>;
  workers: number;
  retries?: number;
  /** No more runs start once this many have failed. Those under way go on to their end. */
  maxFailures?: number;
  failOnFlaky?: boolean;
  /** Cancels the runs under way, and starts no more. */
  signal?: AbortSignal;
}

export interface Executed extends SuiteResult {
  /** Lightened, with the setups first. */
  runs: FinishedRun[];
  /** For each that came to a result, or that failures kept from starting. Of one that was repeated: whether it always did. */
  passed: Map<PlannedRun, boolean>;
}

/** If a run cannot be started or followed, the others are still reported, and then that is thrown. */
export function execute(runs: PlannedRun[], execution: Execution): Promise<Executed> {
  return new Executor(runs, execution).execute();
}

class Executor {
  readonly #runs: PlannedRun[];
  readonly #options: Execution;
  readonly #finished: FinishedRun[] = [];
  readonly #passed = new Map<PlannedRun, boolean>();
  readonly #thrown: unknown[] = [];
  /** The cases of a journey share its plan. An operator who cancels one of them cancels them all. */
  readonly #cancelled = new Set<Plan>();
  readonly #underWay = new Map<AbortController, Plan>();
  readonly #setups: Setups;
  readonly #setupRuns: FinishedRun[] = [];
  #started = 0;
  #failures = 0;
  #blocked = 0;

  constructor(runs: PlannedRun[], options: Execution) {
    const { host, signal, reporter } = options;
    this.#runs = runs;
    this.#options = options;
    this.#setups = new Setups({ run: host.run, signal, onEvents: reporter.events });
  }

  async execute(): Promise<Executed> {
    const { reporter, signal } = this.#options;
    const startedAt = Date.now();
    const keep = (error: unknown): void => void this.#thrown.push(error);
    const cancelAll = (): void => this.#underWay.forEach((_, cancel) => cancel.abort());
    signal?.addEventListener('abort', cancelAll);
    reporter.begin(this.#runs.length);
    await this.#runAll().catch(keep);
    await this.#setups.end((run) => this.#setupEnded(run)).catch(keep);
    signal?.removeEventListener('abort', cancelAll);
    const runs = [...this.#setupRuns, ...this.#finished.filter(Boolean)];
    const result = { ...this.#resultOf(runs), durationMs: Date.now() - startedAt };
    if (runs.length > 0 || this.#thrown.length === 0) await reporter.end(runs, result);
    if (this.#thrown.length > 0) throw this.#thrown[0];
    return { ...result, runs, passed: this.#passed };
  }

  async #runAll(): Promise<void> {
    const queue = new Queue();
    const told = new Set<FinishedRun>();
    for (const [index, planned] of this.#runs.entries()) {
      if (this.#isOver()) break;
      const failed = await this.#setups.begin(planned.setups);
      if (failed && !told.has(failed)) await this.#setupEnded(failed);
      if (failed) told.add(failed);
      else queue.add(planned.plan.locks, () => this.#runOne(planned, index));
      if (!failed || !hasFailed(failed.verdict)) continue;
      this.#blocked++;
      this.#passed.set(planned, false);
    }
    await queue.run(
      this.#options.workers,
      () => this.#isOver(),
      (error) => this.#thrown.push(error),
    );
    if (!this.#hasFailedEnough()) return;
    for (const planned of this.#runs) if (!this.#passed.has(planned)) this.#passed.set(planned, false);
  }

  async #setupEnded(run: FinishedRun): Promise<void> {
    this.#setupRuns.push(lightened(run));
    await this.#options.reporter.runEnded(run);
  }

  #isOver(): boolean {
    return this.#options.signal?.aborted === true || this.#hasFailedEnough() || this.#thrown.some(isHubGone);
  }

  #hasFailedEnough(): boolean {
    return this.#failures >= (this.#options.maxFailures ?? Infinity);
  }

  async #runOne(planned: PlannedRun, index: number): Promise<void> {
    const { reporter, retries = 0 } = this.#options;
    const { plan } = planned;
    if (this.#cancelled.has(plan)) return;
    this.#started++;
    const tries = [await this.#try(planned)];
    const isWorthAnother = ({ verdict }: FinishedRun): boolean =>
      tries.length <= retries && hasFailed(verdict) && mayRetry(plan) && !this.#cancelled.has(plan) && !this.#isOver();
    for (let last; (last = tries.at(-1)) && isWorthAnother(last);) {
      await reporter.runRetried(last);
      // A retry that cannot start must not take the failure with it.
      const next = await this.#try(planned).catch((error: unknown) => void this.#thrown.push(error));
      if (!next) break;
      tries.push(next);
    }
    const run = (this.#finished[index] = lastOf(tries));
    const { verdict } = run;
    if (hasFailed(verdict) && !isExcused(verdict)) this.#failures++;
    if (verdict.outcome !== 'cancelled')
      this.#passed.set(planned, verdict.outcome === 'passed' && this.#passed.get(planned) !== false);
    await reporter.runEnded(run);
  }

  async #try(planned: PlannedRun): Promise<FinishedRun> {
    const { host, reporter, workers, signal } = this.#options;
    const created = this.#setups.after(planned.setups, planned());
    const more = this.#started + workers <= this.#runs.length;
    const request = more ? { ...created, options: { ...created.options, more } } : created;
    const follow = (events: LoggedEvent[]): void => {
      if (events.some(isCancel)) this.#cancel(planned.plan);
      reporter.events(request.header.id, events);
    };
    const cancel = new AbortController();
    if (signal?.aborted) cancel.abort();
    this.#underWay.set(cancel, planned.plan);
    const run = await host.run(request, follow, cancel.signal).finally(() => this.#underWay.delete(cancel));
    if (run.cancelMissed) this.#cancel(planned.plan);
    return lightened(run);
  }

  #cancel(plan: Plan): void {
    this.#cancelled.add(plan);
    for (const [cancel, its] of this.#underWay) if (its === plan) cancel.abort();
  }

  #resultOf(runs: FinishedRun[]): SuiteResult {
    const { failOnFlaky } = this.#options;
    const verdicts = runs.map(({ verdict }) => verdict);
    const outcomes = runs.length > 0 ? [{ outcome: suiteOutcome(verdicts, failOnFlaky) }] : [];
    const left = this.#runs.length - this.#finished.filter(Boolean).length - this.#blocked;
    const why = this.#hasFailedEnough() ? `, after ${plural(this.#failures, 'failure')} (--max-failures)` : '';
    const gap = (count: number, reason: string): string[] =>
      count > 0 ? [`${plural(count, 'run was', 'runs were')} not started${reason}.`] : [];
    const gaps = [...gap(this.#blocked, ', since the setup did not pass'), ...gap(left, why)];
    return { outcome: overallOutcome([...outcomes, { outcome: gaps[0] ? 'cancelled' : 'passed' }]), gaps };
  }
}

function isCancel(event: LoggedEvent): boolean {
  return event.type === 'cancel-noted' || (event.type === 'run-stopped' && event.reason === 'cancelled');
}

/** Each further run would only wait as long, to the same end. */
function isHubGone(error: unknown): boolean {
  return (
    error instanceof Refusal &&
    ['hub-lost', 'unavailable', 'no-token', 'not-allowed', 'setup-ended'].includes(error.code)
  );
}
