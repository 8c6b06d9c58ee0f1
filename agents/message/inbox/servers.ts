/** The two servers that an inbox may be. Each takes whatever comes, and hands it on before it answers. */
import { createServer } from 'node:http';
import type { Server } from 'node:net';
import type { Readable } from 'node:stream';
import { MAX_CONNECTIONS, MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB } from '../limits.ts';
import type { Notice } from './protocol.ts';

type Tell = (notice: Notice) => void;

const IDLE_MS = 30_000;
const TOO_LARGE = `one over the limit of ${MAX_MESSAGE_MIB} MiB was turned away`;

export async function mailServer(tell: Tell): Promise<Server> {
  const { SMTPServer } = await import('smtp-server');
  const smtp = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    // A sender that is offered TLS takes it, and then turns down a certificate that nobody has signed.
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    lenientAddressParsing: true,
    maxClients: MAX_CONNECTIONS,
    socketTimeout: IDLE_MS,
    onAuth: ({ username }, _session, done) => done(null, { user: username ?? '' }),
    onData(stream, { envelope }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      read(stream).then((bytes) => {
        tell(bytes === undefined ? { kind: 'refused', reason: TOO_LARGE } : { kind: 'mail', recipients, bytes });
        done(bytes === undefined ? Object.assign(new Error('Too large'), { responseCode: 552 }) : null);
      }, done);
    },
  });
  // A sender that hangs up is its own affair.
  smtp.on('error', () => {});
  return smtp.server;
}

export function webhookServer(tell: Tell): Server {
  const server = createServer({ requestTimeout: IDLE_MS, headersTimeout: IDLE_MS }, (request, response) => {
    const { method = '', url = '', headersDistinct } = request;
    const headers = Object.fromEntries(
      Object.entries(headersDistinct).map(([name, all = []]) => [name, all.join(', ')]),
    );
    read(request).then(
      (bytes) => {
        tell(
          bytes === undefined
            ? { kind: 'refused', reason: TOO_LARGE }
            : { kind: 'webhook', method, url, headers, bytes },
        );
        response.writeHead(bytes === undefined ? 413 : 200, { 'content-type': 'application/json' }).end('{}');
      },
      () => response.destroy(),
    );
  });
  server.maxConnections = MAX_CONNECTIONS;
  return server;
}

/** In base64; undefined past the limit. The rest is read all the same, so that the sender gets to hear why. */
async function read(stream: Readable): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= MAX_MESSAGE_BYTES) chunks.push(chunk);
  return size <= MAX_MESSAGE_BYTES ? Buffer.concat(chunks).toString('base64') : undefined;
}
