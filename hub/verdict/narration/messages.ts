/** A departure in a step's messages, in words. */
import { textOf, valueAt } from '../../../shared/json.ts';
import { isMail, messageName, topicOf } from '../../../shared/message.ts';
import { listOf, plural } from '../../../shared/text.ts';
import { listenedIn } from '../../baseline/baseline.ts';
import type { Departure } from '../../baseline/departure.ts';
import type { Graph, MessageNode } from '../../log/graph.ts';
import { soughtBy } from '../../log/sought.ts';
import { resultOf, type StepLog } from '../../log/run-log.ts';
import { canonical, isDistinctive, isSameValue } from '../../log/values.ts';
import { fieldName } from '../diagnosis/arithmetic.ts';
import { heardBefore } from '../diagnosis/contradictions/messages.ts';
import { departuresIn } from '../diagnosis/departures.ts';
import type { FailedRun } from '../diagnosis/failed-run.ts';
import type { Hypothesis } from '../diagnosis/hypothesis.ts';
import { isOfMail, systemOf } from '../diagnosis/messages.ts';
import { callerOf, quote } from '../phrases.ts';
import { shown, sourceWords, usually } from './provenance.ts';

/** Its topic, or a mail's subject. */
export function messageOf({ node, usualNode, sought }: Departure, graph: Graph): string | undefined {
  if (node?.kind === 'message') {
    const { content } = node.message;
    return isMail(content) ? textOf(content.subject ?? '') : topicOf(content);
  }
  if (usualNode) return graph.personal(usualNode.name);
  const pattern = sought && soughtBy(sought);
  return [valueAt(pattern, ['topic']), valueAt(pattern, ['subject'])].find((one) => typeof one === 'string');
}

export function messageWords(departure: Departure, caller: string, graph: Graph): string {
  const { sort, node, step, count = 0, usualCount = 1, by, sought } = departure;
  const system = systemOf(departure);
  const own = messageOf(departure, graph);
  const pattern = sought && soughtBy(sought);
  const isMailed =
    isOfMail(departure) || ['to', 'from', 'subject'].some((key) => valueAt(pattern, [key]) !== undefined);
  const isSent = node?.kind === 'message' ? node.message.sent : departure.usualNode?.writes;
  const [does, did] =
    isMailed || isSent ? ['send', 'sent'] : system === undefined ? ['get', 'got'] : ['publish', 'published'];
  const isRelayed = system !== undefined && eventsBefore(departure, graph).length > 0;
  const who = system === undefined ? callerOf(step) : isRelayed ? `after ${caller}, the system` : caller;
  const noun = isMailed ? 'mail' : system === undefined ? 'frame' : 'message';
  // A subject may hold the number of an earlier run's record.
  const isExample = isMailed && !node && /\d/.test(departure.usualNode?.name ?? '');
  const named = isMailed ? quote(own ?? '') : `${own}${system ? ` on ${system}` : ''}`;
  const what = own === undefined ? `the ${noun}` : `${isExample ? 'a mail like' : `the ${noun}`} ${named}`;
  if (sort === 'differs') return `${who} ${did} ${what} ${differenceWords(departure)}`;
  if (count > 0 && usualCount > 0)
    return `${who} ${did} ${what} ${sort === 'missing' ? 'only ' : ''}${times(count)}${by === 'run' ? '' : `, where passing runs ${does} it ${times(usualCount)}`}`;
  if (sort === 'extra')
    return by === 'run' ? `${who} ${did} ${what}` : `${who} also ${did} ${what}, which passing runs do not`;
  const tables = [...new Set(graph.nodesOf(step, 'row').map(({ row }) => row.table))];
  const status = departure.call?.call.status;
  const deed = tables.length > 0 ? `wrote to ${listOf(tables, 'and', 3)}` : status && `answered ${status}`;
  const done = system !== undefined && !isRelayed && deed ? `${deed}, but ` : '';
  return `${who} ${done}did not ${does} ${what}${sought ? ` that the step ${sought.id} waits for` : `, which passing runs ${does}`}`;
}

/** The step's events of other topics that came before this message, one of whose consumers may be its sender. */
function eventsBefore(departure: Departure, graph: Graph): MessageNode[] {
  const { step, node, order, usualNode } = departure;
  // One that passing runs have by the end of the step is the step's own.
  if (!node && usualNode && !usualNode.durationMs) return [];
  const own = messageOf(departure, graph);
  return graph
    .nodesOf(step, 'message')
    .filter(
      ({ message: { system, content }, group }) =>
        system !== undefined && !isMail(content) && group !== node?.group && topicOf(content) !== own,
    )
    .filter((event) => event.order < order && (usualNode !== undefined || node !== undefined));
}

