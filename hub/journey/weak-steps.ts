/** Warnings about a step whose checks, as written, may hold whatever the system does. */
import { isObject, type Json, type Path, scalarsOf, valueAt } from '../../shared/json.ts';
import type { LayerManifest, StepTraits } from '../../shared/manifest.ts';
import { tried } from '../../shared/tried.ts';
import { parseExpression } from '../language/expression.ts';
import type { LayerStep } from './plan.ts';
import type { LayerKeys } from './schema.ts';
import type { Source, SourcePart } from './source.ts';

export function hasOwnCheck({ expect, assert = [], calls = {}, wrote }: LayerKeys): boolean {
  return (
    wrote !== undefined ||
    (isObject(expect) ? Object.keys(expect).length > 0 : expect !== undefined) ||
    assert.length > 0 ||
    Object.keys(calls).length > 0
  );
}

export function warnOfEmptyChecks(part: SourcePart, keys: LayerKeys): void {
  for (const key of ['expect', 'assert', 'calls'] as const) {
    const value = keys[key];
    if ((isObject(value) || (key === 'assert' && value)) && Object.keys(value).length === 0)
      part
        .at(key)
        .warn(
          `empty-${key}`,
          `This \`${key}\` checks nothing.`,
          `Add ${key === 'assert' ? 'an expression' : 'a key'}, or remove it.`,
        );
  }
  for (const [index, source] of (keys.assert ?? []).entries()) {
    const [left, right, ...more] = source.split(/[=<>]=/).map((side) => side.trim());
    if (tried(() => parseExpression(source)).value?.references.length === 0 || (left === right && more.length === 0))
      part
        .at('assert', index)
        .warn(
          'constant-assert',
          'This assertion is the same whatever the system does.',
          'Compare a part of `result` with what it should be.',
        );
  }
}

/** `spokenOf` are the paths of the result that the step's checks look at. */
export function warnOfLookalikes(part: SourcePart, { lookalike, seesCalls }: StepTraits, spokenOf: Path[]): void {
  const speaksOf = (key: string): boolean => spokenOf.some(([first]) => first === key);
  const at = (key: string): SourcePart =>
    part.at('expect', key).value === undefined ? part.key('assert') : part.key('expect', key);
  if (lookalike && speaksOf(lookalike.key) && !lookalike.instead.some(speaksOf))
    at(lookalike.key).warn('lookalike', lookalike.message, lookalike.fix);
  if (seesCalls === false && speaksOf('calls'))
    at('calls').warn(
      'calls-unseen',
      "This step's agent cannot see a page's traffic, so its `calls` is always empty.",
      'Check what the calls did, with a later read.',
    );
}

/**
 * Without a check, `eventually` waits only for the step to succeed at all. That is all there is to wait for in a page, in
 * code, or where the layer has checks of its own and nothing goes on to use the result.
 */
export function warnOfIdleWait(
  part: SourcePart,
  step: Pick<LayerStep, 'checked' | 'systemExpect' | 'implied' | 'resultSchema' | 'underMs'>,
  manifest: LayerManifest,
  traits: StepTraits,
): void {
  const failsByItself = manifest.runsCode === true || traits.seesCalls !== undefined;
  const waits = ['eventually', 'holds'].filter((key) => part.at(key).value !== undefined);
  if (waits.length === 0 || step.checked || failsByItself || (step.resultSchema ?? step.underMs) !== undefined) return;
  if ((step.implied.length > 0 || step.systemExpect !== undefined) && !isResultUsed(part)) return;
  for (const key of waits) {
    part
      .key(key)
      .warn(
        'idle-wait',
        `\`${key}\` has no check of the result, so any result will do.`,
        'Say with `expect` or `assert` what to wait for.',
      );
  }
}

/** A message is sent in the background, so none has come yet whether or not one is on its way. */
export function warnOfHastyNone(part: SourcePart, { expect, holds }: LayerKeys): void {
  if (holds === undefined && valueAt(expect, ['count']) === 0)
    part
      .key('expect', 'count')
      .warn(
        'hasty-none',
        'This holds at once, though a message may be on its way.',
        'Add `holds: 2s`, to go on listening.',
      );
}

const namesUsed = new WeakMap<Source, Set<Json | undefined>>();

/** A rough look, since later steps have not been compiled yet. */
function isResultUsed(step: SourcePart): boolean {
  const { source } = step;
  if (!namesUsed.has(source)) {
    const expressions = [...scalarsOf(source.value)].flatMap(([text, path]) =>
      typeof text === 'string' && (text.includes('${') || path.includes('assert') || path.includes('if')) ? text : [],
    );
    namesUsed.set(source, new Set(expressions.flatMap((text) => text.match(/(?<![\w./])\w+(?=\.)/g) ?? [])));
  }
  return namesUsed.get(source)?.has(step.at('id').value) ?? false;
}
