/** A departure in a step's messages, in words. */
import { textOf, valueAt } from '../../../shared/json.ts';
import { isMail, messageName, topicOf } from '../../../shared/message.ts';
import { listOf, plural } from '../../../shared/text.ts';
import { listenedIn } from '../../baseline/baseline.ts';
import type { Departure } from '../../baseline/departure.ts';
import type { Graph, MessageNode } from '../../log/graph.ts';
import { soughtBy } from '../../log/sought.ts';
import type { StepLog } from '../../log/run-log.ts';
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
  const who = system === undefined ? callerOf(step) : caller;
  const noun = isMailed ? 'mail' : system === undefined ? 'frame' : 'message';
  const what =
    own === undefined
      ? `the ${noun}`
      : `the ${noun} ${isMailed ? quote(own) : own}${system && !isMailed ? ` on ${system}` : ''}`;
  if (sort === 'differs') return `${who} ${did} ${what} ${differenceWords(departure)}`;
  if (count > 0 && usualCount > 0)
    return `${who} ${did} ${what} ${sort === 'missing' ? 'only ' : ''}${times(count)}${by === 'run' ? '' : `, where passing runs ${does} it ${times(usualCount)}`}`;
  if (sort === 'extra')
    return by === 'run' ? `${who} ${did} ${what}` : `${who} also ${did} ${what}, which passing runs do not`;
  const tables = [...new Set(graph.nodesOf(step, 'row').map(({ row }) => row.table))];
  const status = departure.call?.call.status;
  const done =
    system === undefined
      ? ''
      : tables.length > 0
        ? `wrote to ${listOf(tables, 'and', 3)}, but `
        : status
          ? `answered ${status}, but `
          : '';
  return `${who} ${done}did not ${does} ${what}${sought ? ` that the step ${sought.id} waits for` : `, which passing runs ${does}`}`;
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
  if (noticed.receives !== undefined)
    return symptom.count === 0 && root?.sort !== 'differs' ? whatCameInstead(noticed, failedRun) : [];
  const isAmiss = departuresIn(failedRun).some(({ about, restless }) => about === 'message' && !restless);
  if (isAmiss || root?.about === 'message' || root?.about === 'call') return [];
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
  return hasPassed ? [] : [`nothing at all came to ${noticed.system}: is the application set to send there?`];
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
    return isDistinctive(right) && having.length > 0 ? [`${namesOf(having)} still had the right value`] : [];
  }
  if (events.length > 0) return [`the step ${write.id} did publish ${namesOf(events)}, so look at what consumes that`];
  const silent = [...runLog.listened.keys()].filter((system) => listenedIn(runLog, system) === 'all').sort();
  return hasPassed || silent.length === 0 || all.length > 0
    ? []
    : [`the step ${write.id} sent nothing to ${listOf(silent, 'or')}`];
}
