import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { startShop } from '../../journeys/shop/shop.ts';
import { packageRoot } from '../../shared/package.ts';
import { folderWith } from '../support/cli.ts';
import { startForTest } from '../support/journeys.ts';
import { overStdio } from '../support/mcp.ts';
import { recordingServer } from '../support/server.ts';

const shipped = (name) => readFileSync(join(packageRoot, 'journeys', name), 'utf8');

test('a client describes, explores a checkout, saves it, replays it, and reads the cause of a fault', async () => {
  const folder = folderWith({
    'throughline.config.yaml': shipped('throughline.config.yaml'),
    'shop/public/openapi.yaml': shipped('shop/public/openapi.yaml'),
  });
  const { env } = await startForTest(startShop);
  const { call } = await overStdio(folder, env);

  const described = await call('describe');
  const offers = Object.fromEntries(described.systems.map(({ name, offers }) => [name, offers?.join('\n')]));
  expect(offers.shop).toContain('POST /api/login');
  expect(offers.orders).toMatch(/charges\(.*cents integer/);
  expect(offers.books).toContain('A_OperationalAcctgDocItemCube');
  expect(described.systems[0].secrets).toEqual(['SHOP_PASSWORD']);
  expect(JSON.stringify(described)).not.toContain(env.ERP_PASSWORD);

  const { steps, agree } = parse(shipped('checkout.journey.yaml'));
  const [login, cart, ...rest] = steps;
  const { runId, step } = await call('run_step', { step: login });
  expect(step.result.body.cart).toBeTruthy();
  const wrong = await call('run_step', { runId, step: 'api: { get: /api/carts/none/order }' });
  expect(wrong).toMatchObject({ outcome: 'failed', step: { id: 'step2' } });
  expect((await call('run_step', { runId, step: cart })).snapshot).toContain('button "Add to cart"');
  for (const next of rest) {
    let answer = await call('run_step', { runId, step: next });
    while (answer.outcome === 'running') answer = await call('run_step', { runId });
    expect(answer.step).toMatchObject({ outcome: 'passed' });
    if (next.mobile) expect(answer.snapshot).toContain('Order confirmed');
  }

  const path = 'bought.journey.yaml';
  const saved = await call('save_journey', { path, runId, source: JSON.stringify({ journey: 'Bought', agree }) });
  expect(saved.steps).toEqual(steps.map(({ id }) => id));
  expect(await call('run_step', { runId, close: true })).toMatchObject({ outcome: 'failed' });
  const finished = async (ask, run) => (run.outcome === 'running' ? ask('get_run', { ...run, waitMs: 25_000 }) : run);
  expect(await finished(call, await call('run_journey', { path }))).toMatchObject({ outcome: 'passed' });

  // A second process on the same data folder, as when a host starts the server twice.
  const faulty = await overStdio(folder, (await startForTest(startShop, { fault: 'false-success' })).env);
  const failed = await finished(faulty.call, await faulty.call('run_journey', { path }));
  expect(failed).toMatchObject({ outcome: 'failed', cause: { kind: 'server-error', step: 'pay' } });
  expect(failed.summary).toContain('/api/pay');
  expect(JSON.stringify(failed).length).toBeLessThan(4000);
  expect((await call('get_evidence', { runId: failed.runId })).evidence).toContain('"status":500');

  const lost = await faulty.call('run_step', { step: { web: [{ goto: '/' }, { see: 'Nowhere', timeout: '100ms' }] } });
  const picture = await faulty.raw('get_evidence', { runId: lost.runId, artifact: lost.step.screenshot });
  expect(picture.content[0]).toMatchObject({ type: 'image', mimeType: expect.stringMatching(/^image\//) });
});

test("a page cannot pass a typed secret on, even to one of its system's other origins", async () => {
  const cdn = await recordingServer();
  const send = `fetch('${cdn.url}/' + this.value, { mode: 'no-cors' }).catch(() => {}).then(() => (this.after('Tried')))`;
  const page = [200, { 'content-type': 'text/html' }, `<input aria-label="Word" oninput="${send}">`];
  const app = await recordingServer({ '/': page });
  onTestFinished(() => [app, cdn].forEach((server) => server.close()));
  const config = `systems: { app: { url: "${app.url}", origins: ["${cdn.url}"] } }\nsecrets: { WORD: [app] }`;
  const { call } = await overStdio(folderWith({ 'throughline.config.yaml': config }), { WORD: 'open-sesame' });
  for (const value of ['plain', '${secrets.WORD}']) {
    const web = [{ goto: '/' }, { fill: { label: 'Word', value } }, { see: 'Tried' }];
    expect((await call('run_step', { step: { web } })).snapshot).toContain('Tried');
  }
  expect(cdn.requests.map(({ url }) => url)).toEqual(['/plain']);
});
