/**
 * Mobile web with no device: Chromium emulating a phone, driven through Appium. WebDriver cannot show a page's
 * traffic or add to it, so the same watch as the web agent's listens in on the browser's DevTools port.
 */
import type { Browser, BrowserContext } from 'playwright';
import type { JsonObject } from '../../shared/json.ts';
import { chromiumArguments, findChromedriver, loadPlaywright, requireChromium } from '../drivers/page/browser.ts';
import { emptyClipboard } from '../drivers/page/clipboard.ts';
import { freshPage } from '../drivers/page/fresh-page.ts';
import type { Network } from '../drivers/page/network.ts';
import { within } from '../drivers/page/waiting.ts';
import { Watch } from '../drivers/page/watch/watch.ts';
import { StepFailure } from '../kit/failure.ts';
import { type AppiumServer, freePort } from './appium-server.ts';
import { w3cCapabilities } from './capabilities.ts';
import { PhoneDriver } from './driver.ts';
import { WebDriverSession } from './webdriver.ts';

/** All that shapes the phone. Steps whose systems agree on it share one. */
export interface Emulation extends Network {
  device: string;
  headed: boolean;
  testIdAttribute: string;
  locale?: string;
  timezone?: string;
  capabilities?: JsonObject;
}

const PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'mac', win32: 'windows' };

/** How long a handset has to be rid of a run, before it is given up. */
const CLEAR_MS = 5000;

/** A Chromium and its Appium session. It serves one phone after another, each in a browser context of its own. */
export class Handset {
  readonly #session: WebDriverSession;
  readonly #browser: Browser;
  readonly #emulation: Emulation;
  /** The blank window that the session began with. No run is shown it. */
  readonly #home: string;

  private constructor(session: WebDriverSession, browser: Browser, emulation: Emulation, home: string) {
    this.#session = session;
    this.#browser = browser;
    this.#emulation = emulation;
    this.#home = home;
  }

  static async start(server: () => Promise<AppiumServer>, emulation: Emulation): Promise<Handset> {
    const capabilities = await chromiumCapabilities(emulation);
    const [{ url }, { chromium }] = await Promise.all([server(), Promise.resolve().then(loadPlaywright)]);
    const session = await WebDriverSession.start(url, capabilities);
    try {
      const browser = await chromium.connectOverCDP(await devToolsUrl(session));
      return new Handset(session, browser, emulation, await session.get<string>('/window'));
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** `free` is called once the phone has been closed, if the handset is fit for another. If this fails, it is not. */
  async phone(free: () => void): Promise<PhoneDriver> {
    const { locale, timezone, headed, testIdAttribute } = this.#emulation;
    const session = this.#session.lend();
    try {
      const page = await freshPage(this.#browser, { viewport: null });
      const context = page.context();
      // With no listener, Playwright would dismiss dialogs before WebDriver could answer them.
      context.on('dialog', () => {});
      if (!headed) await emptyClipboard(page);
      const handles = await session.get<string[]>('/window/handles');
      await session.post('/window', { handle: handles.find((handle) => handle !== this.#home) });
      const override = (cmd: string, params: object): Promise<void> =>
        session.post('/goog/cdp/execute', { cmd, params });
      if (locale) await override('Emulation.setLocaleOverride', { locale });
      if (timezone) await override('Emulation.setTimezoneOverride', { timezoneId: timezone });
      const quit = async (): Promise<void> => ((await this.#clear(context)) ? free() : this.close());
      const phone = { kind: 'emulated', watch: new Watch(context), otherWindow: this.#home, quit } as const;
      return new PhoneDriver(session, phone, testIdAttribute);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** No frozen page can hold this up, since it does not begin with WebDriver. */
  async close(): Promise<void> {
    // It may be gone already, or go before it answers.
    await this.#browser
      .newBrowserCDPSession()
      .then((session) => session.send('Browser.close'))
      .catch(() => {});
    await this.#browser.close();
    await this.#session.close();
  }

  /** Whether nothing is left of the run. */
  async #clear(context: BrowserContext): Promise<boolean> {
    const clear = async (): Promise<boolean> => {
      await context.close();
      await this.#session.post('/window', { handle: this.#home });
      return (await this.#session.get<string[]>('/window/handles')).length === 1;
    };
    return (await within(clear(), CLEAR_MS).catch(() => false)) === true;
  }
}

export async function chromiumCapabilities(emulation: Emulation): Promise<Record<string, unknown>> {
  const { device, headed, locale, proxy, insecure, detours } = emulation;
  if (proxy?.username) {
    throw new StepFailure('setup', 'The emulated phone cannot sign in to a proxy.', {
      hint: 'Use a `proxy` that needs no password.',
    });
  }
  const binary = requireChromium();
  const executable = findChromedriver();
  const args = [
    ...chromiumArguments(detours),
    '--disable-dev-shm-usage',
    ...(headed ? [] : ['--headless=new']),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...(locale ? [`--accept-lang=${locale}`] : []),
    ...(proxy ? [`--proxy-server=${proxy.server}`, `--proxy-bypass-list=${proxy.bypass?.replaceAll(',', ';')}`] : []),
  ];
  return {
    platformName: PLATFORMS[process.platform] ?? 'linux',
    browserName: 'chrome',
    acceptInsecureCerts: insecure,
    unhandledPromptBehavior: 'ignore',
    'appium:automationName': 'Chromium',
    'appium:executable': executable,
    'appium:autodownloadEnabled': executable === undefined,
    // Starting a session ends any chromedriver on its port, so each gets a port that nothing else has.
    'appium:chromedriverPort': await freePort(),
    // The phone may wait for as long as other agents work; the keeper ends it if this agent dies.
    'appium:newCommandTimeout': 0,
    ...w3cCapabilities(emulation.capabilities),
    'goog:chromeOptions': { binary, args, mobileEmulation: { deviceName: device } },
  };
}

async function devToolsUrl({ capabilities }: WebDriverSession): Promise<string> {
  const { debuggerAddress } = capabilities['goog:chromeOptions'] as { debuggerAddress: string };
  const answer = await fetch(`http://${debuggerAddress.replace('localhost', '127.0.0.1')}/json/version`);
  return ((await answer.json()) as { webSocketDebuggerUrl: string }).webSocketDebuggerUrl;
}
