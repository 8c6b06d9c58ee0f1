import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../agents/mobile/appium-server.ts';
import { startShop } from '../../journeys/shop/shop.ts';
import { packageRoot } from '../../shared/package.ts';
import { openSqlite } from '../../shared/sqlite.ts';
import { expectSound, visit } from '../support/browser.ts';
import { folderWith, throughline } from '../support/cli.ts';
import { startForTest } from '../support/journeys.ts';
import { json, recordingServer } from '../support/server.ts';

async function inJson(args: string[], options) {
  const { code, stdout, stderr } = await throughline([...args, '--reporter', 'json'], options);
  return { code, stderr, ...JSON.parse(stdout || '{}') };
}

const cellOf = ({ step, fault, outcome, kind, unverified }) =>
  [step, fault, outcome, kind, unverified && '?'].filter(Boolean).join(' ');

describe('on the demo shop', { timeout: 180_000 }, () => {
  const onPhone = readFileSync(join(packageRoot, 'journeys/checkout.journey.yaml'), 'utf8');
  // A run is slower on the phone, so one test has it.
  const checkout = onPhone.replace('mobile:', 'web:').replace('tap:', 'click:');
  async function breakCheckout(flags: string[], { journey = checkout, idempotencyKeys = true } = {}) {
    const { env } = await startForTest(startShop, { idempotencyKeys });
    const config = join(packageRoot, 'journeys/throughline.config.yaml');
    const cwd = folderWith({ 'j.yaml': journey });
    return {
      cwd,
      ...(await inJson(['resilience', 'j.yaml', '--config', config, '--data', 'data', ...flags], { cwd, env })),
    };
  }

  it('finds the double charge in its first trial, unaided', async () => {
    const { code, trials } = await breakCheckout(['--max-trials', '1'], { journey: onPhone, idempotencyKeys: false });
    expect(trials).toMatchObject([{ step: 'pay', call: 'POST /api/pay', outcome: 'unsafe', kind: 'duplicate-effect' }]);
    expect(trials[0].message).toContain('2 rows in charges');
    expect(code).toBe(1);
  });

  it('finds the payment safe with idempotency keys, and a changed total caught by `agree`', async () => {
    const { code, matrix } = await breakCheckout([
      '--step',
      'pay',
      '--step',
      'order',
      '--fault',
      '503-after,field-changed',
    ]);
    expect(matrix).toMatchObject([
      { step: 'pay', cells: { '503-after': { outcome: 'recovered' } } },
      { step: 'order', cells: { 'field-changed': { outcome: 'stopped-safely' } } },
    ]);
    expect(code).toBe(0);
  });

  it('finds a blind spot without `agree`', async () => {
    const journey = checkout.replace(/^agree:.*?(?=^finally:)/ms, '');
    const { trials } = await breakCheckout(['--step', 'order', '--fault', 'field-changed'], { journey });
    expect(trials).toMatchObject([{ outcome: 'unnoticed', field: 'total', fix: expect.stringContaining('`agree`') }]);
  });

  it('judges by the rows where the journey reads nothing', async () => {
    const journey = `journey: Unread
systems: { orders: { database: "sqlite:\${env.SHOP_DATABASE}", footprint: { wait: 1s } } }
steps:
  - { id: login, api: { post: /api/login, json: { user: ada, password: "\${secrets.SHOP_PASSWORD}" } } }
  - { id: add, api: { put: "/api/carts/\${login.body.cart}/items/lamp", json: { quantity: 1 } } }
  - { id: pay, api: { post: /api/pay, json: { cart: "\${login.body.cart}", card: "4242424242424242" } } }`;
    const { trials, controls, cwd } = await breakCheckout(['--fault', '503-after,duplicate,503-before'], { journey });
    expect(trials.map(cellOf).sort()).toEqual([
      'add 503-after stopped-safely',
      'add 503-before stopped-safely',
      'add duplicate recovered',
      'login 503-after stopped-safely',
      'login 503-before stopped-safely',
      'login duplicate recovered',
      'pay 503-after unsafe server-error',
      'pay 503-before stopped-safely',
      'pay duplicate unsafe duplicate-effect',
    ]);
    expect(trials.find(({ kind }) => kind === 'duplicate-effect')).toMatchObject({
      message: expect.stringContaining('inserted 2 rows into charges, where the controls had 1'),
      fix: expect.stringContaining('wrote: { charges: { inserted: 1 } }'),
    });
    // The shop posts to its ledger after it has answered, and no step waits for that.
    const shown = await throughline(['show', controls[0], '--step', 'pay', '--data', 'data'], { cwd });
    expect(shown.stdout).toContain('ledger');
  });
});

