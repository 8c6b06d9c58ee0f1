/** A team's Playwright project against the demo shop, and what must hold of it under any release of Playwright. */
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chromiumArguments, requireChromium } from '../../agents/drivers/page/browser.ts';
import { openStore } from '../../hub/store/open.ts';
import { readLog, readVerdict } from '../../hub/store/read-log.ts';
import { startShop } from '../../journeys/shop/shop.ts';
import { folderWith, throughline } from './cli.ts';
import { LOOPBACK_ONLY } from './loopback.ts';

const PASSWORD = 'brass-and-enamel-1';
const PIN = 'tulip window 7';

/** The bank is down for a browser that says so, which a test does once it has passed. */
const bankDown = () => ({
  gateway: async (c, next) =>
    c.req.path === '/api/pay' && c.req.header('user-agent') === 'down'
      ? Response.json({ error: 'The bank is down.' }, { status: 500 })
      : next(),
});

const PLAIN = `
async function pay(page) {
  await page.goto('/products/lamp');
  await page.getByRole('button', { name: 'Add to cart' }).click();
  await expect(page.getByText('1 item')).toBeVisible();
  await page.goto('/checkout');
  await page.getByLabel('Card number').fill('4242 4242 4242 4242');
  await page.getByRole('button', { name: 'Pay now' }).click();
  await expect(page.getByRole('alert').or(page.getByText('Order confirmed')).filter({ hasText: /./ })).toBeVisible();
}
test.use({ userAgent: ({}, use, info) => use(info.retry === 0 ? 'down' : 'up') });

test('pays', async ({ page }) => {
  await page.goto('/login');
  await page.getByLabel('User').fill('ada');
  await page.getByLabel('Password').fill('${PASSWORD}');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.waitForURL('/');
  await pay(page);
  await expect(page.getByText('Order confirmed')).toBeVisible({ timeout: test.info().retry ? undefined : 100 }); // pays
});

test.describe(() => {
  test.describe.configure({ retries: 0 });
  test('pays again', async ({ page }) => {
    await page.request.post('/api/login', { data: { user: 'ada', password: '${PASSWORD}' } });
    await test.step('Buy a lamp', () => pay(page));
    await expect(page.getByText('Order confirmed')).toBeVisible({ timeout: 100 });
  });

  test('knows the cart', async ({ request }) => {
    const login = await request.post('/api/login', { data: { user: 'ada', password: '${PASSWORD}' } });
    const cart = await (await request.get('/api/carts/' + (await login.json()).cart)).json();
    expect(cart.currency).toBe('USD');
  });

  test('keeps a secret', async ({ page }) => {
    await page.setContent('<input name=w type=password onchange="p.textContent = this.value; console.error(this.tagName, this.value)"><p id=p>');
    await page.locator('input').fill('${PIN}');
    await page.locator('input').press('Tab');
    await expect(page.locator('input')).toHaveValue('${PIN}!', { timeout: 100 });
  });
});`;

const JOURNEY = `
const test = mergeTests(
  theirs.extend({ sku: 'lamp' }),
  ours,
);
test.describe.configure({ retries: 0 });

test('checkout', async ({ page, journey, sku }) => {
  const login = await journey.run({ id: 'login', api: { post: '/api/login', json: { user: 'ada', password: '\${secrets.SHOP_PASSWORD}' } } });
  await page.goto('/products/' + sku);
  await page.getByRole('button', { name: 'Add to cart' }).click();
  await expect(page.getByText('1 item')).toBeVisible();
  await page.goto('/checkout');
  const total = await page.getByTestId('total').innerText();
  await page.getByLabel('Card number').fill('4242 4242 4242 4242');
  await journey.step('pay', () => page.getByRole('button', { name: 'Pay now' }).click(), { wrote: { charges: { inserted: [{ cents: 4990 }] } }, eventually: '30s' });
  const order = await journey.run({ id: 'order', api: { get: '/api/carts/' + login.body.cart + '/order' } });
  const posting = await journey.run({ id: 'posting', erp: { posting: { reference: order.body.number } }, expect: { count: 1 }, eventually: '30s' });
  await journey.agree('amount', { as: 'money', values: [total, order.body.total, posting.debit] });
  await expect(journey.run({ id: 'slip', api: { gte: '/' } })).rejects.toThrow('Did you mean \`get\`?');
});

`;

