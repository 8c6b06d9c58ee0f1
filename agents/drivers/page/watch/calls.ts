/** A browser's requests as `call` observations. */
import type { Request, Response } from 'playwright';
import { isSafeMethod } from '../../../../shared/call-pattern.ts';
import type { Call, CallSummary } from '../../../../shared/observation.ts';
import { operationSent } from '../../wire/rpc.ts';
import { within } from '../waiting.ts';

const CALLERS: Record<string, Call['by']> = {
  document: 'document',
  fetch: 'page',
  xhr: 'page',
  eventsource: 'page',
  ping: 'page',
};

/** Browsers' words for a request that got no answer. Any other is a broken connection. */
const FAILURES: [RegExp, Call['failure']][] = [
  [/TIMED_OUT|timed out|NET_TIMEOUT/i, 'timeout'],
  [/BLOCKED|UNSAFE_|ERR_FAILED/, 'blocked'],
  [
    /CONNECTION_REFUSED|refused|NAME_NOT_RESOLVED|UNKNOWN_HOST|UNREACHABLE|DISCONNECTED|PROXY|TUNNEL|CERT|SSL/,
    'unreachable',
  ],
  [/ERR_ABORTED|BINDING_ABORTED|cancel/i, 'aborted'],
];

const TEXT_TYPES = /^text\/(?!event-stream)|json|xml|x-www-form-urlencoded/i;
const DETAIL_MS = 2000;

/** How long the end of a step waits for calls that are under way, unless they write to a configured system. */
export const SETTLE_MS = 1000;

export function callerOf(resourceType: string): Call['by'] {
  return CALLERS[resourceType] ?? 'asset';
}

export function startOf(request: Request): Call {
  const body = isText(request.headers()['content-type'] ?? 'text/plain') ? request.postData() : null;
  const sent = { url: request.url(), requestHeaders: request.headers(), requestBody: body ?? undefined };
  return {
    kind: 'call',
    method: request.method(),
    ...sent,
    by: callerOf(request.resourceType()),
    operation: operationSent(sent)?.name,
    startedAt: Date.now(),
    durationMs: 0,
  };
}

/**
 * The browser itself asks for a worker's script, so the page's request lacks even an empty `referer`. It tells
 * the answer to the worker alone: of a shared worker, or one that was ended early, nothing more is heard.
 */
export function isWorkerScript(request: Request): boolean {
  const { accept, referer } = request.headers();
  return request.resourceType() === 'script' && accept !== undefined && referer === undefined;
}

export function failureOf(text: string): Call['failure'] {
  return FAILURES.find(([pattern]) => pattern.test(text))?.[1] ?? 'reset';
}

/** The headers as they crossed the wire, cookies included, which a browser reports late and sometimes never. */
export async function headersOf(message: Request | Response): Promise<Record<string, string>> {
  const all = await within(message.allHeaders(), DETAIL_MS).catch(() => undefined);
  return Object.fromEntries(Object.entries(all ?? message.headers()).filter(([name]) => !name.startsWith(':')));
}

export async function bodyOf(response: Response): Promise<string | undefined> {
  if (!isText(response.headers()['content-type'] ?? '')) return undefined;
  return within(response.text(), DETAIL_MS).catch(() => undefined);
}

export function isText(mediaType: string): boolean {
  return TEXT_TYPES.test(mediaType) && !mediaType.includes('openxmlformats');
}

export function mayWrite({ method }: Call): boolean {
  return !isSafeMethod(method);
}

/** The server may yet act on it. */
export function isUnsettled(call: Call): boolean {
  return mayWrite(call) && !call.stubbed && ['aborted', 'pending', 'timeout', 'reset'].includes(call.failure ?? '');
}

export function summaryOf(call: Call): CallSummary {
  const { method, url, operation, status, failure, rpcError, stubbed, durationMs } = call;
  return { method, url, path: new URL(url).pathname, operation, status, failure, rpcError, stubbed, durationMs };
}
