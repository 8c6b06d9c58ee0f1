/** The mobile agent: a phone for each run and actor, emulated or the system's own device, through Appium. */
import type { ClaimedStep, RunOptions } from '../../shared/protocol.ts';
import type { System } from '../../shared/system.ts';
import { actionsField } from '../drivers/page/actions.ts';
import type { PageStep } from '../drivers/page/driver.ts';
import { Drivers } from '../drivers/page/drivers.ts';
import { networkOf } from '../drivers/page/network.ts';
import { DEFAULT_TEST_ID, settingsOf } from '../drivers/page/settings.ts';
import { Spares } from '../drivers/page/spares.ts';
import { type Agent, defineAgent } from '../kit/agent.ts';
import { StepFailure } from '../kit/failure.ts';
import { type AppiumServer, startAppium } from './appium-server.ts';
import { w3cCapabilities } from './capabilities.ts';
import { PhoneDriver } from './driver.ts';
import type { Emulation } from './handset.ts';
import { Handsets } from './handsets.ts';
import { DEFAULT_DEVICE, mobileSettings, phoneKindOf } from './manifest.ts';
import { setupFailure } from './setup-failure.ts';
import { WebDriverSession } from './webdriver.ts';

/** A device that a dead agent held comes free after this long. */
const DEVICE_IDLE_SECONDS = 600;

/** Device clouds end a session that has had no command for 90 s, whatever it asked for. Other agents' steps take longer. */
const PULSE_SECONDS = 30;

export function createMobileAgent(): Agent {
  const emulated = new Drivers();
  const devices = new Drivers();
  const spares = new Spares<PhoneDriver>();
  let appium: Promise<AppiumServer> | undefined;
  let closed = false;

  const server = (): Promise<AppiumServer> => {
    if (closed) throw new StepFailure('lost', 'The agent was stopped.');
    if (appium) return appium;
    const forget = (): void => void (appium = undefined);
    appium = startAppium('appium-chromium-driver');
    void appium.then(({ ended }) => ended).then(forget, forget);
    return appium;
  };
  const handsets = new Handsets(server);
  const emulate = (emulation: Emulation): Promise<PhoneDriver> =>
    handsets.phone(emulation).catch((error: unknown) => Promise.reject(setupFailure(error, emulation.device)));

  return defineAgent({
    name: 'mobile',
    layer: { name: 'mobile', input: actionsField },
    async perform(step) {
      const settings = settingsOf(mobileSettings, step.system);
      const kind = phoneKindOf(step.system?.settings ?? {});
      if (kind !== 'emulated') {
        // A device holds one session at a time, so the last run's must have ended.
        const open = (): Promise<PhoneDriver> => devices.closed().then(() => openDevice(step, kind));
        return devices.perform(step, settings, [settings.appium, settings.capabilities], open);
      }
      const emulation = await emulationOf(step.system, step.options, step.confinement);
      const take = (): Promise<PhoneDriver> =>
        spares.take(
          emulation,
          () => emulate(emulation),
          (spare) => spare.url(),
        );
      return emulated.perform(step, settings, emulation, take).finally(() => {
        if (step.options.more) spares.prepare(emulation, () => emulate(emulation)).catch(() => {});
      });
    },
    async warm(systems, options) {
      const system = systems.find(({ settings }) => phoneKindOf(settings) === 'emulated');
      if (!system) return;
      // Whatever fails here fails again in the step, which can report it.
      await emulationOf(system, options)
        .then((emulation) => spares.prepare(emulation, () => emulate(emulation)))
        .catch(() => {});
    },
    async release(runId) {
      await Promise.all([emulated.release(runId), devices.release(runId)]);
    },
    async close() {
      closed = true;
      // Ending the server ends all its phones at once.
      await appium?.then(({ stop }) => stop()).catch(() => {});
      await Promise.all([emulated.release(), spares.close(), devices.release()]);
      await handsets.close();
    },
  });
}

async function emulationOf(
  system: System | undefined,
  options: RunOptions,
  confinement?: ClaimedStep['confinement'],
): Promise<Emulation> {
  const {
    device = DEFAULT_DEVICE,
    testIdAttribute = DEFAULT_TEST_ID,
    locale,
    timezone,
    capabilities,
  } = settingsOf(mobileSettings, system);
  const network = await networkOf(system, confinement);
  return {
    device: options.device ?? device,
    testIdAttribute,
    locale,
    timezone,
    capabilities,
    headed: options.headed === true,
    ...network,
  };
}

async function openDevice({ system, confinement }: PageStep, kind: 'browser' | 'app'): Promise<PhoneDriver> {
  const {
    appium,
    capabilities,
    appStorage = [],
    testIdAttribute = DEFAULT_TEST_ID,
  } = settingsOf(mobileSettings, system);
  if (!appium || !capabilities) {
    throw new StepFailure(
      'setup',
      `A device needs both \`appium\` and \`capabilities\`, and ${system?.name} has not.`,
      {
        hint: 'For example: { appium: "http://127.0.0.1:4723", capabilities: { platformName: Android, automationName: UiAutomator2 } }',
      },
    );
  }
  if (confinement && kind === 'browser') {
    throw new StepFailure('setup', "A journey from an MCP client cannot be confined in a device's browser.", {
      hint: 'Use the emulated phone, or run the journey from the command line.',
    });
  }
  const defaults = {
    'appium:newCommandTimeout': DEVICE_IDLE_SECONDS,
    ...(kind === 'browser' && { unhandledPromptBehavior: 'ignore' }),
  };
  try {
    const session = await WebDriverSession.start(appium, { ...defaults, ...w3cCapabilities(capabilities) });
    const { newCommandTimeout, 'appium:newCommandTimeout': asked } = session.capabilities;
    session.keepAlive(1000 * Math.min(PULSE_SECONDS, Number(newCommandTimeout ?? asked) / 3 || PULSE_SECONDS));
    return new PhoneDriver(session, { kind, appStorage }, testIdAttribute);
  } catch (error) {
    throw setupFailure(error);
  }
}
