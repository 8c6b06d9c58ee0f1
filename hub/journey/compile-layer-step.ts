/** A step that an agent takes. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { type Json, startsWith, valueAt } from '../../shared/json.ts';
import type { LayerManifest, StepTraits } from '../../shared/manifest.ts';
import { listOf, suggest } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { compileSchema } from '../language/json-schema.ts';
import { checkExpectations } from './check-expectations.ts';
import { checkFault } from './check-fault.ts';
import { checkPattern } from './check-pattern.ts';
import { checkWrote } from './check-wrote.ts';
import type { StepSurroundings } from './compilation.ts';
import type { Config } from './config.ts';
import { mayRead, refuseConfined, useSettings } from './confine.ts';
import { defaultChecks, pathsOf } from './default-checks.ts';
import { checkDevice, checkTakesDevice } from './devices.ts';
import type { LayerStep } from './plan.ts';
import { References } from './references.ts';
import type { LayerKeys } from './schema.ts';
import type { SourcePart } from './source.ts';
import type { DeclaredSystem } from './systems.ts';
import { fitsWithTemplates } from './validate.ts';
import { hasOwnCheck, warnOfHastyNone, warnOfIdleWait, warnOfLookalikes } from './weak-steps.ts';

type Compiled = Omit<LayerStep, 'id' | 'actor' | 'references'>;

const DEFAULT_TIMEOUT_MS = 30_000;
const RETRY_DELAY_MS = 250;

/** A layer from outside the package is known only once its agent registers, so the safe things are assumed. */
export function outsideManifest(name: string): LayerManifest {
  return { name, summary: '', input: z.unknown(), traits: () => ({ title: name, effect: 'write', seesCalls: true }) };
}

export function compileLayerStep(
  part: SourcePart,
  keys: LayerKeys,
  manifest: LayerManifest,
  around: StepSurroundings,
  references: References,
): { step: Compiled; resultKeys?: string[] } {
  const { compilation } = around;
  const inputPart = part.at(manifest.name);
  const input = inputOf(part, manifest);
  const system = chooseSystem(part, keys.system, manifest, around);
  const fits = fitsWithTemplates(manifest.input, inputPart, input, manifest.example);
  // With a broken input its effect cannot be told, and guessing "write" would only add false complaints.
  const told: StepTraits = fits
    ? manifest.traits(input, system?.settings ?? {})
    : { title: manifest.name, effect: 'read', seesCalls: true };
  const proxies = told.callsByProxy ? proxiesOf(system, compilation.config) : undefined;
  const traits = proxies ? { ...told, seesCalls: true } : told;
  const effect = keys.effect ?? traits.effect;
  if (manifest.runsCode && around.confined) refuseConfined(part.key(manifest.name), 'run code');
  if (
    keys.effect !== undefined &&
    keys.effect !== 'write' &&
    traits.effect === 'write' &&
    around.confined &&
    compilation.config.protected
  ) {
    refuseConfined(part.at('effect'), 'call a write anything else in a protected environment', 'Remove `effect`.');
  }
  checkInput(inputPart, input, traits, around);
  checkRepeats(part, keys, effect);
  if (keys.device !== undefined) {
    checkDevice(part.at('device'), around.names.inputs);
    checkTakesDevice(part, manifest, system);
  }
  if (keys.fault) checkFault(part.at('fault'), keys.fault, around);
  const { problem } = tried(() => traits.resultSchema !== undefined && compileSchema(traits.resultSchema));
  if (problem !== undefined)
    inputPart.error('bad-value', `The result's JSON Schema is not valid: ${problem}`, 'Correct the schema.');

  const sent = new References(around.names);
  for (const key of [manifest.name, 'with']) sent.inValue(part.at(key));
  // A pattern is compared, not sent.
  useSettings(around, sent.settings, traits.receives ? undefined : manifest.system && system?.name);
  if (traits.receives) checkPattern(inputPart.at(traits.receives));
  if (around.confined) checkConfined(inputPart, sent, system, traits);
  references.steps.push(...sent.steps);
  checkExpectations(part, keys, traits, references);
  if (keys.wrote) checkWrote(part, keys.wrote, around);
  if (keys.session && !system)
    part
      .key('session')
      .error('no-system', '`session` needs a system, whose origin it is for.', 'Name one with `system`.');

  if (system && !compilation.systems.includes(system)) compilation.systems.push(system);
  compilation.layers.add(manifest.name);
  const byDefault = keys.defaultChecks ?? around.defaultChecks ?? true;
  const step: Compiled = {
    kind: 'layer',
    layer: manifest.name,
    label: traits.label,
    device: keys.device,
    title: traits.title,
    input,
    urlPaths: traits.urlPaths,
    quotedPaths: traits.quotedPaths,
    regexPaths: traits.regexPaths?.length ? traits.regexPaths : undefined,
    receives: traits.receives,
    runsCode: manifest.runsCode || Boolean(traits.code?.length) || undefined,
    system: system && compilation.systems.indexOf(system),
    dir: around.dir,
    effect,
    checked: traits.checks === true || hasOwnCheck(keys),
    sticky: manifest.sticky,
    readsScreen: traits.readsScreen,
    confined: around.confined,
    sendsSecret: sent.settings.some(({ from }) => from === 'secrets') || undefined,
    outside: !manifest.system || undefined,
    claim: manifest.claims,
    needsApproval: keys.needsApproval,
    expect: keys.expect,
    ...defaultChecks(system, byDefault ? traits : { ...traits, implied: [] }, keys.expect, references.result),
    ...(!byDefault && { defaultChecks: false }),
    lowerCased: traits.lowerCased,
    resultSchema: traits.resultSchema,
    assert: keys.assert ?? [],
    calls: keys.calls && Object.fromEntries(Object.entries(keys.calls).map(([key, call]) => [key, call ?? {}])),
    wrote: keys.wrote,
    session: keys.session,
    timeoutMs: keys.timeout ?? traits.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    leaseMs: traits.leaseMs && (keys.timeout ?? traits.leaseMs),
    underMs: keys.under,
    eventuallyMs: keys.eventually ?? traits.eventuallyMs,
    holdsMs: keys.holds,
    fault: keys.fault,
    proxies,
    retry:
      typeof keys.retry === 'number'
        ? { times: keys.retry, delayMs: RETRY_DELAY_MS }
        : keys.retry && { times: keys.retry.times, delayMs: keys.retry.delay ?? RETRY_DELAY_MS },
  };
  warnOfLookalikes(part, traits, [...pathsOf(keys.expect), ...references.result]);
  if (fits && effect !== 'write') warnOfIdleWait(part, step, manifest, traits);
  if (traits.receives) warnOfHastyNone(part, keys);
  compilation.layerSteps.push({ part, actor: around.actor, system, resultKeys: traits.resultKeys });
  return { step, resultKeys: traits.resultKeys };
}

