/** Gives the messages that a look brought to the steps that caused them. */
import { heardSchema } from '../../shared/look.ts';
import { briefMessage } from '../../shared/message-brief.ts';
import type { Message } from '../../shared/message.ts';
import { concealed } from './conceal.ts';
import { publishFinding } from './findings.ts';
import { LIMITS } from './limits.ts';
import { causeOf } from './message-cause.ts';
import type { Leaf } from './state.ts';
import type { Transition } from './transition.ts';
import type { LookAnswer, Watch } from './watch.ts';
import { isShared, ownerOf } from './whose-message.ts';

/** `steps` are those that were under way since the last look. */
export function endListening(transition: Transition, watch: Watch, answer: LookAnswer, steps: Leaf[]): void {
  const { state } = transition;
  const { system, node, looked } = watch;
  const { data: heard } = heardSchema.safeParse(answer.error ? undefined : answer.result);
  const isWhole = heard && (!looked || heard.since === looked.id);
  const problem = isWhole ? undefined : (answer.error?.message ?? 'Some of them did not reach the hub.');
  const overlapped = transition.overlapped || undefined;
  const shared = isShared(state, watch) || overlapped || heard?.shared;
  const owned = (heard?.messages ?? []).map((one) => ({ ...one, owner: ownerOf(state, one.content) }));
  const own = owned.filter(({ owner }) => owner === 'run' || (owner === 'unknown' && !shared));
  const untold = owned.filter(({ owner }) => owner === 'unknown' && shared).length || undefined;
  transition.emit({
    type: 'look-ended',
    step: node.id,
    look: heard?.id,
    durationMs: answer.durationMs,
    problem,
    overlapped,
    listened: { system, shared, untold },
  });
  for (const { at, content } of own) {
    // What a stream says on opening, before any step, is no step's.
    const step = causeOf(state, content, at, steps);
    if (!step || step.work.messages > LIMITS.messagesPerStep) continue;
    if (step.work.messages === LIMITS.messagesPerStep) {
      tellOnce(transition, watch, `A step's footprint keeps ${LIMITS.messagesPerStep}.`, 'Narrow its `topics`.');
      continue;
    }
    const brief = briefMessage(step.step.confined ? (concealed(state.request, content) as Message) : content);
    transition.emit({ type: 'observed', step: step.id, observation: { kind: 'message', system, content: brief, at } });
  }
  if (problem !== undefined) tellOnce(transition, watch, problem, answer.error?.hint);
}

function tellOnce(transition: Transition, { system, told }: Watch, reason: string, fix: string | undefined): void {
  if (told.has('')) return;
  told.add('');
  const message = `Not all messages of ${system} are in the footprints. ${reason}`;
  publishFinding(transition, undefined, {
    kind: 'footprint-left-out',
    severity: 'warning',
    message,
    fix,
    evidence: [],
  });
}
