/** A step's turn has come: skip it, open it as a group, or offer it to an agent. */
import type { SkipReason, StepInfo } from '../../shared/events.ts';
import { BLOCKED_FIX, TODO, TODO_FIX } from '../../shared/finding.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import { show } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { layerOf, type LayerStep, type UseStep } from '../journey/plan.ts';
import { EvaluationError, UnknownValue, UnsendableValue } from '../language/evaluation-error.ts';
import { parseExpression } from '../language/expression.ts';
import { generatedIn, resolve, resolveInputs } from '../language/template.ts';
import { askCondition } from './assertions.ts';
import { endAttempt } from './complete.ts';
import { expectationsOf } from './expectations.ts';
import { publishFinding, publishWeaknesses } from './findings.ts';
import { LIMITS } from './limits.ts';
import { nodeScope, scopeOf, usesOf } from './scope.ts';
import { isEach, isLeaf, type Node, type RunState, troubled } from './state.ts';
import type { Transition } from './transition.ts';
import { createFrame } from './tree.ts';

export function beginStep(transition: Transition, node: Node): void {
  const { state } = transition;
  const { step, id } = node;
  transition.emit({ type: 'step-reached', step: id, info: infoOf(transition, node) });
  for (const message of node.pass ? [] : (step.todo ?? []))
    publishFinding(transition, id, { kind: TODO, severity: 'warning', message, fix: TODO_FIX, evidence: [] });
  if (state.stop) return skip(transition, node, 'stopped');
  if (state.rivalry.outrun && node.phase === 'steps') return skip(transition, node, 'outrun');
  if (step.blocked !== undefined) {
    if (troubled(state)) return skip(transition, node, 'failure');
    const error = { kind: 'journey', message: `It is blocked: ${step.blocked}`, hint: BLOCKED_FIX } as const;
    return transition.end(node, 'unknown', { error });
  }
  withReferences(transition, node, () => {
    if (!conditionHolds(transition, node)) skip(transition, node, 'condition');
    else if (step.kind === 'layer' && step.effect !== 'read' && node.phase === 'steps' && troubled(state)) {
      skip(transition, node, 'failure');
    } else if (isEach(node)) transition.emit({ type: 'group-opened', step: id, values: itemsOf(state, node) });
    else if (step.kind === 'use')
      transition.emit({ type: 'group-opened', step: id, values: inputsOf(state, node, step) });
    else if (step.kind === 'parallel') transition.emit({ type: 'group-opened', step: id });
    else if (node.carried?.way === 'judge') judgeAgain(transition, node);
    else if (step.needsApproval || (state.request.plan.protected && step.effect !== 'read')) {
      transition.emit({ type: 'approval-requested', step: id, input: inputOf(state, node, step) });
    } else offerStep(transition, node);
  });
}

export function offerStep(transition: Transition, node: Node): void {
  const { step } = node;
  if (step.kind !== 'layer') return;
  withReferences(transition, node, () => {
    // What was approved is what is sent.
    const input = node.approval?.input ?? inputOf(transition.state, node, step);
    transition.emit({ type: 'step-offered', step: node.id, attempt: 1, readyAt: transition.now, input });
  });
}

/** No agent is asked: the write has been sent, and only its checks have changed. */
function judgeAgain(transition: Transition, node: Node): void {
  offerStep(transition, node);
  if (isLeaf(node)) endAttempt(transition, node, { result: node.carried?.result });
}

function inputOf({ request }: RunState, node: Node, step: LayerStep): Json {
  const { urlPaths, quotedPaths, regexPaths } = step;
  const input = resolve(step.input, nodeScope(request, node), { urlPaths, quotedPaths, regexPaths });
  // Nothing is sent that could not then be judged.
  expectationsOf(request, node, step);
  return input;
}

function skip(transition: Transition, node: Node, skipped: SkipReason): void {
  for (const child of node.children?.nodes ?? []) {
    transition.emit({ type: 'step-reached', step: child.id, info: infoOf(transition, child) });
    skip(transition, child, skipped);
  }
  transition.end(node, 'skipped', { skipped });
}

/** A value that never came fails the step, unless an earlier failure explains it. */
function withReferences(transition: Transition, node: Node, begin: () => void): void {
  try {
    begin();
  } catch (thrown) {
    if (!(thrown instanceof EvaluationError)) throw thrown;
    const error = { kind: 'reference', message: thrown.message } as const;
    if (!(thrown instanceof UnsendableValue) && (troubled(transition.state) || node.phase === 'finally'))
      transition.end(node, 'skipped', { skipped: 'reference', error });
    else if (thrown instanceof UnknownValue) transition.end(node, 'unknown', { error: { ...error, kind: 'setup' } });
    else transition.end(node, 'failed', { error });
  }
}

/** With `each`, a condition that looks at `item` is asked of every pass; any other is asked once. */
function conditionHolds(transition: Transition, node: Node): boolean {
  const condition = node.step.if;
  if (condition === undefined) return true;
  const perItem = parseExpression(condition).references.some(({ name }) => name === 'item');
  if (perItem !== (node.pass !== undefined)) return true;
  const { holds, weakness } = askCondition(condition, nodeScope(transition.state.request, node));
  if (weakness) publishWeaknesses(transition, node.id, [weakness]);
  return holds;
}

function itemsOf(state: RunState, node: Node): Json[] {
  const items = resolve(node.step.each ?? null, nodeScope(state.request, node));
  if (!Array.isArray(items)) throw new EvaluationError(`\`each\` needs a list, not ${show(items)}.`);
  if (items.length === 0)
    throw new EvaluationError('`each` got an empty list, so nothing would be checked. If that may be, add an `if`.');
  if (items.length > LIMITS.eachItems)
    throw new EvaluationError(`\`each\` got ${items.length} items; the limit is ${LIMITS.eachItems}.`);
  return items;
}

function inputsOf({ request }: RunState, node: Node, step: UseStep): Json {
  const defaults = Object.entries(step.body.inputs).filter(([name]) => !Object.hasOwn(step.with, name));
  return {
    ...resolveInputs(Object.fromEntries(defaults), scopeOf(request, createFrame(step.body, `${node.id}.`, {}, node))),
    ...(resolve(step.with, nodeScope(request, node)) as JsonObject),
  };
}

function infoOf({ state, now }: Transition, node: Node): StepInfo {
  const { step, phase, parent } = node;
  const layerStep = step.kind === 'layer' ? step : undefined;
  const title = isEach(node)
    ? undefined
    : tried(() => resolve(step.title, nodeScope(state.request, { ...node, reachedAt: now }))).value;
  const generated = generatedIn(
    step.kind === 'use' ? { ...step.body.inputs, ...step.with } : (layerStep?.input ?? null),
  );
  return {
    layer: layerOf(step),
    label: layerStep?.label,
    title: typeof title === 'string' ? title : step.title,
    phase,
    ...((!layerStep || isEach(node)) && { group: true }),
    parent: parent?.id,
    effect: layerStep?.effect ?? 'read',
    actor: step.actor,
    system: state.request.systems[layerStep?.system ?? -1]?.name,
    owner: step.owner,
    place: step.place,
    uses: usesOf(node.frame, step.references),
    checked: layerStep?.checked ?? false,
    claim: layerStep?.claim,
    receives: layerStep?.receives,
    ...(generated.length > 0 && { generated }),
  };
}
