import * as z from 'zod';
import { isObject, type Json, type JsonObject, toJson, valueAt } from '../../../shared/json.ts';
import type { LayerManifest, Offering } from '../../../shared/manifest.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { siteOf } from '../../../shared/system.ts';
import { suggest, truncate } from '../../../shared/text.ts';
import { watchedDatabases } from '../../journey/watches.ts';
import { fillSystem } from '../../journey/prepare.ts';
import type { Problem } from '../../journey/problem.ts';
import type { Project } from '../../journey/project.ts';
import type { DeclaredSystem } from '../../journey/systems.ts';
import { OPERATORS } from '../../language/pattern.ts';
import { configMasker } from '../../run/conceal.ts';
import { anyObject, DATA_NOTICE } from '../brief.ts';
import { ClientProject } from '../client-project.ts';
import { filterOf } from '../filter.ts';
import { defineTool, READS, type Services } from '../tool.ts';

/** In characters: how much of a system is shown in the overview, and when it is asked for. */
const OVERVIEW_SIZE = 1500;
const PAGE_SIZE = 4000;
const LINE_SIZE = 800;

interface Listing {
  size: number;
  offset?: number;
  filter?: string;
}

const LANGUAGE = `A journey is YAML: { journey: NAME, intent, inputs, steps, agree, finally }.
A step has an id and one layer key: { id: order, LAYER: INPUT, expect: PATTERN }. Other step keys: system (where several fit), actor, assert (bare CEL, over \`result\`), eventually: 5s and holds: 2s (reads only), under, timeout, if, each (gives \${item}), session: { headers }. In place of a layer: use: FILE with \`with\`, or parallel: [steps].
Cookies carry over between steps and layers. After a failure writes are skipped, and reads still run.
"\${…}" is CEL over earlier steps by id, inputs and run.ref; always quote it. Extra functions: minor(cents, 'EUR'), decimal, sum, base64, extract(text, regex).
expect matches objects by the keys given, and lists in full. Operators: ${Object.keys(OPERATORS).join(' ')}.
agree: { amount: { as: money, values: ["\${a.total}", "\${b.row.total}"] } } compares a fact across steps, as money, number, date, instant, text or exact.
Where footprints are taken, a step can check its rows: wrote: { TABLE: { inserted: [{ column: value }] } }; later steps read "\${ID.wrote.TABLE.inserted[0].column}".
To replay, put \${run.ref} in every name that must be unique, and take ids from earlier steps, never by copying.
Confirm each write from another layer. You can reach only the systems below. Send a secret that one lists as "\${secrets.NAME}", unchanged, as a value in a step's input.`;

export const describe = defineTool({
  name: 'describe',
  audience: 'client',
  description: 'Start here: the journey language, the agents, and the systems with their endpoints, tables or tools.',
  input: z.object({
    system: z.string().optional().describe('More of one system'),
    layer: z.string().optional().describe("Or a layer's keys, with examples"),
    filter: z.string().optional().describe('These names in full: a, b'),
    offset: z.int().min(0).default(0),
  }),
  output: z.looseObject({
    language: z.string().optional(),
    layers: anyObject.optional(),
    systems: z.array(anyObject).optional(),
    agents: z.array(anyObject).optional(),
  }),
  annotations: READS,
  async call({ system, layer, filter, offset }, context) {
    const { project, agents } = await ClientProject.open(context);
    const { catalog, config } = project;
    if (layer !== undefined) {
      const registered = agents.flatMap(({ layers }) => layers).findLast(({ name, input }) => name === layer && input);
      const manifest = named('layer', layer, catalog.layers);
      const { usage, examples } = context.guides?.[layer] ?? {};
      return { layers: { [layer]: registered ?? { usage, examples, input: inputOf(manifest, filter) } } };
    }
    const declared = [...config.systems.values()];
    // A system that did not start shows as one that cannot be reached.
    await context.launch?.(project).catch(() => {});
    if (system !== undefined || filter !== undefined) {
      const asked = system === undefined ? declared : [named('system', system, declared)];
      const listing = { size: PAGE_SIZE, offset, filter };
      return {
        systems: await Promise.all(asked.map((one) => describeSystem(one, project, context, listing))),
        notice: DATA_NOTICE,
      };
    }
    const usable = catalog.layers.filter(({ runsCode }) => !runsCode);
    const usage = ({ name, summary }: (typeof usable)[number]): string =>
      context.guides?.[name]?.usage ?? (summary || 'Call describe with this `layer`.');
    return {
      language: LANGUAGE,
      layers: Object.fromEntries(usable.map((one) => [one.name, usage(one)])),
      systems: await Promise.all(declared.map((one) => describeSystem(one, project, context, { size: OVERVIEW_SIZE }))),
      agents: [
        ...new Map(agents.map(({ name, layers }) => [name, { name, layers: layers.map((one) => one.name) }])).values(),
      ],
      environment: config.environment,
      next: declared.length === 0 ? 'No system is configured. Ask a person to run `throughline init URL`.' : undefined,
      notice: DATA_NOTICE,
    };
  },
});

