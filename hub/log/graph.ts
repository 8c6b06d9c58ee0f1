/**
 * A run's evidence as one graph. Its nodes are actions, calls, rows, messages, results, screens and errors, in the order in which
 * they came about. An action sets off calls, a call leads to its next hop and to rows, a row holds keys to others, and
 * any two nodes may carry the same value.
 */
import { endpointOf } from '../../shared/endpoint.ts';
import { keyedTo, type Link } from '../../shared/footprint.ts';
import { groupBy } from '../../shared/group-by.ts';
import { isObject, type Json, textOf } from '../../shared/json.ts';
import { topicOf } from '../../shared/message.ts';
import { isWrite, type SeenCall, urlOf } from './calls.ts';
import {
  type Field,
  fieldsIn,
  fieldsOfCall,
  fieldsOfMessage,
  fieldsOfRow,
  isScript,
  withoutExchange,
} from './fields.ts';
import { rowsOf, type SeenRow } from './footprints.ts';
import { generatedBy } from './generated.ts';
import { framesOf, messagesOf, type SeenMessage } from './messages.ts';
import { judgedAt, lastSeen, resultOf, type RunLog, type Seen, type StepLog } from './run-log.ts';
import { canonical, frameOf, isDistinctive, likenessOf, numberOf } from './values.ts';

interface NodeBase {
  step: StepLog;
  /** What makes it the same in another run, within its step: a call's endpoint, or a table and a change. */
  group: string;
  order: number;
  seq: number;
  values: Value[];
}

export interface ActionNode extends NodeBase {
  kind: 'action';
  action: Seen<'action'>;
}

export interface CallNode extends NodeBase {
  kind: 'call';
  call: SeenCall;
  writes: boolean;
  /** It goes to a configured system. */
  ours: boolean;
  /** The action that it came in answer to. */
  action?: ActionNode;
  /** The hops of a redirect before and after it. */
  from?: CallNode;
  to?: CallNode;
  rows: RowNode[];
}

export interface RowNode extends NodeBase {
  kind: 'row';
  row: SeenRow;
  call?: CallNode;
  /** Its columns that hold another row's key. */
  links: (Link & { value: Json })[];
}

export interface MessageNode extends NodeBase {
  kind: 'message';
  message: SeenMessage;
  /** The call that is likeliest to have set off a system's message; the action before a page's frame. */
  call?: CallNode;
  action?: ActionNode;
}

export interface ResultNode extends NodeBase {
  kind: 'result';
}

export interface ErrorNode extends NodeBase {
  kind: 'error';
  seen: Seen<'page-error' | 'console' | 'server-log'>;
  text: string;
  action?: ActionNode;
}

export interface ScreenNode extends NodeBase {
  kind: 'screen';
  /** What came onto the screen during the step, with the `index` of the action that it followed. */
  appeared: { action: number; line: string }[];
  screen?: Seen<'screen'>;
}

export type Node = ActionNode | CallNode | RowNode | MessageNode | ResultNode | ErrorNode | ScreenNode;

export interface Value extends Field {
  node: Node;
  /** As `canonical` writes it. */
  spelling: string;
  order: number;
}

/** A call's rows come between its request and its answer. */
export const AFTER_REQUEST = { rows: 0.3, answer: 0.6 } as const;

/** Actions that change nothing on a page. */
const LOOKING = new Set(['see', 'notSee', 'read', 'waitFor', 'screenshot', 'stub']);
/** Parts of a result that describe the exchange, or repeat its call's answer. */
const ENVELOPE = new Set(['calls', 'headers', 'durationMs', 'status', 'bytes', 'body', 'row', 'url', 'redirected']);
/** Beside a status, these repeat it too. */
const ANSWER = new Set(['text', 'xml', 'ndjson', 'fault']);
/** The browser's own remarks on requests, which the calls tell better. */
const NETWORK_REMARK = /^Failed to load resource|CORS policy|net::ERR_/;
const MOST_WRITES_TRIED = 20;

