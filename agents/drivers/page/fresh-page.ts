import type { Browser, BrowserContextOptions, Page } from 'playwright';
import { deviceLost } from './driver.ts';

/** A page in a context of its own. Playwright's `newPage` never settles if the browser dies just as the page starts. */
export async function freshPage(browser: Browser, options: BrowserContextOptions): Promise<Page> {
  const context = await browser.newContext(options);
  return new Promise((resolve, reject) => {
    context.once('close', () => reject(deviceLost('the browser', 'it was closed')));
    context.newPage().then(resolve, reject);
  });
}
