import * as z from 'zod';
import { jsonField, objectField, textField } from '../../shared/fields.ts';
import { isObject, type Json, type JsonObject, textOf, valueAt } from '../../shared/json.ts';
import type { ImpliedCheck, LayerManifest, StepTraits } from '../../shared/manifest.ts';
import { listOf, suggest } from '../../shared/text.ts';
import { footprintOf } from '../kit/footprint-settings.ts';
import { messageKeys, textsAt, type Way, waysOf } from './settings.ts';
import { isAmongTopics } from './topics.ts';

const outgoing = z
  .strictObject({
    topic: z.string().min(1).optional().describe('On a `queue`: EXCHANGE/ROUTING.KEY, or a stream or channel'),
    body: jsonField.optional().describe("Sent as JSON; to a Redis stream, as the entry's fields"),
    text: textField.optional().describe('Sent as it is'),
    headers: z.record(z.string(), jsonField).optional().describe('For RabbitMQ'),
    stream: z.boolean().optional().describe('For Redis: add to a stream, though there is none of that name yet'),
  })
  .refine(({ body, text }) => (body === undefined) !== (text === undefined), 'needs either `body` or `text`');

export const messageInput = z
  .strictObject({
    receive: objectField.optional().describe('A pattern that picks among the messages since the run began'),
    send: outgoing.optional().describe('A message for a `queue`, or a frame for a WebSocket'),
    connect: z
      .union([z.literal(true), z.string()])
      .optional()
      .describe("Open the `stream` anew as this step's actor; a text is a path or query for it"),
  })
  .refine((input) => Object.keys(input).length === 1, 'needs just one of `receive`, `send` and `connect`');

export type MessageInput = z.output<typeof messageInput>;
export type Outgoing = z.output<typeof outgoing>;

const WAIT_MS = 5000;
const MAIL_KEYS = ['from', 'to', 'subject', 'text', 'html', 'links', 'attachments', 'headers'];
const OTHER_KEYS = ['topic', 'headers', 'body', 'text', 'xml', 'method', 'query', 'bytes'];

const ONE_CAME: ImpliedCheck = {
  path: ['count'],
  pattern: { $gte: 1 },
  meaning: 'no such message came',
  alsoAt: [['messages'], ['message']],
};

export const messageManifest: LayerManifest<typeof messageInput> = {
  name: 'message',
  summary: 'Receives mail, webhooks, events on RabbitMQ or Redis, and WebSocket or server-sent events; sends too.',
  input: messageInput,
  example: '{ receive: { to: "${run.ref}@example.test" } }',
  sticky: true,
  system: {
    keys: messageKeys,
    fits: (settings) => waysOf(settings).length > 0,
    example: '{ inbox: "smtp://127.0.0.1:2525" }',
    probe: () => ({ message: { receive: {} }, expect: { count: { $gte: 0 } }, eventually: '1ms' }),
    watch(settings) {
      const { shared, wait: waitMs } = footprintOf(settings) ?? {};
      // A connection to a stream shows to the application, as another user who is present.
      const unasked = settings.footprint ?? !('stream' in settings);
      return { messages: true, shared, waitMs, onlyIfUsed: unasked === false };
    },
  },
  traits: (input, settings) => traitsOf(isObject(input) ? input : {}, settings),
};

function traitsOf(input: JsonObject, settings: JsonObject): StepTraits {
  const unfit = unfitIn(input, settings);
  if ('connect' in input) return { title: 'Connect', effect: 'read', resultKeys: [], urlPaths: [['connect']], unfit };
  const [subject] = [['send', 'topic'], ...['topic', 'to', 'subject'].map((key) => ['receive', key])]
    .map((path) => valueAt(input, path))
    .filter((value) => typeof value === 'string');
  if ('send' in input)
    return { title: `Send ${subject ?? 'a frame'}`, effect: 'write', resultKeys: ['topic', 'id'], unfit };
  const what = isForMail(settings) ? 'mail' : 'a message';
  return {
    title: `Receive ${subject === undefined ? what : isForMail(settings) ? `mail: ${subject}` : subject}`,
    effect: 'read',
    resultKeys: ['messages', 'message', 'count', 'closed'],
    implied: [ONE_CAME],
    checks: true,
    receives: 'receive',
    eventuallyMs: WAIT_MS,
    weak: unheardIn(valueAt(input, ['receive', 'topic']), settings),
    unfit,
  };
}

