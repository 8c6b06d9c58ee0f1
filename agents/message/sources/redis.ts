/** Redis. A topic is listened to as a channel and as a stream, since neither need exist before its first message. */
import { createClient, ErrorReply } from '@redis/client';
import { isObject, type JsonObject, textOf } from '../../../shared/json.ts';
import type { System } from '../../../shared/system.ts';
import { messageOf } from '../../../shared/text.ts';
import { packetOf } from '../../drivers/wire/packet.ts';
import type { Step } from '../../kit/agent.ts';
import { StepFailure } from '../../kit/failure.ts';
import { CONNECT_MS } from '../limits.ts';
import type { Outgoing } from '../manifest.ts';
import { textsAt } from '../settings.ts';
import { type Open, textToSend, unreachable } from '../source.ts';
import { type Ask, Streams } from './redis-streams.ts';
import { tlsOf } from './tls.ts';

export const openRedis: Open = async (system, listener) => {
  const url = textOf(system.settings.queue ?? '');
  const topics = textsAt(system.settings, 'topics');
  const socket = { ...(await tlsOf(system)), connectTimeout: CONNECT_MS, reconnectStrategy: false as const };
  // A connection that subscribes, or waits for a stream's next entry, can do nothing else.
  const clients = [1, 2, 3].map(() =>
    createClient({ url, socket, RESP: 2, disableClientInfo: true }).on('error', (error) =>
      listener.miss(messageOf(error)),
    ),
  );
  const [asker, waiter, subscriber] = clients as [Client, Client, Client];
  type Client = (typeof clients)[number];
  const askOf =
    (client: Client): Ask =>
    (...words) =>
      client.sendCommand(words);
  const close = async (): Promise<void> => clients.forEach((client) => client.isOpen && client.destroy());
  const streams = new Streams(topics, askOf(asker), listener);
  try {
    const failed = (await Promise.allSettled(clients.map((client) => client.connect()))).find(
      (one) => one.status === 'rejected',
    );
    if (failed) throw failed.reason;
    await streams.begin();
    // Redis delivers once for each pattern that fits.
    const copies = new Map<string, number>();
    for (const [at, topic] of topics.entries()) {
      const hear = (bytes: Buffer, name: Buffer): void => {
        const channel = name.toString();
        if ((copies.get(channel) ?? copies.set(channel, at).get(channel)) === at)
          listener.hear(packetOf(channel, bytes));
      };
      await subscriber.pSubscribe(topic, hear, true);
    }
  } catch (error) {
    await close();
    throw failureOf(system, error);
  }
  streams.follow(askOf(waiter)).catch((error: unknown) => listener.miss(messageOf(error)));
  return {
    catchUp: () => Promise.all([subscriber.ping(), streams.catchUp()]),
    send: (outgoing, step) =>
      publish(askOf(asker), outgoing, step).catch((error: unknown) => Promise.reject(failureOf(system, error, true))),
    close,
  };
};

async function publish(ask: Ask, outgoing: Outgoing, { warn }: Step<unknown>): Promise<JsonObject> {
  const { topic = '', body } = outgoing;
  if (!(outgoing.stream ?? (await ask('TYPE', topic)) === 'stream')) {
    if ((await ask('PUBLISH', topic, textToSend(outgoing))) === 0)
      warn(`Nobody listens to the channel ${topic}, so the message was lost.`, 'For a new stream, add `stream: true`.');
    return { topic };
  }
  if (!isObject(body) || Object.keys(body).length === 0)
    throw new StepFailure('journey', `${topic} is a stream, whose entries are fields with values.`, {
      hint: 'Give them as `body: { name: value }`.',
    });
  const fields = Object.entries(body).flatMap(([name, value]) => [name, textOf(value)]);
  return { topic, id: (await ask('XADD', topic, '*', ...fields)) as string };
}

function failureOf(system: System, error: unknown, unsettled?: boolean): StepFailure {
  if (error instanceof StepFailure) return error;
  const message = `\`${system.name}\`: ${messageOf(error)}`;
  if (/\b(?:NOAUTH|WRONGPASS|NOPERM)\b|AUTH /.test(message))
    return new StepFailure('auth', message, { hint: "Check the system's `queue`: redis://USER:PASSWORD@HOST." });
  if (error instanceof ErrorReply) return new StepFailure('system', message);
  return unsettled ? new StepFailure('system', message, { unsettled }) : unreachable(system, 'queue', error);
}