function named<Item extends { name: string }>(what: string, name: string, items: readonly Item[]): Item {
  const found = items.find((item) => item.name === name);
  const names = items.map((item) => item.name);
  if (!found) throw new Refusal(`unknown-${what}`, `There is no ${what} \`${name}\`.`, suggest(name, names));
  return found;
}

/** None of its settings is shown, beyond where it is. */
async function describeSystem(
  declared: DeclaredSystem,
  { catalog, config, variables }: Project,
  { guides }: Services,
  listing: Listing,
): Promise<object> {
  const { name, references } = declared;
  const layers = catalog.layers.filter(({ system }) => system?.fits(declared.settings)).map((layer) => layer.name);
  const granted = Object.keys(config.grants).filter((secret) => config.grants[secret]?.includes(name));
  const footprints = watchedDatabases([declared], catalog).length > 0 || undefined;
  const facts = { name, layers, secrets: granted.length > 0 ? granted : undefined, footprints };

  const values: Record<string, Record<string, string>> = { secrets: {}, env: {} };
  for (const { from, name: key } of references.settings)
    if (variables[key]) values[from] = { ...values[from], [key]: variables[key] };
  const problems: Problem[] = [];
  const system = fillSystem(declared, (from) => (values[from] as JsonObject | undefined) ?? {}, catalog, problems);
  if (problems.length > 0) return { ...facts, problem: 'Its settings are incomplete; `throughline check` says why.' };

  const masker = configMasker({ secrets: values.secrets ?? {}, env: values.env ?? {}, systems: [system] });
  const site = system.settings.url === undefined ? undefined : siteOf(system);
  const address = site && { url: masker.text(site.url.replace(/[?#].*/, '')), origins: site.origins };
  try {
    const all = (await Promise.all(layers.map(async (layer) => guides?.[layer]?.offers?.(system) ?? []))).flat();
    const shown = (text: string): string => truncate(masker.text(text), LINE_SIZE);
    // Masked before they are filtered, or a filter could spell out a secret.
    const offerings = all.map((one) => ({ name: shown(one.name), line: shown(one.line) }));
    return { ...facts, ...address, ...listed(offerings, listing) };
  } catch {
    // The error may quote the system's settings, or a file outside the folder.
    return { ...facts, ...address, problem: 'It could not be listed; `throughline doctor` says why.' };
  }
}

/** In full where that is short or was asked for, and otherwise by name. */
function listed(all: Offering[], { size, offset = 0, filter }: Listing): object {
  const exact = new Set(filter?.split(/[,|]/).map((part) => part.trim().toLowerCase()));
  // A whole name means that one, and only a text that is in no name is looked for in the rest.
  const wanted = (part: string): Offering[] =>
    [
      all.filter(({ name }) => name.toLowerCase() === part),
      all.filter(({ name }) => filterOf(part)(name)),
      all.filter(({ line }) => filterOf(part)(line)),
    ].find((found) => found.length > 0) ?? [];
  const chosen = filter === undefined ? all : [...new Set([...exact].filter(Boolean).flatMap(wanted))];
  const inFull = filter !== undefined || chosen.reduce((sum, { line }) => sum + line.length, 0) <= size;
  let room = size;
  const offers = chosen
    .slice(offset)
    .map(({ name, line }) => (inFull ? line : name))
    .filter((text) => (room -= text.length + 3) >= 0);
  return {
    offers,
    nextOffset: offset + offers.length < chosen.length ? offset + offers.length : undefined,
    more: inFull ? undefined : '`filter` gives any of these in full.',
  };
}

/** Each key with what it is for. The keys that a filter names come with their own keys. */
function inputOf({ input }: LayerManifest, filter: string | undefined): Json {
  const whole = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }) as JsonObject;
  const holds = filterOf(filter);
  const outline = ({ type = 'object', items, properties }: JsonObject): Json => {
    if (isObject(items)) return { type, items: outline(items) };
    const keys = Object.entries(isObject(properties) ? properties : {}).filter(([key]) => holds(key));
    const told = keys.map(([key, part]): [string, Json] => [
      key,
      filter === undefined ? toJson({ description: valueAt(part, ['description']) }) : keysOf(part),
    ]);
    return { type, properties: Object.fromEntries(told) };
  };
  return outline(whole);
}

/** A schema without those of the objects within its objects. */
function keysOf(schema: Json, depth = 0): Json {
  if (!isObject(schema)) return schema;
  const { description, type, enum: values, const: only, required, anyOf, properties } = schema;
  const forms = depth === 0 && Array.isArray(anyOf) ? anyOf.map((form) => keysOf(form)) : undefined;
  const keys = depth === 0 && isObject(properties) ? Object.entries(properties) : [];
  const inner = keys.length > 0 ? Object.fromEntries(keys.map(([key, part]) => [key, keysOf(part, 1)])) : undefined;
  return toJson({ description, type, enum: values, const: only, required, anyOf: forms, properties: inner });
}
