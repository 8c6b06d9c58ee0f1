/** Says what a broken exchange means, to the log and to the person who reads the verdict. */
import { formatDuration } from '../../../shared/duration.ts';
import type { Call } from '../../../shared/observation.ts';
import { StepFailure } from '../../kit/failure.ts';
import { mediaTypeOf } from '../wire/content.ts';
import { type Exchange, MAX_HEADER_BYTES, MAX_RESPONSE_BYTES } from '../wire/exchange.ts';

export interface WireFailure {
  failure: Call['failure'];
  thrown: StepFailure;
}

/** `writes`: the request may change something, so a server that saw it may still be acting on it. */
export function wireFailure(
  method: string,
  url: URL,
  { error, connected, durationMs, status, headers }: Exchange,
  writes: boolean,
): WireFailure | undefined {
  if (!error) return undefined;
  const request = `${method} ${url.pathname}`;
  const unsettled = writes && connected;
  if (error instanceof StepFailure && error.error.kind !== 'timeout') return { failure: 'aborted', thrown: error };
  if (
    mediaTypeOf(headers?.['content-type']) === 'text/event-stream' &&
    (error instanceof StepFailure || isTooLarge(error))
  ) {
    const message = `${request} is an event stream that stays open, and this step waits for a whole answer.`;
    const hint = `Declare a system { stream: "${url.origin}${url.pathname}" }, and read it with a \`message\` step.`;
    return { failure: 'aborted', thrown: new StepFailure('journey', message, { hint }) };
  }
  if (error instanceof StepFailure && connected) {
    const what = status === undefined ? 'got no answer' : 'got only part of its answer';
    const message = `${request} ${what} within ${formatDuration(durationMs)}.`;
    return { failure: 'timeout', thrown: new StepFailure('timeout', message, { unsettled }) };
  }

  const code = ('code' in error && error.code) || '';
  const reason = error.message.split('\n')[0] || code;
  const details = code ? { code } : undefined;
  // In TLS 1.3 a server turns a client down only once that one takes itself for connected.
  const [, alert] = /alert ([a-z ]*certificate[a-z ]*|unknown ca)/.exec(reason) ?? [];
  if (alert) {
    const message = `${url.origin} turned the connection down: ${alert}`;
    const hint = "Give a client certificate that it accepts, in the system's `tls: { cert, key }`.";
    return { failure: 'unreachable', thrown: new StepFailure('unreachable', message, { hint, details }) };
  }
  if (!connected) {
    const message = `No connection to ${url.origin}: ${reason}`;
    const hint = hintFor(`${code} ${reason}`);
    return { failure: 'unreachable', thrown: new StepFailure('unreachable', message, { hint, details }) };
  }
  if (isTooLarge(error)) {
    const message = `The answer to ${request} is over the limit of ${MAX_RESPONSE_BYTES / 2 ** 20} MiB.`;
    const hint = 'Ask for less: a page, a filter, a `Range` header, or `head`.';
    return { failure: 'aborted', thrown: new StepFailure('journey', message, { hint }) };
  }
  if (code === 'HPE_HEADER_OVERFLOW') {
    const message = `The headers of the answer to ${request} are over the limit of ${MAX_HEADER_BYTES / 1024} KiB.`;
    return { failure: 'reset', thrown: new StepFailure('contract', message, { unsettled, details }) };
  }
  if (code === 'EENCODING') {
    const hint = 'Ask for gzip, deflate or br in `accept-encoding`. Node decodes zstd from 22.15 on.';
    const message = `The answer to ${request} cannot be read: ${reason}.`;
    return { failure: 'aborted', thrown: new StepFailure('contract', message, { hint, details }) };
  }
  if (/^(?:Z_|ZSTD_|HPE_|ERR__ERROR_)/.test(code)) {
    const message = `The answer to ${request} cannot be read: ${reason}`;
    return { failure: 'reset', thrown: new StepFailure('contract', message, { unsettled, details }) };
  }
  const message = `The connection broke before ${request} was answered in full: ${reason}`;
  return { failure: 'reset', thrown: new StepFailure('system', message, { unsettled, details }) };
}

function isTooLarge({ code }: NodeJS.ErrnoException): boolean {
  return code === 'ETOOLARGE' || code === 'ERR_BUFFER_TOO_LARGE';
}

function hintFor(reason: string): string {
  if (/CERT|UNABLE_TO_VERIFY/.test(reason)) {
    return "If its certificate comes from a private authority, name that one's PEM file in the system's `tls: { ca }`.";
  }
  if (/EPROTO|ERR_SSL/.test(reason)) return 'Check that the server speaks HTTPS on this port.';
  if (/ENOTFOUND|EAI_AGAIN/.test(reason)) return "Check the host's name; behind a proxy, set the system's `proxy`.";
  return 'Start the system, or correct its `url`.';
}
