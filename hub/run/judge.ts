/** Agents bring evidence; here the hub holds it against what the journey expects. */
import { formatDuration } from '../../shared/duration.ts';
import type { Check } from '../../shared/events.ts';
import { type Json, valueAt } from '../../shared/json.ts';
import type { Call, CallSummary } from '../../shared/observation.ts';
import { siteOf, type System } from '../../shared/system.ts';
import { tried } from '../../shared/tried.ts';
import type { RunRequest, UseStep } from '../journey/plan.ts';
import { forMessages } from '../language/message-patterns.ts';
import { judgeContents } from '../language/call-contents.ts';
import { type CallExpectation, checkCalls, checkStubbed, nearMisses } from '../language/calls.ts';
import type { Scope } from '../language/expression.ts';
import { resolvePattern } from '../language/pattern.ts';
import { textForDataNote } from '../language/text-for-data.ts';
import { judgePattern } from '../language/weak-patterns.ts';
import { checkAssertion, type Judgement } from './assertions.ts';
import { assertionScope, expectationsOf, nothingExpected } from './expectations.ts';
import { checkImplied, checkReplaced } from './implied.ts';
import { nodeScope } from './scope.ts';
import type { Leaf, Node } from './state.ts';

export function judge(request: RunRequest, node: Leaf, result: Json, durationMs: number, agentsOwn?: Json): Judgement {
  const { step } = node;
  const { expect, system, calls } = expectationsOf(request, node, step);
  const scopeWith = (given: Json): Scope => assertionScope(request, node, given, step.assert);
  const own = joined([
    matching('system', system, result),
    matching('expect', step.receives && expect ? forMessages(expect, result) : expect, result),
    ...step.assert.map((source) => checkAssertion(source, scopeWith(result))),
  ]);
  const patterns = [system, expect].filter((pattern) => pattern !== undefined);
  const replaced = own.checks.every(({ passed }) => passed) ? (step.replaced ?? []) : [];
  return joined([
    {
      checks: step.implied.flatMap((implied) =>
        checkImplied(implied, result, { patterns, assertions: step.assert, scopeWith }),
      ),
    },
    ...replaced.map((implied) => checkReplaced(implied, result, { patterns, assertions: step.assert, scopeWith })),
    ...[step.resultSchema, node.work.lease?.resultSchema].map((schema) => ({
      checks: schema === undefined ? [] : matching('schema', { $schema: schema }, result).checks,
    })),
    own,
    matching('expect', agentsOwn, result),
    { weaknesses: nothingExpected(step.expect, nodeScope(request, node)) },
    calls ? judgeCalls(calls, result, node.work.lease?.whole ?? [], request.systems[step.system ?? -1]) : {},
    { checks: step.underMs === undefined ? [] : [checkBudget(step.underMs, durationMs)] },
  ]);
}

/** The checks of a `use` on its outputs. Throws an `EvaluationError` if its pattern cannot be filled in. */
export function judgeOutputs(request: RunRequest, node: Node, { expect, assert }: UseStep, outputs: Json): Judgement {
  const scope = nodeScope(request, node);
  return joined([
    matching('expect', expect === undefined ? undefined : resolvePattern(expect, scope), outputs),
    { weaknesses: nothingExpected(expect, scope) },
    ...assert.map((source) => checkAssertion(source, nodeScope(request, node, outputs))),
  ]);
}

/** What is weak matters only where it lets a step pass. */
function joined(parts: Partial<Judgement>[]): Judgement {
  const checks = parts.flatMap((part) => part.checks ?? []);
  return {
    checks,
    weaknesses: checks.every(({ passed }) => passed) ? parts.flatMap((part) => part.weaknesses ?? []) : [],
  };
}

function matching(from: Check['from'], pattern: Json | undefined, result: Json): Judgement {
  if (pattern === undefined) return { checks: [], weaknesses: [] };
  const { matches, weaknesses } = judgePattern(pattern, result);
  const checks = matches.map((one): Check => {
    const note = one.message && typeof one.expected === 'object' ? textForDataNote(result, one.path) : '';
    return { from, ...one, ...(note && { message: one.message + note }) };
  });
  return { checks, weaknesses };
}

function judgeCalls(
  expected: Record<string, CallExpectation>,
  result: Json,
  whole: Call[],
  system?: System,
): Partial<Judgement> {
  const made = valueAt(result, ['calls']) as unknown as CallSummary[];
  const url = system && new URL(siteOf(system).url);
  const base = url && url.pathname !== '/' ? url.origin + url.pathname : undefined;
  const { value, problem } = tried(() => {
    const stubbed = checkStubbed(expected, made, base);
    if (stubbed.length > 0) return { checks: stubbed };
    const real = made.filter((call) => !call.stubbed);
    return joined([
      { checks: checkCalls(expected, real, base), weaknesses: nearMisses(expected, real, base) },
      judgeContents(
        expected,
        real,
        whole.filter((call) => !call.stubbed),
        base,
      ),
    ]);
  });
  const message = Array.isArray(made) ? problem : 'the agent reported no calls';
  return value ?? { checks: [{ from: 'calls', passed: false, broken: true, path: [], message }] };
}

function checkBudget(budgetMs: number, durationMs: number): Check {
  const check: Check = {
    from: 'under',
    passed: durationMs <= budgetMs,
    path: [],
    expected: budgetMs,
    actual: durationMs,
  };
  return check.passed
    ? check
    : { ...check, message: `it took ${formatDuration(durationMs)}, over its budget of ${formatDuration(budgetMs)}` };
}
