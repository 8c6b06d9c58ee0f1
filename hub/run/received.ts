/** A step that receives: its agent brings every message since the run began, and the hub picks the step's. */
import type { Weakness } from '../../shared/finding.ts';
import { isObject, type Json, textOf, valueAt } from '../../shared/json.ts';
import { type Message, messagesIn } from '../../shared/message.ts';
import type { StepError } from '../../shared/step.ts';
import { tried } from '../../shared/tried.ts';
import { withAddresses } from '../language/addresses.ts';
import { fits, resolvePattern } from '../language/pattern.ts';
import { nodeScope } from './scope.ts';
import type { Leaf, RunState } from './state.ts';
import { isShared, ownerOf } from './whose-message.ts';

export interface Received {
  result: Json | undefined;
  doubts?: Weakness[];
  /** Why none can be picked. */
  broken?: StepError;
}

/** An expression that may give each run another value. */
const OF_THE_RUN = /\$\{(?!\s*(?:env|secrets|setup)\.)/;

const UNTOLD: Weakness = {
  message: 'Others were causing messages too, and those that this step picked do not show whose they are.',
  fix: 'Put ${run.ref} into what the journey sends, or pick by a value from an earlier step.',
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
    const pattern = withAddresses(resolvePattern(written, nodeScope(state.request, node)), brought);
    return messagesIn(brought.messages)
      .filter((message) => fits(pattern, message))
      .map((message) => ({ message, owner: ownerOf(state, message, textOf(pattern)) }));
  });
  if (!fitting) return { result: undefined, broken: { kind: 'journey', message: problem } };
  const of = (...owners: string[]): Message[] =>
    fitting.flatMap(({ message, owner }) => (owners.includes(owner) ? [message] : []));
  const isOpenToAll = watch !== undefined && isShared(state, watch) && !OF_THE_RUN.test(textOf(written));
  const isDoubtful = isOpenToAll && of('run').length === 0;
  const messages = isOpenToAll && !isDoubtful ? of('run') : of('run', 'unknown');
  return {
    result: { ...brought, messages, message: messages[0] ?? null, count: messages.length },
    doubts: isDoubtful && messages.length > 0 ? [UNTOLD] : [],
  };
}
