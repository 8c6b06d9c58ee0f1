import * as z from 'zod';
import type { JsonObject } from '../../../shared/json.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { siteOf } from '../../../shared/system.ts';
import { suggest, truncate } from '../../../shared/text.ts';
import { fillSystem } from '../../journey/prepare.ts';
import type { Problem } from '../../journey/problem.ts';
import type { Project } from '../../journey/project.ts';
import type { DeclaredSystem } from '../../journey/systems.ts';
import { OPERATORS } from '../../language/pattern.ts';
import { configMasker } from '../../run/conceal.ts';
import { anyObject, DATA_NOTICE } from '../brief.ts';
import { ClientProject } from '../client-project.ts';
import { defineTool, READS, type Services } from '../tool.ts';

const OVERVIEW_LINES = 25;
const PAGE_LINES = 100;

const LANGUAGE = `A journey is YAML: { journey: NAME, intent, inputs, steps, agree, finally }.
A step has an id and one layer key: { id: order, LAYER: INPUT, expect: PATTERN }. Other step keys: system (where several fit), actor, assert (bare CEL, over \`result\`), eventually: 5s and holds: 2s (reads only), under, timeout, if, each (gives \${item}), session: { headers }. In place of a layer: use: FILE with \`with\`, or parallel: [steps].
Cookies carry over between steps and layers. After a failure writes are skipped, and reads still run.
"\${…}" is CEL over earlier steps by id, inputs and run.ref; always quote it. Extra functions: minor(cents, 'EUR'), decimal, sum, base64, extract(text, regex).
expect matches objects by the keys given, and lists in full. Operators: ${Object.keys(OPERATORS).join(' ')}.
agree: { amount: { as: money, values: ["\${a.total}", "\${b.row.total}"] } } compares a fact across steps, as money, number, date, instant, text or exact.
Confirm each write from another layer. You can reach only the systems below. Send a secret that one lists as "\${secrets.NAME}", unchanged, as a value in a step's input.`;

export const describe = defineTool({
  name: 'describe',
  audience: 'client',
  description:
    'Start here: the journey language, the systems with their endpoints, tables and entities, and the agents.',
  input: z.object({
    system: z.string().optional().describe('More of one system'),
    layer: z.string().optional().describe("Or a layer's whole input schema"),
    offset: z.int().min(0).default(0),
  }),
  output: z.looseObject({
    language: z.string().optional(),
    layers: anyObject.optional(),
    systems: z.array(anyObject).optional(),
    agents: z.array(anyObject).optional(),
  }),
  annotations: READS,
  async call({ system, layer, offset }, context) {
    const { project, agents } = await ClientProject.open(context);
    const { catalog, config } = project;
    if (layer !== undefined) {
      const registered = agents.flatMap(({ layers }) => layers).findLast(({ name, input }) => name === layer && input);
      const { input } = named('layer', layer, catalog.layers);
      const schema = (): object => z.toJSONSchema(input, { io: 'input', unrepresentable: 'any', reused: 'ref' });
      return { layers: { [layer]: registered ?? { input: schema() } } };
    }
    const declared = [...config.systems.values()];
    // A system that did not start shows as one that cannot be reached.
    await context.launch?.(project).catch(() => {});
    if (system !== undefined) {
      const one = await describeSystem(named('system', system, declared), project, context, offset, PAGE_LINES);
      return { systems: [one], notice: DATA_NOTICE };
    }
    const usable = catalog.layers.filter(({ runsCode }) => !runsCode);
    const usage = ({ name, summary }: (typeof usable)[number]): string =>
      context.guides?.[name]?.usage ?? (summary || 'Call describe with this `layer`.');
    return {
      language: LANGUAGE,
      layers: Object.fromEntries(usable.map((one) => [one.name, usage(one)])),
      systems: await Promise.all(declared.map((one) => describeSystem(one, project, context, 0, OVERVIEW_LINES))),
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
  offset: number,
  limit: number,
): Promise<object> {
  const { name, references } = declared;
  const layers = catalog.layers.filter(({ system }) => system?.fits(declared.settings)).map((layer) => layer.name);
  const granted = Object.keys(config.grants).filter((secret) => config.grants[secret]?.includes(name));
  const facts = { name, layers, secrets: granted.length > 0 ? granted : undefined };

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
    const lines = (await Promise.all(layers.map(async (layer) => guides?.[layer]?.offers?.(system) ?? []))).flat();
    const offers = lines.slice(offset, offset + limit).map((line) => truncate(masker.text(line), 400));
    return { ...facts, ...address, offers, nextOffset: offset + limit < lines.length ? offset + limit : undefined };
  } catch {
    // The error may quote the system's settings, or a file outside the folder.
    return { ...facts, ...address, problem: 'It could not be listed; `throughline doctor` says why.' };
  }
}
