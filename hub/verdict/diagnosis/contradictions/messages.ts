/** What a run's messages show with no passing run to set them against. */
import { groupBy } from '../../../../shared/group-by.ts';
import { isObject, textOf, valueAt } from '../../../../shared/json.ts';
import { type Departure, departureAt, departureOf } from '../../../baseline/departure.ts';
import { writerOf } from '../../../baseline/writer.ts';
import type { Graph, MessageNode } from '../../../log/graph.ts';
import { missesOf, soughtBy } from '../../../log/messages.ts';
import { isScalar } from '../../../log/mismatches.ts';
import type { StepLog } from '../../../log/run-log.ts';
import { canonical } from '../../../log/values.ts';
import { changeBetween } from '../change.ts';
import type { FailedRun } from '../failed-run.ts';
import type { Hypothesis } from '../hypothesis.ts';
import { type Search, standing } from './sightings.ts';

/** The same message twice. It counts only where something is then found twice. */
export function repeatedMessages(step: StepLog, graph: Graph): Departure[] {
  const heard = graph.nodesOf(step, 'message').filter(({ message }) => message.system !== undefined);
  const alike = groupBy(heard, ({ message: { content } }) => textOf({ ...content, headers: null }));
  return [...alike.values()].flatMap(([, second, ...more]) =>
    second ? { ...departureOf(second, 'extra', 'run'), count: 2 + more.length, usualCount: 1 } : [],
  );
}

/** The system had the right value, and a message was the first to have the wrong one. */
export function publishedWrong({ right, wrong, rows, clue }: Search): Departure | undefined {
  const value = wrong.find(({ node }) => node.kind === 'message' && !node.message.sent);
  if (!value || right.some(({ node }) => node === value.node)) return undefined;
  const earlier = right.filter(({ order, stage }) => order < value.order && stage !== 'published');
  const stored = standing(earlier, rows).at(-1);
  const cameWrong = wrong.some(({ order, stage }) => order < value.order && (stage !== 'stored' || !stored));
  const source = stored ?? earlier.at(-1);
  return cameWrong ? undefined : departureAt(value, { by: 'run', usual: source?.value ?? clue.wanted, source });
}

/** A step received too few or too many: which write it was that sent them, or did not. */
export function whoSentThem({ kind }: Hypothesis, noticed: StepLog, failedRun: FailedRun): Departure | undefined {
  const { graph } = failedRun;
  const pattern = soughtBy(noticed) ?? {};
  const heard = heardBefore(noticed, graph).map((node) => ({ node, misses: missesOf(pattern, node.message.content) }));
  const fitting = heard.filter(({ misses }) => misses.length === 0).map(({ node }) => node);
  if (kind === 'duplicate-effect') {
    const last = fitting.at(-1);
    const wantsNone = noticed.attempts
      .at(-1)
      ?.checks.some(({ path, expected }) => path[0] === 'count' && expected === 0);
    const count = fitting.filter(({ step }) => step === last?.step).length;
    return last && { ...departureOf(last, 'extra', 'run'), count, usualCount: wantsNone ? 0 : Math.min(1, count - 1) };
  }
  for (const { node, misses } of heard) {
    const [miss, ...more] = misses;
    if (!miss || more.length > 0 || miss.path[0] === 'topic') continue;
    const { path, expected, actual } = miss;
    const isGarbled = isScalar(expected) && isScalar(actual) && changeBetween(canonical(expected), canonical(actual));
    const isUnread =
      isObject(expected) && typeof actual === 'string' && path.join() === 'body' && /^\s*[[{]/.test(actual);
    const isNamed = valueAt(pattern, ['topic']) !== undefined;
    if (isGarbled || (isUnread && isNamed)) {
      const found = isUnread
        ? { aspect: 'object' as const }
        : { aspect: 'field' as const, now: actual, usual: expected };
      return { ...departureOf(node, 'differs', 'run'), path, ...found };
    }
  }
  const step = failedRun.writeBehind(noticed);
  if (!step || fitting.length > 0) return undefined;
  const common = { sort: 'missing', about: 'message', stage: 'published', by: 'run', count: 0 } as const;
  return { ...common, step, order: graph.endOf(step) - 0.5, call: writerOf(step, graph), sought: noticed };
}

/** Those of the system that a step received from. */
export function heardBefore(step: StepLog, graph: Graph): MessageNode[] {
  return graph.nodes.filter(
    (node): node is MessageNode =>
      node.kind === 'message' && node.message.system === step.system && node.order < graph.endOf(step),
  );
}
