import { userInfo } from 'node:os';
import { hasErrors, type Problem } from '../../hub/journey/problem.ts';
import type { Project, ProjectOptions } from '../../hub/journey/project.ts';
import { attempt } from '../../hub/language/evaluation-error.ts';
import { invalidReport } from '../../hub/report/json.ts';
import { overallOutcome } from '../../hub/verdict/verdict.ts';
import { plural } from '../../shared/text.ts';
import { execute } from '../execute.ts';
import { EXIT } from '../exit-codes.ts';
import type { DataFlags, ProjectFlags, ReportFlags } from '../options.ts';
import { interruption, reserveStdout } from '../process.ts';
import { createReporter, printProblems } from '../reporters.ts';
import type { RunHost } from '../run-host.ts';
import { loadSuite, planRuns, projectOptions, type Suite } from '../suite.ts';

export interface RunFlags extends ProjectFlags, DataFlags, ReportFlags {
  tag?: string[];
  input?: string[];
  workers?: number;
  build?: string;
  hub?: string;
  watch?: boolean;
  headed?: boolean;
  trace?: boolean;
  otlpPort?: number;
}

export function run(paths: string[], flags: RunFlags): Promise<number> {
  return runJourneys(paths, flags, projectOptions(flags));
}

export async function runJourneys(paths: string[], flags: RunFlags, project: ProjectOptions): Promise<number> {
  const signal = interruption('Stopping: `finally` steps still run. Press Ctrl-C again to quit at once.');
  // A journey written in TypeScript may print as it loads.
  if (flags.reporter?.includes('json')) reserveStdout();
  const runner = new Runner(flags, project, signal);
  const files = flags.watch ? new (await import('../watch.ts')).FileWatch() : undefined;
  try {
    for (;;) {
      const suite = await loadSuite(paths, project);
      files?.add(suite.files);
      const code = await runner.run(suite);
      if (files && !signal.aborted) console.error('Watching for changes. Ctrl-C ends it.');
      await files?.next(signal);
      if (!files || signal.aborted) return code;
    }
  } finally {
    files?.close();
    await runner.close();
  }
}

/** The hub, its browsers and the launched systems stay up from one pass of `--watch` to the next. */
class Runner {
  readonly #flags: RunFlags;
  readonly #project: ProjectOptions;
  readonly #signal: AbortSignal;
  #host: RunHost | undefined;
  #stopSystems: (() => Promise<void>) | undefined;

  constructor(flags: RunFlags, project: ProjectOptions, signal: AbortSignal) {
    this.#flags = flags;
    this.#project = project;
    this.#signal = signal;
  }

  async run(suite: Suite): Promise<number> {
    const { tag, input, build, headed, trace, workers = 1 } = this.#flags;
    const signal = this.#signal;
    const startedBy = attempt(() => userInfo().username).value;
    const { runs, projects, problems } = planRuns(suite, {
      tags: tag,
      inputs: input,
      build,
      startedBy,
      options: { headed, trace },
    });
    await printProblems(problems, process.stderr);
    if (hasErrors(problems)) return this.#refuse(problems);
    if (projects.some(({ config }) => config.start.length > 0)) {
      this.#stopSystems ??= await (await import('../launch.ts')).launchSystems(projects, signal);
    }
    const host = (this.#host ??= await this.#openHost(projects[0]));
    const finished = await execute(runs, { host, reporter: await createReporter(this.#flags), workers, signal });
    const unstarted = finished.length < runs.length ? [{ outcome: 'cancelled' } as const] : [];
    return EXIT[overallOutcome([...finished.map(({ verdict }) => verdict), ...unstarted])];
  }

  async close(): Promise<void> {
    await this.#host?.close();
    await this.#stopSystems?.();
  }

  async #openHost(project: Project | undefined): Promise<RunHost> {
    const { hub, data } = this.#flags;
    if (hub !== undefined) return new (await import('../remote-hub.ts')).RemoteHub(hub);
    return (await import('../local-hub.ts')).openLocalHub({
      data,
      project: this.#project,
      settings: project?.config.hub,
      otlpPort: this.#flags.otlpPort ?? project?.config.tracing?.port,
    });
  }

  #refuse(problems: Problem[]): number {
    console.error(`${plural(problems.filter(({ severity }) => severity === 'error').length, 'error')}. Nothing ran.`);
    if (this.#flags.reporter?.includes('json')) reserveStdout().write(invalidReport(problems));
    return EXIT.invalid;
  }
}
