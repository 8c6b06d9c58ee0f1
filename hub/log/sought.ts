/** Which messages a step that receives was after. */
import { isObject, type Json, textOf, valueAt } from '../../shared/json.ts';
import type { Message } from '../../shared/message.ts';
import { forMessages } from '../language/message-patterns.ts';
import { type Match, match } from '../language/pattern.ts';
import type { StepLog } from './run-log.ts';

/** The pattern by which a step picks messages. */
export function soughtBy({ receives, input }: StepLog): Json | undefined {
  return receives === undefined ? undefined : valueAt(input, [receives]);
}

/** Where a message, as a footprint keeps it, does not fit that. */
export function missesOf(pattern: Json, message: Message): Match[] {
  const whole = { text: textOf(message.body ?? ''), ...message };
  const { html: _unkept, ...kept } = isObject(pattern) ? pattern : {};
  return match(forMessages(kept, { messages: [message] }), whole).filter(({ passed }) => !passed);
}
