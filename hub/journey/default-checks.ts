/** The checks that a step's layer and system add, wherever the step does not speak for itself. */
import { isObject, type Json, type JsonObject, type Path, startsWith } from '../../shared/json.ts';
import type { StepTraits } from '../../shared/manifest.ts';
import { isOperatorKey } from '../language/pattern.ts';
import type { LayerStep } from './plan.ts';
import type { DeclaredSystem } from './systems.ts';

/** `asserted` are the paths of the result that the step's expressions look at. */
export function defaultChecks(
  system: DeclaredSystem | undefined,
  traits: StepTraits,
  expect: Json | undefined,
  asserted: Path[],
): Pick<LayerStep, 'systemExpect' | 'implied'> {
  const systemExpect = defaultsFrom(system, traits, expect);
  const spokenOf = [...asserted, ...pathsOf(expect), ...pathsOf(systemExpect)];
  return {
    systemExpect,
    implied: (traits.implied ?? []).filter(({ path }) => !spokenOf.some((said) => startsWith(said, path))),
  };
}

/** The part of a system's `expect` that is about this kind of result, and that the step does not speak of itself. */
function defaultsFrom(
  system: DeclaredSystem | undefined,
  { resultKeys }: StepTraits,
  own: Json | undefined,
): Json | undefined {
  const pattern = system?.settings.expect;
  if (!isObject(pattern)) return undefined;
  const relevant = Object.fromEntries(Object.entries(pattern).filter(([key]) => resultKeys?.includes(key) ?? true));
  return without(relevant, own);
}

function without(pattern: Json, own: Json | undefined): Json | undefined {
  const isMap = (value: Json | undefined): value is JsonObject =>
    isObject(value) && !Object.keys(value).some(isOperatorKey);
  if (!isMap(pattern) || (own !== undefined && !isMap(own))) return own === undefined ? pattern : undefined;
  const kept = Object.entries(pattern).flatMap(([key, inner]) => {
    const rest = without(inner, own?.[key]);
    return rest === undefined ? [] : [[key, rest] as const];
  });
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** Each path at which a pattern says something. */
function pathsOf(pattern: Json | undefined, path: Path = []): Path[] {
  if (!isObject(pattern)) return pattern === undefined ? [] : [path];
  return Object.entries(pattern).flatMap(([key, inner]) => pathsOf(inner, key === '$exact' ? path : [...path, key]));
}
