import { expect, test } from 'playwright/test';
import { baseURL, checkout, journeys, launchOptions } from './checkout.mjs';

test.use({ baseURL, launchOptions });

for (let count = 1; count <= journeys; count++) {
  test(`Checkout ${count}`, ({ page }) => checkout(page, (locator) => expect(locator).toBeVisible()));
}
