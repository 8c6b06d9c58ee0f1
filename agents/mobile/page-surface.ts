/** A web page over WebDriver: the emulated phone, a device's browser, or an app's web view. */
import { messageOf } from '../../shared/text.ts';
import type { Direction } from '../drivers/page/actions.ts';
import {
  type Area,
  assertWebAddress,
  type Eyes,
  type Found,
  type Gesture,
  loadTimeout,
  middleOf,
  type Move,
  navigationFailure,
  NotReady,
  type Point,
  swipePath,
  unsupported,
} from '../drivers/page/driver.ts';
import { pageEyes, type Probe, probeScript } from '../drivers/page/page-eyes.ts';
import type { Located } from '../drivers/page/probe/locate.ts';
import { assertForPages, type Target, variantOf } from '../drivers/page/target.ts';
import { StepFailure } from '../kit/failure.ts';
import { onIosScreen } from './page-points.ts';
import type { Surface } from './surface.ts';
import { KEYS, pressKeys, stroke, touch } from './touch.ts';
import { type ElementRef, hasCode, pathOf, type WebDriverSession } from './webdriver.ts';

interface Handle {
  element: ElementRef;
  /** The frames that lead to it. */
  frames: ElementRef[];
}

export interface PageOptions {
  testIdAttribute: string;
  /** The browser runs on this machine, where it takes touch actions on elements and can read our files. */
  local: boolean;
  /** A window of the session that is no pop-up. */
  otherWindow?: string;
  /** Picks the variant of a target that has one for each platform, and the way to touch. */
  platform?: 'android' | 'ios';
}

/** The page, or a frame of it, was replaced while it was being looked at. */
const REPLACED = ['stale element reference', 'no such element', 'no such frame', 'no such window', 'script timeout'];
const UNLOADED = /unloaded|navigat|context|detached/i;

/** The driver checks for these before it touches or types, so the element can be found again. */
const REFUSED = ['stale element reference', 'element not interactable', 'element click intercepted'];

/** The probe's functions that give a promise, and how long one may take. XCUITest allows no time unless told. */
const WAITING: ReadonlySet<keyof Probe> = new Set(['aim', 'tapLanded']);
const SCRIPT_MS = 30_000;

/** iOS types nothing for any other key, and so a plain `a` for Control+a. */
const IOS_KEY = /^(.|Enter|Backspace|Delete|Tab|Escape|Space)$/;

export class PageSurface implements Surface<Handle> {
  readonly eyes: Eyes;
  readonly #session: WebDriverSession;
  readonly #options: PageOptions;
  #frames: ElementRef[] = [];
  #openers: string[] = [];
  #scriptTimeSet = false;

  constructor(session: WebDriverSession, options: PageOptions) {
    this.#session = session;
    this.#options = options;
    this.eyes = pageEyes({
      testIdAttribute: options.testIdAttribute,
      everywhere: (name, ...args) => this.#inWindow(() => this.#everywhere([], name, args)),
      capture: async () => Buffer.from(await session.get<string>('/screenshot'), 'base64'),
    });
  }

  async url(): Promise<string> {
    const url = await this.#inWindow(() => this.#session.get<string>('/url'));
    return url === 'data:,' ? 'about:blank' : url;
  }

  open(address: string, timeoutMs: number): Promise<void> {
    assertWebAddress(address);
    return this.#load(address, '/url', { url: address }, timeoutMs);
  }

  move(move: Move, timeoutMs: number): Promise<void> {
    return this.#load('the page', move === 'reload' ? '/refresh' : `/${move}`, {}, timeoutMs);
  }

  find(target: Target, attribute?: string): Promise<Found<Handle>[]> {
    const { testIdAttribute, platform } = this.#options;
    const chainOf = (written: Target): Target[] => {
      const own = assertForPages(platform ? variantOf(written, platform) : written);
      return [...(own.in ? chainOf(own.in) : []), own];
    };
    const search = async (frames: ElementRef[], chain: Target[]): Promise<Found<Handle>[]> => {
      await this.#enter(frames);
      const located = await this.#probe<Located<ElementRef>>('locate', chain, testIdAttribute, attribute ?? null);
      if ('frame' in located) return search([...frames, located.frame], located.rest);
      return located.found.map((found) => ({ ...found, handle: { element: found.handle, frames } }));
    };
    return this.#harmless(() => this.#inWindow(() => search([], chainOf(target))));
  }

