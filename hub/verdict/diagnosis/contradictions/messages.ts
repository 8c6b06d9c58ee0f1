/** What a run's messages show with no passing run to set them against. */
import { groupBy } from '../../../../shared/group-by.ts';
import { isObject, textOf, valueAt } from '../../../../shared/json.ts';
import { isMail } from '../../../../shared/message.ts';
import { type Departure, departureAt, departureOf } from '../../../baseline/departure.ts';
import { writerOf } from '../../../baseline/writer.ts';
import type { Graph, MessageNode, Value } from '../../../log/graph.ts';
import { missesOf, soughtBy } from '../../../log/sought.ts';
import { isScalar } from '../../../log/mismatches.ts';
import { resultOf, type StepLog } from '../../../log/run-log.ts';
import { canonical, keyOf } from '../../../log/values.ts';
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

/** One that was about the records which a read then found too many of. */
export function repeatedFor(read: StepLog, failedRun: FailedRun): Departure | undefined {
  const identifiers = failedRun.identifiersOf(read);
  const isAbout = ({ spelling }: Value): boolean =>
    identifiers.some((id) => (id.length > 3 ? spelling.includes(id) : spelling === id));
  return failedRun
    .writesBefore(read)
    .flatMap((step) => repeatedMessages(step, failedRun.graph))
    .find(({ node }) => node?.kind === 'message' && !isMail(node.message.content) && node.values.some(isAbout));
}

/** The system had the right value, and a message was the first to have the wrong one. */
export function publishedWrong(search: Search): Departure | undefined {
  const { right, wrong, rows, clue } = search;
  const value = wrong.find(isPublished);
  if (!value || right.some(({ node }) => node === value.node)) return inOtherUnits(search);
  const earlier = right.filter(({ order, stage }) => order < value.order && stage !== 'published');
  const stored = standing(earlier, rows).at(-1);
  const cameWrong = wrong.some(({ order, stage }) => order < value.order && (stage !== 'stored' || !stored));
  const source = stored ?? earlier.at(-1);
  return cameWrong ? undefined : departureAt(value, { by: 'run', usual: source?.value ?? clue.wanted, source });
}

/** A hundred times the amount may be that amount in cents, but hardly under the very name that it had before. */
function inOtherUnits({ right, clue, graph }: Search): Departure | undefined {
  for (const value of graph.carrying(clue.found ?? '').filter(isPublished)) {
    const namesakes = right.filter(
      ({ node, stage, path }) =>
        node.step === value.node.step && stage !== 'published' && keyOf(path) === keyOf(value.path),
    );
    const source = namesakes.find(({ spelling }) => spelling !== value.spelling);
    const cameSo = namesakes.some(({ spelling, stage }) => spelling === value.spelling && stage !== 'stored');
    if (source && !cameSo) return departureAt(value, { by: 'run', usual: source.value, source });
  }
  return undefined;
}

function isPublished({ node }: Value): boolean {
  return node.kind === 'message' && !node.message.sent;
}

/** A step received too few or too many: which write it was that sent them, or did not. */
export function whoSentThem({ kind }: Hypothesis, noticed: StepLog, failedRun: FailedRun): Departure | undefined {
  const { graph } = failedRun;
  const pattern = soughtBy(noticed) ?? {};
  const heard = heardBefore(noticed, graph).map((node) => ({ node, misses: missesOf(pattern, node.message.content) }));
  const fitting = heard.filter(({ misses }) => misses.length === 0).map(({ node }) => node);
  if (kind !== 'missing-effect') {
    const last = fitting.at(-1);
    const count = fitting.filter(({ step }) => step === last?.step).length;
    return (
      last && {
        ...departureOf(last, 'extra', 'run'),
        count,
        usualCount: kind === 'unexpected-effect' ? 0 : Math.min(1, count - 1),
      }
    );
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
  if (!step || fitting.length > 0 || valueAt(resultOf(noticed), ['closed'])) return undefined;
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
