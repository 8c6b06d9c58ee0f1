/** A step's fault, done to a page's own request. That one request is made on the browser's behalf. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Request, Route } from 'playwright';
import type { Injection } from '../../../../shared/fault.ts';
import { originOf, urlOf } from '../../../../shared/system.ts';
import { isReachable } from '../../../kit/confinement.ts';
import { type Deliver, forPlainBytes, Injector } from '../../faults/injector.ts';
import { httpSettingsSchema } from '../../http/settings.ts';
import type { Headers } from '../../wire/exchange.ts';
import type { PageStep } from '../driver.ts';
import { settingsOf } from '../settings.ts';
import { mayWrite, startOf } from './calls.ts';
import type { Stubs } from './stubs.ts';

const EVERY_URL = '**/*';

export class PageFaults {
  readonly #context: BrowserContext;
  readonly #stubs: Stubs;
  readonly #headersFor: (request: Request) => Promise<Headers>;
  readonly #injected = new WeakMap<Request, Injection>();
  #armed = false;

  /** `headersFor` gives a request's headers as they would have gone out, the step's own included. */
  constructor(context: BrowserContext, stubs: Stubs, headersFor: (request: Request) => Promise<Headers>) {
    this.#context = context;
    this.#stubs = stubs;
    this.#headersFor = headersFor;
  }

  async arm(step: PageStep): Promise<void> {
    if (this.#armed) await this.#context.unroute(EVERY_URL);
    this.#armed = step.fault !== undefined;
    if (!step.fault) return;
    const injector = new Injector(step.fault);
    // A browser that returns from a provider often does so by loading a page.
    const takesLoads = step.fault.kind === 'reordered' && step.fault.call !== undefined;
    await this.#context.route(EVERY_URL, async (route) => {
      const call = startOf(route.request());
      const handsOff = call.by === 'page' || (call.by === 'document' && (takesLoads || mayWrite(call)));
      const goesOut = isReachable(step, call.url) && !this.#stubs.takes(route.request());
      const deliver = handsOff && goesOut && injector.take(call, step.system && urlOf(step.system));
      // The page may have given up on the request by the time that its answer is ready.
      await (deliver ? this.#break(route, deliver, step) : route.fallback()).catch(() => route.abort().catch(() => {}));
    });
  }

  injectedInto(request: Request): Injection | undefined {
    return this.#injected.get(request);
  }

  async #break(route: Route, deliver: Deliver, step: PageStep): Promise<void> {
    const [wire, { agentFor }] = await Promise.all([
      import('../../wire/exchange.ts'),
      import('../../http/connection.ts'),
    ]);
    const request = route.request();
    const url = new URL(request.url());
    // A request that has been intercepted twice lists its cookies twice.
    const cookie = (await request.headersArray()).findLast(({ name }) => name.toLowerCase() === 'cookie')?.value;
    // A browser offers zstd, which not every Node can decode.
    const headers = { ...(await this.#headersFor(request)), ...(cookie && { cookie }), 'accept-encoding': 'gzip, br' };
    const { proxy, tls } = settingsOf(httpSettingsSchema, step.system);
    const isOwn = step.system && url.origin === originOf(step.system);
    const agent = agentFor(
      url,
      { proxy, tls: isOwn ? tls : { ca: tls?.ca, insecure: tls?.insecure } },
      step.system?.dir ?? step.dir,
    );
    const sent = { method: request.method(), url, headers, body: request.postDataBuffer() ?? undefined, agent };
    const { exchange, injected, waitMs } = await deliver(headers, () => wire.exchange(sent, step.signal), step.signal);
    if (injected) this.#injected.set(request, injected);
    await sleep(waitMs, undefined, { ref: false });
    if (exchange.error) return route.abort(injected?.kind === 'timeout-after' ? 'timedout' : 'connectionreset');
    await route.fulfill({ status: exchange.status, headers: forPlainBytes(exchange.headers), body: exchange.bytes });
  }
}