function times(count: number): string {
  return ['once', 'twice'][count - 1] ?? `${count} times`;
}

function differenceWords(departure: Departure): string {
  const { node, path = [], now, usual, aspect, source } = departure;
  const body = node?.kind === 'message' ? node.message.content.body : undefined;
  const name = fieldName(path);
  if (name === 'body' && aspect === 'object' && typeof body === 'string')
    return `with a body that is not JSON: ${quote(body)}`;
  if (name === 'text' && now === undefined) return `without the line ${shown(usual)}`;
  if (aspect === 'length') return `with ${plural(Number(now ?? 0), 'item')} in ${name}${usually(departure, 'have')}`;
  const because = `${sourceWords(source, departure)}${usual === true && aspect === 'object' ? '' : usually(departure, 'have')}`;
  if (now === undefined) return `without ${name}${because}`;
  return `with ${name === 'text' ? 'the line' : `${name} =`} ${shown(now)}${because}`;
}

/** What the run's messages add to a cause. */
export function messageAsides(
  root: Departure | undefined,
  symptom: Hypothesis,
  noticed: StepLog,
  failedRun: FailedRun,
): string[] {
  const amiss = departuresIn(failedRun).filter(({ about, restless }) => about === 'message' && !restless);
  if (noticed.receives !== undefined && symptom.count === 0 && valueAt(resultOf(noticed), ['closed']))
    return ['the server had ended the stream, as it may for a stranger: a step with `connect: true` opens it anew'];
  const before = root?.about === 'message' ? eventsBefore(root, failedRun.graph) : [];
  const sound = before.filter(
    (node) => failedRun.comparison?.partnerOf(node) && !amiss.some((one) => one.node === node),
  );
  if (sound.length > 0) return [`before it, ${namesOf(sound)} came as in passing runs, so look at what consumes that`];
  if (noticed.receives !== undefined)
    return symptom.count === 0 && root?.sort !== 'differs' ? whatCameInstead(noticed, failedRun) : [];
  const isOfReading = root?.stage === 'answered' && root.step.effect === 'read' && root.aspect !== 'type';
  if (amiss.length > 0 || root?.about === 'message' || (root?.about === 'call' && !isOfReading)) return [];
  const write = root?.stage === 'stored' ? root.step : failedRun.writeBehind(noticed);
  return write ? whereItWasHandedOn(write, root, symptom, failedRun) : [];
}

function namesOf(nodes: MessageNode[]): string {
  return listOf([...new Set(nodes.map(({ message }) => messageName(message.content)))], 'and', 3);
}

function whatCameInstead(noticed: StepLog, { graph, comparison, hasPassed }: FailedRun): string[] {
  const others = heardBefore(noticed, graph).filter((node) => !comparison?.partnerOf(node));
  const recipients = new Set(others.flatMap(({ message }) => [message.content.to ?? []].flat().map(textOf)));
  if (others.length > 0)
    return [
      `what came was ${namesOf(others)}${recipients.size > 0 ? `, to ${listOf([...recipients], 'and', 3)}` : ''}`,
    ];
  return hasPassed ? [] : [`nothing of this run's came to ${noticed.system}: is the application set to send there?`];
}

/** This tells a fault before a message from one after it. */
function whereItWasHandedOn(
  write: StepLog,
  root: Departure | undefined,
  { kind }: Hypothesis,
  failedRun: FailedRun,
): string[] {
  const { graph, runLog, hasPassed } = failedRun;
  const all = graph.nodesOf(write, 'message');
  const events = all.filter(({ message }) => message.system !== undefined && !isMail(message.content));
  if (kind !== 'missing-effect') {
    const right = canonical(root?.usual ?? '');
    const having = events.filter(({ values }) => values.some(({ spelling }) => isSameValue(spelling, right)));
    if (isDistinctive(right) && having.length > 0) return [`${namesOf(having)} still had the right value`];
    // A read that waited for something was waiting for a consumer.
    if (!hasPassed || (root?.step.attempts.length ?? 0) < 2) return [];
  }
  if (events.length > 0) return [`the step ${write.id} did publish ${namesOf(events)}, so look at what consumes that`];
  const silent = [...runLog.listened.keys()].filter((system) => listenedIn(runLog, system) === 'all').sort();
  return hasPassed || silent.length === 0 || all.length > 0
    ? []
    : [`the step ${write.id} sent nothing to ${listOf(silent, 'or')}`];
}
