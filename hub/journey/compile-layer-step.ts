/** A step that an agent takes. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { type Json, startsWith, valueAt } from '../../shared/json.ts';
import type { LayerManifest, StepTraits } from '../../shared/manifest.ts';
import { listOf, suggest } from '../../shared/text.ts';
import { attempt } from '../language/evaluation-error.ts';
import { compileSchema } from '../language/json-schema.ts';
import { checkFault } from './check-fault.ts';
import { checkExpectations } from './check-expectations.ts';
import type { StepSurroundings } from './compilation.ts';
import { mayRead, refuseConfined, useSettings } from './confine.ts';
import { defaultChecks } from './default-checks.ts';
import type { LayerStep } from './plan.ts';
import { References } from './references.ts';
import type { LayerKeys } from './schema.ts';
import type { Spot } from './source.ts';
import type { DeclaredSystem } from './systems.ts';
import { fitsWithTemplates } from './validate.ts';

type Compiled = Omit<LayerStep, 'id' | 'actor' | 'references'>;

const DEFAULT_TIMEOUT_MS = 30_000;
const RETRY_DELAY_MS = 250;

/** A layer from outside the package is known only once its agent registers, so the safe things are assumed. */
export function outsideManifest(name: string): LayerManifest {
  return { name, summary: '', input: z.unknown(), traits: () => ({ title: name, effect: 'write', seesCalls: true }) };
}

export function compileLayerStep(
  spot: Spot,
  keys: LayerKeys,
  manifest: LayerManifest,
  around: StepSurroundings,
  references: References,
): { step: Compiled; resultKeys?: string[] } {
  const { compilation } = around;
  const inputSpot = spot.at(manifest.name);
  const input = inputOf(spot, manifest);
  const system = chooseSystem(spot, keys.system, manifest, around);
  const fits = fitsWithTemplates(manifest.input, inputSpot, input, manifest.example);
  // With a broken input its effect cannot be told, and guessing "write" would only add false complaints.
  const traits: StepTraits = fits
    ? manifest.traits(input, system?.settings ?? {})
    : { title: manifest.name, effect: 'read', seesCalls: true };
  const effect = keys.effect ?? traits.effect;
  if (manifest.runsCode && around.confined) refuseConfined(spot.key(manifest.name), 'run code');
  if (
    keys.effect !== undefined &&
    keys.effect !== 'write' &&
    traits.effect === 'write' &&
    around.confined &&
    compilation.config.protected
  ) {
    refuseConfined(spot.at('effect'), 'call a write anything else in a protected environment', 'Remove `effect`.');
  }
  checkInput(inputSpot, input, traits, around);
  checkRepeats(spot, keys, effect);
  if (keys.fault) checkFault(spot.at('fault'), keys.fault, around);
  const { problem } = attempt(() => traits.resultSchema !== undefined && compileSchema(traits.resultSchema));
  if (problem !== undefined)
    inputSpot.error('bad-value', `The result's JSON Schema is not valid: ${problem}`, 'Correct the schema.');

  const sent = new References(around.names);
  for (const key of [manifest.name, 'with']) sent.inValue(spot.at(key));
  useSettings(around, sent.settings, manifest.system && system?.name);
  if (around.confined) checkConfined(inputSpot, sent, system, traits);
  references.steps.push(...sent.steps);
  checkExpectations(spot, keys, traits, references);
  if (keys.session && !system)
    spot
      .key('session')
      .error('no-system', '`session` needs a system, whose origin it is for.', 'Name one with `system`.');

  if (system && !compilation.systems.includes(system)) compilation.systems.push(system);
  compilation.layers.add(manifest.name);
  const step: Compiled = {
    kind: 'layer',
    layer: manifest.name,
    label: traits.label,
    title: traits.title,
    input,
    urlPaths: traits.urlPaths,
    quotedPaths: traits.quotedPaths,
    system: system && compilation.systems.indexOf(system),
    dir: around.dir,
    effect,
    checked: Boolean(traits.checks ?? keys.expect ?? keys.assert ?? keys.calls),
    sticky: manifest.sticky,
    confined: around.confined,
    sendsSecret: sent.settings.some(({ from }) => from === 'secrets') || undefined,
    outside: !manifest.system || undefined,
    claim: manifest.claims,
    needsApproval: keys.needsApproval,
    expect: keys.expect,
    ...defaultChecks(system, traits, keys.expect, references.result),
    resultSchema: traits.resultSchema,
    assert: keys.assert ?? [],
    calls: keys.calls && Object.fromEntries(Object.entries(keys.calls).map(([key, call]) => [key, call ?? {}])),
    session: keys.session,
    timeoutMs: keys.timeout ?? traits.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    leaseMs: traits.leaseMs && (keys.timeout ?? traits.leaseMs),
    underMs: keys.under,
    eventuallyMs: keys.eventually,
    holdsMs: keys.holds,
    fault: keys.fault,
    retry:
      typeof keys.retry === 'number'
        ? { times: keys.retry, delayMs: RETRY_DELAY_MS }
        : keys.retry && { times: keys.retry.times, delayMs: keys.retry.delay ?? RETRY_DELAY_MS },
  };
  return { step, resultKeys: traits.resultKeys };
}

