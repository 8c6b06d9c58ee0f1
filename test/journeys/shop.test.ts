import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../journeys/shop/shop.ts';

const CARD = '4242 4242 4242 4242';
const ITEMS = '/sap/opu/odata/sap/API_OPLACCTGDOCITEMCUBE_SRV/A_OperationalAcctgDocItemCube';

async function openShop(fault?, more = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'throughline-shop-'));
  const shop = await startShop({ dir, fault, ...more });
  const db = new Database(shop.database, { readonly: true });
  onTestFinished(async () => {
    db.close();
    await shop.close();
    rmSync(dir, { recursive: true });
  });

  async function call(method, path, json?, headers = {}) {
    const response = await fetch(shop.url + path, { method, headers, body: JSON.stringify(json) });
    const text = await response.text();
    const body = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : text;
    return { status: response.status, headers: response.headers, body };
  }

  /** Signs in, and puts a lamp in the cart. */
  async function customer(user = 'ada') {
    const login = await call('POST', '/api/login', { user, password: shop.env.SHOP_PASSWORD });
    const cookie = login.headers.get('set-cookie')!.split(';')[0];
    const { cart } = login.body;
    const send = (method, path, json?, headers?) => call(method, path, json, { cookie, ...headers });
    await send('PUT', `/api/carts/${cart}/items/lamp`, { quantity: 1 });
    const pay = (key?, card = CARD) => send('POST', '/api/pay', { cart, card }, key && { 'idempotency-key': key });
    return { login, cart, send, pay };
  }

  const charges = () => db.prepare('select cents from charges').pluck().all();
  const authorization = `Basic ${btoa(`reader:${shop.env.ERP_PASSWORD}`)}`;
  const odata = (query) =>
    call('GET', `${ITEMS}?${new URLSearchParams(query).toString()}`, undefined, { authorization });
  return { call, customer, charges, odata };
}

describe('a healthy shop', () => {
  test('charges once for one idempotency key, and each time without one', async () => {
    const { customer, charges } = await openShop();
    const { pay } = await customer();
    const [first, second] = await Promise.all([pay('a'), pay('a')]);
    expect(first).toMatchObject({ status: 201, body: { state: 'paid', total: '49.90' } });
    expect(second.body).toEqual(first.body);
    expect((await pay('b')).status).toBe(409);
    expect(charges()).toEqual([4990]);
    await pay();
    expect(charges()).toEqual([4990, 4990]);
  });

  test('completes a payment by wallet from its webhook, which needs the token', async () => {
    const { call, customer, charges } = await openShop(() => ({ webhookDelayMs: 0 }));
    const { cart, send } = await customer();
    const { payment } = (await send('POST', '/api/payments', { cart })).body;
    expect((await call('POST', '/api/webhooks/payment', { payment })).status).toBe(401);
    await expect.poll(charges, { timeout: 10_000 }).toEqual([4990]);
    expect((await send('POST', `/api/payments/${payment}/return`)).body).toMatchObject({ state: 'paid' });
    expect(charges()).toEqual([4990]);
  });

  test('mails a receipt, whose link shows the order to its buyer alone', async () => {
    const mails: any[] = [];
    const server = new SMTPServer({
      disabledCommands: ['AUTH', 'STARTTLS'],
      disableReverseLookup: true,
      onData: (stream, _session, done) =>
        void buffer(stream).then(async (raw) => (mails.push(await PostalMime.parse(raw)), done())),
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const { customer } = await openShop(undefined, {
      smtp: `smtp://127.0.0.1:${(server.server.address() as any).port}`,
    });
    const { pay, send } = await customer();
    const { number } = (await pay()).body;
    await expect.poll(() => mails.length, { timeout: 10_000 }).toBe(1);
    const body = expect.stringMatching(new RegExp(`€49.90.*http://127.0.0.1:\\d+/orders/${number}`, 's'));
    expect(mails).toMatchObject([
      { to: [{ address: 'ada@example.test' }], subject: `Order ${number} confirmed`, text: body, html: body },
    ]);
    expect((await send('GET', `/orders/${number}`)).body).toContain('€49.90');
    expect((await (await customer('buyer')).send('GET', `/orders/${number}`)).status).toBe(404);
  });

  test('charges nothing for a declined or mistyped card', async () => {
    const { customer, charges } = await openShop();
    const { pay } = await customer();
    expect((await pay('a', '4000 0000 0000 0002')).status).toBe(402);
    expect(await pay('a', '42')).toMatchObject({ status: 400, body: { error: expect.stringContaining('16 digits') } });
    expect(charges()).toEqual([]);
  });

  test('shows a cart to its owner alone, until they sign out', async () => {
    const { call, customer } = await openShop();
    const [ada, buyer] = [await customer(), await customer('buyer')];
    const path = `/api/carts/${ada.cart}`;
    expect(ada.login.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Lax/);
    expect((await call('POST', '/api/login', { user: 'ada', password: 'wrong' })).status).toBe(401);
    expect((await buyer.send('GET', path)).status).toBe(404);
    expect((await ada.send('GET', path)).status).toBe(200);
    await ada.send('POST', '/api/logout');
    expect((await ada.send('GET', path)).status).toBe(401);
  });

  test.each(['/', '/shop.js', '/api/carts/none', '/absent'])('sends security headers with %s', async (path) => {
    const { headers } = await (await openShop()).call('GET', path);
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-security-policy': expect.stringContaining("default-src 'self'"),
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
  });

  test('posts an order in double entry, and serves it as OData', async () => {
    const { call, customer, odata } = await openShop();
    await (await customer()).pay();
    const { number } = (await (await customer()).pay()).body;
    const query = {
      $filter: `(DocumentReferenceID eq '${number}') and IsReversed eq false`,
      $select: 'DebitCreditCode,AmountInTransactionCurrency',
    };
    await expect
      .poll(async () => (await odata(query)).body.d.results.map(Object.values), { timeout: 10_000 })
      .toEqual([
        ['S', '49.90'],
        ['H', '-41.58'],
        ['H', '-8.32'],
      ]);
    expect((await odata({ $filter: "Nothing eq 'x'" })).body.error.message.value).toContain('Nothing not found');
    expect((await odata({ $filter: 'FiscalYear gt 1' })).status).toBe(400);
    expect((await call('GET', ITEMS)).status).toBe(401);
  });
});

describe('faults', () => {
  test.each([
    ['false-success', [500], []],
    ['minor-units', [201], [499000]],
    ['double-charge', [503, 201], [4990, 4990]],
  ])('%s', async (fault, statuses, charged) => {
    const { customer, charges } = await openShop(fault);
    const { pay } = await customer();
    for (const status of statuses) expect((await pay()).status).toBe(status);
    expect(charges()).toEqual(charged);
  });

  test("a caller's own fault replaces a hook", async () => {
    const { customer } = await openShop(() => ({ order: (order) => ({ ...order, cents: order.cents - 1 }) }));
    expect((await (await customer()).pay()).body.total).toBe('49.89');
  });

  test('an unknown name lists the known ones', async () => {
    await expect(startShop({ dir: tmpdir(), fault: 'slow' })).rejects.toThrow(/Choose one of: slow-payment/);
  });
});
