/** The browser processes of a web agent: one of each kind, shared by all its runs. */
import type { Browser } from 'playwright';
import { messageOf } from '../../shared/text.ts';
import { chromiumArguments, loadPlaywright, requireChromium } from '../drivers/page/browser.ts';
import type { Detours } from '../drivers/page/tls/host-rules.ts';
import { StepFailure } from '../kit/failure.ts';
import { headlineOf } from '../drivers/page/playwright-errors.ts';
import type { WebSettings } from './manifest.ts';
import { teachStates } from './states.ts';

type Engine = NonNullable<WebSettings['browser']>;

export const NO_DISPLAY = 'This machine has no display: run without --headed.';

export class Browsers {
  readonly #running = new Map<string, Promise<Browser>>();

  /** One that has died, or never started, is started anew. */
  get(engine: Engine, headed: boolean, detours?: Detours): Promise<Browser> {
    const key = JSON.stringify([engine, headed, detours]);
    const running = this.#running.get(key);
    if (running) return running;
    const starting = launch(engine, headed, detours);
    const forget = (): void => void this.#running.delete(key);
    starting.then((browser) => browser.on('disconnected', forget), forget);
    this.#running.set(key, starting);
    return starting;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#running.values()].map(async (browser) => (await browser).close()));
  }
}

async function launch(engine: Engine, headed: boolean, detours?: Detours): Promise<Browser> {
  const own = engine === 'chromium' ? { executablePath: requireChromium(), args: chromiumArguments(detours) } : {};
  const playwright = loadPlaywright();
  await teachStates(playwright.selectors);
  try {
    // Ctrl-C must leave the browser running, for the run's `finally` steps. It ends by itself when this process does.
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
    return await playwright[engine].launch({ ...own, ...signals, headless: !headed });
  } catch (error) {
    const hint = /XServer|X server|\$DISPLAY/.test(messageOf(error))
      ? NO_DISPLAY
      : `Run \`npx playwright install --with-deps ${engine}\`.`;
    throw new StepFailure('setup', `Could not start ${engine}: ${headlineOf(error)}.`, { hint });
  }
}
