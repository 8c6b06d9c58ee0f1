/** The keys that make a system one that sends messages. */
import * as z from 'zod';
import { urlField } from '../../shared/fields.ts';
import type { JsonObject } from '../../shared/json.ts';

const address = (form: RegExp, error: string): z.ZodString =>
  z
    .string()
    .regex(form, { error, abort: true })
    .refine((text) => URL.canParse(text), 'must be a URL; in a password, write # / ? in percent-encoded form');

export const messageKeys = {
  inbox: address(
    /^(?:smtp|http):\/\/[^/]+:[1-9]\d*(?:\/|$)/,
    'must be where to listen, with a port: smtp://127.0.0.1:2525 for mail, or http://127.0.0.1:9400 for webhooks',
  )
    .optional()
    .describe('Where Throughline listens: smtp://127.0.0.1:2525 for mail, http://127.0.0.1:9400 for webhooks'),
  mailpit: urlField.optional().describe('A Mailpit to read mail from'),
  queue: address(/^(?:amqps?|rediss?):\/\//, 'must start with amqp://, amqps://, redis:// or rediss://')
    .optional()
    .describe('A RabbitMQ or a Redis'),
  topics: z
    .array(z.string().min(1))
    .min(1)
    .optional()
    .describe('What to listen to on a `queue`: EXCHANGE/ROUTING.KEY, or the names of streams and channels'),
  stream: address(/^(?:wss?|https?):\/\//, 'must start with ws://, wss://, http:// or https://')
    .optional()
    .describe('A WebSocket, or an http(s) URL of server-sent events'),
  protocols: z.array(z.string().min(1)).optional().describe("The subprotocols to offer a `stream`'s WebSocket"),
};

const KEYS = ['inbox', 'mailpit', 'queue', 'stream'] as const;

export type Way = (typeof KEYS)[number];

/** The keys by which a system says how its messages come. It should have one. */
export function waysOf(settings: JsonObject): Way[] {
  return KEYS.filter((key) => key in settings);
}

export function textsAt(settings: JsonObject, key: 'topics' | 'protocols'): string[] {
  const list = settings[key];
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}
