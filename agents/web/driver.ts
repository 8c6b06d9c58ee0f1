/** One actor's browser context, driven by Playwright. */
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { BrowserContext, Frame, Locator, Page } from 'playwright';
import { messageOf } from '../../shared/text.ts';
import type { Arguments, Direction } from '../drivers/page/actions.ts';
import { emptyClipboard } from '../drivers/page/clipboard.ts';
import { Dialogs } from '../drivers/page/dialogs.ts';
import {
  assertWebAddress,
  deviceLost,
  type Driver,
  type Eyes,
  type Found,
  type Gesture,
  HOLD_MS,
  loadTimeout,
  type Move,
  navigationFailure,
  NotReady,
  type PageStep,
  swipePath,
  unsupported,
} from '../drivers/page/driver.ts';
import { pageEyes, probeScript } from '../drivers/page/page-eyes.ts';
import type { Target } from '../drivers/page/target.ts';
import { within } from '../drivers/page/waiting.ts';
import { Watch } from '../drivers/page/watch/watch.ts';
import { StepFailure } from '../kit/failure.ts';
import { explain, headlineOf, PAGE_REPLACED } from '../drivers/page/playwright-errors.ts';
import { locate } from './locators.ts';
import { pick } from './pick.ts';
import { statesFor } from './states.ts';

/** How long the page that takes another's place has to load, before actions go on with their own waits. */
const REPLACEMENT_MS = 5000;

export class BrowserDriver implements Driver<Locator> {
  readonly device = 'the browser';
  readonly dialogs = new Dialogs();
  readonly watch: Watch;
  readonly eyes: Eyes;
  readonly #context: BrowserContext;
  readonly #testIdAttribute: string;
  /** The first window, then each pop-up that was switched to. */
  #windows: [Page, ...Page[]];
  #crashed = false;
  #tracing = false;
  #signal: AbortSignal | undefined;

  constructor(page: Page, testIdAttribute: string) {
    this.#context = page.context();
    this.#windows = [page];
    this.#testIdAttribute = testIdAttribute;
    this.watch = new Watch(this.#context);
    this.eyes = pageEyes({
      testIdAttribute,
      everywhere: (name, ...args) =>
        this.#everywhere(`(function () {${probeScript(name)}})(...${JSON.stringify(args)})`),
      capture: () => this.#page.screenshot(),
    });
    const noteCrash = (each: Page): void => void each.on('crash', () => (this.#crashed = true));
    noteCrash(page);
    this.#context.on('page', noteCrash);
    this.#context.on('dialog', (dialog) => {
      const { accept, value } = dialog.type() === 'beforeunload' ? LEAVE : this.dialogs.reply(dialog.message());
      (accept ? dialog.accept(value ?? dialog.defaultValue()) : dialog.dismiss()).catch(() => {});
    });
  }

  /** When a pop-up closes, the journey goes on in the window that it came from. */
  get #page(): Page {
    return this.#windows.findLast((page) => !page.isClosed()) ?? this.#windows[0];
  }

