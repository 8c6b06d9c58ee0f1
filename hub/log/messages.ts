/** The messages that a step caused, and the values in each. */
import { isObject, type Json, scalarsOf, textOf, valueAt } from '../../shared/json.ts';
import { isMail, type Message } from '../../shared/message.ts';
import { withAddresses } from '../language/addresses.ts';
import { type Match, match } from '../language/pattern.ts';
import { type Field, fieldsIn } from './fields.ts';
import { lastSeen, type Seen, type StepLog } from './run-log.ts';

export type SeenMessage = Seen<'message'>;

const MOST_LINES = 100;

/** Those of watched systems. They come when they come, so they belong to no one attempt. */
export function messagesOf({ observations }: StepLog): SeenMessage[] {
  return observations.filter((seen): seen is SeenMessage => seen.kind === 'message' && seen.system !== undefined);
}

/** Those of a page's own WebSockets. */
export function framesOf(step: StepLog): SeenMessage[] {
  return lastSeen(step, 'message').filter(({ system }) => system === undefined);
}

/** The pattern by which a step picks messages. */
export function soughtBy({ receives, input }: StepLog): Json | undefined {
  return receives === undefined ? undefined : valueAt(input, [receives]);
}

/** Where a message, as a footprint keeps it, does not fit that. */
export function missesOf(pattern: Json, message: Message): Match[] {
  const whole = { text: textOf(message.body ?? ''), ...message };
  const { html: _unkept, ...kept } = isObject(pattern) ? pattern : {};
  return match(withAddresses(kept, { messages: [message] }), whole).filter(({ passed }) => !passed);
}

/** `impersonal` takes the run's own names out of a text. */
export function fieldsOfMessage(message: Message, ref: string, impersonal: (text: string) => string): Field[] {
  const { headers: _headers, text = '', links: _links, attachments, ...own } = message;
  if (!isMail(message)) return fieldsIn(own, 'published', ref);
  const files = [...scalarsOf(attachments)].flatMap(([value, path]) => (path.at(-1) === 'filename' ? [value] : []));
  const counts = new Map<string, number>();
  const lines = textOf(text)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(0, MOST_LINES)
    .map((value): Field => {
      // A line is known by its plain words, which stay when another is added above it, or its figures go wrong.
      const words = impersonal(value)
        .replace(/\S*\d\S*|&#?\w+;|[^a-z]/gi, '')
        .slice(0, 40);
      counts.set(words, (counts.get(words) ?? 0) + 1);
      return {
        stage: 'published',
        aspect: 'field',
        path: ['text'],
        place: `text ${words} ${counts.get(words)}`,
        value,
      };
    });
  return [...fieldsIn({ ...own, attachments: files }, 'published', ref), ...lines];
}