/** Those that name the system as their `from`. A config's only proxy need not. */
function proxiesOf(system: DeclaredSystem | undefined, { proxies }: Config): string[] | undefined {
  const all = Object.entries(proxies);
  const own = all.filter(([, { from }]) => (from === undefined ? all.length === 1 : from === system?.name));
  return own.length > 0 ? own.map(([name]) => name) : undefined;
}

function inputOf(part: SourcePart, { name, shorthand }: LayerManifest): Json {
  const given = part.at(name).value ?? null;
  const argument = part.at('with').value;
  if (shorthand === undefined || typeof given !== 'string') {
    if (argument !== undefined)
      part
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
  part: SourcePart,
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
      return part
        .at('system')
        .error(
          'unknown-system',
          `There is no system \`${named}\`${where}.`,
          suggest(named, needed ? names : [...around.systems.keys()]),
        );
    if (needed && !fitting.includes(system))
      return part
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
    ? part
        .key(layer)
        .error(
          'no-system',
          `No system${where} fits this ${layer} step.`,
          `Add one under \`systems\`, such as ${needed.example}.`,
        )
    : part
        .key(layer)
        .error(
          'ambiguous-system',
          `Several systems fit this ${layer} step: ${listOf(names)}.`,
          'Choose one with `system`, or with `defaults: { system: … }`.',
        );
}

function checkInput(
  part: SourcePart,
  input: Json,
  { literal = [], files = [], code = [], unfit = [], weak = [] }: StepTraits,
  around: StepSurroundings,
): void {
  for (const { path, what, hint } of around.confined ? code : []) refuseConfined(part.key(...path), what, hint);
  for (const { path, message, hint } of unfit) part.key(...path).error('wrong-system', message, hint);
  for (const { path, message, hint } of weak) part.at(...path).warn('weak-input', message, hint);
  for (const { path, hint } of literal) {
    const text = valueAt(input, path);
    if (typeof text === 'string' && /(?<!\$)\$\{/.test(text))
      part.at(...path).error('no-expressions', 'This takes no `${…}`.', hint);
  }
  for (const path of files) {
    const name = valueAt(input, path);
    if (typeof name !== 'string' || name.includes('${')) continue;
    const file = resolve(around.dir, name);
    if (mayRead(around, file, part.at(...path)) && !existsSync(file)) {
      part.at(...path).error('no-file', `There is no file ${name}.`, "A path starts from the journey's own folder.");
    }
  }
}

function checkConfined(
  input: SourcePart,
  sent: References,
  system: DeclaredSystem | undefined,
  traits: StepTraits,
): void {
  if (system?.references.readsInputs) refuseConfined(input, `use \`${system.name}\`, whose settings come from inputs`);
  const addresses = [...(traits.urlPaths ?? []), ...(traits.files ?? [])].map((path) => [...input.path, ...path]);
  // Names and addresses are rewritten on their way, as into lower case, to forms that masking would not know.
  for (const { part } of sent.settings) {
    if (String(part.path.at(-1)).includes('${') || addresses.some((address) => startsWith(part.path, address)))
      refuseConfined(part, 'put a secret into a key, a URL or a file name', 'Send it as a value.');
  }
}

function checkRepeats(part: SourcePart, keys: LayerKeys, effect: LayerStep['effect']): void {
  for (const key of ['eventually', 'holds', 'retry'] as const) {
    if (keys[key] === undefined || effect !== 'write') continue;
    // There they say how long the database is watched, and the step is sent once.
    if (keys.wrote && key !== 'retry') continue;
    const hint =
      'Put it on a later read. If repeating this step is harmless, say so with `effect: read` or `effect: idempotent`.';
    part.key(key).error('repeated-write', `\`${key}\` would repeat a write.`, hint);
  }
}
