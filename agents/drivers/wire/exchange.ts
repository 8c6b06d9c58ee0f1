/**
 * One request and its answer, through supertest. Each has a connection of its own: on a reused one, a reset cannot
 * tell "closed while idle" from "died after acting", and the usual cure, sending again, could repeat a write.
 */
import type { Agent, ClientRequest, OutgoingHttpHeaders, Server } from 'node:http';
import { promisify } from 'node:util';
import zlib, { brotliDecompress, inflateRaw, unzip } from 'node:zlib';
import supertest from 'supertest';
import { untilAborted } from '../../kit/signal.ts';

/** Counted after decompression. */
export const MAX_RESPONSE_BYTES = 10 * 1024 * 1024;

/** A browser's limit. Node's own, 16 KiB, is less than a sign-in's cookies may take. */
export const MAX_HEADER_BYTES = 256 * 1024;

/** Since Node 22.15. */
const { zstdDecompress } = zlib as { zstdDecompress?: typeof brotliDecompress };

/** Real encodings. Any other name, such as `utf-8` or `none`, is a server's slip that browsers pass over too. */
const UNREADABLE = /^(?:zstd|(?:x-)?compress|dc[bz]|aes128gcm|exi)$/;

const EMPTY = Buffer.alloc(0);

type Inflater = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

/** Lower-case names. */
export type Headers = Record<string, string>;

export interface WireRequest {
  method: string;
  url: URL;
  headers: Headers;
  body?: Buffer;
  /** A listening server of this process, which takes the request in place of the URL's host. */
  server?: Server;
  agent?: Agent;
}

export interface Exchange {
  startedAt: number;
  durationMs: number;
  /** As they were sent. */
  requestHeaders: Headers;
  /** Whether the server can have seen the request. */
  connected: boolean;
  status?: number;
  statusText?: string;
  headers?: Headers;
  bytes: Buffer;
  /** Why no whole answer came. */
  error?: NodeJS.ErrnoException;
}

/** Never rejects. When the signal aborts, its reason is the exchange's `error`. */
export async function exchange(request: WireRequest, signal: AbortSignal): Promise<Exchange> {
  const { method, url, headers, body, server, agent } = request;
  const test = new supertest.Test(server ?? url.origin, method, url.pathname + url.search);
  test.set({ ...(server && { host: url.host }), ...headers });
  // Bytes in and bytes out: left alone, superagent would re-encode the one and misread the other.
  test.serialize((bytes: string) => bytes).responseType('buffer');
  test.maxResponseSize(MAX_RESPONSE_BYTES);
  if (body) test.send(body);
  if (agent) test.agent(agent);

  const seen: Exchange = {
    startedAt: Date.now(),
    durationMs: 0,
    requestHeaders: headers,
    connected: false,
    bytes: EMPTY,
  };
  const started = performance.now();
  // Superagent hands on no option for the limit. Node reads it from the request once that has its socket.
  test.on('request', () => watch(Object.assign(test.req as ClientRequest, { maxHeaderSize: MAX_HEADER_BYTES }), seen));
  try {
    const { body: bytes } = await untilAborted(signal, async () => await test);
    seen.durationMs = Math.round(performance.now() - started);
    if (Buffer.isBuffer(bytes)) seen.bytes = await decompress(bytes, seen.headers?.['content-encoding']);
    return seen;
  } catch (error) {
    test.abort();
    return { ...seen, durationMs: Math.round(performance.now() - started), error: error as Error };
  }
}

/** Notes how far the request gets, which is all there is to report if it breaks. */
function watch(request: ClientRequest, seen: Exchange): void {
  seen.requestHeaders = flatten(request.getHeaders());
  request.once('socket', (socket) => {
    const secure = 'encrypted' in socket;
    if (secure || socket.connecting) socket.once(secure ? 'secureConnect' : 'connect', () => (seen.connected = true));
    else seen.connected = true;
  });
  request.prependOnceListener('response', ({ statusCode, statusMessage, headers }) => {
    Object.assign(seen, { connected: true, status: statusCode, statusText: statusMessage, headers: flatten(headers) });
    // Hidden from superagent, which would take compressed data that is cut short for a whole answer.
    delete headers['content-encoding'];
  });
}

export async function decompress(bytes: Buffer, encodings = ''): Promise<Buffer> {
  let plain = bytes;
  for (const encoding of encodings
    .toLowerCase()
    .split(/\s*,\s*/)
    .reverse()) {
    const inflate = plain.length > 0 ? inflaterFor(encoding, plain) : undefined;
    if (inflate) plain = await inflate(plain, { maxOutputLength: MAX_RESPONSE_BYTES });
  }
  return plain;
}

function inflaterFor(encoding: string, bytes: Buffer): Inflater | undefined {
  if (encoding === 'br') return promisify(brotliDecompress);
  if (encoding === 'zstd' && zstdDecompress) return promisify(zstdDecompress);
  if (UNREADABLE.test(encoding)) {
    const reason = `it is encoded as ${encoding}, which Node ${process.versions.node} cannot decode`;
    throw Object.assign(new Error(reason), { code: 'EENCODING' });
  }
  // Some servers send `deflate` without its zlib header, whose first byte ends in 8.
  if (encoding === 'deflate' && bytes.readUInt8() % 16 !== 8) return promisify(inflateRaw);
  return /gzip|deflate/.test(encoding) ? promisify(unzip) : undefined;
}

export function flatten(headers: OutgoingHttpHeaders): Headers {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, [value].flat().join(name === 'set-cookie' ? '\n' : ', ')]),
  );
}