const DISAGREEING = `
test.describe.configure({ retries: 0 });
test('a wrong amount', async ({ request, journey }) => {
  const { cart } = await (await request.post('/api/login', { data: { user: 'ada', password: '${PASSWORD}' } })).json();
  const { body } = await journey.run({ id: 'cart', api: { get: '/api/carts/' + cart } });
  await journey.agree('total', { as: 'money', values: [body.total, '€1.00'] }); // disagrees
});`;

/** `from` is the package that the team has `test` from. */
function filesOf({ from, esm }, shop) {
  const take = (names: string, source: string) =>
    esm
      ? `import { ${names} } from '${source}';`
      : `const { ${names.replaceAll(' as ', ': ')} } = require('${source}');`;
  const config = {
    timeout: 100_000,
    expect: { timeout: 30_000 },
    retries: 1,
    workers: 2,
    use: {
      baseURL: shop.url,
      launchOptions: { executablePath: requireChromium(), args: [...chromiumArguments(), LOOPBACK_ONLY] },
    },
  };
  const configFor = (testDir: string, use: object) =>
    `${esm ? 'export default' : 'module.exports ='} ${JSON.stringify({
      ...config,
      testDir,
      // Whose rows are whose is known for certain only to a test that has the database to itself.
      projects: [
        { name: 'alone', testMatch: 'journey.spec.js' },
        { name: 'desktop', testIgnore: 'journey.spec.js', dependencies: ['alone'] },
      ],
      outputDir: `${testDir}-results`,
      use: { ...config.use, ...use, throughline: { data: `${testDir}-data` } },
      reporter: [
        ['json', { outputFile: `${testDir}.json` }],
        ['throughline/playwright/reporter', { data: `${testDir}-data`, reporter: 'html' }],
      ],
    })}`;
  return {
    'plain.config.js': configFor('plain', { trace: 'on' }),
    'plain/shop.spec.js': take('expect, test', from) + PLAIN,
    'fixture.config.js': configFor('fixture', {}),
    'fixture/shop.spec.js': take('expect, test', 'throughline/playwright') + PLAIN,
    'fixture/journey.spec.js':
      take('test as theirs', from) + take('expect, mergeTests, test as ours', 'throughline/playwright') + JOURNEY,
    'fixture/agree.spec.js': take('test', 'throughline/playwright') + DISAGREEING,
    'fixture.yaml': JSON.stringify({
      systems: {
        shop: { url: shop.url },
        orders: { database: `sqlite:${shop.database}`, footprint: true },
        books: {
          erp: 's4hana',
          url: shop.url,
          auth: { basic: { user: 'reader', password: '${secrets.ERP_PASSWORD}' } },
        },
      },
    }),
  };
}

interface Project {
  from: string;
  esm: boolean;
  /** Gives the project its packages, and answers with the script of Playwright's command. */
  prepare: (dir: string) => Promise<string>;
}