/** A shop that tells its books of each order through the proxy, and retries. The books take every entry they get. */
async function shopAndBooks(fault = '') {
  const entries: string[] = [];
  const port = await freePort();
  const books = await recordingServer({
    '/entries': ({ text }) => json({ n: entries.push(text) }),
    '/count': ({ url }) => json({ count: entries.filter((ref) => url.endsWith(ref)).length }),
  });
  const post = (body) =>
    fetch(`http://127.0.0.1:${port}/entries`, { method: 'POST', body }).then(
      ({ ok }) => ok,
      () => false,
    );
  const shop = await recordingServer({
    '/orders': ({ text }, response) =>
      void post(text)
        .then((ok) => ok || post(text))
        .then(() => response.end()),
  });
  onTestFinished(() => [shop, books].forEach((server) => server.close()));
  const cwd = folderWith({
    'throughline.config.yaml': `systems: { shop: { url: "${shop.url}" }, books: { url: "${books.url}" } }
proxies: { ledger: { port: ${port}, to: "${books.url}" } }
environments: { live: { protected: true, inherit: [shop, books] } }`,
    'j.yaml': `journey: Order
defaults: { system: shop }
steps:
  - { id: order, api: { post: /orders, body: "\${run.ref}" }, ${fault} }
  - { id: booked, system: books, api: { get: "/count?ref=\${run.ref}" }, expect: { body: { count: 1 } } }
finally: [{ id: tidy, api: { post: /tidy } }]`,
  });
  return { cwd, shop };
}

