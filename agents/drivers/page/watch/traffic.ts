/** Every request of a browser context, from its start to its `call` observation. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Request, Response } from 'playwright';
import type { Call } from '../../../../shared/observation.ts';
import { isReachable } from '../../../kit/confinement.ts';
import { checkContract } from '../../http/contract.ts';
import { isRedirect, newChain, recorded, type SentBody } from '../../wire/record.ts';
import { rpcErrorOf } from '../../wire/rpc.ts';
import { signInEvidence } from '../../http/sign-in.ts';
import { CHALLENGED, type PageStep, type StepTraffic } from '../driver.ts';
import { relayProblemOf } from '../tls/problems.ts';
import { within } from '../waiting.ts';
import { bodyOf, failureOf, headersOf, isText, isWorkerScript, mayWrite, SETTLE_MS, startOf } from './calls.ts';
import type { Interception } from './interception.ts';
import type { Notebook } from './notebook.ts';
import { withoutTyped } from './typed-secrets.ts';

/** A handler sends its request a moment after the click that ran it. */
const STRAGGLER_MS = 30;

interface Exchange {
  call: Call;
  response?: Response;
  /** It began during the step at hand, so it belongs in that step's result. */
  own: boolean;
}

/** A write whose redirects ended on a sign-in page. */
export interface Diversion {
  write: Call;
  landing: Call;
  /** It ends the sentence "the page …": `asks for a password`. */
  evidence: string;
}

export class Traffic implements StepTraffic {
  readonly #context: BrowserContext;
  readonly #notebook: Notebook;
  readonly #interception: Interception;
  readonly #open = new Map<Request, Exchange>();
  readonly #recording = new Set<Promise<string>>();
  /** For a write and each request that it was redirected to: that write. */
  readonly #writes = new WeakMap<Request, Call>();
  readonly #chains = new WeakMap<Request, Call['chain']>();
  /** For a call that has ended: the text of its answer, which the log may keep only a part of. */
  readonly #answers = new Map<Call, Promise<string>>();
  readonly #typed = new Set<string>();
  #calls: Call[] = [];
  #diversions: Diversion[] = [];

