/** What each way of getting messages provides. */
import { type JsonObject, stringifyJson } from '../../shared/json.ts';
import type { Message } from '../../shared/message.ts';
import type { System } from '../../shared/system.ts';
import { messageOf } from '../../shared/text.ts';
import type { Step } from '../kit/agent.ts';
import { StepFailure } from '../kit/failure.ts';
import type { Outgoing } from './manifest.ts';

/** One run's side of a source. */
export interface Listener {
  hear: (message: Message) => void;
  /** Messages may have been missed. `reason` is a clause. */
  miss: (reason: string) => void;
  /** Runs of another process are listening too. */
  share: () => void;
  /** A stream has ended: with `how` as a step's result tells it, or because it was never let in. */
  end: (how: JsonObject | StepFailure) => void;
}

export interface Source {
  /** Resolves once all that the system had handed over by now has been heard. */
  catchUp: () => Promise<unknown>;
  send?: (outgoing: Outgoing, step: Step<unknown>) => Promise<JsonObject>;
  /** Never rejects. */
  close: () => Promise<void>;
}

/** Rejects with a `StepFailure`. */
export type Open = (system: System, listener: Listener, step: Step<unknown>) => Promise<Source>;

export function unreachable({ name }: System, key: string, error: unknown): StepFailure {
  const { errors: [first = error] = [] } = error as Partial<AggregateError>;
  const reason = messageOf(first);
  const hint = /certificate/i.test(reason)
    ? "If its certificate comes from a private authority, name that one's PEM file in the system's `tls: { ca }`."
    : `Start it, or correct the system's \`${key}\`.`;
  return new StepFailure('unreachable', `No connection to \`${name}\`: ${reason}`, { hint });
}

export function textToSend({ text, body }: Outgoing): string {
  return text ?? stringifyJson(body);
}