export class Graph {
  readonly runLog: RunLog;
  /** Those that acted on a system, in business order. */
  readonly steps: StepLog[];
  readonly nodes: Node[] = [];
  readonly isGenerated: (spelling: string) => boolean;
  readonly #byStep = new Map<StepLog, Map<Node['kind'] | undefined, Node[]>>();
  readonly #origins: Set<string>;
  readonly #ownText: RegExp;
  /** Each system's origin, plain and encoded, with what stands for it. */
  readonly #sites: [origin: string, name: string][];
  #byLikeness: Map<string, Value[]> | undefined;

  constructor(runLog: RunLog) {
    const { steps, header } = runLog;
    this.runLog = runLog;
    this.isGenerated = generatedBy(runLog);
    this.steps = steps.filter(({ group, attempts, footprints }) => !group && attempts.length + footprints.length > 0);
    this.#origins = new Set(header.sites.flatMap(({ origin, origins }) => [origin, ...origins]));
    this.#ownText = new RegExp([header.ref, header.id].filter(({ length }) => length > 3).join('|') || '(?!)', 'gi');
    this.#sites = header.sites
      .filter(({ origin }) => origin.startsWith('http'))
      .toSorted((a, b) => b.origin.length - a.origin.length)
      .flatMap(({ origin, name }): [string, string][] => [
        [origin, `{site:${name}}`],
        [encodeURIComponent(origin), `{site%${name}}`],
      ]);
    for (const step of this.steps) this.#addStep(step);
  }

  nodesOf<Kind extends Node['kind']>(step: StepLog, kind: Kind): Extract<Node, { kind: Kind }>[];
  nodesOf(step: StepLog): Node[];
  nodesOf(step: StepLog, kind?: Node['kind']): Node[] {
    return this.#byStep.get(step)?.get(kind) ?? [];
  }

  /** The order of all that a step did is below this. */
  endOf(step: StepLog): number {
    const last = this.nodesOf(step).at(-1) ?? this.nodes.findLast((node) => node.step.reached.seq < step.reached.seq);
    return Math.floor(last?.order ?? 0) + 1;
  }

  rowsBefore(order: number): RowNode[] {
    return this.nodes.filter((node): node is RowNode => node.kind === 'row' && node.order < order);
  }

  /** Wherever the run held this value, in order. */
  carrying(spelling: string): Value[] {
    this.#byLikeness ??= groupBy(
      this.nodes.flatMap(({ values }) => values.filter(({ aspect }) => aspect === 'field')),
      (value) => likenessOf(value.spelling),
    );
    const amount = numberOf(spelling);
    const inOtherUnits = amount
      ? [amount.times(100), amount.div(100)].filter((other) => other.abs().gte(100) || amount.abs().gte(100))
      : [];
    return [spelling, ...inOtherUnits.map(String)]
      .flatMap((one) => this.#byLikeness?.get(likenessOf(one)) ?? [])
      .sort((a, b) => a.order - b.order);
  }

  /** Text as another run would have it, on another machine too. */
  impersonal(text: string): string {
    const lower = this.runLog.header.ref.toLowerCase();
    const placeless = text.includes('http')
      ? this.#sites.reduce((rest, [origin, name]) => rest.replaceAll(origin, name), text)
      : text;
    return placeless.replace(this.#ownText, (own) =>
      own === lower && own !== this.runLog.header.ref ? '{ref:lower}' : '{ref}',
    );
  }

  /** Another run's text as this one would have it. */
  personal(text: string): string {
    const { ref } = this.runLog.header;
    const placed = this.#sites.reduce((rest, [origin, name]) => rest.replaceAll(name, () => origin), text);
    return placed.replaceAll('{ref}', ref).replaceAll('{ref:lower}', ref.toLowerCase());
  }

  isOurs(url: string): boolean {
    return this.#origins.has(urlOf({ url }).origin);
  }

  /** The last thing that a step did to its page. What the page then failed to show is the answer to that. */
  triggerOf(step: StepLog): ActionNode | undefined {
    return this.nodesOf(step, 'action').findLast(({ action }) => setsOff(action));
  }

