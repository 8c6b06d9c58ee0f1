/** How a `use`, a `parallel` or an `each` ends once its steps have. */
import type { Json, JsonObject } from '../../shared/json.ts';
import type { StepOutcome } from '../../shared/step.ts';
import { attempt } from '../language/evaluation-error.ts';
import { resolve } from '../language/template.ts';
import { judgeFacts } from './facts.ts';
import { scopeOf } from './scope.ts';
import { type Frame, isEach, type Node, troubled } from './state.ts';
import type { Transition } from './transition.ts';

export function endGroup(transition: Transition, node: Node, children: Node[]): void {
  if (node.inner) return endUse(transition, node, node.inner, children);
  const result: Json = isEach(node)
    ? children.map((child) => child.result ?? null)
    : Object.fromEntries(children.map((child) => [child.step.id, child.result ?? null]));
  transition.end(node, worstOutcome(children), { result });
}

function endUse(transition: Transition, node: Node, frame: Frame, children: Node[]): void {
  const { state } = transition;
  const agreed = state.stop !== undefined || judgeFacts(transition, frame);
  const result: JsonObject = {};
  let problem: string | undefined;
  for (const [name, template] of Object.entries(frame.body.outputs)) {
    const output = attempt(() => resolve(template, scopeOf(state.request, frame)));
    if (output.problem === undefined) result[name] = output.value;
    else problem ??= `The output \`${name}\` cannot be given. ${output.problem}`;
  }
  if (problem !== undefined && !troubled(state) && !state.stop) {
    transition.end(node, 'failed', { result, error: { kind: 'reference', message: problem } });
  } else transition.end(node, agreed ? worstOutcome(children) : 'failed', { result });
}

function worstOutcome(children: Node[]): StepOutcome {
  const counted = children.filter((child) => !child.skippedByCondition);
  const outcomes = ['failed', 'unknown', 'skipped', 'passed'] as const;
  return outcomes.find((outcome) => counted.some((child) => child.outcome === outcome)) ?? 'skipped';
}
