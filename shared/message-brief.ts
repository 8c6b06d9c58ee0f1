import { type Json, mapScalars } from './json.ts';
import { isMail, type Message } from './message.ts';
import { OBSERVED_TEXT_LIMIT } from './observation.ts';
import { outlineOf } from './outline.ts';
import { truncate } from './text.ts';

/** A message as the log keeps it in a step's footprint. A `receive` step's result has all of it. */
export function briefMessage({ html: _html, ...message }: Message): Message {
  const cut = (value: Json): Json => (typeof value === 'string' ? truncate(value, OBSERVED_TEXT_LIMIT) : value);
  const parts = Object.entries(message)
    // Where the text has been read as data, it says nothing more.
    .filter(([key]) => key !== 'text' || isMail(message) || typeof message.body !== 'object')
    .map(([key, value]) => [key, typeof value === 'string' ? cut(value) : mapScalars(outlineOf(value), cut)]);
  return Object.fromEntries(parts) as Message;
}
