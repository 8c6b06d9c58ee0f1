import type { Json } from '../../shared/json.ts';
import type { LayerStep, RunRequest } from '../journey/plan.ts';
import type { CallExpectation } from '../language/calls.ts';
import { resolvePattern } from '../language/pattern.ts';
import { nodeScope } from './scope.ts';
import type { Node } from './state.ts';

export interface Expectations {
  expect?: Json;
  system?: Json;
  calls?: Record<string, CallExpectation>;
}

/** A step's patterns with their `${…}` filled in. Throws an `EvaluationError` if one cannot be. */
export function expectationsOf(request: RunRequest, node: Node, step: LayerStep): Expectations {
  const scope = nodeScope(request, node);
  const filled = (pattern: Json | undefined): Json | undefined =>
    pattern === undefined ? undefined : resolvePattern(pattern, scope);
  return {
    expect: filled(step.expect),
    system: filled(step.systemExpect),
    calls: filled(step.calls) as Expectations['calls'],
  };
}