export function describePlaywright(project: Project, suites = ['plain', 'fixture']) {
  const dir = folderWith({
    'package.json': JSON.stringify({ private: true, type: project.esm ? 'module' : 'commonjs' }),
  });
  let [shop, command]: any[] = [];
  const lineOf = (file: string, text: string) =>
    readFileSync(join(dir, file), 'utf8')
      .split('\n')
      .findIndex((line) => line.includes(text)) + 1;

  beforeAll(async () => {
    command = await project.prepare(dir);
    shop = await startShop({
      dir: join(dir, 'shop'),
      fault: () => ({ ...bankDown(), pageScript: 'hooks.patienceMs = 60000;' }),
    });
    for (const folder of ['plain', 'fixture']) mkdirSync(join(dir, folder));
    for (const [name, text] of Object.entries(filesOf(project, shop))) writeFileSync(join(dir, name), text);
  });
  afterAll(() => shop?.close());

  async function play(name: string, variables = {}) {
    const env = { ...process.env, NODE_PATH: '', NO_COLOR: '1', FORCE_COLOR: '0', GITHUB_ACTIONS: '', ...variables };
    const { code, output } = await new Promise<any>((resolve) =>
      execFile(
        process.execPath,
        [command, 'test', '--config', `${name}.config.js`],
        { cwd: dir, env },
        (error, out, err) => resolve({ code: error?.code ?? 0, output: out + err }),
      ),
    );
    const specsIn = (suite) => [...(suite.specs ?? []), ...(suite.suites ?? []).flatMap(specsIn)];
    const specs = specsIn(JSON.parse(readFileSync(join(dir, `${name}.json`), 'utf8')));
    const store = await openStore(`sqlite:${join(dir, `${name}-data`, 'throughline.db')}`);
    const runs = await Promise.all(
      (await store.listRuns({ limit: 50 })).map(async ({ id }) => ({
        ...(await readVerdict(store, id))!,
        log: await readLog(store, id),
      })),
    );
    await store.close();
    return {
      code,
      output,
      runs,
      outcomes: Object.fromEntries(specs.map(({ title, tests }) => [title, tests[0].status])),
      runOf: (title: string, outcome = 'failed'): any =>
        runs.find((run) => run.journey.endsWith(`› ${title}`) && run.outcome === outcome),
    };
  }

  const OUTCOMES = {
    pays: 'flaky',
    'pays again': 'unexpected',
    'knows the cart': 'unexpected',
    'keeps a secret': 'unexpected',
  };

  describe.each(suites)('%s tests', (name) => {
    let played: Awaited<ReturnType<typeof play>>;
    beforeAll(async () => {
      if (name === 'fixture')
        writeFileSync(join(dir, 'throughline.config.yaml'), readFileSync(join(dir, 'fixture.yaml')));
      played = await play(name, name === 'fixture' ? shop.env : {});
    }, 600_000);

    test('keep their outcomes', () => {
      expect(played.outcomes, played.output).toMatchObject(OUTCOMES);
      expect(played.code).toBe(1);
    });

    test('get the cause, at their own line', () => {
      const { cause, steps, summary, log } = played.runOf('pays');
      expect(cause).toMatchObject({ kind: 'server-error', step: 'checkout', location: { call: 'POST /api/pay' } });
      expect(summary).toContain('Something went wrong');
      const line = lineOf(`${name}/shop.spec.js`, '// pays');
      expect(steps.at(-1).place).toMatchObject({ file: expect.stringMatching(/shop\.spec\.js$/), line });
      expect(played.output).toContain(`shop.spec.js:${line}:`);
      const seen = log.flatMap((event) => event.observation ?? []);
      expect(seen).toContainEqual(
        expect.objectContaining({ action: 'fill', value: 'ada', field: { name: 'user', value: 'ada' } }),
      );
      expect(seen).toContainEqual(expect.objectContaining({ kind: 'appeared', lines: ['1 item'] }));
      expect(seen.findLast(({ kind }) => kind === 'screen').text).not.toContain('Order confirmed');
    });

    test('have the same steps when they pass as when they fail', () => {
      const idsOf = (outcome) => played.runOf('pays', outcome).steps.map(({ id }) => id);
      expect([idsOf('passed'), idsOf('failed')]).toEqual(Array(2).fill(['login', 'products_lamp', 'checkout']));
    });

    test('have a failed assertion on an answer placed in that answer', () => {
      expect(played.runOf('knows the cart').steps.at(-1)).toMatchObject({
        id: 'get_api_carts',
        failures: [{ path: ['body', 'currency'], expected: 'USD', actual: 'EUR' }],
      });
    });

    test('are reviewed by the observers', () => {
      const reviews = played
        .runOf('pays')
        .log.filter(({ type, step }) => type === 'step-ended' && step.startsWith('@'));
      expect(reviews.map(({ step, outcome }) => `${step} ${outcome}`).sort()).toEqual([
        '@performance passed',
        '@security passed',
      ]);
    });

    test('that share a cause have it told once', () => {
      expect(played.output).toMatch(/2 runs have one cause: .*POST \/api\/pay/);
      expect(played.output.match(/^ {2}Cause: server-error/gm)).toHaveLength(1);
    });

    test('leave no secret in what is kept', () => {
      const kept = JSON.stringify(played.runs);
      const cookie = /"cookie":"session=([^"]*)"/.exec(JSON.stringify(played.runOf('pays')))?.[1];
      expect(cookie).toMatch(/^\[(cookie|token):/);
      for (const secret of [PASSWORD, PIN, '4242 4242', 'getByLabel']) expect(kept).not.toContain(secret);
      expect(played.runOf('keeps a secret').steps[0].message).toContain('[password:w');
      expect(JSON.stringify(played.runOf('keeps a secret').log)).toContain('INPUT [password:w');
      expect(played.runOf('keeps a secret').steps[0].artifacts).toBeUndefined();
      expect(played.runOf('pays').steps.at(-1).artifacts).toBeUndefined();
    });

    if (name === 'plain') {
      test('name a step after their `test.step`, and have the passing retry as their baseline', () => {
        expect(played.runOf('pays again').steps.map(({ id }) => id)).toEqual(['post_api_login', 'buy_a_lamp']);
        expect(played.runOf('pays').history.notes.join(' ')).toMatch(/pass/);
        expect(readdirSync(join(dir, 'plain-data', 'report'))).toEqual(['report.html']);
      });

      test('get the same from `explain`, with the times of their traces, and each trace is one run', async () => {
        const explain = () =>
          throughline(['explain', 'plain-results', '--reporter', 'json', '--data', 'again'], { cwd: dir });
        const [first, second] = [await explain(), await explain()];
        expect(first.code).toBe(1);
        const told = (runs) =>
          runs.map(({ journey, outcome, summary, startedAt }) => [journey, outcome, summary, startedAt]).sort();
        expect(told(JSON.parse(first.stdout).runs)).toEqual(told(played.runs));
        expect(JSON.parse(second.stdout)).toEqual(JSON.parse(first.stdout));
      });
      return;
    }

    test('run other layers in their session, get footprints, and join the values', () => {
      expect(played.outcomes.checkout, played.output).toBe('expected');
      const { steps, facts } = played.runOf('checkout', 'passed');
      expect(steps.find(({ id }) => id === 'pay')).toMatchObject({
        agent: 'playwright',
        footprint: expect.arrayContaining([expect.objectContaining({ table: 'charges', change: 'inserted' })]),
      });
      expect(facts[0].values.map(({ source }) => source)).toEqual([
        '_checkout.total',
        'order.body.total',
        'posting.debit',
      ]);
    });

    test('are a run for each attempt, from workers that share a store, and are told by their project', () => {
      expect(played.runs.map(({ log }) => String((log[0] as any).run.inputs.project)).sort()).toEqual([
        'alone',
        ...Array(6).fill('desktop'),
      ]);
      expect(played.output).toContain('[desktop] agree.spec.js › a wrong amount');
    });

    test('fail at the line of values that do not agree', () => {
      expect(played.outcomes['a wrong amount']).toBe('unexpected');
      const { facts, steps } = played.runOf('a wrong amount');
      expect(facts).toMatchObject([
        { outcome: 'differs', place: { line: lineOf('fixture/agree.spec.js', '// disagrees') } },
      ]);
      expect(steps.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
    });
  });
  return dir;
}
