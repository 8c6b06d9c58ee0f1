/** From a journey's file, or its text, to a checked plan. */
import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { isObject, type JsonObject, startsWith } from '../../shared/json.ts';
import type { Catalog } from '../../shared/manifest.ts';
import { readCases } from './cases.ts';
import type { Compilation, Surroundings } from './compilation.ts';
import { compileBody, enterJourney } from './compile-steps.ts';
import type { Config } from './config.ts';
import { FILE_LIMITS } from './limits.ts';
import { parseYaml } from './parse-yaml.ts';
import { type Body, layerStepsOf, type Plan } from './plan.ts';
import { fileProblem, hasErrors, type Problem, tidy } from './problem.ts';
import { readSource } from './read-source.ts';
import { tooLarge } from './read-text.ts';
import { inputsOf, References, type Setting } from './references.ts';
import { readBaseline } from './saved-baseline.ts';
import { setupsBefore } from './setup.ts';
import { type Source, SourcePart } from './source.ts';
import { type DeclaredSystem, readObservers } from './systems.ts';
import { watchesOf } from './watches.ts';
import { warnOfJourney } from './weak-journeys.ts';

export interface LoadOptions {
  config: Config;
  catalog: Catalog;
  /** It comes from an MCP client. */
  confined?: boolean;
  /** The steps that an open run already has. */
  earlier?: string[];
}

export interface Journey {
  plan: Plan;
  part: SourcePart;
  /** Those that its steps name, in the plan's order, then the others that it can see. */
  systems: (DeclaredSystem & { used: boolean })[];
  /** The secrets and variables that it cannot run without. */
  settings: Setting[];
  /** Secrets that a client may have left in a system during another run, and so must be known to be hidden. */
  granted: string[];
  /** The inputs that it declares or reads. */
  inputs: string[];
  cases?: JsonObject[];
  /** It starts with no session. */
  signedOut: boolean;
  /** The files of the setups that it starts from. */
  setup: string[];
}

export interface Loaded {
  /** Absent if there are errors. */
  journey?: Journey;
  problems: Problem[];
  /** The files that it was made from. */
  files: string[];
}

export async function loadJourneyFile(file: string, options: LoadOptions): Promise<Loaded> {
  const problems: Problem[] = [];
  return compileSource(file, await readSource(file, problems), options, problems);
}

export interface LoadedSetups extends Omit<Loaded, 'journey'> {
  journeys: Journey[];
}

export async function loadSetups(options: LoadOptions): Promise<LoadedSetups> {
  const all: LoadedSetups = { journeys: [], problems: [], files: [] };
  for (const { file } of options.config.setup) {
    const { journey, problems, files } = await loadJourneyFile(file, options);
    all.problems.push(...problems);
    all.files.push(...files);
    if (journey?.cases)
      new SourcePart(journey.part.source, all.problems)
        .key('cases')
        .error(
          'bad-setup',
          'A setup runs once, so it cannot have `cases`.',
          'Give it a step for each actor, with `use`.',
        );
    else if (journey) all.journeys.push(journey);
  }
  return all;
}

/** `file` is where the text would be: relative paths start from its folder. */
export function loadJourneyText(file: string, text: string, options: LoadOptions): Promise<Loaded> {
  const problems: Problem[] = [];
  if (text.length > FILE_LIMITS.bytes) {
    const { code, message, hint } = tooLarge(text.length, FILE_LIMITS.bytes);
    problems.push(fileProblem(file, code, message, hint));
  }
  return compileSource(
    file,
    hasErrors(problems) ? undefined : parseYaml(file, text.replace(/^\uFEFF/, ''), problems),
    options,
    problems,
  );
}

export function topSurroundings(
  file: string,
  { config, catalog, confined = false, earlier }: LoadOptions,
  problems: Problem[],
): Surroundings {
  const compilation: Compilation = {
    catalog,
    config,
    problems,
    systems: [],
    layers: new Set(),
    settings: [],
    locks: new Set(),
    setup: [],
    files: new Set([file]),
    used: new Map(),
    stepCount: 0,
    layerSteps: [],
  };
  return { compilation, dir: dirname(file), systems: config.systems, actor: 'user', confined, earlier, callers: [] };
}

export async function compileSource(
  file: string,
  source: Source | undefined,
  options: LoadOptions,
  problems: Problem[] = [],
): Promise<Loaded> {
  const top = topSurroundings(file, options, problems);
  const journey = source && (await compileJourney(new SourcePart(source, problems), top));
  return {
    journey: hasErrors(problems) ? undefined : journey,
    problems: tidy(problems),
    files: [...top.compilation.files],
  };
}

