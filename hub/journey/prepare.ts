/** From a checked journey to the runs that it stands for, with inputs, secrets and systems filled in. */
import { randomBytes } from 'node:crypto';
import {
  isNumberText,
  isNumeric,
  type Json,
  type JsonObject,
  numberFrom,
  parseJson,
  textOf,
} from '../../shared/json.ts';
import type { Catalog } from '../../shared/manifest.ts';
import { keepOutOfErrors } from '../../shared/masking/own-errors.ts';
import type { RunOptions } from '../../shared/protocol.ts';
import { entriesOf, type SessionEntries } from '../../shared/session.ts';
import { type Site, siteOf, type System } from '../../shared/system.ts';
import { truncate } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import type { Scope } from '../language/expression.ts';
import type { Moment } from '../language/moment.ts';
import { isGenerated, resolve, resolveInputs } from '../language/template.ts';
import { DEVICE_HINT, onDevices } from './devices.ts';
import { type Journey, loadSetups } from './load.ts';
import { layerStepsOf, outlineOf, type Plan, type RunRequest } from './plan.ts';
import { hasErrors, type Problem, tidy } from './problem.ts';
import type { Project } from './project.ts';
import { systemSchema } from './schema.ts';
import { SourcePart } from './source.ts';
import { readStorageState } from './storage-state.ts';
import { type DeclaredSystem, withoutOutsideKeys } from './systems.ts';
import { parseAt } from './validate.ts';
import type { Variables } from './variables.ts';
import { watchesOf } from './watches.ts';

export interface PrepareOptions {
  catalog: Catalog;
  variables: Variables;
  /** They win over a case's, and are data: a `${…}` in them stays as it is. */
  inputs?: JsonObject;
  build?: string;
  startedBy?: string;
  options?: RunOptions;
  /** Weak checks fail the run. */
  strict?: boolean;
  /** It waits for a person at a failure. */
  debug?: boolean;
  /** The config's. */
  problems?: Problem[];
  /** Which cases are wanted, by their runs' titles and their numbers. */
  only?: (title: string, number: number) => boolean;
  /** From `prepareSetups`. */
  setups?: PlannedRun[];
}

/** Each call makes a new run, with its own id. */
export interface PlannedRun {
  (): RunRequest;
  plan: Plan;
  /** From 1, which is also the number of a journey without cases. */
  case: number;
  /** Those that must hold before it starts, in order. */
  setups: PlannedRun[];
}

export interface Prepared {
  /** One for each case; none if there are errors. */
  runs: PlannedRun[];
  problems: Problem[];
}

export function prepareRuns(journey: Journey, options: PrepareOptions): Prepared {
  const { plan, cases = [undefined] } = journey;
  const { only, inputs } = options;
  const rows = [...cases.entries()].filter(
    ([index, row]) => !only || only(titleOf(plan, row, index, inputs), index + 1),
  );
  const setups = (options.setups ?? []).filter((setup) => journey.setup.includes(setup.plan.file ?? ''));
  const states = new Map<string, SessionEntries>();
  const create = (row: JsonObject | undefined, index: number, found: Problem[]): RunRequest => {
    const request = createRequest(journey, options, row, index, found);
    const sessions = startingSessions(journey, request.systems, states, found);
    if (!sessions) return request;
    return { ...request, sessions, header: { ...request.header, signedIn: [{ actor: 'user', from: 'storageState' }] } };
  };
  // A journey that is left out need not have its secrets.
  const problems = rows.length > 0 ? unsetSettings(journey, options.variables, 'error') : [];
  for (const [index, row] of rows) if (!hasErrors(problems)) create(row, index, problems);
  const hasRival = layerStepsOf(plan.body.steps).some(({ fault }) => fault?.kind === 'rivals');
  const anew = (row: JsonObject | undefined, index: number): RunRequest => ({
    ...create(row, index, []),
    ...(hasRival && { rival: create(row, index, []) }),
  });
  const runs = rows.map(([index, row]) => Object.assign(() => anew(row, index), { plan, case: index + 1, setups }));
  return { runs: hasErrors(problems) ? [] : runs, problems: tidy(problems) };
}

/** For a journey that is run by itself, with its config's setups. Its `inputs` are not theirs. */
export async function prepareAlone(
  journey: Journey,
  project: Project,
  options: Partial<PrepareOptions>,
): Promise<Prepared> {
  const loaded = journey.setup.length > 0 ? await loadSetups(project) : { journeys: [], problems: [] };
  const setups = prepareSetups(loaded.journeys, () => ({ ...project, ...options, inputs: undefined }));
  const own = prepareRuns(journey, { ...project, ...options, setups: setups.runs });
  const problems = [...loaded.problems, ...setups.problems, ...own.problems];
  return { runs: hasErrors(problems) ? [] : own.runs, problems };
}