  async begin(step: PageStep): Promise<void> {
    this.#signal = step.signal;
    await this.#alive(async () => {
      await this.watch.begin(step);
      if (!step.options.trace) return;
      await this.#context.tracing.start({ screenshots: true, snapshots: true, title: step.id });
      this.#tracing = true;
    });
  }

  async end(step: PageStep): Promise<void> {
    await this.#alive(async () => {
      if (this.#tracing) await this.#keepTrace(step);
      await this.watch.end(step);
    });
  }

  url(): Promise<string> {
    return this.#alive(async () => this.#page.url());
  }

  open(address: string, timeoutMs: number): Promise<void> {
    assertWebAddress(address);
    return this.#load(address, timeoutMs, (options) => this.#page.goto(address, options));
  }

  move(move: Move, timeoutMs: number): Promise<void> {
    const method = ({ back: 'goBack', forward: 'goForward', reload: 'reload' } as const)[move];
    return this.#load('the page', timeoutMs, (options) => this.#page[method](options));
  }

  find(target: Target, attribute?: string): Promise<Found<Locator>[]> {
    return this.#onElements(async () => {
      try {
        const located = await locate(this.#page, target, this.#testIdAttribute);
        const sight = { text: target.regex ? undefined : target.text };
        const states = await statesFor(located, { attribute, sight });
        // A locator is worked out again when it is used, so it survives a page that redraws.
        const shown = located.place.filter({ visible: true });
        return states.map((state, index) => ({ ...state, handle: state.visible ? shown : located.place.nth(index) }));
      } catch (error) {
        throw PAGE_REPLACED.test(messageOf(error)) ? new NotReady('is on a page that was still loading') : error;
      }
    });
  }

  act(locator: Locator, gesture: Gesture<Locator>, timeout: number): Promise<void> {
    const page = this.#page;
    const options = { timeout, signal: this.#signal };
    const perform = (): Promise<unknown> => {
      switch (gesture.kind) {
        case 'click':
          return locator.click(options);
        case 'doubleClick':
          return locator.dblclick(options);
        case 'rightClick':
          return locator.click({ ...options, button: 'right' });
        case 'longPress':
          return locator.click({ ...options, timeout: timeout + HOLD_MS, delay: HOLD_MS });
        case 'hover':
          return locator.hover(options);
        case 'scroll':
          return locator.scrollIntoViewIfNeeded(options);
        case 'drag':
          return locator.dragTo(gesture.to, { ...options, steps: 5 });
        case 'fill':
          return locator.fill(gesture.value, options);
        case 'type':
          return this.#type(locator, gesture.value, timeout);
        case 'select':
          return locator.selectOption(gesture.values, options);
        case 'upload':
          return this.#upload(locator, gesture.files, timeout);
      }
    };
    return this.#onElements(async () => {
      await perform().catch((error: unknown) => {
        // A pop-up's last button closes it, sometimes before the click is acknowledged.
        if (!page.isClosed() || page === this.#windows[0] || this.isLost()) throw error;
      });
    });
  }

  press(key: string, locator: Locator | undefined, timeout: number): Promise<void> {
    return this.#onElements(() => (locator ? locator.press(key, { timeout }) : this.#page.keyboard.press(key)));
  }

  /** On a desktop, the wheel does what a finger would. */
  swipe(direction: Direction, locator: Locator | undefined): Promise<void> {
    return this.#onElements(async () => {
      const { mouse } = this.#page;
      await locator?.scrollIntoViewIfNeeded();
      const area = (await locator?.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0, ...this.#page.viewportSize() };
      const [from, to] = swipePath(area, direction);
      await mouse.move(from.x, from.y);
      await mouse.wheel(from.x - to.x, from.y - to.y);
    });
  }

  async switchTo(place: Arguments['switchTo']): Promise<void> {
    if (place !== 'main' && place !== 'popup') throw unsupported(`\`switchTo: ${place}\``, 'in the browser');
    const popup = this.#context.pages().findLast((page) => !this.#windows.includes(page));
    if (place === 'main') this.#windows = [this.#windows[0]];
    else if (popup) this.#windows.push(popup);
    else throw new NotReady('No pop-up had opened');
    await this.#alive(() => this.#page.bringToFront());
  }

  evaluate<Value>(expression: string): Promise<Value> {
    return this.#alive(() => this.#page.evaluate<Value>(expression));
  }

  pick(secrets: string[]): Promise<Target> {
    return this.#alive(() => pick(this.#page, this.#testIdAttribute, secrets, this.#signal));
  }

  emptyClipboard(): Promise<void> {
    return this.#alive(() => emptyClipboard(this.#page));
  }

  close(): Promise<void> {
    return this.#context.close();
  }

  async #type(locator: Locator, text: string, timeout: number): Promise<void> {
    await locator.press('End', { timeout });
    await this.#page.keyboard.type(text);
  }

  async #upload(locator: Locator, files: string[], timeout: number): Promise<void> {
    if (await locator.evaluate((element) => element.matches('input, label'), undefined, { timeout })) {
      return locator.setInputFiles(files, { timeout });
    }
    const opening = this.#page.waitForEvent('filechooser', { timeout }).catch(() => undefined);
    await locator.click({ timeout });
    const chooser = await opening;
    if (!chooser) throw new StepFailure('element-missing', 'Clicking the target opened no file chooser.');
    await chooser.setFiles(files, { timeout });
  }

  async #everywhere<Value>(script: string): Promise<Value[]> {
    const main = this.#page.mainFrame();
    const inFrame = async (frame: Frame): Promise<Value[]> =>
      (await (await frame.frameElement()).isVisible()) ? [await frame.evaluate<Value>(script)] : [];
    // A frame that has no document yet would keep us waiting for one.
    const others = this.#page.frames().filter((frame) => frame !== main && frame.url() !== '');
    const [first, ...rest] = await Promise.all([
      main.evaluate<Value>(script),
      ...others.map((frame) => inFrame(frame).catch(() => [])),
    ]);
    return [first, ...rest.flatMap((values) => values)];
  }

  async #keepTrace(step: PageStep): Promise<void> {
    this.#tracing = false;
    const folder = await mkdtemp(join(tmpdir(), 'throughline-trace-'));
    try {
      const path = join(folder, 'trace.zip');
      await this.#context.tracing.stop({ path });
      await step.attach('trace.zip', 'application/zip', await readFile(path));
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  #load(what: string, timeout: number, go: (options: { timeout: number }) => Promise<unknown>): Promise<void> {
    return this.#alive(async () => {
      const page = this.#page;
      let onLoad = (): void => {};
      const loaded = new Promise<void>((resolve) => (onLoad = resolve));
      page.on('load', onLoad);
      try {
        await go({ timeout });
      } catch (error) {
        const reason = headlineOf(error);
        // The page sent itself elsewhere, or the server answered with an error and no body: both are for the journey to judge.
        // Either is reported before the page that takes its place has come, which the next action must not run into.
        if (/interrupted by another navigation|ERR_HTTP_RESPONSE_CODE_FAILURE/.test(reason))
          return await within(loaded, REPLACEMENT_MS, this.#signal);
        if (/Timeout \d+ms exceeded/.test(reason)) throw loadTimeout(what, timeout);
        throw navigationFailure(what, reason.replace(/ at \S+$/, ''));
      } finally {
        page.off('load', onLoad);
      }
    });
  }

  #onElements<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#alive(() => work().catch((error: unknown) => Promise.reject(explain(error))));
  }

  /** Whatever goes wrong once the browser has died says nothing about the system. */
  async #alive<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      if (this.isLost()) throw deviceLost(this.device, this.#crashed ? 'its page crashed' : 'it was closed');
      throw error;
    }
  }

  isLost(): boolean {
    return this.#crashed || this.#page.isClosed();
  }
}

/** A page that asks whether it may be left is always told yes. */
const LEAVE = { accept: true, value: undefined };
