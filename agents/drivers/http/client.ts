/** HTTP for one step: as its actor, with its system's credentials, within its confinement, and all on the record. */
import { type Agent, type Server, validateHeaderName, validateHeaderValue } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { unescape as unescapeUrl } from 'node:querystring';
import { corrupts } from '../../../shared/fault.ts';
import type { Call } from '../../../shared/observation.ts';
import { version } from '../../../shared/package.ts';
import type { Session } from '../../../shared/session.ts';
import { originOf, type System, urlOf } from '../../../shared/system.ts';
import type { Step } from '../../kit/agent.ts';
import { assertReachable } from '../../kit/confinement.ts';
import { pastLimit, StepFailure } from '../../kit/failure.ts';
import { type Delivery, Injector } from '../faults/injector.ts';
import { decodeText, parseBody } from '../wire/content.ts';
import { exchange, type Headers, type WireRequest } from '../wire/exchange.ts';
import { isRedirect, newChain, recorded } from '../wire/record.ts';
import { checkContract, type ContractCheck, prepareContract } from './contract.ts';
import { cookieHeader, cookiesFor, storeCookies } from './cookies.ts';
import { type Challenge, challengeIn, digestAuthorization, refuseOtherAlgorithms } from './digest.ts';
import type { HttpRequest, HttpResponse } from './message.ts';
import { basicAuthorization, forgetToken, heldToken, newToken } from './oauth.ts';
import { nextRequest } from './redirect.ts';
import { type HttpSettings, httpSettingsSchema, type OAuthSettings } from './settings.ts';
import { traceparentFor } from './trace.ts';
import { wireFailure } from './wire-failure.ts';

const MAX_REDIRECTS = 10;
const DEFAULT_HEADERS = {
  accept: '*/*',
  'accept-encoding': 'gzip, deflate, br',
  'user-agent': `throughline/${version}`,
};

export type HttpStep = Pick<
  Step<unknown>,
  | 'sites'
  | 'session'
  | 'effect'
  | 'traceId'
  | 'confinement'
  | 'signal'
  | 'observe'
  | 'keepSession'
  | 'offClock'
  | 'fault'
  | 'warn'
>;

interface AsActor {
  url: URL;
  headers: NonNullable<HttpRequest['headers']>;
  /** The system's, where they may be sent there. */
  auth: NonNullable<HttpSettings['auth']>;
}

export class HttpClient {
  readonly #step: HttpStep;
  readonly #system: System;
  readonly #origin: string;
  readonly #settings: HttpSettings;
  readonly #server: Server | undefined;
  readonly #injector: Injector | undefined;
  #session: Session;

  /** `server` stands in for the system's origin, where the system runs in this process. */
  constructor(step: HttpStep, system: System, server?: Server) {
    this.#step = step;
    this.#system = system;
    this.#origin = originOf(system);
    this.#settings = httpSettingsSchema.parse(system.settings);
    this.#server = server;
    this.#injector = step.fault && new Injector(step.fault);
    this.#session = step.session;
    step.keepSession(step.session);
  }

