import { userInfo } from 'node:os';
import type { PlannedRun } from '../../hub/journey/prepare.ts';
import { hasErrors, type Problem } from '../../hub/journey/problem.ts';
import type { Project, ProjectOptions } from '../../hub/journey/project.ts';
import { invalidReport } from '../../hub/report/json.ts';
import type { Reporter } from '../../hub/report/reporter.ts';
import type { ShardName } from '../../hub/report/shard-file.ts';
import { Refusal } from '../../shared/refusal.ts';
import { plural } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { execute } from '../host/execute.ts';
import type { Host } from '../host/host.ts';
import { lastFailed, noteResults } from '../host/last-failed.ts';
import { mayRetry } from '../host/retries.ts';
import { partOf, sharedFlags } from '../host/shards.ts';
import { type PlannedRuns, planRuns, type Suite } from '../host/suite.ts';
import type { ChoiceFlags } from './choice-flags.ts';
import { EXIT, exitCodeOf } from './exit-codes.ts';
import type { DataFlags, ProjectFlags, ReportFlags } from './options.ts';
import { reserveStdout } from './process.ts';
import { createReporter, printProblems, shardReporter } from './reporters.ts';

export interface RunFlags extends ProjectFlags, DataFlags, ReportFlags, ChoiceFlags {
  tag?: string[];
  input?: string[];
  workers?: number;
  build?: string;
  hub?: string;
  strict?: boolean;
  watch?: boolean;
  debug?: boolean;
  headed?: boolean;
  trace?: boolean;
  otlpPort?: number;
}

interface Ready {
  runs: PlannedRun[];
  shard?: ShardName;
  host: Host;
}

/** The hub, its browsers and the launched systems stay up from one pass of `--watch` or `monitor` to the next. */
export class Runner {
  readonly #flags: RunFlags;
  readonly #project: ProjectOptions;
  readonly #signal: AbortSignal;
  #host: Host | undefined;

  constructor(flags: RunFlags, project: ProjectOptions, signal: AbortSignal) {
    this.#flags = flags;
    this.#project = project;
    this.#signal = signal;
  }

  /** Whether the suite could run. If not, its problems have been printed. */
  async accepts(suite: Suite): Promise<boolean> {
    const { problems } = this.plan(suite);
    if (hasErrors(problems)) await printProblems(problems, process.stderr);
    return !hasErrors(problems);
  }

  /** Brings up the systems and the hub for a suite. Undefined if it cannot run, when its problems have been reported. */
  async prepare(suite: Suite): Promise<Ready | undefined> {
    const { runs: all, projects, problems } = this.plan(suite);
    await printProblems(problems, process.stderr);
    if (hasErrors(problems)) return this.#refuse(problems);
    const { runs, shard } = this.#choose(all);
    return { runs, shard, host: await this.launch(runs.length > 0 ? projects : []) };
  }

  /** Brings up the hub, and what these configs ask for. */
  async launch(projects: Project[]): Promise<Host> {
    const host = (this.#host ??= await this.#openHost(projects[0]));
    await host.prepare(projects, { signal: this.#signal });
    return host;
  }

  async run(suite: Suite, listeners: Reporter[] = [], signal: AbortSignal = this.#signal): Promise<number> {
    const { workers = 1, retries, maxFailures, failOnFlaky, data } = this.#flags;
    let unreported = false;
    const ready = await this.prepare(suite);
    if (!ready) return EXIT.invalid;
    const { runs, host, shard } = ready;
    if (retries && runs.some(({ plan }) => !mayRetry(plan)))
      console.error('A journey whose steps need approval, or are not finished, is not retried.');
    const more = [...listeners, ...(shard ? [await shardReporter(this.#flags, shard)] : [])];
    const reporter = await createReporter(this.#flags, more, () => (unreported = true));
    const { outcome, passed } = await execute(runs, {
      host,
      reporter,
      workers,
      retries,
      maxFailures,
      failOnFlaky,
      signal,
    });
    const { problem } = tried(() => noteResults(data, passed));
    if (problem !== undefined) console.error(`What failed cannot be noted for --last-failed: ${problem}`);
    return exitCodeOf(outcome, unreported);
  }

  async close(): Promise<void> {
    await this.#host?.close();
  }

  plan(suite: Suite): PlannedRuns {
    const { tag, input, build, headed, trace, watch, strict, debug, grep } = this.#flags;
    const startedBy = tried(() => userInfo().username).value;
    return planRuns(suite, {
      tags: tag,
      inputs: input,
      grep,
      case: this.#flags.case,
      build,
      startedBy,
      strict,
      debug,
      options: { headed, trace, more: watch, snapshots: debug },
    });
  }

  /** A shard is cut before `--last-failed` is asked, since each machine knows only of its own failures. */
  #choose(all: PlannedRun[]): Omit<Ready, 'host'> {
    const { repeat = 1, shard, lastFailed: onlyFailed, data } = this.#flags;
    const repeated = all.flatMap((run) => Array.from({ length: repeat }, () => run));
    const part = shard && partOf(repeated, shard);
    const own = part?.runs ?? repeated;
    const runs = onlyFailed ? lastFailed(data, own) : own;
    if (all.length === 0)
      throw new Refusal(
        'no-journeys',
        'No journey here runs by itself.',
        'Name one, and give its inputs with --input.',
      );
    if (own.length === 0) console.error('This shard is empty: there are more shards than runs.');
    else if (runs.length === 0) console.error('None of these failed the last time.');
    return { runs, shard: shard && part && { ...shard, suite: part.suite, flags: sharedFlags(this.#flags) } };
  }

  async #openHost(project: Project | undefined): Promise<Host> {
    const { hub, data } = this.#flags;
    if (hub !== undefined) return new (await import('../host/remote-hub.ts')).RemoteHub(hub);
    return (await import('../host/local-host.ts')).openLocalHost({
      data,
      project: this.#project,
      config: project?.config,
      otlpPort: this.#flags.otlpPort,
    });
  }

  #refuse(problems: Problem[]): undefined {
    console.error(`${plural(problems.filter(({ severity }) => severity === 'error').length, 'error')}. Nothing ran.`);
    if (this.#flags.reporter?.includes('json')) reserveStdout().write(invalidReport(problems));
  }
}
