/** The web agent: a Playwright browser context for each run and actor. */
import type { BrowserContextOptions } from 'playwright';
import type { ClaimedStep, RunOptions } from '../../shared/protocol.ts';
import type { System } from '../../shared/system.ts';
import { actionsField } from '../drivers/page/actions.ts';
import { Drivers } from '../drivers/page/drivers.ts';
import { freshPage } from '../drivers/page/fresh-page.ts';
import { networkOf } from '../drivers/page/network.ts';
import { DEFAULT_TEST_ID, settingsOf } from '../drivers/page/settings.ts';
import { Spares } from '../drivers/page/spares.ts';
import type { Detours } from '../drivers/page/tls/host-rules.ts';
import { type Agent, defineAgent } from '../kit/agent.ts';
import { StepFailure } from '../kit/failure.ts';
import { Browsers } from './browsers.ts';
import { BrowserDriver } from './driver.ts';
import { webManifest, type WebSettings, webSettings } from './manifest.ts';

/** All that shapes a context. Steps whose systems agree on it share one. */
interface Profile {
  engine: NonNullable<WebSettings['browser']>;
  headed: boolean;
  testIdAttribute: string;
  detours?: Detours;
  context: BrowserContextOptions;
}

export function createWebAgent(): Agent {
  const browsers = new Browsers();
  const drivers = new Drivers();
  const spares = new Spares<BrowserDriver>();
  let closed = false;

  const open = async ({ engine, headed, testIdAttribute, detours, context }: Profile): Promise<BrowserDriver> => {
    if (closed) throw new StepFailure('lost', 'The agent was stopped.');
    const browser = await browsers.get(engine, headed, detours);
    return new BrowserDriver(await freshPage(browser, context), testIdAttribute);
  };

  const take = async (profile: Profile): Promise<BrowserDriver> => {
    // Another run or actor may be about to paste.
    const ownsClipboard = drivers.isEmpty && !profile.headed;
    const driver = await spares.take(
      profile,
      () => open(profile),
      async (spare) => !spare.isLost(),
    );
    // A browser that cannot do this fails again in the step, which can report it.
    if (ownsClipboard) await driver.emptyClipboard().catch(() => {});
    return driver;
  };

  return defineAgent({
    name: 'web',
    layer: { name: 'web', input: actionsField },
    async perform(step) {
      const profile = await profileOf(step.system, step.options, step.confinement);
      const settings = settingsOf(webSettings, step.system);
      return drivers
        .perform(step, settings, profile, () => take(profile))
        .finally(() => {
          if (step.options.more) spares.prepare(profile, () => open(profile)).catch(() => {});
        });
    },
    async warm(systems, options) {
      const system = systems.find(({ settings }) => webManifest.system?.fits(settings));
      if (!system) return;
      // Whatever fails here fails again in the step, which can report it.
      await profileOf(system, options)
        .then((profile) => spares.prepare(profile, () => open(profile)))
        .catch(() => {});
    },
    release: (runId) => drivers.release(runId),
    async close() {
      closed = true;
      await browsers.close();
      await Promise.all([drivers.release(), spares.close()]);
    },
  });
}

export async function profileOf(
  system: System | undefined,
  options: RunOptions,
  confinement?: ClaimedStep['confinement'],
): Promise<Profile> {
  const { browser = 'chromium', testIdAttribute = DEFAULT_TEST_ID, ...settings } = settingsOf(webSettings, system);
  if (confinement && browser !== 'chromium') {
    throw new StepFailure('setup', `A journey from an MCP client cannot be confined in ${browser}.`, {
      hint: 'Use `browser: chromium` for this system, or run the journey from the command line.',
    });
  }
  const { viewport, locale, timezone, colorScheme } = settings;
  const { proxy, insecure, detours } = await networkOf(system, confinement, browser === 'chromium');
  return {
    engine: browser,
    headed: options.headed === true,
    testIdAttribute,
    detours,
    context: { viewport, locale, timezoneId: timezone, colorScheme, proxy, ignoreHTTPSErrors: insecure },
  };
}
