/** Finds the Chromium and the chromedriver on this machine, and says how Chromium is started. */
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { requireCached } from '../../../shared/code-cache.ts';
import { StepFailure } from '../../kit/failure.ts';
import { type Detours, withDetours } from './tls/host-rules.ts';

const CHROMIUM_NAMES = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome', 'chrome'];

/** `THROUGHLINE_BROWSER` has the last word: when it names nothing, no other browser is tried. */
export function findChromium(): string | undefined {
  const chosen = process.env.THROUGHLINE_BROWSER;
  if (chosen) return findProgram([chosen]);
  return findProgram([...CHROMIUM_NAMES, ...chromiumInstalls()]) ?? findProgram([playwrightDownload()]);
}

/** `THROUGHLINE_CHROMEDRIVER` has the last word, in the same way. */
export function findChromedriver(): string | undefined {
  const chosen = process.env.THROUGHLINE_CHROMEDRIVER;
  if (chosen) return findProgram([chosen]);
  return findProgram([
    'chromedriver',
    'chromium.chromedriver',
    '/usr/lib/chromium/chromedriver',
    '/usr/lib/chromium-browser/chromedriver',
    '/opt/homebrew/bin/chromedriver',
    '/usr/local/bin/chromedriver',
  ]);
}

export function requireChromium(): string {
  const found = findChromium();
  if (found) return found;
  const chosen = process.env.THROUGHLINE_BROWSER;
  const message = chosen ? `THROUGHLINE_BROWSER is ${chosen}, which is not a program.` : 'No Chromium was found.';
  throw new StepFailure('setup', message, {
    hint: 'Run `npx playwright install --with-deps chromium`, or set THROUGHLINE_BROWSER to the path of a Chrome or Chromium.',
  });
}

/** Chromium loads two pages for the address bar of every window, headless or not. They cost as much as the test's own. */
const ADDRESS_BAR_FEATURES = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup'];

/** Chromium reads only the last `--disable-features`, so ours must name Playwright's too. A test keeps this list whole. */
const PLAYWRIGHT_FEATURES = `AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
  DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
  NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch SuppressFullscreenFromUnfocusedView
  TcpPortRandomizationWin ThirdPartyStoragePartitioning msEdgeUpdateLaunchServicesPreferredVersion
  msForceBrowserSignIn`.split(/\s+/);

/** Arguments that keep Chromium quiet, then those in `THROUGHLINE_BROWSER_ARGS`. */
export function chromiumArguments(detours?: Detours): string[] {
  if (detours) return withDetours(chromiumArguments(), detours);
  // Each argument starts at its dashes, so a value may hold spaces without any quoting.
  const added = (process.env.THROUGHLINE_BROWSER_ARGS ?? '').trim().split(/\s+(?=--)/);
  return [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-domain-reliability',
    '--disable-sync',
    '--disable-quic',
    `--disable-features=${[...ADDRESS_BAR_FEATURES, ...PLAYWRIGHT_FEATURES].join(',')}`,
    // A context's first page goes on in the process of its blank one, and no spare process is started, to be thrown away.
    // Contexts still share no process, and nor do sites.
    '--renderer-process-limit=1',
    // Those of the window around the page, which are drawn even when headless. A page's own are as they were.
    '--animation-duration-scale=0',
    // WebRTC would otherwise go around the proxy that confines a page.
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
    ...added.filter(Boolean),
  ];
}

function chromiumInstalls(): string[] {
  const { HOME = '', LOCALAPPDATA, PROGRAMFILES, 'PROGRAMFILES(X86)': PROGRAMFILES_X86 } = process.env;
  if (process.platform === 'darwin') {
    return ['/Applications', join(HOME, 'Applications')].flatMap((folder) =>
      ['Google Chrome', 'Chromium'].map((name) => join(folder, `${name}.app`, 'Contents', 'MacOS', name)),
    );
  }
  if (process.platform === 'win32') {
    return [LOCALAPPDATA, PROGRAMFILES, PROGRAMFILES_X86].flatMap((folder) =>
      folder ? ['Google\\Chrome', 'Chromium'].map((name) => join(folder, name, 'Application', 'chrome.exe')) : [],
    );
  }
  return ['/opt/google/chrome/chrome', '/usr/lib/chromium/chromium', '/snap/bin/chromium'];
}

/** Playwright takes half a second to load, so it is asked last. */
function playwrightDownload(): string {
  return loadPlaywright().chromium.executablePath();
}

export function loadPlaywright(): typeof import('playwright') {
  return requireCached('playwright') as typeof import('playwright');
}

/** The first of these that can be run. A bare name is looked for on the PATH. */
function findProgram(candidates: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return candidates
    .flatMap((name) => (/[\\/]/.test(name) ? name : folders.map((folder) => join(folder, name + suffix))))
    .find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