/** `optionsFor` gives what each is prepared with. */
export function prepareSetups(journeys: Journey[], optionsFor: (journey: Journey) => PrepareOptions): Prepared {
  const all: Prepared = { runs: [], problems: [] };
  for (const journey of journeys) {
    const { runs, problems } = prepareRuns(journey, { ...optionsFor(journey), setups: all.runs });
    all.problems.push(...problems);
    for (const run of runs) all.runs.push(Object.assign(() => asSetup(run()), run));
  }
  return all;
}

function asSetup({ header, options, ...request }: RunRequest): RunRequest {
  return { ...request, header: { ...header, setup: true, quarantine: undefined }, options: { ...options, more: true } };
}

/** The default actor's, from each `storageState`. Other actors are strangers. `read` keeps the files that have been read. */
function startingSessions(
  { signedOut, systems: declared }: Journey,
  systems: System[],
  read: Map<string, SessionEntries>,
  problems: Problem[],
): RunRequest['sessions'] {
  const states = declared.flatMap(({ part }, index) => {
    const system = systems[index];
    const path = system?.settings.storageState;
    if (signedOut || !system || typeof path !== 'string') return [];
    const [key, at] = [`${index} ${path}`, new SourcePart(part.source, problems, [...part.path, 'storageState'])];
    if (!read.has(key)) read.set(key, entriesOf(readStorageState(system, path, at)));
    return Object.entries(read.get(key) ?? {});
  });
  return states.length > 0 ? { user: Object.fromEntries(states) } : undefined;
}

export function unsetSettings({ settings }: Journey, variables: Variables, severity: Problem['severity']): Problem[] {
  // CI systems hand an empty string to a job that has no access to a secret.
  const unset = settings.filter(
    ({ from, name, optional }) => !optional && (from === 'secrets' ? !variables[name] : variables[name] === undefined),
  );
  return unset.map(({ from, name, part }) => ({
    severity,
    code: 'unset',
    message: `\`${from}.${name}\` is ${variables[name] === '' ? 'empty' : 'not set'}.`,
    hint: `Set ${name} in the environment, or in .env beside the config.`,
    place: part.place,
    text: part.source.text,
  }));
}

let lastIdTime = 0;

/** Ids sort by time, and `ref` fits an ERP's 16-character reference. */
function newIdentity(): { id: string; ref: string } {
  lastIdTime = Math.max(Date.now(), lastIdTime + 1);
  const id =
    lastIdTime.toString(36).padStart(9, '0') + randomBytes(5).readUIntBE(0, 5).toString(36).padStart(8, '0').slice(-7);
  return { id, ref: `T${id.slice(1).toUpperCase()}` };
}

