/** What a system sends by itself: a mail, a webhook, an event on a broker, or a frame of a stream. */
import { isObject, type Json, type JsonObject, textOf } from './json.ts';

/** A mail has `from`, `to` and `subject`; any other has a `topic` and a `body`. See docs/messages.md. */
export type Message = JsonObject;

/** Keys by which a body says what it is about, where all its kinds share one address. */
const KIND_KEYS = ['type', 'event', 'eventType', 'event_type', 'action', 'op'];

export function isMail(message: Message): boolean {
  return !('topic' in message);
}

/** Its topic, with the kind that its body gives itself: `/hooks order.paid`. */
export function topicOf(message: Message): string {
  const { topic, body } = message;
  if (topic === undefined) return 'mail';
  const kind = isObject(body) ? KIND_KEYS.map((key) => body[key]).find(isName) : undefined;
  return kind === undefined || textOf(topic).includes(kind) ? textOf(topic) : `${textOf(topic)} ${kind}`;
}

function isName(value: Json | undefined): value is string {
  return typeof value === 'string' && /^[\w.:/-]{1,60}$/.test(value);
}

/** `the mail "Your receipt"`, or `the message orders/order.placed`. */
export function messageName(message: Message): string {
  return isMail(message) ? `the mail "${textOf(message.subject ?? '')}"` : `the message ${topicOf(message)}`;
}

export function messagesIn(list: Json | undefined): Message[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}
