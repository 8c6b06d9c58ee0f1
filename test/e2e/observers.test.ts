import { expect, it, onTestFinished } from 'vitest';
import { folderWith, throughline } from '../support/cli.ts';
import { json, recordingServer } from '../support/server.ts';

async function project(routes, journey) {
  const server = await recordingServer(routes);
  onTestFinished(server.close);
  const cwd = folderWith({ 'a.journey.yaml': journey.replaceAll('URL', server.url) });
  const run = async (...args) => {
    const { code, stdout, stderr } = await throughline(['run', '--reporter', 'json', ...args], { cwd });
    expect(stdout, stderr).not.toBe('');
    return { code, stdout, runs: JSON.parse(stdout).runs };
  };
  return { server, run };
}

it('fails a run on a security finding, with the finding as its cause and no secret in it', async () => {
  const { run, server } = await project(
    { '/login': json({ token: 'tk-0a1b2c3d4e5f' }) },
    `journey: Export
systems: { shop: { url: "URL" } }
security: { failOn: high }
steps:
  - { id: login, api: { get: /login } }
  - { id: export, api: { get: "/export?key=\${login.body.token}" } }`,
  );
  const { code, stdout, runs } = await run();
  expect(code).toBe(1);
  expect(runs[0].cause).toMatchObject({ kind: 'insecure', step: 'export' });
  expect(runs[0].findings[0]).toMatchObject({ rule: 'secret-in-url', severity: 'error', risk: 'high', cwe: 'CWE-598' });
  expect(stdout).not.toContain('0a1b2c3d4e5f');
  expect(server.requests).toHaveLength(2);
});

it('compares a run with the earlier ones in the data folder', { timeout: 120_000 }, async () => {
  let delayMs = 0;
  const { run } = await project(
    { '/orders': (_, response) => void setTimeout(() => response.end('{}'), delayMs) },
    `journey: Orders
systems: { shop: { url: "URL" } }
performance: { minRuns: 3 }
steps: [{ id: list, api: { get: /orders } }]`,
  );
  const regressions = async () => (await run()).runs[0].findings.filter(({ kind }) => kind === 'latency-regression');
  for (let runs = 0; runs < 3; runs++) expect(await regressions()).toEqual([]);
  delayMs = 2000;
  expect(await regressions()).toMatchObject([{ step: 'list', message: expect.stringContaining('GET /orders') }]);
});

it("keeps a value inside its quotes in an ERP's filter", async () => {
  const { run, server } = await project(
    { '/data/Customers': json({ value: [] }) },
    `journey: Customer
systems: { books: { erp: dynamics365, url: "URL" } }
inputs: { name: "x' or Name ne 'y" }
steps: [{ id: find, erp: { query: { entity: Customers, filter: "Name eq '\${inputs.name}'" } } }]`,
  );
  expect((await run()).code).toBe(0);
  expect(decodeURIComponent(server.last().url)).toBe("/data/Customers?$filter=Name eq 'x'' or Name ne ''y'");
});