  #addStep(step: StepLog): void {
    const start = this.nodes.length;
    const ref = this.runLog.header.ref.toUpperCase();
    const timed = [...lastSeen(step, 'action'), ...callsIn(step), ...framesOf(step), ...errorsIn(step)]
      .map((seen) => ({
        seen,
        at: seen.kind === 'server-log' ? Infinity : 'startedAt' in seen ? seen.startedAt : seen.at,
      }))
      .sort((a, b) => a.at - b.at || 0);
    const hops = new Map<string, CallNode>();
    let action: ActionNode | undefined;
    for (const { seen } of timed) {
      const base = { step, seq: seen.seq };
      if (seen.kind === 'action') {
        const group = `${seen.index} ${seen.action}`;
        const node = this.#add<ActionNode>({ ...base, kind: 'action', group, action: seen }, typedIn(seen));
        if (setsOff(seen)) action = node;
      } else if (seen.kind === 'call') {
        const from = seen.chain && hops.get(seen.chain.id);
        const group = endpointOf({ ...seen, url: seen.url.replace(this.#ownText, '0') });
        const ours = seen.by === 'step' || seen.proxy !== undefined || this.isOurs(seen.url);
        const about = {
          call: seen,
          writes: seen.by !== 'asset' && isWrite(seen),
          ours,
          action: from?.action ?? action,
        };
        const node = this.#add<CallNode>(
          { ...base, kind: 'call', group, ...about, from, rows: [] },
          fieldsOfCall(seen, ref),
        );
        if (from) from.to = node;
        if (seen.chain) hops.set(seen.chain.id, node);
      } else if (seen.kind === 'message') this.#addMessage(step, seen).action = action;
      else {
        const text = seen.kind === 'page-error' ? seen.message : seen.text;
        const group = `${seen.kind} ${frameOf(this.impersonal(text.split('\n', 1)[0] ?? '')).slice(0, 200)}`;
        this.#add<ErrorNode>({ ...base, kind: 'error', group, seen, text, action }, []);
      }
    }
    const calls = this.nodes.slice(start).filter((node) => node.kind === 'call');
    this.#addRows(step, calls);
    const messages = messagesOf(step).map((seen) => this.#addMessage(step, seen));
    const writers = messages.length > 0 ? writersAmong(calls) : [];
    for (const node of messages) node.call = senderOf(node, writers);
    this.#addOutcome(step, ref);
    const nodes = this.nodes.slice(start);
    this.#byStep.set(step, groupBy(nodes, ({ kind }): Node['kind'] | undefined => kind).set(undefined, nodes));
  }

  #addRows(step: StepLog, calls: CallNode[]): void {
    const links = groupBy(
      step.footprints.flatMap(({ footprint }) => footprint.links ?? []),
      ({ table }) => table,
    );
    const rows = rowsOf(step).map((row) => {
      const about = {
        group: `${row.table} ${row.change}`,
        row,
        links: keyedTo(row, [...new Map(links.get(row.table)?.map((link) => [textOf(link), link])).values()]),
      };
      return this.#add<RowNode>(
        { kind: 'row', step, seq: row.seq, ...about },
        fieldsOfRow(row, this.runLog.header.ref.toUpperCase()),
      );
    });
    const candidates = rows.length > 0 ? writersAmong(calls) : [];
    for (const node of rows) {
      node.call = senderOf(node, candidates);
      node.call?.rows.push(node);
      if (node.call) node.order = node.call.order + AFTER_REQUEST.rows;
      for (const value of node.values) value.order = node.order;
    }
  }

