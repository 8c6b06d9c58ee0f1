/** A step that receives: its agent brings every message since the run began, and the hub picks the step's. */
import type { Check } from '../../shared/events.ts';
import type { Weakness } from '../../shared/finding.ts';
import { isObject, type Json, textOf, valueAt } from '../../shared/json.ts';
import { type Message, messagesIn } from '../../shared/message.ts';
import type { StepError } from '../../shared/step.ts';
import { tried } from '../../shared/tried.ts';
import { forMessages } from '../language/message-patterns.ts';
import { fits, resolvePattern } from '../language/pattern.ts';
import { nodeScope } from './scope.ts';
import type { Leaf, RunState } from './state.ts';
import { isShared, ownerOf } from './whose-message.ts';

export interface Received {
  result: Json | undefined;
  doubts?: Weakness[];
  /** Some that fit were not picked, since they may be another's. */
  untold?: StepError;
  /** Why none can be picked. */
  broken?: StepError;
}

/** An expression that may give each run another value. */
const OF_THE_RUN = /\$\{(?!\s*(?:env|secrets|setup)\.)/;

const TO_TELL = 'Put ${run.ref} into what the journey sends, or pick by a value from an earlier step.';
const UNTOLD: Weakness = {
  message: 'Others were causing messages too, and some that fit this step do not show whose they are.',
  fix: TO_TELL,
};
const CLOSED: Weakness = {
  message: 'The server had ended the stream, so nothing more could have come.',
  fix: 'Sign in, and then open it anew with `message: { connect: true }`. If it is meant to end, expect `closed`.',
};

export function received(state: RunState, node: Leaf, brought: Json | undefined): Received {
  if (!isObject(brought)) return { result: brought };
  const system = state.request.systems[node.step.system ?? -1]?.name;
  const watch = state.watches.find((one) => one.messages && one.system === system);
  if (watch?.hasGap)
    return {
      result: undefined,
      broken: { kind: 'lost', message: `${system} was not listened to for all of the run.` },
    };
  const written = valueAt(node.step.input, [node.step.receives ?? '']) ?? {};
  const { value: fitting, problem } = tried(() => {
    const pattern = forMessages(resolvePattern(written, nodeScope(state.request, node)), brought);
    return messagesIn(brought.messages)
      .filter((message) => fits(pattern, message))
      .map((message) => ({ message, owner: ownerOf(state, message, textOf(pattern)) }));
  });
  if (!fitting) return { result: undefined, broken: { kind: 'journey', message: problem } };
  const of = (...owners: string[]): Message[] =>
    fitting.flatMap(({ message, owner }) => (owners.includes(owner) ? [message] : []));
  const isOpenToAll = watch !== undefined && isShared(state, watch) && !OF_THE_RUN.test(textOf(written));
  const doubtful = isOpenToAll ? of('unknown').length : 0;
  const messages = doubtful > 0 && of('run').length > 0 ? of('run') : of('run', 'unknown');
  const checks = textOf([node.step.expect ?? null, node.step.assert]);
  const isSetAside = messages.length < of('run', 'unknown').length;
  const needsItOpen =
    messages.length === 0 || node.step.holdsMs !== undefined || valueAt(brought, ['closed', 'broken']);
  return {
    result: { ...brought, messages, message: messages[0] ?? null, count: messages.length },
    doubts: [
      ...(doubtful > 0 && (!isSetAside || /count|messages/.test(checks)) ? [UNTOLD] : []),
      ...(brought.closed && needsItOpen && !checks.includes('closed') ? [CLOSED] : []),
    ],
    untold: isSetAside ? { kind: 'setup', message: UNTOLD.message, hint: TO_TELL } : undefined,
  };
}

/** Whether those that were set aside could have made up the count. */
export function isShort({ passed, path, expected, actual }: Check): boolean {
  const least = valueAt(expected, ['$gte']) ?? valueAt(expected, ['$gt']) ?? expected;
  return !passed && path[0] === 'count' && Number(least) >= Number(actual);
}
