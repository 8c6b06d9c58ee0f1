/** All that one run has heard of one system, from before its first step. */
import { randomBytes } from 'node:crypto';
import type { Heard } from '../../shared/footprint.ts';
import { type JsonObject, stringifyJson, textOf } from '../../shared/json.ts';
import { type Message, topicOf } from '../../shared/message.ts';
import type { System } from '../../shared/system.ts';
import { messageOf } from '../../shared/text.ts';
import type { Step } from '../kit/agent.ts';
import { isStepFailure, StepFailure } from '../kit/failure.ts';
import { anyOf, footprintOf } from '../kit/footprint-settings.ts';
import { untilAborted } from '../kit/signal.ts';
import { MAX_KEPT, MAX_KEPT_MIB } from './limits.ts';
import type { Outgoing } from './manifest.ts';
import type { Listener, Open, Source } from './source.ts';

export class Listening {
  readonly #system: System;
  readonly #open: Open;
  readonly #heard: Heard['messages'] = [];
  #size = 0;
  #source: Promise<Source | undefined> | undefined;
  /** Those of an earlier connection say nothing of the present one's end. */
  #listener: Listener | undefined;
  /** Why it is not listening; and why what it has is not all there was. */
  #refusal: StepFailure | undefined;
  #gap: StepFailure | undefined;
  #closed: JsonObject | undefined;
  #shared = false;
  #lastLook: { id?: string; count: number } = { count: 0 };

  constructor(system: System, open: Open) {
    this.#system = system;
    this.#open = open;
  }

  async look(step: Step<unknown>): Promise<Heard> {
    const isStream = 'stream' in this.#system.settings;
    // A stream may let the actor in once a step has signed it in. It has sent this run nothing until then.
    if (!this.#source || (isStream && this.#refusal)) this.#start(step, this.#system);
    await this.#catchUp(step);
    const problem = this.#gap ?? (isStream ? undefined : this.#refusal);
    if (problem) throw problem;
    const ignored = anyOf(footprintOf(this.#system.settings)?.ignore ?? []);
    const namesOf = (message: Message): string[] => [topicOf(message), textOf(message.topic ?? message.subject ?? '')];
    const { id: since, count } = this.#lastLook;
    const messages = this.#heard
      .slice(count)
      .filter(({ content }) => !namesOf(content).some((one) => ignored.test(one)));
    const id = randomBytes(6).toString('hex');
    this.#lastLook = { id, count: this.#heard.length };
    return { id, since, messages, shared: this.#shared || undefined };
  }

  async receive(step: Step<unknown>): Promise<JsonObject> {
    await this.#catchUp(step);
    const problem = this.#refusal ?? this.#gap;
    if (problem) throw problem;
    const closed = this.#closed;
    return { messages: this.#heard.map(({ content }) => content), ...(closed && { closed }) };
  }

  async send(outgoing: Outgoing, step: Step<unknown>): Promise<JsonObject> {
    const source = await this.#source;
    if (this.#refusal) throw this.#refusal;
    if (!source?.send) throw new StepFailure('journey', 'Only a `queue` or a WebSocket can be sent to.');
    if (this.#closed) {
      const message = `\`${this.#system.name}\` had closed the connection, so nothing was sent: ${textOf(this.#closed)}`;
      throw new StepFailure('system', message, { hint: CONNECT_HINT });
    }
    const { send } = source;
    return untilAborted(step.signal, () => send(outgoing, step));
  }

  /** `system` is its own, or that with another address. */
  async connect(step: Step<unknown>, system: System): Promise<void> {
    this.#start(step, system);
    await this.#catchUp(step);
    if (this.#refusal) throw this.#refusal;
  }

  async close(): Promise<void> {
    this.#listener = undefined;
    await (await this.#source)?.close();
  }

  #start(step: Step<unknown>, system: System): void {
    const closing = this.close();
    const listener: Listener = (this.#listener = {
      hear: (message) => this.#listener === listener && this.#hear(message),
      miss: (reason) => this.#listener === listener && this.#miss(reason),
      share: () => (this.#shared = true),
      end: (how) => {
        if (this.#listener !== listener) return;
        if (isStepFailure(how)) this.#refusal = how;
        else this.#closed = how;
      },
    });
    this.#refusal = this.#closed = undefined;
    this.#source = closing
      .then(() => this.#open(system, listener, step))
      .catch((error: unknown) => {
        const message = `\`${system.name}\` cannot be listened to: ${messageOf(error)}`;
        listener.end(isStepFailure(error) ? error : new StepFailure('setup', message));
        return undefined;
      });
  }

  #catchUp({ signal }: Step<unknown>): Promise<void> {
    return untilAborted(signal, async () => {
      await (await this.#source)?.catchUp().catch((error: unknown) => this.#miss(messageOf(error)));
    });
  }

  #hear(content: Message): void {
    this.#size += stringifyJson(content).length;
    if (this.#heard.length < MAX_KEPT && this.#size <= MAX_KEPT_MIB * 2 ** 20)
      return void this.#heard.push({ at: Date.now(), content });
    const message = `\`${this.#system.name}\` sent more than a run keeps: ${MAX_KEPT} messages, or ${MAX_KEPT_MIB} MiB.`;
    this.#gap ??= new StepFailure('setup', message, { hint: 'Listen to less, as with narrower `topics`.' });
  }

  #miss(reason: string): void {
    const message = `Messages of \`${this.#system.name}\` may have been missed: ${reason.replace(/\.$/, '')}.`;
    this.#gap ??= new StepFailure('lost', message);
  }
}

const CONNECT_HINT = 'If the server is meant to drop connections, open another with `message: { connect: true }`.';
