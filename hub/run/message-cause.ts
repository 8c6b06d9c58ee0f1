/** Which step set a message off. It may come long after the answer, when later writes have begun. */
import { isSafeMethod } from '../../shared/call-pattern.ts';
import { scalarsOf, textOf } from '../../shared/json.ts';
import { isMail, type Message } from '../../shared/message.ts';
import type { Observation } from '../../shared/observation.ts';
import { LIMITS } from './limits.ts';
import type { Leaf, RunState, Work } from './state.ts';
import { isNamedBy } from './whose-message.ts';

/** Neither a word nor a small number, which any two texts may share. */
const TELLING = /^(?:.{12,}|(?=.*\d)(?=.*[a-z]).{6,})$/is;
const MOST_TRIED = 500;

/** Keeps the time from a step's first write to its last answer. */
export function noteWriting(work: Work, seen: Observation): void {
  const isCall = seen.kind === 'call' && seen.by !== 'service' && !isSafeMethod(seen.method);
  const times = isCall
    ? [seen.startedAt, seen.startedAt + seen.durationMs]
    : seen.kind === 'message' && seen.sent
      ? [seen.at]
      : [];
  const all = [...times, ...(work.writing ?? [])];
  if (times.length > 0) work.writing = [Math.min(...all), Math.max(...all)];
}

/**
 * The latest that had begun to write; but a recent one before it, if the message holds something of that one's and
 * nothing of this one's. `steps` are those under way since the last look.
 */
export function causeOf({ writers, request }: RunState, message: Message, at: number, steps: Leaf[]): Leaf | undefined {
  const begun = writers.filter(({ work }) => (work.writing?.[0] ?? 0) <= at);
  const latest = begun.at(-1);
  if (!latest) return writers.at(-1) ?? steps[0];
  const isSideBySide = begun.filter((step) => steps.includes(step)).length > 1;
  // An event is mostly published before the answer is given, while a mail waits in a queue.
  if (!isSideBySide && !isMail(message) && at <= (latest.work.writing?.[1] ?? 0)) return latest;
  // Every call has the system's address in it, and so does every link.
  const hosts = request.header.sites.map(({ origin }) => new URL(origin).host);
  const text = hosts.reduce(
    (rest, host) => rest.replaceAll(host, ''),
    textOf({ ...message, headers: null }).toLowerCase(),
  );
  const isRecent = (step: Leaf): boolean =>
    step === latest || steps.includes(step) || at - (step.work.writing?.[1] ?? 0) <= LIMITS.lateMessageMs;
  return begun.filter(isRecent).findLast((step) => isNamedBy(message, step) || holdsSomeOf(text, step)) ?? latest;
}

function holdsSomeOf(text: string, { work: { input, mentions } }: Leaf): boolean {
  const sent = [...scalarsOf(input)].map(([value]) => textOf(value));
  return [...sent, ...mentions.keys()]
    .slice(0, MOST_TRIED)
    .some((value) => TELLING.test(value) && !value.startsWith('/') && text.includes(value.toLowerCase()));
}