function inputOf(spot: Spot, { name, shorthand }: LayerManifest): Json {
  const given = spot.at(name).value ?? null;
  const argument = spot.at('with').value;
  if (shorthand === undefined || typeof given !== 'string') {
    if (argument !== undefined)
      spot
        .key('with')
        .error(
          'unknown-key',
          '`with` does not go with this step.',
          'It gives the inputs of `use`, or the argument of `code`.',
        );
    return given;
  }
  return { [shorthand]: given, ...(argument !== undefined && { with: argument }) };
}

function chooseSystem(
  spot: Spot,
  named: string | undefined,
  { name: layer, system: needed }: LayerManifest,
  around: StepSurroundings,
): DeclaredSystem | undefined {
  const { environment } = around.compilation.config;
  const where = environment === undefined ? '' : ` in the environment \`${environment}\``;
  const fitting = [...around.systems.values()].filter(({ settings }) => needed?.fits(settings));
  const names = fitting.map(({ name }) => name);
  if (named !== undefined) {
    const system = around.systems.get(named);
    if (!system)
      return spot
        .at('system')
        .error(
          'unknown-system',
          `There is no system \`${named}\`${where}.`,
          suggest(named, needed ? names : [...around.systems.keys()]),
        );
    if (needed && !fitting.includes(system))
      return spot
        .at('system')
        .error(
          'wrong-system',
          `\`${named}\` is not a system for ${layer} steps.`,
          `Those look like ${needed.example}.`,
        );
    return system;
  }
  if (!needed) return undefined;
  const chosen = fitting.find(({ name }) => name === around.system) ?? (fitting.length === 1 ? fitting[0] : undefined);
  if (chosen) return chosen;
  return fitting.length === 0
    ? spot
        .key(layer)
        .error(
          'no-system',
          `No system${where} fits this ${layer} step.`,
          `Add one under \`systems\`, such as ${needed.example}.`,
        )
    : spot
        .key(layer)
        .error(
          'ambiguous-system',
          `Several systems fit this ${layer} step: ${listOf(names)}.`,
          'Choose one with `system`, or with `defaults: { system: … }`.',
        );
}

function checkInput(spot: Spot, input: Json, { literal = [], files = [] }: StepTraits, around: StepSurroundings): void {
  for (const { path, hint } of literal) {
    const text = valueAt(input, path);
    if (typeof text === 'string' && /(?<!\$)\$\{/.test(text))
      spot.at(...path).error('no-expressions', 'This takes no `${…}`.', hint);
  }
  for (const path of files) {
    const name = valueAt(input, path);
    if (typeof name !== 'string' || name.includes('${')) continue;
    const file = resolve(around.dir, name);
    if (mayRead(around, file, spot.at(...path)) && !existsSync(file)) {
      spot.at(...path).error('no-file', `There is no file ${name}.`, "A path starts from the journey's own folder.");
    }
  }
}

function checkConfined(input: Spot, sent: References, system: DeclaredSystem | undefined, traits: StepTraits): void {
  if (system?.references.readsInputs) refuseConfined(input, `use \`${system.name}\`, whose settings come from inputs`);
  const addresses = [...(traits.urlPaths ?? []), ...(traits.files ?? [])].map((path) => [...input.path, ...path]);
  // Names and addresses are rewritten on their way, as into lower case, to forms that masking would not know.
  for (const { spot } of sent.settings) {
    if (String(spot.path.at(-1)).includes('${') || addresses.some((address) => startsWith(spot.path, address)))
      refuseConfined(spot, 'put a secret into a key, a URL or a file name', 'Send it as a value.');
  }
}

function checkRepeats(spot: Spot, keys: LayerKeys, effect: LayerStep['effect']): void {
  for (const key of ['eventually', 'holds', 'retry'] as const) {
    if (keys[key] === undefined || effect !== 'write') continue;
    const hint =
      'Put it on a later read. If repeating this step is harmless, say so with `effect: read` or `effect: idempotent`.';
    spot.key(key).error('repeated-write', `\`${key}\` would repeat a write.`, hint);
  }
}
