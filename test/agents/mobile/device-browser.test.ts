/** A device's browser is reached through WebDriver alone. Chromium behind someone else's Appium server stands in for it. */
import { expect, it, onTestFinished, vi } from 'vitest';
import { createMobileAgent } from '../../../agents/mobile/agent.ts';
import { startAppium } from '../../../agents/mobile/appium-server.ts';
import { chromiumCapabilities } from '../../../agents/mobile/handset.ts';
import { LOOPBACK_ONLY } from '../../support/loopback.ts';
import { html, startPages } from '../../support/pages.ts';
import { performStep } from '../../support/step.ts';

it('carries the session in and out, and keeps the console', async () => {
  vi.stubEnv('THROUGHLINE_BROWSER_ARGS', LOOPBACK_ONLY);
  const [site, appium, agent] = [await startPages(), await startAppium('appium-chromium-driver'), createMobileAgent()];
  onTestFinished(async () => {
    await agent.close!();
    await appium.stop();
    site.close();
  });
  const chromium = await chromiumCapabilities({
    device: 'Pixel 7',
    headed: false,
    insecure: false,
    testIdAttribute: 'id',
  });
  const capabilities = JSON.parse(JSON.stringify({ ...chromium, 'goog:loggingPrefs': { browser: 'ALL' } }));
  const theirs = { name: 'theirs', value: '1', domain: 'localhost', path: '/' };
  const done = await performStep(agent, {
    system: { url: site.url, appium: appium.url, capabilities, wait: '15s' },
    session: {
      cookies: [theirs, { ...theirs, name: 'sid', domain: '127.0.0.1' }],
      headers: {},
      storage: { [site.url]: { token: 'x' } },
      sessionStorage: { [site.url]: { tab: 'y' } },
    },
    input: [
      {
        goto: html(
          '<script>document.write(document.cookie + localStorage.token + sessionStorage.tab); sessionStorage.seen = 1</script>',
        ),
      },
      { see: { text: 'sid=1xy', exact: true } },
      { goto: '/pay' },
      { tap: 'Crash' },
      { tap: 'Pay now' },
      { see: 'Welcome' },
    ],
  });
  expect(done.error).toBeUndefined();
  expect(done.session.cookies.map(({ name }) => name).sort()).toEqual(['b', 'paid', 'sid', 'theirs']);
  expect(done.session.sessionStorage).toEqual({ [site.url]: { tab: 'y', seen: '1' } });
  expect(done.observations).toContainEqual(
    expect.objectContaining({ level: 'error', text: expect.stringContaining('missing is not defined') }),
  );
});
