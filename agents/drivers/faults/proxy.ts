/** A loopback proxy before one service. It records each call that passes, and breaks the one that it is asked to. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, request as httpRequest, type ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, OBSERVED_TEXT_LIMIT } from '../../../shared/observation.ts';
import { resolveUrl } from '../../../shared/system.ts';
import { truncate } from '../../../shared/text.ts';
import { decodeText, isJsonType, mediaTypeOf } from '../wire/content.ts';
import {
  exchange,
  type Exchange,
  flatten,
  MAX_HEADER_BYTES,
  MAX_RESPONSE_BYTES,
  type WireRequest,
} from '../wire/exchange.ts';
import { recorded } from '../wire/record.ts';
import { operationSent, rpcErrorOf } from '../wire/rpc.ts';
import { type Deliver, forPlainBytes, type Injector } from './injector.ts';

/** The run that a call belongs to. */
export interface CallOwner {
  /** `page`: it is an app's, whose step may be waiting for it. */
  by: 'page' | 'service';
  injectors?: Injector[];
  /** Aborts when the run's steps are over, and with them any reason to hold a call. */
  letGo?: AbortSignal;
  /** Has the call with its bodies whole, and gives what to add to its record. */
  check?: (call: Call) => Promise<Partial<Call>>;
  observe: (call: Call) => Promise<void>;
}

export interface ProxyOptions {
  name: string;
  port: number;
  /** The base URL of the service. */
  to: string;
  /** Gets the request in its recorded form, and all of its text. */
  ownerOf: (call: Call, text?: string) => Promise<CallOwner | undefined>;
}

/** Resolves, once it listens, to what closes it. */
export async function startProxy(options: ProxyOptions): Promise<() => void> {
  const closing = new AbortController();
  const server = createServer(
    { maxHeaderSize: MAX_HEADER_BYTES },
    (request, response) => void relay(request, response, options, closing.signal).catch(() => response.destroy()),
  );
  await once(server.listen(options.port, '127.0.0.1'), 'listening');
  return () => {
    closing.abort();
    server.close().closeAllConnections();
  };
}

async function relay(
  request: IncomingMessage,
  response: ServerResponse,
  { name, to, ownerOf }: ProxyOptions,
  signal: AbortSignal,
): Promise<void> {
  const { method = 'GET', url: path = '' } = request;
  if (!path.startsWith('/'))
    return void response.writeHead(400).end('Use this address as the base URL of the service.');
  const url = resolveUrl(to, path);
  const bytes = await buffer(request);
  const { host: _host, ...given } = forPlainBytes(flatten(request.headers));
  // An answer that is not compressed can be read as it passes.
  const headers = { ...given, 'accept-encoding': 'identity', ...encodingOf(request) };
  const text = decodeText(bytes, given['content-type']) || undefined;
  const call: Call = {
    kind: 'call',
    by: 'service',
    proxy: name,
    method,
    url: url.origin + url.pathname + url.search,
    operation: operationSent({ url: url.href, requestHeaders: given, requestBody: text })?.name,
    startedAt: Date.now(),
    durationMs: 0,
    requestHeaders: given,
    requestBody: text,
  };
  const sent = { method, url, headers, body: bytes.length > 0 ? bytes : undefined };
  const owner = await ownerOf(await recorded(call, { bytes }), text);
  let isRecorded = false;
  const record = async (ended: Call): Promise<void> => {
    if (!owner || isRecorded) return;
    isRecorded = true;
    await owner.observe(await recorded(owner.by === 'page' ? await asApps(ended, owner) : ended, { bytes }));
  };
  let deliver: Deliver | undefined;
  for (const injector of owner?.injectors ?? []) deliver ??= injector.take(call, to);
  if (!deliver) {
    // An app's step must not go on waiting for a call that the app gave up, or for the end of a stream.
    const early = (how: Partial<Call>): void => {
      if (owner?.by === 'page') record({ ...call, ...how, durationMs: Date.now() - call.startedAt }).catch(() => {});
    };
    return record(answered(call, await passOn(sent, response, signal, early)));
  }
  const { exchange: done, injected, waitMs } = await deliver(headers, () => exchange(sent, signal), owner?.letGo);
  // On the record before the wait, which may outlast the run.
  const broken: Call = { ...answered(call, done), injected, ...(done.error && waitMs > 0 && { failure: 'timeout' }) };
  await record(broken);
  await sleep(waitMs, undefined, { signal });
  if (done.error) return void request.socket.resetAndDestroy();
  const lines = Object.entries(forPlainBytes(done.headers)).map(([key, value]) => [key, value.split('\n')] as const);
  response.writeHead(done.status ?? 502, Object.fromEntries(lines)).end(done.bytes);
}

