// checkout.journey.yaml as Playwright and glue. The bare script and the Playwright Test file both call it.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';

const { SHOP_PASSWORD, SHOP_DATABASE, ERP_PASSWORD, SHOP_URL, BROWSER, BROWSER_ARGS, JOURNEYS } = process.env;
const LEDGER = '/sap/opu/odata/sap/API_OPLACCTGDOCITEMCUBE_SRV/A_OperationalAcctgDocItemCube';

export const journeys = Number(JOURNEYS);
export const baseURL = SHOP_URL;
export const launchOptions = { executablePath: BROWSER, args: JSON.parse(BROWSER_ARGS) };

const centsOf = (text) => Math.round(Number(String(text).replace(/[^\d.-]/g, '')) * 100);

export async function checkout(page, see) {
  const login = await page.request.post('/api/login', { data: { user: 'ada', password: SHOP_PASSWORD } });
  assert.equal(login.status(), 200);
  const { cart } = await login.json();

  await page.goto('/products/lamp');
  await page.getByRole('button', { name: 'Add to cart' }).click();
  await see(page.getByText('1 item').first());
  await page.goto('/checkout');
  const total = await page.getByTestId('total').innerText();
  await page.getByLabel('Card number').fill('4242 4242 4242 4242');
  await page.getByRole('button', { name: 'Pay now' }).click();
  await see(page.getByText('Order confirmed'));

  const answer = await page.request.get(`/api/carts/${cart}/order`);
  const order = await answer.json();
  assert.deepEqual([answer.status(), order.state], [200, 'paid']);

  const database = new Database(SHOP_DATABASE, { readonly: true });
  const charges = database.prepare('select cents from charges where cart = ?').all(cart);
  database.close();
  assert.equal(charges.length, 1);

  const lines = await postingOf(page, order.number);
  const amounts = lines.map((line) => centsOf(line.AmountInTransactionCurrency));
  const sum = (some) => some.reduce((a, b) => a + b, 0);
  assert.deepEqual([new Set(lines.map((line) => line.AccountingDocument)).size, sum(amounts)], [1, 0]);
  const debit = sum(amounts.filter((amount) => amount > 0));
  assert.deepEqual([centsOf(order.total), charges[0].cents, debit], Array(3).fill(centsOf(total)));
}

async function postingOf(page, reference) {
  const params = { $filter: `DocumentReferenceID eq '${reference}'` };
  const headers = { authorization: `Basic ${btoa(`reader:${ERP_PASSWORD}`)}` };
  for (const until = Date.now() + 5000; ; await sleep(25)) {
    const { results } = (await (await page.request.get(LEDGER, { params, headers })).json()).d;
    if (results.length > 0 || Date.now() > until) return results;
  }
}
