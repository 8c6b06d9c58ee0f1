import { chromium } from 'playwright';
import { baseURL, checkout, journeys, launchOptions } from './checkout.mjs';

const browser = await chromium.launch(launchOptions);
for (let count = 0; count < journeys; count++) {
  const context = await browser.newContext({ baseURL });
  await checkout(await context.newPage(), (locator) => locator.waitFor());
  await context.close();
}
await browser.close();
