/** A departure in words: where it is, what is there, and what passing runs or the layer before had. */
import { formatDuration } from '../../../shared/duration.ts';
import { textOf } from '../../../shared/json.ts';
import { listOf, plural, truncate } from '../../../shared/text.ts';
import type { Departure } from '../../baseline/departure.ts';
import { nameOf, rootFieldsOf, urlOf } from '../../log/calls.ts';
import type { CallNode, ErrorNode, Graph } from '../../log/graph.ts';
import { errorOf } from '../../log/run-log.ts';
import type { Location } from '../cause.ts';
import { fieldName } from '../diagnosis/arithmetic.ts';
import { landingOf } from '../diagnosis/contradictions/exchanges.ts';
import { scriptOf } from '../diagnosis/page.ts';
import { troubleOf } from '../diagnosis/trouble.ts';
import { aside, callerOf, quote, whereOf } from '../phrases.ts';
import { messageOf, messageWords } from './messages.ts';
import { shown, sourceWords, usually, whereTextsDiffer } from './provenance.ts';
import { columnsOf, columnWords, rowWords } from './rows.ts';

/** With its query, where that is what tells it from the other calls to its path; or with its GraphQL fields. */
export function callName(node: CallNode, graph: Graph): string {
  const { call, group } = node;
  const query = /\?[^#]*/.exec(call.url)?.[0] ?? '';
  const isShared =
    query !== '' &&
    (/\.\w{3,4}$/.test(urlOf(call).pathname) ||
      graph.nodes.some((other) => other.kind === 'call' && other.group === group && other.call.url !== call.url));
  const fields = rootFieldsOf(call);
  const isNamedSo = fields.some((field) => call.operation?.toLowerCase().includes(field.toLowerCase()));
  if (fields.length > 0 && !isNamedSo) return `${nameOf(call)} (${listOf(fields, 'and', 4)})`;
  return isShared && !call.operation && urlOf(call).pathname !== '/'
    ? nameOf(call) + truncate(query, 90)
    : nameOf(call);
}

export function locationOf(departure: Departure, graph: Graph): Location {
  const { call, table, path, source, node, usualNode, stage, about, aspect, step } = departure;
  const stored = source?.node.kind === 'row' ? source : undefined;
  const column =
    stage === 'stored' && table
      ? (path?.[0] ?? columnsOf(departure)[0])
      : aspect === 'field'
        ? stored?.path[0]
        : undefined;
  const field = stage === 'stored' ? source?.stage === 'sent' && source.path : path?.length && path;
  const script =
    node?.kind === 'error' ? scriptOf(node) : about === 'call' && call?.call.by === 'asset' ? call.call.url : undefined;
  const element =
    source?.node.kind === 'action'
      ? source.node.action.target
      : stage === 'shown'
        ? errorOf(step)?.details?.target
        : undefined;
  return {
    call: call ? callName(call, graph) : about === 'call' ? usualNode?.name : undefined,
    message: about === 'message' ? messageOf(departure, graph) : undefined,
    field: field ? `${aspect === 'cookie' || aspect === 'sets' ? 'cookie ' : ''}${fieldName(field)}` : undefined,
    table: table ?? (stored?.node.kind === 'row' ? stored.node.row.table : undefined),
    column: column === undefined ? undefined : String(column),
    script: script?.replace(/^\w+:\/\/[^/]*/, ''),
    element: element === undefined ? undefined : textOf(element),
  };
}

/** A clause, without its capital or its full stop. */
export function wordsFor(whole: Departure, graph: Graph): string {
  const departure = whereTextsDiffer(whole);
  const { node, about, step } = departure;
  if (node?.kind === 'error') return errorWords(node);
  const caller = departure.call ? callName(departure.call, graph) : `the step ${step.id}`;
  if (about === 'message') return messageWords(departure, caller, graph);
  if (about === 'row')
    return departure.sort === 'differs' ? columnWords(departure, caller) : rowWords(departure, caller, graph);
  if (departure.sort !== 'differs') return countWords(departure, caller, graph);
  return departure.stage === 'sent' ? requestWords(departure, caller) : answerWords(departure, caller, graph);
}

function senderOf({ call, step }: Departure): string {
  return call?.call.by === 'service' ? `the service that calls ${call.call.proxy}` : callerOf(step);
}

function countWords(departure: Departure, caller: string, graph: Graph): string {
  const { sort, usualNode, count = 2, step, call, by, usualCount } = departure;
  const calls = graph.nodesOf(step, 'call');
  if (sort === 'missing') {
    const action = graph.nodesOf(step, 'action').find((one) => one.action.index === usualNode?.action)?.action;
    const after = action ? ` after the ${action.action} on ${action.target}` : '';
    const instead = calls.find(
      (node) => node.writes === usualNode?.writes && node.action?.action === action && node.call.by !== 'asset',
    );
    const name = graph.personal(usualNode?.name ?? '');
    return `${callerOf(step)} ${count > 0 ? `sent ${name} only ${plural(count, 'time')}` : `never sent ${name}`}${after}, ${count > 0 ? `where passing runs send ${usualCount}` : 'as passing runs do'}${instead && count === 0 ? `, but sent ${callName(instead, graph)}` : ''}`;
  }
  if (usualCount === 0) return `${senderOf(departure)} also sent ${caller}, which passing runs do not`;
  const [first = call, second] = calls.filter(({ group }) => group === call?.group);
  const trouble = first && troubleOf(first.call);
  const happened = trouble
    ? `${trouble.words} and retried it`
    : `sent ${caller} ${count === 2 ? 'twice' : `${count} times`}`;
  const [key, nextKey] = [first, second].map(
    (node) =>
      node?.values.find(({ stage, place }) => stage === 'sent' && /idempoten|request_?id|nonce/i.test(place))?.spelling,
  );
  const guard =
    key === undefined
      ? 'with no idempotency key'
      : key === nextKey
        ? 'with the same idempotency key'
        : 'with a new idempotency key';
  return `${senderOf(departure)} ${happened}, ${guard}${by === 'run' ? '' : `; passing runs send it ${usualCount === 1 ? 'once' : `${usualCount} times`}`}`;
}

function requestWords(departure: Departure, caller: string): string {
  const { aspect, path = [], now, usual, source, by } = departure;
  const name = `${aspect === 'cookie' ? 'the cookie ' : aspect === 'header' ? 'the header ' : ''}${fieldName(path)}`;
  const sent = `${senderOf(departure)} sent ${caller}`;
  if (aspect === 'cookie')
    return `${sent} without ${name}${source ? `, which the step ${source.node.step.id} had been given` : ', which passing runs send'}`;
  if (aspect === 'length')
    return `${sent} with ${plural(Number(now ?? 0), 'item')} in ${name}${usually(departure, 'send')}`;
  if (now === undefined)
    return `${sent} without ${name || 'that value'}${sourceWords(source, departure)}${usual === true && by !== 'run' ? ', which passing runs send' : usually(departure, 'send')}`;
  if (usual === undefined && by !== 'run')
    return `${sent} with ${name} = ${shown(now)}, which passing runs do not send`;
  return `${sent} with ${name} = ${shown(now)}${sourceWords(source, departure)}${usually(departure, 'send')}`;
}

function answerWords(departure: Departure, caller: string, graph: Graph): string {
  const { aspect, path = [], now, usual, source, call, usualNode, step, stage, by } = departure;
  const name = fieldName(path);
  const usualStatus = usualNode?.norms['answered status ']?.sample;
  if (call && aspect === 'status') {
    const trouble = troubleOf(call.call);
    const passing =
      usualStatus === undefined || usualStatus === call.call.status ? '' : `; passing runs get ${textOf(usualStatus)}`;
    if (now === 'late')
      return `${senderOf(departure)} had to wait ${formatDuration(call.call.durationMs)} for ${caller}`;
    if (trouble)
      return `${senderOf(departure)} ${trouble.words.replace(nameOf(call.call), () => caller)}${aside(trouble.said)}${passing}`;
    return `${caller} answered ${shown(now)}${call.to ? ` and led to ${callName(landingOf(call), graph)}` : ''}${passing}`;
  }
  if (aspect === 'redirect')
    return `${caller} was ${now === undefined ? 'not redirected' : `redirected to ${truncate(textOf(now), 90)}`}${usual === undefined ? (by === 'run' ? '' : ', unlike in passing runs') : `; passing runs are led to ${truncate(textOf(usual), 90)}`}`;
  if (aspect === 'type')
    return `${caller} answered ${call?.call.status} with ${textOf(now ?? 'no content type')}${aside(gistOf(call))}, not ${textOf(usual ?? '')}`;
  if (aspect === 'sets')
    return `${caller} ${now === undefined ? 'did not set' : now === 'cleared' ? 'cleared' : `set with "${textOf(now)}"`} the cookie ${name}, unlike in passing runs`;
  const because =
    source?.node.kind === 'row' && (aspect === 'object' || (usual === true && aspect !== 'field'))
      ? `, though the step ${source.node.step.id} stored its row in ${source.node.row.table}`
      : sourceWords(source, departure);
  if (stage === 'shown') {
    const page = call ? ` on the page from ${caller}` : '';
    return `${callerOf(step)} ${now === undefined ? `does not show ${shown(usual)}` : `shows ${shown(now)} for ${shown(usual)}`}${page}${source ? because : ''}`;
  }
  const answered = stage === 'read' ? `the step ${step.id} read` : `${caller} answered ${call?.call.status} with`;
  if (aspect === 'length')
    return `${answered} ${now === undefined ? 'no' : now === 0 ? 'an empty' : `${plural(Number(now), 'item')} in the`} list${name && ` ${name}`}${because}${usually(departure, 'have')}`;
  if (now === undefined) {
    const isItem = typeof path.at(-1) === 'number' || (aspect === 'object' && source !== undefined);
    const list = fieldName(typeof path.at(-1) === 'number' ? path.slice(0, -1) : path);
    if (isItem)
      return `${answered.replace(/ with$/, '')} without the run's record${list && ` in ${list}`}${because}${by === 'run' ? '' : '; passing runs have it'}`;
    return `${answered} no ${name}${because}${usual === true ? '; passing runs have it' : usually(departure, 'have')}`;
  }
  const isKey = source?.node.kind === 'row' && Object.keys(source.node.row.key).join() === source.place;
  return `${answered} ${name ? `${name} = ` : ''}${shown(now)}${isKey && now !== null ? ", another row's key" : ''}${because}${usually(departure, 'have')}`;
}

/** What a page of HTML calls itself. */
function gistOf(node: CallNode | undefined): string | undefined {
  const body = node?.call.responseBody?.slice(0, 2000) ?? '';
  return (
    /<(?:title|h1)[^>]*>([^<]+)/i.exec(body)?.[1] ??
    body
      .replace(/<[^>]*>/g, ' ')
      .trim()
      .slice(0, 60)
  );
}

export function errorWords(node: ErrorNode): string {
  const { seen, text, action, step } = node;
  if (seen.kind === 'server-log') return `${seen.source} logged ${quote(text.split('\n', 1)[0] ?? '')}`;
  const script = scriptOf(node)?.replace(/^\w+:\/\/[^/]*|\?[^:]*/g, '');
  const after =
    action && action.action.action !== 'goto'
      ? ` after the ${action.action.action} on the ${action.action.target}`
      : '';
  return `${whereOf(step)}, ${script ? `the script ${script}` : 'a script'} ${seen.kind === 'console' ? 'logged' : 'threw'} ${quote(text)}${after}`;
}
