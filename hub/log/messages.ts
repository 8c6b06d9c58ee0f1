/** The messages that a step caused. */
import { lastSeen, type Seen, type StepLog } from './run-log.ts';

export type SeenMessage = Seen<'message'>;

/** Those of watched systems. They come when they come, so they belong to no one attempt. */
export function messagesOf({ observations }: StepLog): SeenMessage[] {
  return observations.filter((seen): seen is SeenMessage => seen.kind === 'message' && seen.system !== undefined);
}

/** Those of a page's own WebSockets. */
export function framesOf(step: StepLog): SeenMessage[] {
  return lastSeen(step, 'message').filter(({ system }) => system === undefined);
}
