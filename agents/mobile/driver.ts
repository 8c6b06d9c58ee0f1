/** One actor's phone: an Appium session, and whichever surface it shows. */
import type { Arguments, Direction } from '../drivers/page/actions.ts';
import { Dialogs } from '../drivers/page/dialogs.ts';
import {
  type Driver,
  type Eyes,
  type Found,
  type Gesture,
  type Move,
  NotReady,
  type PageStep,
  unsupported,
} from '../drivers/page/driver.ts';
import type { Target } from '../drivers/page/target.ts';
import type { Watch } from '../drivers/page/watch/watch.ts';
import { AppSurface } from './app-surface.ts';
import { readAppLog, readBrowserLog } from './device-log.ts';
import { DeviceSession } from './device-session.ts';
import { PageSurface } from './page-surface.ts';
import { platformOf } from './platforms.ts';
import type { Surface } from './surface.ts';
import { hasCode, PHONE, type WebDriverSession } from './webdriver.ts';

/** The emulated phone comes with a view of its traffic, a window that is not its own, and a way to end its context. */
export type PhoneKind =
  | { kind: 'emulated'; watch: Watch; otherWindow: string; quit: () => Promise<void> }
  | { kind: 'browser' | 'app'; appStorage: string[] };

export class PhoneDriver implements Driver {
  readonly device = PHONE;
  readonly dialogs = new Dialogs();
  readonly watch: Watch | undefined;
  readonly #session: WebDriverSession;
  readonly #phone: PhoneKind;
  readonly #testIdAttribute: string;
  readonly #app: AppSurface | undefined;
  readonly #deviceSession: DeviceSession | undefined;
  #surface: Surface;

  constructor(session: WebDriverSession, phone: PhoneKind, testIdAttribute: string) {
    this.#session = session;
    this.#phone = phone;
    this.#testIdAttribute = testIdAttribute;
    this.watch = phone.kind === 'emulated' ? phone.watch : undefined;
    this.#app = phone.kind === 'app' ? new AppSurface(session, phone.appStorage) : undefined;
    this.#deviceSession = phone.kind === 'browser' ? new DeviceSession(session) : undefined;
    this.#surface = this.#app ?? this.#newPage();
    // An app's dialog is made of views, which a journey may tap, so only a page's is dismissed unasked.
    if (!this.#app) session.onDialog = () => this.answerDialog();
  }

  get eyes(): Eyes {
    return this.#surface.eyes;
  }

  get reveal(): (() => Promise<void>) | undefined {
    return this.#surface.reveal?.bind(this.#surface);
  }

  async begin(step: PageStep): Promise<void> {
    await this.watch?.begin(step);
    await this.#deviceSession?.apply(step);
    await this.#app?.tested.notice();
  }

  async end(step: PageStep): Promise<void> {
    if (this.watch)
      return this.watch.end(step).catch(async (error: unknown) => this.url().then(() => Promise.reject(error)));
    await this.#app?.tested.notice();
    const log = this.#app
      ? readAppLog(this.#session, this.#app.platform.log, this.#app.tested)
      : readBrowserLog(this.#session);
    for (const line of await log) step.observe(line);
    if (this.#deviceSession) step.keepSession(await this.#deviceSession.read(step));
  }

  url(): Promise<string | undefined> {
    return this.#surface.url();
  }

  open(address: string, timeoutMs: number): Promise<void> {
    return this.#surface.open(address, timeoutMs);
  }

  move(move: Move, timeoutMs: number): Promise<void> {
    return this.#surface.move(move, timeoutMs);
  }

  find(target: Target, attribute?: string): Promise<Found[]> {
    return this.#surface.find(target, attribute);
  }

  act(handle: unknown, gesture: Gesture, timeoutMs: number): Promise<void> {
    return this.#surface.act(handle, gesture, timeoutMs);
  }

  press(key: string, handle: unknown, timeoutMs: number): Promise<void> {
    return this.#surface.press(key, handle, timeoutMs);
  }

  swipe(direction: Direction, handle: unknown): Promise<void> {
    return this.#surface.swipe(direction, handle);
  }

  async switchTo(place: Arguments['switchTo']): Promise<void> {
    if (place === 'popup' || place === 'main') {
      if (this.#surface instanceof PageSurface) return this.#surface.switchWindow(place);
      throw unsupported(`\`switchTo: ${place}\``, "on an app's own views");
    }
    if (!this.#app) throw unsupported(`\`switchTo: ${place}\``, 'in a browser', 'It is for native apps.');
    const name = place === 'native' ? 'NATIVE_APP' : await this.#app.tested.webView();
    if (name === undefined) throw new NotReady('The app showed no web view that can be inspected');
    await this.#session.post('/context', { name });
    this.#surface = place === 'native' ? this.#app : this.#newPage();
  }

  async evaluate<Value>(expression: string): Promise<Value> {
    if (this.#surface instanceof PageSurface) return this.#surface.evaluate(expression);
    throw unsupported('`evaluate`', "on an app's own views", 'For a page in the app, `switchTo: webview` first.');
  }

  async answerDialog(): Promise<void> {
    try {
      const { accept, value } = this.dialogs.reply(await this.#session.get<string>('/alert/text'));
      if (value !== undefined) await this.#session.post('/alert/text', { text: value });
      await this.#session.post(accept ? '/alert/accept' : '/alert/dismiss');
    } catch (error) {
      if (!hasCode(error, 'no such alert', 'no such window')) throw error;
    }
  }

  async hideKeyboard(): Promise<void> {
    if (this.#phone.kind === 'emulated' || !(await this.#session.execute<boolean>('mobile: isKeyboardShown', {})))
      return;
    if (this.#surface === this.#app) return this.#app.hideKeyboard();
    // A page's keyboard goes with its field's focus, on either platform.
    await this.#session.execute('document.activeElement?.blur()');
  }

  async app(command: Arguments['app']): Promise<void> {
    if (!this.#app) throw unsupported('`app`', 'in a browser', 'It is for native apps.');
    if (this.#surface !== this.#app) await this.switchTo('native');
    await this.#app.control(command);
  }

  async close(): Promise<void> {
    await this.#session.close();
    if (this.#phone.kind === 'emulated') await this.#phone.quit();
  }

  #newPage(): PageSurface {
    const phone = this.#phone;
    const place = phone.kind === 'emulated' ? { local: true, otherWindow: phone.otherWindow } : { local: false };
    const platform = platformOf(this.#session.capabilities).name;
    return new PageSurface(this.#session, { testIdAttribute: this.#testIdAttribute, platform, ...place });
  }
}
