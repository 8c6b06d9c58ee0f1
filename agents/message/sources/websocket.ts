import { once } from 'node:events';
import { WebSocket } from 'ws';
import { textOf } from '../../../shared/json.ts';
import { messageOf } from '../../../shared/text.ts';
import { packetOf } from '../../drivers/wire/packet.ts';
import { isStepFailure, StepFailure } from '../../kit/failure.ts';
import { CONNECT_MS, MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB } from '../limits.ts';
import { textsAt } from '../settings.ts';
import { type Open, textToSend, unreachable } from '../source.ts';
import { quietClient, turnedAway } from './over-http.ts';

/** The code that stands for a connection that ended without a word. */
const BROKEN = 1006;
const GOODBYE_MS = 500;

export const openWebSocket: Open = async (system, listener, step) => {
  const address = new URL(textOf(system.settings.stream ?? '').replace(/^ws/, 'http'));
  const { url, headers, agent } = await quietClient(system, address, step).admission(address);
  const topic = url.pathname;
  const socket = new WebSocket(url, textsAt(system.settings, 'protocols'), {
    // Servers that go by cookies turn away a connection that no page of their own has made.
    headers: { origin: url.origin, ...headers },
    agent,
    handshakeTimeout: CONNECT_MS,
    maxPayload: MAX_MESSAGE_BYTES,
  });
  socket.on('message', (bytes) => listener.hear(packetOf(topic, bytes as Buffer)));
  socket.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code?.includes('MESSAGE_LENGTH')) listener.miss(`one was over the limit of ${MAX_MESSAGE_MIB} MiB`);
  });
  const refused = once(socket, 'unexpected-response').then(([, { statusCode }]) => {
    throw turnedAway(system, statusCode as number);
  });
  await Promise.race([once(socket, 'open'), refused]).catch((error: unknown) => {
    socket.terminate();
    if (isStepFailure(error)) throw error;
    if (!/subprotocol/i.test(messageOf(error))) throw unreachable(system, 'stream', error);
    const hint = "Give one that it speaks under the system's `protocols`.";
    throw new StepFailure('setup', `\`${system.name}\` cannot be spoken to: ${messageOf(error)}.`, { hint });
  });
  const closed = new Promise<void>((resolve) => {
    socket.once('close', (code, reason) => {
      listener.end({ code, reason: reason.toString(), ...(code === BROKEN && { broken: true }) });
      resolve();
    });
  });
  return {
    catchUp: async () => {},
    send: (outgoing) =>
      new Promise((resolve, reject) => {
        socket.send(textToSend(outgoing), (error) => {
          if (!error) return resolve({ topic });
          reject(new StepFailure('system', `The frame could not be sent: ${error.message}`, { unsettled: true }));
        });
      }),
    async close() {
      const impatience = setTimeout(() => socket.terminate(), GOODBYE_MS);
      socket.close(1000);
      await closed;
      clearTimeout(impatience);
    },
  };
};
