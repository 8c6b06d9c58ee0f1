/** Does a fault to one HTTP exchange. Steps, pages and proxies all come here, and differ only in how they send. */
import { callMatches } from '../../../shared/call-pattern.ts';
import { type ArmedFault, DELAY_MS, type Fault, type Injection, TIMEOUT_MS } from '../../../shared/fault.ts';
import { type Json, stringifyJson } from '../../../shared/json.ts';
import type { Call } from '../../../shared/observation.ts';
import { StepFailure } from '../../kit/failure.ts';
import { decodeText, parseBody } from '../wire/content.ts';
import type { Exchange, Headers } from '../wire/exchange.ts';
import { doubtOf } from './answers.ts';
import { meetingOf, race, type Seat, type Send } from './meeting.ts';
import { tamper } from './tampering.ts';

/** What the caller is to get. */
export interface Delivery {
  exchange: Exchange;
  /** Absent if the fault could not be done to this exchange. */
  injected?: Injection;
  /** How long to wait before handing it over. The exchange's duration includes it. */
  waitMs: number;
}

interface Damage extends Pick<Injection, 'field' | 'value'> {
  changes: Partial<Exchange>;
  waitMs?: number;
}

const REFUSALS: Record<number, { error: string; headers?: Headers }> = {
  401: { error: 'The credential has expired.', headers: { 'www-authenticate': 'Bearer error="invalid_token"' } },
  429: { error: 'Too many requests.', headers: { 'retry-after': '1' } },
  503: { error: 'The service is unavailable.' },
};

const NO_ANSWER = { status: undefined, headers: undefined, bytes: Buffer.alloc(0) };

type Passing = Pick<Call, 'method' | 'url' | 'operation' | 'proxy'>;

/** Does the fault to the call that it was taken for. When `letGo` aborts, a call that is held goes on alone. */
export type Deliver = (requestHeaders: Headers, send: Send, letGo?: AbortSignal) => Promise<Delivery>;

/** A fault fires once, so that a retry finds the way clear. */
export class Injector {
  readonly #fault: ArmedFault;
  #taken = false;

  constructor(fault: ArmedFault) {
    this.#fault = fault;
  }

  /** Undefined unless this is a call to break. If it is, it must go through what is returned. */
  take(call: Passing, base?: string): Deliver | undefined {
    const { kind, call: key, meeting } = this.#fault;
    if (meeting !== undefined) return this.#seat(meeting, call, base);
    if (this.#taken || (key !== undefined && !callMatches(key, call, base))) return undefined;
    this.#taken = true;
    return (headers, send) => (kind === 'simultaneous' ? this.#sendTwice(send) : this.#break(headers, send));
  }

  #seat(id: string, call: Passing, base: string | undefined): Deliver | undefined {
    const [fault, meeting] = [this.#fault, meetingOf(id, this.#fault)];
    const fits = (named: Pick<Fault, 'call' | 'proxy'> | undefined): boolean =>
      named !== undefined && named.proxy === call.proxy && (!named.call || callMatches(named.call, call, base));
    const wanted = fault.isRival ? [undefined, fault] : [fault, fault.with];
    const seat = ([0, 1] as Seat[]).find((one) => fits(wanted[one]) && meeting.takes(one));
    if (seat === undefined) return undefined;
    return async (_headers, send, letGo) => ({ ...(await meeting.join(seat, send, letGo)), waitMs: 0 });
  }

  /** Either may win, so the caller gets the better answer; of two as good, the longer, since a no-op says less. */
  async #sendTwice(send: Send): Promise<Delivery> {
    const [one, other] = await race('simultaneous', this.#fault.release ?? 'together', [send, send]);
    const [ours, theirs] = [one.exchange, other.exchange];
    const isWorse = (doubtOf(ours) - doubtOf(theirs) || theirs.bytes.length - ours.bytes.length) > 0;
    return { ...(isWorse ? other : one), waitMs: 0 };
  }

  async #break(requestHeaders: Headers, send: Send): Promise<Delivery> {
    const { kind } = this.#fault;
    if (kind.endsWith('-before')) {
      const unsent = { startedAt: Date.now(), durationMs: 0, requestHeaders, connected: false };
      return { exchange: { ...unsent, ...refusal(Number.parseInt(kind)) }, injected: { kind }, waitMs: 0 };
    }
    const real = await send();
    // A server that failed by itself has not acted, and the fault would only hide why.
    const damage = real.error || (real.status ?? 0) >= 500 ? undefined : damageTo(real, this.#fault);
    if (!damage) {
      // A later call may have the field that this one lacks.
      this.#taken = false;
      return { exchange: real, waitMs: 0 };
    }
    if (kind === 'duplicate') await send();
    const { changes, waitMs = 0, ...detail } = damage;
    const exchange = { ...real, ...changes, durationMs: real.durationMs + waitMs };
    return { exchange, injected: { kind, status: real.status, ...detail }, waitMs };
  }
}

function refusal(status: number): Pick<Exchange, 'status' | 'headers' | 'bytes'> {
  const { error, headers } = REFUSALS[status] ?? {};
  const bytes = Buffer.from(JSON.stringify({ error }));
  return { status, headers: { 'content-type': 'application/json', ...headers }, bytes };
}

function damageTo(real: Exchange, fault: Fault): Damage | undefined {
  switch (fault.kind) {
    case 'duplicate':
      return { changes: {} };
    case 'delay':
      return { changes: {}, waitMs: fault.for ?? DELAY_MS };
    case '503-after':
      return { changes: refusal(503) };
    case 'reset-after':
      return { changes: { ...NO_ANSWER, error: Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' }) } };
    case 'timeout-after':
      return {
        changes: { ...NO_ANSWER, error: new StepFailure('timeout', 'No answer came.') },
        waitMs: fault.for ?? TIMEOUT_MS,
      };
    default:
      return damageToJson(real, fault);
  }
}

function damageToJson(
  { bytes, headers = {} }: Exchange,
  { kind, field = '', body: earlier }: Fault,
): Damage | undefined {
  const text = decodeText(bytes, headers['content-type']) ?? '';
  const { body } = parseBody(text, headers['content-type']);
  if (body === null || typeof body !== 'object') return undefined;
  const saying = (said: string): Partial<Exchange> => ({
    bytes: Buffer.from(said),
    headers: { ...forPlainBytes(headers), 'content-type': 'application/json' },
  });
  // It ends before the first value, since masking would not know a part of a credential.
  if (kind === 'truncated') return { changes: saying(/^[[{\s]+(?:"[^"]*"\s*:)?/.exec(text)?.[0] ?? '{') };
  if (kind === 'stale') return { changes: saying(stringifyJson(earlier as Json)) };
  const tampered = tamper(body, field, kind === 'field-changed' ? 'change' : 'remove');
  return tampered && { changes: saying(stringifyJson(tampered.body)), field, value: tampered.value };
}

/** An exchange holds its bytes whole and decompressed, so the headers about how they travelled no longer hold. */
export function forPlainBytes(headers: Headers = {}): Headers {
  const travel = /^(?:content-(?:length|encoding)|transfer-encoding|connection|keep-alive)$/;
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !travel.test(name)));
}
