/** Server-sent events. */
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { textOf } from '../../../shared/json.ts';
import type { System } from '../../../shared/system.ts';
import { mediaTypeOf } from '../../drivers/wire/content.ts';
import { packetOf } from '../../drivers/wire/packet.ts';
import { StepFailure } from '../../kit/failure.ts';
import { CONNECT_MS, MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB } from '../limits.ts';
import { type Listener, type Open, unreachable } from '../source.ts';
import { quietClient, turnedAway } from './over-http.ts';

/** Many a server sends its headers only with its first event, so they are waited for no longer than this. */
const HEADERS_MS = 1000;

export const openEventStream: Open = async (system, listener, step) => {
  const address = new URL(textOf(system.settings.stream ?? ''));
  const { url, headers, agent } = await quietClient(system, address, step).admission(address);
  const request = (url.protocol === 'https:' ? https : http).get(url, {
    headers: { accept: 'text/event-stream', 'cache-control': 'no-cache', ...headers },
    agent: agent ?? false,
  });
  const answered = once(request, 'response').then(
    ([response]) => follow(response as IncomingMessage, system, listener),
    (error: unknown) => listener.end(unreachable(system, 'stream', error)),
  );
  // Once there is an answer, that tells how the stream ended.
  request.on('error', () => {});
  const impatience = setTimeout(() => request.destroy(new Error('it did not answer')), CONNECT_MS);
  const sent = new Promise((resolve) => request.once('finish', resolve));
  await Promise.race([answered, sent.then(() => sleep(HEADERS_MS, undefined, { ref: false }))]);
  clearTimeout(impatience);
  return { catchUp: async () => {}, close: async () => void request.destroy() };
};

function follow(response: IncomingMessage, system: System, listener: Listener): void {
  const type = mediaTypeOf(response.headers['content-type']);
  response.on('error', () => {});
  if (response.statusCode !== 200 || type !== 'text/event-stream') {
    const message = `\`${system.name}\` answered with ${type || 'no content type'}, not with an event stream.`;
    const hint = 'Check the path. A WebSocket has an address that starts with ws:// or wss://.';
    const refusal = response.statusCode === 200 && new StepFailure('contract', message, { hint });
    listener.end(refusal || turnedAway(system, response.statusCode));
    return void response.destroy();
  }
  const parser = createParser({
    maxBufferSize: MAX_MESSAGE_BYTES,
    onEvent: ({ event, id, data }) =>
      listener.hear(packetOf(event || 'message', Buffer.from(data), id === undefined ? {} : { id })),
    onError({ type: problem }) {
      if (problem !== 'max-buffer-size-exceeded') return;
      listener.miss(`one was over the limit of ${MAX_MESSAGE_MIB} MiB`);
      response.removeAllListeners('data').destroy();
    },
  });
  response
    .setEncoding('utf8')
    .on('data', (text: string) => parser.feed(text))
    .on('close', () => listener.end(response.complete ? {} : { broken: true }));
}