  /** Resolves to the answer, whatever its status. Throws a `StepFailure` if no whole answer comes. */
  async send(first: HttpRequest): Promise<HttpResponse> {
    const violations: string[] = [];
    const { id } = newChain();
    let durationMs = 0;
    let request: HttpRequest = {
      writes: this.#step.effect !== 'read',
      ...first,
      headers: lowerCased(first.headers ?? {}),
    };
    for (let followed = 0; ; followed++) {
      assertReachable(this.#step, request.url);
      const response = await this.#sendAsActor({ ...request, chain: { id, hop: followed } }, first.url);
      violations.push(...response.violations);
      durationMs += response.durationMs;
      const next = followed === first.redirects ? undefined : nextRequest(request, response);
      if (!next) return { ...response, durationMs, violations, redirected: followed > 0 };
      if (first.redirects === undefined && followed === MAX_REDIRECTS) {
        const message = `${first.method} ${first.url.pathname} was redirected more than ${MAX_REDIRECTS} times.`;
        throw new StepFailure('system', message, { hint: 'If the chain is meant, raise `redirects`.' });
      }
      request = next;
    }
  }

  /** What a request to the system's own `url` would go with, for a connection that the caller opens and keeps. */
  async admission(address: URL): Promise<Pick<WireRequest, 'url' | 'headers' | 'agent'>> {
    const { url, headers, auth } = this.#asActor({ method: 'GET', url: address }, address);
    if (auth.oauth && !('authorization' in headers))
      headers.authorization = `Bearer ${heldToken(auth.oauth) ?? (await this.#newToken(auth.oauth))}`;
    const bare = Object.assign(new URL(url), { username: '', password: '', hash: '' });
    const all = sendable({ 'user-agent': DEFAULT_HEADERS['user-agent'], ...headers });
    return { url: bare, headers: all, agent: await this.#agentFor(bare) };
  }

  #asActor(request: HttpRequest, first: URL): AsActor {
    const own = request.url.origin === this.#origin;
    // Whoever answered elsewhere must not be able to steer a request that carries the system's credentials.
    const trusted = own && first.origin === this.#origin;
    const given = {
      ...(trusted && this.#systemHeaders()),
      ...this.#session.headers[request.url.origin],
      ...urlCredentials(request.url),
      ...request.headers,
    };
    if (given.cookie !== null) {
      given.cookie = cookieHeader(cookiesFor(this.#session.cookies, request.url, first), given.cookie) || null;
    }
    const auth = (trusted && this.#settings.auth) || {};
    const url = auth.apiKey?.query ? withParameter(request.url, auth.apiKey.query, auth.apiKey.value) : request.url;
    return { url, headers: given, auth };
  }

  async #sendAsActor(request: HttpRequest, first: URL, challenge?: Challenge): Promise<HttpResponse> {
    const { url, headers: given, auth } = this.#asActor(request, first);
    const { oauth, digest } = auth;
    const signed = { ...request, url, headers: given };
    const unchallenged = digest !== undefined && !challenge && !('authorization' in given);
    if (digest && challenge) given.authorization = digestAuthorization(challenge, digest, signed);
    const response = await (oauth && !('authorization' in given)
      ? this.#sendWithToken(signed, oauth)
      : this.#call(signed, true, unchallenged));

    const lines = response.headers['set-cookie']?.split('\n');
    if (lines) {
      this.#session = { ...this.#session, cookies: storeCookies(this.#session.cookies, url, lines) };
      this.#step.keepSession(this.#session);
    }
    // A challenge turns a request away before it is acted on, so answering it repeats no write.
    const asked = unchallenged && challengeIn(response.status, response.headers);
    if (unchallenged && !asked) refuseOtherAlgorithms(response.status, response.headers);
    return asked ? this.#sendAsActor(request, first, asked) : { ...response, url: request.url };
  }

  #systemHeaders(): Headers {
    const { basic, bearer, apiKey } = this.#settings.auth ?? {};
    return lowerCased({
      ...urlCredentials(new URL(urlOf(this.#system))),
      ...this.#settings.headers,
      ...(basic && { authorization: basicAuthorization(basic.user, basic.password) }),
      ...(bearer !== undefined && { authorization: `Bearer ${bearer}` }),
      ...(apiKey?.header && { [apiKey.header]: apiKey.value }),
    });
  }

  async #sendWithToken(request: HttpRequest, oauth: OAuthSettings): Promise<HttpResponse> {
    const held = heldToken(oauth);
    const token = held ?? (await this.#newToken(oauth));
    const response = await this.#call({
      ...request,
      headers: { ...request.headers, authorization: `Bearer ${token}` },
    });
    if (response.status !== 401) return response;
    // A held token may have been revoked. The next request gets a new one, but a write is not sent again.
    forgetToken(oauth);
    return held === undefined || request.writes ? response : this.#sendWithToken(request, oauth);
  }

  #newToken(oauth: OAuthSettings): Promise<string> {
    return this.#step.offClock(() => newToken(oauth, (asked) => this.#call(asked, false)));
  }

  /** One exchange, recorded. `checked`: it is held to its site's contract. `unchallenged`: a digest challenge may answer
   * it, which is neither the system's answer nor a call to break. */
  async #call(request: HttpRequest, checked = true, unchallenged = false): Promise<HttpResponse> {
    const { method, body, operation, chain, writes = true } = request;
    const { observe, offClock } = this.#step;
    const url = new URL(request.url);
    url.username = url.password = url.hash = '';
    const caller = { sites: checked ? this.#step.sites : [], system: this.#system, warn: this.#step.warn };
    const headers = sendable({ ...DEFAULT_HEADERS, traceparent: traceparentFor(this.#step, url), ...request.headers });
    const server = url.origin === this.#origin ? this.#server : undefined;
    const agent = await offClock(async () => {
      await prepareContract(url, caller);
      return server ? undefined : this.#agentFor(url);
    });

    const { exchange: done, injected } = await this.#exchange(
      { method, url, headers, body, server, agent },
      operation,
      unchallenged,
    );
    const { startedAt, durationMs, requestHeaders, status, bytes } = done;
    if (unchallenged && challengeIn(status, done.headers))
      return {
        url,
        status: 401,
        headers: done.headers ?? {},
        bytes,
        text: '',
        body: null,
        durationMs,
        violations: [],
        redirected: false,
      };
    const broken = wireFailure(method, url, done, writes);
    const text = broken ? undefined : decodeText(bytes, done.headers?.['content-type']);
    const call: Call = {
      kind: 'call',
      by: 'step',
      method,
      url: url.href,
      operation,
      startedAt,
      durationMs,
      status,
      failure: broken?.failure,
      failureText: broken?.thrown.message,
      requestHeaders,
      requestBody: body && decodeText(body, headers['content-type']),
      responseHeaders: done.headers,
      responseBody: text,
      chain: chain?.hop || isRedirect(status, done.headers) ? chain : undefined,
      injected,
    };
    let found: ContractCheck = {};
    try {
      // A made-up status is not the system's breach. A changed body is left for the contract to catch.
      if (!injected || corrupts(injected.kind)) found = await offClock(() => checkContract(call, caller));
    } finally {
      observe(await recorded({ ...call, ...found }, body && { bytes: body }));
    }
    if (broken) throw broken.thrown;
    const { violations = [] } = found;
    const answer = {
      url,
      status: status ?? 0,
      statusText: done.statusText,
      headers: done.headers ?? {},
      bytes,
      text: text ?? '',
    };
    const { refusal, ...parsed } = parseBody(answer.text, answer.headers['content-type']);
    if (refusal) throw pastLimit(refusal);
    return { ...answer, ...parsed, durationMs, violations, redirected: false };
  }

  async #exchange(request: WireRequest, operation: string | undefined, spared: boolean): Promise<Delivery> {
    const { signal } = this.#step;
    const call = { method: request.method, url: request.url.href, operation };
    const deliver = spared ? undefined : this.#injector?.take(call, urlOf(this.#system));
    if (!deliver) return { exchange: await exchange(request, signal), waitMs: 0 };
    const delivery = await deliver(request.headers, () => exchange(request, signal), signal);
    await sleep(delivery.waitMs, undefined, { signal }).catch(() => (delivery.exchange.error = signal.reason as Error));
    return delivery;
  }

  async #agentFor(url: URL): Promise<Agent | undefined> {
    const { tls, proxy, auth } = this.#settings;
    if (!tls && !proxy) return undefined;
    // A client certificate is a credential, and `insecure` a risk taken for one system: neither goes further.
    const own = url.origin === this.#origin || (auth?.oauth && url.origin === new URL(auth.oauth.tokenUrl).origin);
    const { agentFor } = await import('./connection.ts');
    return agentFor(url, { proxy, tls: own ? tls : { ca: tls?.ca } }, this.#system.dir);
  }
}

function lowerCased<Value>(headers: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

function urlCredentials({ username, password }: URL): Headers {
  return username ? { authorization: basicAuthorization(unescapeUrl(username), unescapeUrl(password)) } : {};
}

function withParameter(url: URL, name: string, value: string): URL {
  if (url.searchParams.has(name)) return url;
  const extended = new URL(url);
  extended.search += `${url.search && '&'}${encodeURIComponent(name)}=${encodeURIComponent(value)}`;
  return extended;
}

function sendable(headers: Record<string, string | null | undefined>): Headers {
  const entries = Object.entries(headers).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  for (const [name, value] of entries) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new StepFailure('journey', `The header \`${name}\` holds a character that HTTP does not allow.`, {
        hint: 'A name has no spaces, and a value is one line of Latin-1 text. Look for a stray line break.',
      });
    }
  }
  return Object.fromEntries(entries);
}