function createRequest(
  journey: Journey,
  given: PrepareOptions,
  row: JsonObject | undefined,
  index: number,
  problems: Problem[],
): RunRequest {
  const { plan } = journey;
  const part = new SourcePart(journey.part.source, problems);
  const run = newIdentity();
  const [secrets, env] = (['secrets', 'env'] as const).map((from) => {
    const names = [
      ...journey.settings,
      ...journey.systems.flatMap(({ references }) => references.settings),
      ...journey.granted.map((name) => ({ from: 'secrets', name })),
    ].filter((setting) => setting.from === from);
    return Object.fromEntries(
      names.flatMap(({ name }) => (given.variables[name] === undefined ? [] : [[name, given.variables[name]]])),
    );
  }) as [Record<string, string>, Record<string, string>];
  keepOutOfErrors(secrets, env);
  const names: JsonObject = { secrets, env, run, inputs: {} };
  const seed = randomBytes(16).toString('hex');
  const moment: Moment = {
    seed: `${seed} `,
    asker: 'systems',
    at: Date.now(),
    secrets: () => Object.entries(secrets).map(([name, value]) => [value, name] as const),
    hide(value, name) {
      if (!Object.values(secrets).includes(value))
        secrets[name in secrets ? `${name}.${Object.keys(secrets).length}` : name] = value;
    },
  };
  const scope: Scope = Object.assign((name: string) => names[name] ?? null, { moment });

  const filled = tried(() => resolveInputs({ ...plan.body.inputs, ...row }, scope));
  if (filled.problem !== undefined)
    part.key(row ? 'cases' : 'inputs').error('bad-input', filled.problem, 'Correct the expression.');
  const inputs = (names.inputs = { ...filled.value, ...given.inputs });
  for (const name of filled.value ? journey.inputs : []) {
    const required = plan.body.inputs[name] === null || (row !== undefined && !Object.hasOwn(inputs, name));
    if (!required || Object.hasOwn({ ...row, ...given.inputs }, name)) continue;
    const hint = row
      ? 'Add it to the case, or give it a default under `inputs`.'
      : `Give it with --input ${name}=…, or give it a default.`;
    (row ? part.at('cases', index) : part.key('inputs', name)).error(
      'missing-input',
      `The input \`${name}\` has no value${row ? ` in case ${index + 1}` : ''}.`,
      hint,
    );
  }

  const systems = journey.systems
    .filter(({ used }) => used)
    .map((system) => fillSystem(system, scope, given.catalog, problems));
  const placed = tried(() => onDevices(plan, inputs, systems, given.catalog));
  if (placed.problem !== undefined && !hasErrors(problems))
    (row ? part.at('cases', index) : part.key('inputs')).error('bad-input', placed.problem, DEVICE_HINT);
  const own = placed.value ?? plan;
  const generated = Object.entries({ ...plan.body.inputs, ...row }).flatMap(([name, value]) =>
    isGenerated(value) && !Object.hasOwn(given.inputs ?? {}, name) ? name : [],
  );
  const { intent, tags, owner, file, hash, environment, quarantine } = plan;
  const header = {
    ...run,
    journey: titleOf(plan, row, index, given.inputs),
    intent,
    tags,
    owner,
    file,
    hash,
    environment,
    quarantine,
    build: given.build,
    startedBy: given.startedBy,
    inputs,
    ...(generated.length > 0 && { generated }),
    ...(given.strict && { strict: true }),
    ...(given.debug && { debug: true }),
    traceId: plan.traceparent ? randomBytes(16).toString('hex') : undefined,
    sites: journey.systems.flatMap((system) => siteFor(system, scope) ?? []),
    outline: outlineOf([...own.body.steps, ...own.body.finally]),
  };
  const weaknesses = given.strict
    ? tidy([...(given.problems ?? []), ...journey.part.problems]).flatMap(({ weak, message, hint = '', place }) =>
        weak ? { message, fix: hint, place } : [],
      )
    : undefined;
  const watches = watchesOf(systems, given.catalog);
  return { plan: own, header, systems, watches, secrets, env, seed, options: given.options ?? {}, weaknesses };
}

/** Its `expect` is left out: that is already in the plan, to be filled in for each step. */
export function fillSystem(
  { name, dir, settings, part }: DeclaredSystem,
  scope: Scope,
  catalog: Catalog,
  problems: Problem[],
): System {
  const { expect: _expect, ...rest } = settings;
  const at = new SourcePart(part.source, problems, part.path);
  const { value = {}, problem } = tried(() => resolve(rest, scope) as JsonObject);
  if (problem !== undefined) at.error('bad-system', problem, 'Correct the expression.');
  else if (JSON.stringify(rest).includes('${')) {
    // The message would show the value, which may hold a secret.
    const found: Problem[] = [];
    parseAt(systemSchema(catalog), new SourcePart(part.source, found, part.path), withoutOutsideKeys(value));
    problems.push(
      ...found.map((one) => ({
        ...one,
        message: one.message.replace(/(, not .*|\.)$/s, ', once its values are filled in.'),
      })),
    );
  }
  return { name, dir, settings: value };
}

/** A system that no step names is still a site, since a page may call it; if it cannot be worked out, it is left out. */
function siteFor({ name, dir, settings, used }: Journey['systems'][number], scope: Scope): Site | undefined {
  if (settings.url === undefined && (!used || settings.app === undefined)) return undefined;
  const address = Object.fromEntries(
    Object.entries(settings).filter(([key]) => ['url', 'origins', 'openapi', 'contract'].includes(key)),
  );
  return tried(() => siteOf({ name, dir, settings: resolve(address, scope) as JsonObject })).value;
}

/** From the row as written, so that a case keeps its name, and its history, from run to run. */
function titleOf({ journey }: Plan, row: JsonObject | undefined, index: number, overrides: JsonObject = {}): string {
  if (!row) return journey;
  const cells = Object.entries(row).slice(0, 3);
  const shown = (key: string, value: Json): string =>
    Object.hasOwn(overrides, key) ? '(overridden)' : truncate(textOf(value), 40);
  return `${journey} [${index + 1}: ${cells.map(([key, value]) => `${key}=${shown(key, value)}`).join(', ')}]`;
}

/** Text from the command line takes the type of the input's default. */
export function typedInput(text: string, fallback: Json | undefined): Json {
  if (isNumeric(fallback)) return isNumberText(text) ? numberFrom(text) : text;
  if (typeof fallback === 'boolean') return text === 'true' || (text === 'false' ? false : text);
  return typeof fallback === 'object' && fallback !== null ? (tried(() => parseJson(text)).value ?? text) : text;
}