  constructor(context: BrowserContext, notebook: Notebook, interception: Interception) {
    this.#context = context;
    this.#notebook = notebook;
    this.#interception = interception;
    context.on('request', (request) => {
      // A service worker's request repeats the page's own.
      if (!/^https?:/.test(request.url()) || request.serviceWorker() || notebook.paused) return;
      const exchange = { call: startOf(request), own: notebook.isOpen };
      this.#open.set(request, exchange);
      if (exchange.own) this.#calls.push(exchange.call);
      const from = request.redirectedFrom();
      const chain = from && this.#chains.get(from);
      if (chain) exchange.call.chain = { id: chain.id, hop: chain.hop + 1 };
      const write = from ? this.#writes.get(from) : exchange.own && mayWrite(exchange.call) && exchange.call;
      if (write) this.#writes.set(request, write);
    });
    context.on('response', (response) => {
      const request = response.request();
      const kept = interception.takeBody(request.method(), request.url());
      const body = interception.stubs.bodyGiven(request, response) ?? kept;
      const exchange = this.#open.get(request);
      if (!exchange) return;
      exchange.response = response;
      exchange.call.status = response.status();
      exchange.call.responseBody = body;
      if (isRedirect(response.status(), response.headers()))
        this.#chains.set(request, (exchange.call.chain ??= newChain()));
      // A request whose body the page never reads never finishes, so one that is known whole ends here.
      if (body !== undefined) this.#end(request);
    });
    context.on('requestfinished', (request) => this.#end(request, { readBody: true }));
    context.on('requestfailed', (request) => this.#end(request, { error: request.failure()?.errorText ?? 'failed' }));
  }

  /** Those of the step at hand, once it is finished. */
  get diversions(): readonly Diversion[] {
    return this.#diversions;
  }

  begin(): void {
    this.#calls = [];
    this.#diversions = [];
    this.#answers.clear();
  }

  /** `text` was typed into a password or card field. */
  conceal(text: string): void {
    if (!this.#notebook.step?.secrets.includes(text)) this.#typed.add(text);
  }

  async quiet(limitMs: number, signal: AbortSignal, matters: (call: Call) => boolean = () => true): Promise<void> {
    const deadline = Date.now() + limitMs;
    const waiting = ({ call, own }: Exchange): boolean =>
      own && call.by !== 'asset' && call.status === undefined && matters(call);
    while ([...this.#open.values()].some(waiting) && Date.now() < deadline && !signal.aborted) await sleep(10);
  }

  async settle(step: PageStep, writeMs: number): Promise<void> {
    if (step.effect !== 'read') await sleep(STRAGGLER_MS);
    const ours = (call: Call): boolean => step.sites.some(({ origin }) => origin === new URL(call.url).origin);
    await this.quiet(writeMs, step.signal, (call) => mayWrite(call) && ours(call));
    await this.quiet(SETTLE_MS, step.signal);
    // A page that still waits for the scripts in its head shows nothing, which is of no use to one who explores.
    const limitMs = step.options.snapshots ? Math.max(writeMs, SETTLE_MS) : SETTLE_MS;
    const parsed = this.#context.pages().map((page) => page.waitForLoadState('domcontentloaded', { timeout: limitMs }));
    await within(Promise.allSettled(parsed), limitMs, step.signal);
  }

  async calls(): Promise<readonly Call[]> {
    return this.#calls;
  }

  /** Undefined until the call has ended. It is then as the log has it. */
  async wholeAnswerOf(call: Call): Promise<string | undefined> {
    return this.#answers.get(call);
  }

  async finish(): Promise<Call[]> {
    const calls = [...this.#calls];
    for (const request of this.#open.keys()) this.#end(request);
    await Promise.all(this.#recording);
    return calls;
  }

  #end(request: Request, { error, readBody }: { error?: string; readBody?: boolean } = {}): void {
    const exchange = this.#open.get(request);
    if (!exchange) return;
    this.#open.delete(request);
    const { call } = exchange;
    if (call.status === undefined && !error && isWorkerScript(request)) return;
    // The browser's own clock, where it has spoken: this process may have been busy.
    const { responseEnd, responseStart } = request.timing();
    const measured = error ? -1 : Math.max(responseEnd, responseStart);
    call.durationMs = Math.round(measured >= 0 ? measured : Date.now() - call.startedAt);
    // With no one to ask for a password, Chromium drops the answer that wanted one. Behind a proxy it may be a 407.
    const isChallenged = CHALLENGED.test(error ?? '') && this.#notebook.step?.system?.settings.proxy === undefined;
    if (isChallenged) call.status ??= 401;
    const failure = error && !isChallenged ? failureOf(error) : 'pending';
    // Once the answer is there, a page that stops reading, or a stream that stays open, has not failed.
    if (call.status === undefined || (failure !== 'pending' && failure !== 'aborted')) {
      const unrelayed = failure === 'reset' && call.status === undefined ? relayProblemOf(call.url) : undefined;
      if (!isReachable(this.#notebook.step ?? {}, call.url)) call.failure = 'blocked';
      else call.failure = unrelayed ? 'unreachable' : failure;
      call.failureText = unrelayed ?? error;
    }
    if (this.#interception.stubs.bodyGiven(request, exchange.response) !== undefined) call.stubbed = true;
    const recording: Promise<string> = this.#record(request, exchange, readBody === true).finally(() =>
      this.#recording.delete(recording),
    );
    this.#recording.add(recording);
    if (exchange.own && call.by !== 'asset') this.#answers.set(call, recording);
  }

  /** Gives the whole text of the answer. */
  async #record(request: Request, { call, response }: Exchange, readBody: boolean): Promise<string> {
    const sent = this.#sentBy(request, call);
    if (response) {
      [call.requestHeaders, call.responseHeaders, call.responseBody] = await Promise.all([
        headersOf(request),
        headersOf(response),
        readBody && call.by !== 'asset' ? bodyOf(response) : call.responseBody,
      ]);
    }
    call.injected = this.#interception.faults.injectedInto(request);
    // What was done to an answer on purpose is not the system's breach, and must not fail a page that coped with it.
    if (call.by === 'page' && call.status !== undefined && !call.injected && !call.stubbed)
      await this.#checkContract(call);
    if (call.by === 'page') call.rpcError = rpcErrorOf(call);
    this.#noteDiversion(request, call);
    const { responseBody: whole = '' } = call;
    Object.assign(call, withoutTyped(await recorded(call, sent), this.#typed));
    this.#notebook.write(call);
    return whole;
  }

  #sentBy(request: Request, call: Call): SentBody | undefined {
    const kept = this.#interception.takeSent(call.method, call.url);
    const bytes = request.postDataBuffer();
    // Under a route, Playwright has the bytes too, and does not say that files are missing from them.
    const sent = kept?.lacksFiles || !bytes ? kept : { bytes };
    if (sent && !sent.lacksFiles && isText(call.requestHeaders?.['content-type'] ?? ''))
      call.requestBody ??= sent.bytes.toString();
    return sent;
  }

  #noteDiversion(request: Request, landing: Call): void {
    const write = this.#writes.get(request);
    if (!write || write === landing || landing.by === 'asset' || (landing.status ?? 300) >= 300) return;
    const html = /html/i.test(landing.responseHeaders?.['content-type'] ?? '') ? landing.responseBody : undefined;
    const evidence = signInEvidence(new URL(landing.url), html ?? '');
    if (evidence) this.#diversions.push({ write, landing, evidence });
  }

  async #checkContract(call: Call): Promise<void> {
    try {
      const { step } = this.#notebook;
      if (step) Object.assign(call, await checkContract(call, step));
    } catch (error) {
      this.#notebook.problem ??= error;
    }
  }
}