  #addMessage(step: StepLog, message: SeenMessage): MessageNode {
    const { system, sent, content, seq } = message;
    const group = `${system ?? (sent ? 'page sent' : 'page got')}: ${frameOf(this.impersonal(topicOf(content)))}`;
    const fields = fieldsOfMessage(content, this.runLog.header.ref.toUpperCase(), (text) => this.impersonal(text));
    return this.#add<MessageNode>({ kind: 'message', step, seq, group, message }, fields);
  }

  #addOutcome(step: StepLog, ref: string): void {
    const screen = lastSeen(step, 'screen').at(-1);
    const appeared = lastSeen(step, 'appeared').flatMap(({ action, lines }) => lines.map((line) => ({ action, line })));
    if (screen) this.#add<ScreenNode>({ kind: 'screen', step, seq: screen.seq, group: 'screen', screen, appeared }, []);
    const result = resultOf(step);
    const repeatsCall = isObject(result) && 'status' in result;
    // Messages and frames are nodes of their own.
    const isRepeated = (key: string): boolean =>
      (repeatsCall && ANSWER.has(key)) ||
      (step.receives !== undefined && key.startsWith('message')) ||
      (key === 'frames' && framesOf(step).length > 0);
    const own = isObject(result)
      ? Object.fromEntries(
          Object.entries(result)
            .filter(([key]) => !ENVELOPE.has(key) && !isRepeated(key))
            .map(([key, value]) => [key, withoutExchange(value)]),
        )
      : result;
    this.#add<ResultNode>(
      { kind: 'result', step, seq: judgedAt(step), group: 'result' },
      fieldsIn(own, screen ? 'shown' : 'read', ref),
    );
  }

  #add<Made extends Node>(given: Omit<Made, 'order' | 'values'>, fields: Field[]): Made {
    const order = this.nodes.length;
    const node = { ...given, order } as Made;
    node.values = fields.map((field) => ({
      ...field,
      node,
      spelling: canonical(field.value),
      order: field.stage === 'answered' ? order + AFTER_REQUEST.answer : order,
    }));
    this.nodes.push(node);
    return node;
  }
}

/** The same for every change to one row. */
export function identityOf({ row }: RowNode): string {
  return textOf([row.table, row.key]);
}

function setsOff({ action, outcome }: Seen<'action'>): boolean {
  return !LOOKING.has(action) && (outcome === 'done' || action === 'goto');
}

/** Images and styles are left out: a journey that needs one fails on the element. */
function callsIn(step: StepLog): SeenCall[] {
  return lastSeen(step, 'call').filter((call) => call.by !== 'asset' || isScript(call));
}

function errorsIn(step: StepLog): ErrorNode['seen'][] {
  const logged = [...lastSeen(step, 'console'), ...lastSeen(step, 'server-log')];
  return [
    ...lastSeen(step, 'page-error'),
    ...logged.filter(({ level, text }) => level === 'error' && !NETWORK_REMARK.test(text)),
  ];
}

function typedIn({ value, field }: Seen<'action'>): Field[] {
  const path = field?.name === undefined ? [] : [field.name];
  const given = [...new Set([field?.value ?? [], value ?? []].flat())];
  return given.map((one, at) => ({ stage: 'typed', aspect: 'field', path, place: String(at), value: one }));
}

interface Writer {
  node: CallNode;
  sent: Set<string>;
}

/** The one that had the most of a row's or a message's values. */
function senderOf({ values }: Node, writers: Writer[]): CallNode | undefined {
  const held = values.filter(({ aspect, spelling }) => aspect === 'field' && isDistinctive(spelling));
  const shares = writers.map(({ sent }) => held.filter(({ spelling }) => sent.has(likenessOf(spelling))).length);
  return writers[shares.indexOf(Math.max(...shares))]?.node;
}

/** The calls that may have written a step's rows, the likeliest first: a write that was answered well, to the last action. */
function writersAmong(calls: CallNode[]): Writer[] {
  const own = calls.filter(({ ours, call }) => ours && call.by !== 'asset');
  const writes = own.filter((node) => node.writes);
  const isSound = ({ call: { status = 500 } }: CallNode): number => Number(status < 400);
  return (writes.length > 0 ? writes : own)
    .toSorted(
      (a, b) =>
        isSound(b) - isSound(a) || (b.action?.order ?? 0) - (a.action?.order ?? 0) || b.values.length - a.values.length,
    )
    .slice(0, MOST_WRITES_TRIED)
    .map((node) => ({ node, sent: new Set(node.values.map(({ spelling }) => likenessOf(spelling))) }));
}
