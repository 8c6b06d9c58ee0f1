/** How a `use`, a `parallel` or an `each` ends once its steps have. */
import type { Json, JsonObject } from '../../shared/json.ts';
import type { StepOutcome } from '../../shared/step.ts';
import { tried } from '../../shared/tried.ts';
import type { RunRequest, UseStep } from '../journey/plan.ts';
import { resolve } from '../language/template.ts';
import { judgeFacts } from './facts.ts';
import { publishWeaknesses } from './findings.ts';
import { judgeOutputs } from './judge.ts';
import { scopeOf } from './scope.ts';
import { type Frame, isEach, type Node, troubled } from './state.ts';
import type { Transition } from './transition.ts';

export function endGroup(transition: Transition, node: Node, children: Node[]): void {
  if (node.inner && node.step.kind === 'use') return endUse(transition, node, node.step, node.inner, children);
  const result: Json = isEach(node)
    ? children.map((child) => child.result ?? null)
    : Object.fromEntries(children.map((child) => [child.step.id, child.result ?? null]));
  transition.end(node, worstOutcome(children), { result });
}

function endUse(transition: Transition, node: Node, step: UseStep, frame: Frame, children: Node[]): void {
  const { state } = transition;
  const isCutShort = state.stop !== undefined || (state.rivalry.outrun === true && node.phase === 'steps');
  const agreed = isCutShort || judgeFacts(transition, frame);
  const { outputs: result, problem } = outputsOf(state.request, frame);
  const outcome = agreed ? worstOutcome(children) : 'failed';
  // After a failure, outputs that are missing or wrong are only its echo.
  if (troubled(state) || isCutShort) return transition.end(node, outcome, { result });
  const judged = tried(() => judgeOutputs(state.request, node, step, result));
  const message = problem ?? judged.problem ?? judged.value?.checks.find(({ passed }) => !passed)?.message;
  publishWeaknesses(transition, node.id, judged.value?.weaknesses ?? []);
  if (message === undefined) transition.end(node, outcome, { result });
  else transition.end(node, 'failed', { result, error: { kind: problem ? 'reference' : 'expectation', message } });
}

/** Those that can be given, and what is wrong with the first that cannot. */
export function outputsOf(request: RunRequest, frame: Frame): { outputs: JsonObject; problem?: string } {
  const outputs: JsonObject = {};
  let problem: string | undefined;
  for (const [name, template] of Object.entries(frame.body.outputs)) {
    const output = tried(() => resolve(template, scopeOf(request, frame)));
    if (output.problem === undefined) outputs[name] = output.value;
    else problem ??= `The output \`${name}\` cannot be given. ${output.problem}`;
  }
  return { outputs, problem };
}

function worstOutcome(children: Node[]): StepOutcome {
  const counted = children.filter((child) => !child.skippedByCondition);
  const outcomes = ['failed', 'unknown', 'skipped', 'passed'] as const;
  return outcomes.find((outcome) => counted.some((child) => child.outcome === outcome)) ?? 'skipped';
}