async function compileJourney(part: SourcePart, top: Surroundings): Promise<Journey | undefined> {
  const entered = enterJourney(part, top);
  if (!entered) return undefined;
  const { keys, around } = entered;
  const { compilation } = around;
  const { config, catalog } = compilation;
  // A session is reach, which a client's journey has only by the secrets that it is granted.
  const signedOut = around.confined || keys.setup === false;
  if (!signedOut) compilation.setup = setupsBefore(config.setup, part.source.file);
  const declared = Object.keys(keys.inputs ?? {});
  const inputs = inputsOf(part);
  const cases = keys.cases === undefined ? undefined : await readCases(part.at('cases'), around, inputs);
  const columns = [...new Set(cases?.flatMap(Object.keys))];
  const body = await compileBody(
    part,
    keys,
    around,
    keys.cases !== undefined && !cases ? undefined : [...new Set([...declared, ...columns])],
  );
  if (config.inputs && !around.confined) layInputs(body, config.inputs, part, compilation);
  warnOfJourney(compilation);
  for (const system of around.systems.values()) {
    const isReplaced = compilation.systems.some(({ name }) => name === system.name);
    if (!isReplaced && watchesOf([system], catalog).some(({ onlyIfUsed }) => !onlyIfUsed))
      compilation.systems.push(system);
  }
  for (const { layer } of watchesOf(compilation.systems, catalog)) compilation.layers.add(layer);

  // What is watched is part of each run, whether or not a step names it.
  for (const system of around.systems.values())
    if (system.settings.logs !== undefined && !compilation.systems.includes(system)) compilation.systems.push(system);
  const others = [...around.systems.values()].filter((system) => !compilation.systems.includes(system));
  const own = readObservers(part, catalog);
  const observers = catalog.observers.map(({ name, required }) => {
    const settings = mergeSettings(config.observers[name] ?? {}, own[name] ?? {});
    return [name, { settings, required: required(settings) }] as const;
  });
  const plan: Plan = {
    journey: keys.journey ?? '',
    intent: keys.intent,
    tags: keys.tags ?? [],
    owner: keys.owner,
    quarantine: keys.quarantine,
    file: part.source.file,
    hash: createHash('sha256')
      .update(part.source.text || JSON.stringify(part.value))
      .digest('hex'),
    environment: config.environment,
    body,
    timeoutMs: keys.timeout,
    locks: compilation.locks.size > 0 ? [...compilation.locks] : undefined,
    layers: [...compilation.layers],
    observers: Object.fromEntries(observers),
    folder: config.folder,
    configFile: config.file,
    protected: config.protected,
    traceparent: config.traceparent,
    spanWaitMs: config.tracing?.wait,
    baseline: readBaseline(part.source.file, part.value ?? null, [...body.steps, ...body.finally], part.problems),
  };
  const { grants } = config;
  return {
    plan,
    granted: layerStepsOf([...body.steps, ...body.finally]).some(({ confined }) => confined) ? Object.keys(grants) : [],
    part,
    systems: [
      ...compilation.systems.map((system) => ({ ...system, used: true })),
      ...others.map((system) => ({ ...system, used: false })),
    ],
    settings: [...compilation.settings, ...compilation.systems.flatMap(({ references }) => references.settings)],
    inputs,
    cases,
    signedOut,
    setup: compilation.setup.map(({ file }) => file),
  };
}

/** An environment's values take the place of defaults, and the secrets of the one that of the other. */
function layInputs(body: Body, given: SourcePart, journey: SourcePart, compilation: Compilation): void {
  const references = new References({ steps: new Map(), inputs: [] });
  const laid = Object.entries(isObject(given.value) ? given.value : {}).filter(([name]) =>
    Object.hasOwn(body.inputs, name),
  );
  for (const [name] of laid) references.inValue(new SourcePart(given.source, [], [...given.path, name]));
  const isReplaced = ({ part }: Setting): boolean =>
    part.source === journey.source && laid.some(([name]) => startsWith(part.path, ['inputs', name]));
  compilation.settings = [...compilation.settings.filter((setting) => !isReplaced(setting)), ...references.settings];
  body.inputs = { ...body.inputs, ...Object.fromEntries(laid) };
}

/** The journey's settings win, except that lists, such as waivers, add up. */
function mergeSettings(base: JsonObject, own: JsonObject): JsonObject {
  const merged = Object.entries(own).map(([key, value]) => {
    const inherited = base[key];
    return [key, Array.isArray(inherited) && Array.isArray(value) ? [...inherited, ...value] : value] as const;
  });
  return { ...base, ...Object.fromEntries(merged) };
}