describe('between services', () => {
  it('breaks a call at the proxy, cleans up each time, and keeps trials out of the history', async () => {
    const { cwd, shop } = await shopAndBooks();
    const { code, stdout, stderr } = await throughline(
      ['resilience', 'j.yaml', '--call', 'ledger', '--fault', 'reset-after', '--repeat', '2'],
      { cwd },
    );
    expect(stderr).toContain('Starting 2 trials: about 4 real writes');
    expect(stdout).toContain('UNSAFE 2/2');
    expect(stdout).toContain(
      "throughline resilience j.yaml --step order --call 'ledger: POST /entries' --fault reset-after",
    );
    expect(code).toBe(1);
    expect(shop.requests.filter(({ url }) => url === '/tidy')).toHaveLength(4);
    expect((await inJson(['runs'], { cwd })).runs).toEqual([]);
    const shown = await throughline(['show', /throughline show (\w+)/.exec(stdout)![1]!], { cwd });
    expect(shown.stdout).toContain('The fault reset-after was injected into POST /entries');
  });

  it('finds a counter moved twice, a lost row and a stray one, and knows what it cannot see', async () => {
    const [cwd, port] = [folderWith(), await freePort()];
    const db = openSqlite(join(cwd, 'shop.db'));
    db.exec(`create table stock (id integer primary key, qty); create table alarms (id integer primary key, code);
      insert into stock values (1, 500)`);
    const store = await recordingServer({
      '/take': () => (db.exec('update stock set qty = qty - 2'), json({})),
    });
    const shop = await recordingServer({
      '/take': (_, response) =>
        void fetch(`http://127.0.0.1:${port}/take`, { method: 'POST' }).then(({ status }) => {
          if (status === 503) db.exec('insert into alarms (code) values (503)');
          response.end();
        }),
    });
    onTestFinished(() => [shop, store, db].forEach((one) => one.close()));
    const config = `systems: { shop: { url: "${shop.url}" }, db: { database: "sqlite:${join(cwd, 'shop.db')}", footprint: { wait: 10ms } } }
proxies: { store: { port: ${port}, to: "${store.url}" } }`;
    const journey = '{ journey: J, steps: [{ id: take, api: { post: /take } }, { id: mail, api: { post: /mail } }] }';
    const project = { cwd: folderWith({ 'throughline.config.yaml': config, 'j.yaml': journey }) };
    const calls = ['--call', 'store: POST /take', '--call', '/mail'];
    const { trials } = await inJson(
      ['resilience', 'j.yaml', ...calls, '--fault', '503-after,duplicate,429-before'],
      project,
    );
    expect(trials.map(cellOf).sort()).toEqual([
      'mail 429-before stopped-safely',
      'mail 503-after stopped-safely ?',
      'mail duplicate recovered',
      'take 429-before unsafe missing-effect',
      'take 503-after unnoticed unexpected-effect',
      'take duplicate unsafe duplicate-effect',
    ]);
    expect(trials.map(({ message }) => message).join()).toMatch(/1 row into alarms.*changed stock\.qty by -4/);
  });

  it('draws the matrix in the HTML report, whose cells open their trials', async () => {
    const { cwd } = await shopAndBooks();
    const flags = ['--call', 'ledger', '--fault', 'duplicate', '--fault', 'delay', '--reporter', 'html', '--out', '.'];
    await throughline(['resilience', 'j.yaml', ...flags], { cwd });
    const page = await visit(pathToFileURL(join(cwd, 'report.html')).href);
    expect(await page.getByRole('row', { name: 'POST /entries' }).innerText()).toMatch(/order → ledger.*UNSAFE/s);
    await expectSound(page);
    await page.getByRole('link', { name: 'See the run' }).click();
    await page.getByText('The fault duplicate was injected').first().waitFor();
    await page.goBack();
    await page.getByTitle('Open the trial of delay').click();
    await page.getByRole('status').getByText('passed').waitFor();
  });

  it('runs a pinned fault as a regression test, and says that it was injected', async () => {
    const { runs } = await inJson(['run', 'j.yaml'], await shopAndBooks('fault: { kind: 503-after, proxy: ledger }'));
    expect(runs[0].cause).toMatchObject({
      kind: 'duplicate-effect',
      injected: true,
      boundary: { from: 'shop', to: 'ledger' },
    });
    expect(runs[0].summary).toContain('The service that calls ledger got 503 from POST /entries and retried it');
  });

  it("puts a service's call down to the latest write, and not to an `each` before it", async () => {
    const { cwd } = await shopAndBooks();
    const journey = readFileSync(join(cwd, 'j.yaml'), 'utf8');
    writeFileSync(
      join(cwd, 'j.yaml'),
      journey.replace('steps:', '$&\n  - { id: add, each: [1], api: { post: /add } }'),
    );
    const { trials } = await inJson(['resilience', 'j.yaml', '--call', 'ledger', '--fault', '503-before'], { cwd });
    expect(trials).toMatchObject([{ step: 'order', proxy: 'ledger' }]);
  });

  it('fails a journey whose pinned fault never fired', async () => {
    const { runs } = await inJson(['run', 'j.yaml'], await shopAndBooks('fault: { kind: delay, call: POST /other }'));
    expect(runs[0]).toMatchObject({
      outcome: 'failed',
      cause: { source: 'journey', message: expect.stringContaining('never fired') },
    });
  });

  it.each([
    ['a protected environment', '', ['--env', 'live'], 'is protected'],
    ['an unknown proxy', 'fault: { kind: delay, proxy: legder }', [], 'Did you mean `ledger`?'],
    ['a fault without its field', 'fault: field-missing', [], 'needs a `field`'],
  ])('refuses %s before anything is sent', async (_name, fault, flags, words) => {
    const { cwd, shop } = await shopAndBooks(fault);
    const { code, stderr } = await throughline(['resilience', 'j.yaml', ...flags], { cwd });
    expect(stderr).toContain(words);
    expect([code, shop.requests]).toEqual([2, []]);
  });
});