/** As a page's own call would be recorded. What was done to an answer on purpose is not the system's breach. */
async function asApps(call: Call, { check }: CallOwner): Promise<Call> {
  const isAsset =
    call.method === 'GET' && /^(?:image|font|audio|video)\//i.test(call.responseHeaders?.['content-type'] ?? '');
  const own: Call = { ...call, by: isAsset ? 'asset' : 'page', rpcError: rpcErrorOf(call) };
  return call.injected ? own : { ...own, ...(await check?.(own)) };
}

/** A request's bytes go on as they came. */
function encodingOf({ headers: { 'content-encoding': encoding } }: IncomingMessage): Record<string, string> {
  return encoding === undefined ? {} : { 'content-encoding': encoding };
}

type Passed = Pick<Exchange, 'status' | 'headers' | 'bytes' | 'error' | 'durationMs'> & { isCut?: boolean };

/** The answer streams through, so that events and large files work as they would without the proxy. */
async function passOn(
  sent: WireRequest,
  response: ServerResponse,
  signal: AbortSignal,
  early: (how: Partial<Call>) => void,
): Promise<Passed> {
  const { method, url, headers, body } = sent;
  const started = Date.now();
  const passed: Passed = { bytes: Buffer.alloc(0), durationMs: 0 };
  const chunks: Buffer[] = [];
  response.once('close', () => passed.status ?? passed.error ?? early({ failure: 'aborted' }));
  try {
    const onward = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
      method,
      headers,
      agent: false,
      maxHeaderSize: MAX_HEADER_BYTES,
      signal,
    });
    const [answer] = (await once(onward.end(body), 'response')) as [IncomingMessage];
    // From here on the answer reports what goes wrong.
    onward.on('error', () => {});
    Object.assign(passed, { status: answer.statusCode, headers: flatten(answer.headers) });
    const { connection: _connection, ...kept } = answer.headers;
    response.writeHead(answer.statusCode ?? 502, kept).flushHeaders();
    const type = mediaTypeOf(answer.headers['content-type']);
    if (type === 'text/event-stream') early({ status: passed.status, responseHeaders: passed.headers });
    // JSON is wanted whole, for its outline. Of other text only the start is, at up to four bytes a character.
    let room = isJsonType(type) ? MAX_RESPONSE_BYTES : OBSERVED_TEXT_LIMIT * 4;
    answer.on('data', (chunk: Buffer) => {
      if (room >= 0) chunks.push(chunk);
      else passed.isCut = true;
      room -= chunk.length;
    });
    await pipeline(answer, response);
  } catch (error) {
    passed.error = error as Error;
    response.destroy();
  }
  return { ...passed, bytes: Buffer.concat(chunks), durationMs: Date.now() - started };
}

function answered(call: Call, { status, headers, bytes, error, durationMs, isCut }: Passed): Call {
  const text = decodeText(bytes, headers?.['content-type']);
  const unreachable = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/.test(error?.code ?? '');
  return {
    ...call,
    durationMs,
    status,
    responseHeaders: headers,
    // A contract must not take the start of a body for all of it.
    responseBody: text && isCut ? truncate(text, OBSERVED_TEXT_LIMIT) : text,
    ...(error && { failure: unreachable ? 'unreachable' : 'reset', failureText: error.message }),
  };
}