/** Undefined where that rests on a `${…}`. */
function isForMail(settings: JsonObject): boolean | undefined {
  const inbox = textOf(settings.inbox ?? '');
  return inbox.startsWith('${') ? undefined : 'mailpit' in settings || inbox.startsWith('smtp');
}

type Unfit = NonNullable<StepTraits['unfit']>;

function unfitIn(input: JsonObject, settings: JsonObject): Unfit {
  const [action = ''] = Object.keys(input);
  const [way, ...more] = waysOf(settings);
  const refuse = (message: string, hint: string): Unfit => [{ path: [action], message, hint }];
  if (!way) return [];
  if (more.length > 0)
    return refuse(`Its system has ${listOf([way, ...more].map((key) => `\`${key}\``))}.`, 'Make a system of each.');
  if (action === 'connect')
    return way === 'stream' ? [] : refuse('Only a `stream` is connected to.', 'Remove the step: listening has begun.');
  if (action === 'send') return unfitSend(input, way, settings);
  if (way === 'queue' && !('topics' in settings))
    return refuse('Its system has no `topics`, so nothing is listened to.', 'Add some, as in topics: ["orders/#"].');
  const isMail = isForMail(settings);
  const known = isMail === undefined ? [...MAIL_KEYS, ...OTHER_KEYS] : isMail ? MAIL_KEYS : OTHER_KEYS;
  return Object.keys(isObject(input.receive) ? input.receive : {})
    .filter((key) => !key.startsWith('$') && !known.includes(key))
    .map((key) => ({
      path: ['receive', key],
      message: `${isMail ? 'A mail' : 'A message of this system'} has no \`${key}\`.`,
      hint: `${suggest(key, known)}${isMail ? '' : ' Its own fields are under `body`.'}`,
    }));
}

/** A topic that no message will have, so that `count: 0` holds whatever is sent. */
function unheardIn(topic: Json | undefined, settings: JsonObject): Unfit {
  if (typeof topic !== 'string' || topic.includes('${')) return [];
  const path = ['receive', 'topic'];
  if (/[*#]/.test(topic)) {
    const source = topic.replace(/[*#].*/, '').replaceAll('.', '[.]');
    return [
      { path, message: 'In a pattern, `*` and `#` stand for themselves.', hint: `Write { $matches: "^${source}" }.` },
    ];
  }
  const topics = textsAt(settings, 'topics');
  if (topics.length === 0 || /\$\{|[?[]/.test(topics.join()) || isAmongTopics(topic, settings)) return [];
  return [
    {
      path,
      message: `${topic} is not among the system's \`topics\`, so it is not listened to.`,
      hint: 'Add it there.',
    },
  ];
}

function unfitSend({ send }: JsonObject, way: Way, settings: JsonObject): Unfit {
  const path = ['send'];
  if (way === 'inbox' || way === 'mailpit' || textOf(settings.stream ?? '').startsWith('http')) {
    const hint = 'Call the system with an `api` step.';
    return [{ path, message: 'Only a `queue` or a WebSocket can be sent to.', hint }];
  }
  if (!isObject(send)) return [];
  if (way === 'queue' && !('topic' in send))
    return [{ path, message: '`send` needs a `topic`.', hint: 'For example: topic: orders/order.placed' }];
  const address = textOf(settings.queue ?? '');
  const idle = way === 'stream' ? ['topic', 'headers', 'stream'] : address.startsWith('redis') ? ['headers'] : [];
  return [...idle, ...(address.startsWith('amqp') ? ['stream'] : [])]
    .filter((key) => key in send)
    .map((key) => ({
      path: [...path, key],
      message: `This system's messages have no \`${key}\`.`,
      hint: 'Remove it.',
    }));
}
