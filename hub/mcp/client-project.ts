/** The project as an MCP client may see and use it. Every journey that a client checks, saves or runs comes this way. */
import { existsSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import type { Json, JsonObject } from '../../shared/json.ts';
import type { LayerManifest } from '../../shared/manifest.ts';
import { Refusal } from '../../shared/refusal.ts';
import { suggest, truncate } from '../../shared/text.ts';
import { watchedDatabases } from '../journey/watches.ts';
import { outsideManifest } from '../journey/compile-layer-step.ts';
import { isInside } from '../journey/confine.ts';
import { findJourneys, JOURNEY_FILE } from '../journey/discover.ts';
import { type Journey, type Loaded, loadJourneyFile, loadJourneyText } from '../journey/load.ts';
import { layerStepsOf } from '../journey/plan.ts';
import { type PlannedRun, prepareAlone, type PrepareOptions } from '../journey/prepare.ts';
import { hasErrors, type Problem } from '../journey/problem.ts';
import { openProject, type Project } from '../journey/project.ts';
import { schemaViolations } from '../language/json-schema.ts';
import type { AgentRecord } from '../store/store.ts';
import type { Services } from './tool.ts';

export interface ShownProblem extends Pick<Problem, 'severity' | 'code' | 'message' | 'hint'> {
  file?: string;
  line: number;
  column: number;
}

export interface JourneyChoice {
  path?: string;
  source?: string;
}

const PROBLEMS = 20;

export class ClientProject {
  readonly project: Project;
  readonly agents: AgentRecord[];

  private constructor(project: Project, agents: AgentRecord[]) {
    this.project = project;
    this.agents = agents;
  }

  /** The config is read anew for each call, so that a person's change to it needs no restart. */
  static async open({ hub, project: options }: Services): Promise<ClientProject> {
    const [project, agents] = await Promise.all([openProject(options), hub.roster.present()]);
    const layers = [...project.catalog.layers, ...registeredLayers(agents)];
    const opened = new ClientProject({ ...project, catalog: { ...project.catalog, layers } }, agents);
    if (hasErrors(project.problems)) throw opened.refusal(project.problems, 'invalid-config');
    return opened;
  }

  /** Where text that has no file is taken to lie. */
  get unsavedFile(): string {
    return join(this.project.config.folder, 'source');
  }

  /** The systems that footprints could be taken of, by whether they are. */
  get databases(): { watched: string[]; unwatched: string[] } {
    const { config, catalog } = this.project;
    const watchable = [...config.systems.values()].filter(({ settings }) =>
      catalog.layers.some(({ system }) => system?.watch && system.fits(settings) && !system.watch(settings)?.messages),
    );
    const watched = watchedDatabases(watchable, catalog).map(({ system }) => system);
    return { watched, unwatched: watchable.map(({ name }) => name).filter((name) => !watched.includes(name)) };
  }

  journeyPaths(): string[] {
    const { config } = this.project;
    const files = existsSync(config.folder) ? findJourneys(config.folder) : [];
    return files.filter((file) => isInside(config, file)).map((file) => this.pathOf(file));
  }

  pathOf(file: string): string {
    return relative(this.project.config.folder, file).replaceAll(sep, '/');
  }

  /** The file for a path, which need not exist yet. */
  fileFor(path: string): string {
    const file = resolve(this.project.config.folder, path);
    if (path.includes('\0') || !isInside(this.project.config, file))
      throw new Refusal('confined', 'The path is hidden, a config, or outside the journeys folder.', 'Give another.');
    if (!JOURNEY_FILE.test(file))
      throw new Refusal('not-a-journey', `${path} is not a journey file.`, 'Its name must end in .journey.yaml.');
    return file;
  }

  journeyFile(path: string): string {
    const file = this.fileFor(path);
    if (!existsSync(file))
      throw new Refusal('no-file', `There is no journey ${path}.`, suggest(path, this.journeyPaths()));
    return file;
  }

  /** A file is as confined as it says; text from a client always is. */
  async load({ path, source }: JourneyChoice, earlier?: string[]): Promise<Loaded> {
    if (source !== undefined) {
      const file = path === undefined ? this.unsavedFile : this.fileFor(path);
      return loadJourneyText(file, source, { ...this.project, confined: true, earlier });
    }
    if (path === undefined) throw new Refusal('bad-arguments', 'Which journey?', 'Give `path` or `source`.');
    return loadJourneyFile(this.journeyFile(path), this.project);
  }

  /** One run for each case. */
  async prepare({ journey, problems }: Loaded, options: Partial<PrepareOptions>): Promise<PlannedRun[]> {
    if (!journey) throw this.refusal(problems);
    if (options.inputs && Object.keys(options.inputs).length > 0) this.#holdToSystems(journey, options.inputs);
    const prepared = await prepareAlone(journey, this.project, options);
    // A client has no command line.
    const reworded = (one: Problem): Problem =>
      one.code === 'missing-input' ? { ...one, hint: 'Give it in `inputs`.' } : one;
    if (hasErrors(prepared.problems)) throw this.refusal(prepared.problems.map(reworded));
    return prepared.runs;
  }

  show(problems: Problem[]): ShownProblem[] {
    const worstFirst = problems.toSorted((a, b) => a.severity.localeCompare(b.severity));
    return worstFirst.slice(0, PROBLEMS).map(({ severity, code, message, hint, place: { file, line, column } }) => {
      const open = isInside(this.project.config, file);
      // A message may quote its file, and a config holds credentials.
      const words =
        open || code === 'unset'
          ? { message: truncate(message, 400), hint }
          : { message: 'This file has a problem.', hint: 'Ask a person to run `throughline check`.' };
      return {
        severity,
        code,
        file: file === this.unsavedFile ? undefined : this.pathOf(file),
        line,
        column,
        ...words,
      };
    });
  }

  refusal(problems: Problem[], code = 'invalid-journey'): Refusal {
    const lines = this.show(problems).map(({ file, line, message, hint = '', code: kind }) =>
      [file, `line ${line}:`, message, hint, `[${kind}]`].filter(Boolean).join(' '),
    );
    return new Refusal(code, `Nothing was done.\n${lines.join('\n')}`, 'Put these right, and try again.');
  }

  /** With a client's inputs, even a person's journey is confined, since an input could name any address or file. */
  #holdToSystems({ plan, systems, inputs: known }: Journey, inputs: JsonObject): void {
    const unknown = Object.keys(inputs).find((name) => !known.includes(name));
    if (unknown !== undefined)
      throw new Refusal('unknown-input', `The journey has no input \`${unknown}\`.`, suggest(unknown, known));
    const steps = layerStepsOf([...plan.body.steps, ...plan.body.finally]);
    const steered = systems.find(({ used, references }) => used && references.readsInputs);
    const runsCode = steps.some((step) => step.runsCode);
    if (steered || runsCode) {
      const why = steered ? `takes the settings of \`${steered.name}\` from its inputs` : 'runs code';
      throw new Refusal('confined', `This journey ${why}, so a client cannot set its inputs.`, 'Run it without them.');
    }
    for (const step of steps) step.confined = true;
  }
}

/** The `x-` layers of the agents that are here, so that a step that does not fit is refused before the run. */
function registeredLayers(agents: AgentRecord[]): LayerManifest[] {
  const layers = agents.flatMap((agent) => agent.layers).filter(({ name }) => name.startsWith('x-'));
  return [...new Map(layers.map(({ name, input }) => [name, input as Json | undefined]))].map(([name, schema]) => ({
    ...outsideManifest(name),
    input: z.unknown().superRefine((value, context) => {
      // What holds an expression is checked once it is filled in, when the step is claimed.
      if (!schema || JSON.stringify(value ?? null).includes('${')) return;
      for (const misfit of schemaViolations(schema, (value ?? null) as Json))
        context.addIssue({ code: 'custom', message: `does not fit its agent's schema: ${misfit}` });
    }),
  }));
}
