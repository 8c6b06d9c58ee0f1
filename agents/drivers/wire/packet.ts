/** The bytes of any message but a mail, in the form that journeys see. */
import { type JsonObject, textOf } from '../../../shared/json.ts';
import type { Message } from '../../../shared/message.ts';
import { decodeText, parseBody } from './content.ts';
import { structureOf } from './structure.ts';

/** `headers` have lower-case names. Bytes that are not text are only counted. */
export function packetOf(topic: string, bytes: Buffer, headers: JsonObject = {}): Message {
  const type = textOf(headers['content-type'] ?? '');
  const text = decodeText(bytes, type);
  if (text === undefined) return { topic, headers, body: null, text: '', bytes: bytes.length };
  const { xml } = structureOf(text, type);
  return { topic, headers, body: parseBody(text, type).body, text, ...(xml !== undefined && { xml }) };
}