  async act(handle: Handle, gesture: Gesture<Handle>): Promise<void> {
    try {
      await this.#perform(handle, gesture);
    } catch (error) {
      throw hasCode(error, ...REFUSED) ? new NotReady('could not be acted on') : error;
    }
  }

  async #perform({ element, frames }: Handle, gesture: Gesture<Handle>): Promise<void> {
    const ask = async <Value>(name: keyof Probe, ...args: unknown[]): Promise<Value> => {
      const answer = await this.#harmless(() =>
        this.#enter(frames).then(() => this.#probe<Value>(name, element, ...args)),
      );
      if (typeof answer === 'string') throw new NotReady(answer);
      return answer;
    };
    switch (gesture.kind) {
      case 'hover':
        throw unsupported('`hover`', 'on a phone', 'Use `tap` or `longPress`.');
      case 'scroll':
        return ask('bringIntoView');
      case 'select':
        return ask('choose', gesture.values);
      case 'fill':
      case 'type': {
        const field = await ask<ElementRef | null>('edit', gesture.value, gesture.kind === 'fill');
        const text = gesture.kind === 'type' ? KEYS.End + gesture.value : gesture.value;
        if (field && text) await this.#session.post(`${pathOf(field)}/value`, { text });
        return;
      }
      case 'upload':
        if (!this.#options.local) throw unsupported('`upload`', 'on a device, which cannot read files from here');
        return this.#session.post(`${pathOf(await ask('fileInputOf'))}/value`, { text: gesture.files.join('\n') });
      case 'drag': {
        await ask('aim');
        const [from, to] = [await this.#areaOf({ element, frames }), await this.#areaOf(gesture.to)];
        return stroke(this.#session, ...(await this.#forFinger(middleOf(from), middleOf(to))), { hold: true });
      }
      default:
        await ask('aim');
        return this.#tap({ element, frames }, gesture.kind);
    }
  }

  async press(key: string, handle: Handle | undefined): Promise<void> {
    if (this.#options.platform === 'ios' && !IOS_KEY.test(key))
      throw unsupported(`The key ${key}`, 'on iOS', 'Use a letter, Enter, Backspace, Delete, Tab, Escape or Space.');
    if (handle)
      await this.#harmless(() =>
        this.#enter(handle.frames).then(() => this.#session.execute('arguments[0].focus()', handle.element)),
      );
    await pressKeys(this.#session, key);
  }

  async swipe(direction: Direction, handle: Handle | undefined): Promise<void> {
    if (handle) await this.act(handle, { kind: 'scroll' });
    const path = swipePath(await this.#areaOf(handle), direction);
    await stroke(this.#session, ...(await this.#forFinger(...path)));
  }

  async evaluate<Value>(expression: string): Promise<Value> {
    await this.#inWindow(() => this.#enter([]));
    return this.#settle(`return ${expression};`);
  }

  async switchWindow(place: 'popup' | 'main'): Promise<void> {
    const current = await this.#inWindow(() => this.#session.get<string>('/window'));
    const known = [...this.#openers, current];
    const all = await this.#session.get<string[]>('/window/handles');
    const isPopup = (each: string): boolean => !known.includes(each) && each !== this.#options.otherWindow;
    const handle = place === 'main' ? known[0] : all.findLast(isPopup);
    if (handle === undefined) throw new NotReady('No pop-up had opened');
    this.#openers = place === 'main' ? [] : known;
    await this.#toWindow(handle);
  }

  async #tap(handle: Handle, kind: Parameters<typeof touch>[2]): Promise<void> {
    const { element } = handle;
    try {
      // A device's driver clicks an element in its own way, and knows where the page lies on the screen.
      if (kind === 'click' && !this.#options.local) await this.#session.post(`${pathOf(element)}/click`);
      else if (this.#options.platform !== 'ios') await touch(this.#session, element, kind);
      // XCUITest refuses a page's element as the place of a touch.
      else await touch(this.#session, ...(await this.#forFinger(middleOf(await this.#areaOf(handle)))), kind);
    } catch (error) {
      // The tap closed its own window, or began a load that is still going on.
      if (!hasCode(error, 'no such window', 'timeout')) throw error;
    }
    // The tap may have taken the page away, and then there is nothing to wait for.
    if (kind === 'click') await this.#probe('tapLanded').catch(() => {});
  }

  async #forFinger<Points extends Point[]>(...points: Points): Promise<Points> {
    return this.#options.platform === 'ios' ? onIosScreen(this.#session, points) : points;
  }

  /** Where an element is, or the whole page, in the points of the outermost page. */
  async #areaOf(handle: Handle | undefined): Promise<Area> {
    const measure = async (frames: ElementRef[], element: ElementRef | null): Promise<Area> => {
      await this.#enter(frames);
      return this.#probe('areaOf', element);
    };
    const area = await measure(handle?.frames ?? [], handle?.element ?? null);
    for (const [depth, frame] of handle?.frames.entries() ?? []) {
      const { x, y } = await measure(handle?.frames.slice(0, depth) ?? [], frame);
      Object.assign(area, { x: area.x + x, y: area.y + y });
    }
    await this.#enter([]);
    return area;
  }

  async #load(what: string, path: string, body: object, timeoutMs: number): Promise<void> {
    try {
      await this.#inWindow(() => this.#session.post('/timeouts', { pageLoad: timeoutMs }));
      await this.#inWindow(() => this.#session.post(path, body));
      this.#frames = [];
    } catch (error) {
      if (hasCode(error, 'timeout')) throw loadTimeout(what, timeoutMs);
      throw error instanceof StepFailure
        ? error
        : navigationFailure(what, /net::\w+/.exec(messageOf(error))?.[0] ?? messageOf(error));
    }
    // The driver reports only some network errors. For the others, the browser shows a page of its own.
    const shown = await this.#session.execute<string | null>(ERROR_PAGE_SCRIPT).catch(() => null);
    if (shown) throw navigationFailure(what, shown);
  }

  async #everywhere<Value>(frames: ElementRef[], name: keyof Probe, args: unknown[]): Promise<Value[]> {
    await this.#enter(frames);
    const script = `const value = (function () {${probeScript(name)}})(...arguments); return [value, ${FRAMES_SCRIPT}];`;
    const [value, children] = await this.#session.execute<[Value, ElementRef[]]>(script, ...args);
    const values = [value];
    for (const child of children)
      values.push(...(await this.#everywhere<Value>([...frames, child], name, args).catch(() => [])));
    await this.#enter([]);
    return values;
  }

  async #probe<Value>(name: keyof Probe, ...args: unknown[]): Promise<Value> {
    const script = probeScript(name);
    return WAITING.has(name) ? this.#settle(script, ...args) : this.#session.execute(script, ...args);
  }

  async #settle<Value>(script: string, ...args: unknown[]): Promise<Value> {
    if (!this.#scriptTimeSet) await this.#session.post('/timeouts', { script: SCRIPT_MS });
    this.#scriptTimeSet = true;
    return this.#session.executeAsync(script, ...args);
  }

  async #enter(frames: ElementRef[]): Promise<void> {
    const inside = this.#frames.every((frame, depth) => frames[depth] && pathOf(frame) === pathOf(frames[depth]));
    if (!inside) {
      await this.#session.post('/frame', { id: null });
      this.#frames = [];
    }
    for (const id of frames.slice(this.#frames.length)) {
      await this.#session.post('/frame', { id });
      this.#frames.push(id);
    }
  }

  /** When a pop-up has closed, the journey goes on in the window that it came from. */
  async #inWindow<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      const opener = hasCode(error, 'no such window') ? this.#openers.pop() : undefined;
      if (opener === undefined) throw error;
      await this.#toWindow(opener);
      return this.#inWindow(work);
    }
  }

  async #toWindow(handle: string): Promise<void> {
    await this.#session.post('/window', { handle });
    this.#frames = [];
  }

  /** For work that comes before any gesture, and so can be tried again. */
  async #harmless<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      const message = messageOf(error);
      if (/is not a valid (selector|XPath)/.test(message)) {
        throw new StepFailure('journey', `${message.replace(/^.*(?='[^]*' is not a valid)/, '')}.`);
      }
      if (message.includes('is not a node set'))
        throw new StepFailure('journey', 'The XPath gives a value, not elements.');
      const replaced =
        hasCode(error, ...REPLACED, 'timeout') ||
        (hasCode(error, 'javascript error', 'unknown error', 'aborted by navigation') && UNLOADED.test(message));
      throw replaced ? new NotReady('is on a page that was still loading') : error;
    }
  }
}

const FRAMES_SCRIPT =
  "[...document.querySelectorAll('iframe, frame')].filter((frame) => frame.offsetWidth && frame.offsetHeight)";
const ERROR_PAGE_SCRIPT =
  "return location.protocol === 'chrome-error:' ? /ERR_\\w+/.exec(document.body.innerText)?.[0] ?? null : null";
