/**
 * RabbitMQ. A queue of our own is bound beside the application's, so it gets copies. It is exclusive to the connection,
 * so the broker removes it however this process ends. No exchange is ever declared.
 */
import { type ChannelModel, connect, type ConsumeMessage, type Options } from 'amqplib';
import { type JsonObject, stringifyJson, textOf, toJson } from '../../../shared/json.ts';
import type { Message } from '../../../shared/message.ts';
import type { System } from '../../../shared/system.ts';
import { messageOf } from '../../../shared/text.ts';
import { packetOf } from '../../drivers/wire/packet.ts';
import type { Step } from '../../kit/agent.ts';
import { StepFailure } from '../../kit/failure.ts';
import { CONNECT_MS } from '../limits.ts';
import type { Outgoing } from '../manifest.ts';
import { textsAt } from '../settings.ts';
import { type Listener, type Open, type Source, textToSend, unreachable } from '../source.ts';
import { tlsOf } from './tls.ts';

/** A message's properties stand among its headers, under these names. */
const PROPERTIES = {
  'content-type': 'contentType',
  'content-encoding': 'contentEncoding',
  'message-id': 'messageId',
  'correlation-id': 'correlationId',
  'reply-to': 'replyTo',
  'app-id': 'appId',
  type: 'type',
} as const;

const [ACCESS_REFUSED, NOT_FOUND] = [403, 404];

export const openRabbitMq: Open = async (system, listener) => {
  const address = textOf(system.settings.queue ?? '');
  const options = { ...(await tlsOf(system)), timeout: CONNECT_MS, noDelay: true };
  const broker = await connect(address, { ...options, clientProperties: { connection_name: 'throughline' } }).catch(
    (error: unknown) => Promise.reject(connectionFailure(system, error)),
  );
  broker.on('error', () => {});
  broker.on('close', (error) => listener.miss(`the broker closed the connection${error ? ` (${error.message})` : ''}`));
  const close = (): Promise<void> => broker.close().catch(() => {});
  try {
    const catchUp = await subscribe(broker, textsAt(system.settings, 'topics'), listener);
    return { catchUp, close, send: (outgoing, step) => publish(broker, system, outgoing, step) };
  } catch (error) {
    await close();
    throw error instanceof StepFailure ? error : refusal(system, error, 'setup');
  }
};

/** `orders/order.*` is an exchange and a routing key. */
function partsOf(topic: string): [exchange: string, key: string | undefined] {
  const [exchange = '', key] = topic.split(/\/(.*)/s);
  return [exchange, key];
}

async function subscribe(broker: ChannelModel, topics: string[], listener: Listener): Promise<Source['catchUp']> {
  if (topics.length === 0) return async () => {};
  const channel = await broker.createChannel();
  channel.on('error', () => {});
  const { queue } = await channel.assertQueue('', { exclusive: true, autoDelete: true, durable: false });
  for (const [exchange, key = '#'] of topics.map(partsOf)) {
    if (exchange === '')
      throw new StepFailure('setup', `What is sent straight to the queue ${key} can be heard only by taking it.`, {
        hint: 'Name the exchange that the application publishes to, as in orders/order.*.',
      });
    await channel.bindQueue(queue, exchange, key);
  }
  const take = (delivery: ConsumeMessage | null): void =>
    delivery ? listener.hear(messageIn(delivery)) : listener.miss('our queue was deleted on the broker');
  await channel.consume(queue, take, { noAck: true });
  // The queue answers after it has delivered what it had.
  return () => channel.checkQueue(queue);
}

function messageIn({ fields: { exchange, routingKey }, properties, content }: ConsumeMessage): Message {
  const own = Object.entries(PROPERTIES).map(([name, property]) => [name, properties[property] as unknown] as const);
  const headers = [...Object.entries<unknown>(properties.headers ?? {}), ...own]
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name.toLowerCase(), Buffer.isBuffer(value) ? value.toString() : value]);
  return packetOf(`${exchange}/${routingKey}`, content, toJson(Object.fromEntries(headers)) as JsonObject);
}

/** On a channel of its own, since the broker closes one on which anything goes wrong. */
async function publish(
  broker: ChannelModel,
  system: System,
  outgoing: Outgoing,
  { warn }: Step<unknown>,
): Promise<JsonObject> {
  const { topic = '' } = outgoing;
  const [exchange, key = ''] = partsOf(topic);
  const channel = await broker
    .createConfirmChannel()
    .catch((error: unknown) => Promise.reject(unreachable(system, 'queue', error)));
  let closedFor: unknown;
  channel.on('error', (error) => (closedFor = error));
  channel.on('return', () =>
    warn(`No queue is bound to ${topic}, so the broker dropped the message.`, 'Check the routing key.'),
  );
  try {
    channel.publish(exchange, key, Buffer.from(textToSend(outgoing)), optionsFor(outgoing));
    await channel.waitForConfirms();
    return { topic };
  } catch (error) {
    throw refusal(system, closedFor ?? error, 'journey');
  } finally {
    await channel.close().catch(() => {});
  }
}

function optionsFor({ headers = {}, text }: Outgoing): Options.Publish {
  const isProperty = (name: string): boolean => Object.hasOwn(PROPERTIES, name.toLowerCase());
  const given = Object.entries(headers);
  const properties = given
    .filter(([name]) => isProperty(name))
    .map(([name, value]) => [PROPERTIES[name.toLowerCase() as keyof typeof PROPERTIES], textOf(value)]);
  return {
    contentType: text === undefined ? 'application/json' : 'text/plain',
    persistent: true,
    mandatory: true,
    ...(Object.fromEntries(properties) as Options.Publish),
    headers: JSON.parse(stringifyJson(Object.fromEntries(given.filter(([name]) => !isProperty(name))))) as unknown,
  };
}

function connectionFailure(system: System, error: unknown): StepFailure {
  const reason = messageOf(error);
  if (!/ACCESS.REFUSED|NOT.ALLOWED|ConnectionOpenOk/.test(reason)) return unreachable(system, 'queue', error);
  const what = reason.includes('REFUSED') ? 'the user or its password' : 'the virtual host';
  return new StepFailure('auth', `\`${system.name}\` turned down ${what}.`, {
    hint: "Check the system's `queue`: amqp://USER:PASSWORD@HOST/VIRTUAL_HOST.",
  });
}

/** `absent` is what it means here that an exchange is not there. */
function refusal({ name }: System, error: unknown, absent: 'setup' | 'journey'): StepFailure {
  const { code } = error as { code?: number };
  const message = `\`${name}\`: ${/with message "(.*)"/s.exec(messageOf(error))?.[1] ?? messageOf(error)}`;
  if (code === NOT_FOUND)
    return new StepFailure(absent, message, {
      hint: 'A topic is EXCHANGE/ROUTING.KEY, and the application must have declared that exchange by now.',
    });
  if (code === ACCESS_REFUSED)
    return new StepFailure('auth', message, {
      hint: 'To listen, the user needs all rights on queues named amq.gen-…, and to read the exchange.',
    });
  return new StepFailure('system', message, { unsettled: true });
}
