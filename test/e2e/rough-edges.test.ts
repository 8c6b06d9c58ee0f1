/** What the command does when the machine around it is unkind. */
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { freePort } from '../../agents/mobile/appium-server.ts';
import { execute } from '../../cli/host/execute.ts';
import { combineReporters } from '../../hub/report/reporter.ts';
import { builtEntry } from '../../shared/package.ts';
import { Refusal } from '../../shared/refusal.ts';
import { folderWith, serveHub, startThroughline, throughline } from '../support/cli.ts';
import { json, recordingServer } from '../support/server.ts';

const TOKEN = 'Tk7'.repeat(13_334);
const LONG = 'a "b" '.repeat(875_000);
const shop = await recordingServer({
  '/token': json({ token: TOKEN }),
  '/long': json({ text: LONG }),
  '/deep': json('['.repeat(500) + ']'.repeat(500)),
  '/deeper': json('['.repeat(100_000) + ']'.repeat(100_000)),
  '/huge': json(JSON.stringify('x'.repeat(11 * 2 ** 20))),
});
afterAll(shop.close);

const journey = (steps, more = {}) =>
  JSON.stringify({ journey: 'J', systems: { shop: { url: shop.url } }, steps, ...more });
const getting = (path, more = {}) => journey([{ id: 'a', api: { get: path }, ...more }]);
const runsOf = ({ stdout }) => JSON.parse(stdout).runs;
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=512' };

describe('large answers', () => {
  const files = {
    '1.journey.json': getting('/long', { assert: `size(result.body.text) == ${LONG.length}` }),
    '2.journey.json': getting('/deep'),
    '3.journey.json': getting('/deeper'),
    '4.journey.json': getting('/huge'),
  };

  it.each(['its own', 'a remote'])(
    'pass, or meet a stated limit, through %s agent and in a small heap',
    async (agent) => {
      const hub = agent === 'a remote' && (await serveHub(['--no-agents'], { env: SMALL_HEAP }));
      if (hub) await startThroughline(['agent', 'api', '--hub', hub.url], { env: SMALL_HEAP }).printed(/Working/);
      const args = ['run', '--reporter', 'json', ...(hub ? ['--hub', hub.url] : [])];
      const [long, ...refused] = runsOf(await throughline(args, { cwd: folderWith(files), env: SMALL_HEAP }));
      expect([long.outcome, long.steps[0].result.body.text === LONG]).toEqual(['passed', true]);
      expect(refused.map(({ summary }) => summary)).toEqual([
        expect.stringContaining('nested more than 200 deep'),
        expect.stringContaining('nested more than 200 deep'),
        expect.stringContaining('over the limit of 10 MiB'),
      ]);
    },
  );

  it('run masked when they hold a token of 40,000 characters', async () => {
    const steps = [
      { id: 'a', api: { post: '/token', json: { password: '${secrets.KEY}' } } },
      { id: 'b', api: { post: '/use', json: { token: '${a.body.token}' } } },
    ];
    const options = { cwd: folderWith({ 'a.journey.json': journey(steps) }), env: { KEY: 'Zq9Wv9Kp' } };
    const done = await throughline(['run', '--reporter', 'json'], options);
    expect([done.code, done.stderr, JSON.parse(shop.last().text).token === TOKEN]).toEqual([0, '', true]);
    expect(runsOf(done)[0].steps[0].result.body).toEqual({ token: '[token:token@user]' });
  });
});

it('passes a step that polls a system which comes up late, however often it was out of reach', async () => {
  const port = await freePort();
  const late = await recordingServer();
  late.close();
  const step = { id: 'a', api: { get: '/' }, eventually: '60s', expect: { status: 200 } };
  const cwd = folderWith({
    'a.journey.json': journey([step], { systems: { shop: { url: `http://127.0.0.1:${port}` } } }),
  });
  const run = startThroughline(['run', '--reporter', 'json'], { cwd });
  const log = async () => (await throughline(['show', '--reporter', 'json'], { cwd })).stdout;
  await vi.waitFor(async () => expect(JSON.parse(await log()).runs[0].steps[0].attempts).toBeGreaterThan(5), 60_000);
  expect(await log()).not.toContain('Not tried');
  late.server.listen(port, '127.0.0.1');
  expect((await run.ended.finally(late.close)).code).toBe(0);
});

it('does not exit with 0 when it is left waiting for what cannot happen', async () => {
  const cwd = folderWith({ 'a.journey.mjs': 'await new Promise(() => {});' });
  const { code, stderr } = await throughline(['run', 'a.journey.mjs'], { cwd });
  expect([code, stderr]).toEqual([3, expect.stringContaining('cannot happen')]);
});

it("masks an exception that nothing catches, and does not call it a journey's failure", async () => {
  const app = 'export default () => setImmediate(() => { throw new Error(`No ${process.env.KEY}`); });';
  const step = { id: 'a', api: { get: '/', query: { q: '${secrets.KEY}' } } };
  const cwd = folderWith({
    'app.mjs': app,
    'a.journey.json': journey([step], { systems: { shop: { app: './app.mjs' } } }),
  });
  const { code, stderr } = await throughline(['run'], { cwd, env: { KEY: 'Zq9Wv9Kp' } });
  expect([code, stderr]).toEqual([3, expect.stringContaining('Error: No [secret:KEY]')]);
});

it.each([
  [
    'a failed `start` prints',
    {
      'throughline.config.yaml': JSON.stringify({
        systems: { own: { url: 'http://127.0.0.1:1' } },
        start: { command: 'node -p "process.exitCode = 1, process.env.GIVEN"', env: { GIVEN: '${secrets.PEM}' } },
      }),
      'a.journey.json': getting('/', { system: 'own' }),
    },
    /start-failed/,
  ],
  [
    'a `code` step writes',
    {
      'say.mjs': 'export default ({ pem }) => { process.stdout.write(pem); process.stderr.write(pem); };',
      'a.journey.json': journey([{ id: 'a', code: './say.mjs', with: { pem: '${secrets.PEM}' } }]),
    },
    /PASSED/,
  ],
  [
    'a broken config holds',
    {
      'throughline.config.yaml': 'systems: { a: { auth: { basic: { password: "Zq9Wv9 } } } }',
      'a.journey.json': getting('/'),
    },
    /password: "\*+/,
  ],
])('shows no secret that %s', async (_what, files, told) => {
  const { stdout, stderr } = await throughline(['run'], {
    cwd: folderWith(files),
    env: { PEM: 'Zq9Wv9\n'.repeat(900) },
  });
  expect(stdout + stderr).toMatch(told);
  expect(stdout + stderr).not.toContain('Zq9Wv9');
});

it.each([
  [
    'too-many-steps',
    { 'a.journey.json': journey(Array.from({ length: 10_001 }, (_, at) => ({ id: `s${at}`, api: { get: '/' } }))) },
  ],
  [
    'too-many-cases',
    {
      'a.journey.json': journey([{ id: 'a', api: { get: '/' } }], { cases: 'rows.yaml' }),
      'rows.yaml': '- { a: 1, b: 2, c: 3, d: 4 }\n'.repeat(100_001),
    },
  ],
])('refuses %s in a small heap', async (code, files) => {
  const checked = await throughline(['check'], { cwd: folderWith(files), env: SMALL_HEAP });
  expect([checked.code, checked.stdout]).toEqual([2, expect.stringContaining(`[${code}]`)]);
});

it('does not exit with 0 when a report cannot be written', async () => {
  const cwd = folderWith({ 'a.journey.json': getting('/'), taken: '' });
  const { code, stderr } = await throughline(['run', '--reporter', 'junit,html', '--out', 'taken/out'], { cwd });
  expect([code, stderr]).toEqual([3, expect.stringMatching(/^(A report cannot be written: .*\n){2}$/)]);
});

it("reports a suite's other runs when one of them is refused", async () => {
  const ended: any[] = [];
  const run = async ({ header }) => {
    if (header.id === 'b') throw new Refusal('too-many-runs', 'No room.', '');
    return { verdict: { ...header, steps: [] } };
  };
  const runs: any = ['a', 'b', 'c'].map((id) => Object.assign(() => ({ header: { id } }), { plan: {}, setups: [] }));
  const reporter = combineReporters([{ end: (all) => void ended.push(...all) }], expect.fail);
  await expect(execute(runs, { host: { run } as any, reporter, workers: 2 })).rejects.toThrow('No room.');
  expect(ended.map(({ verdict }) => verdict.id)).toEqual(['a', 'c']);
});

it('takes its `start` systems with it when it is killed', async () => {
  const port = await freePort();
  const cwd = folderWith({
    'system.mjs': `import { createServer } from 'node:http'; createServer((_, response) => response.end()).listen(${port}, '127.0.0.1');`,
    'throughline.config.yaml': `{ systems: { own: { url: "http://127.0.0.1:${port}" } }, start: node system.mjs }`,
    'a.journey.yaml': '{ journey: J, steps: [{ id: a, api: { get: / }, needsApproval: true }] }',
  });
  const answers = () => fetch(`http://127.0.0.1:${port}`).then(Boolean, () => false);
  const run = startThroughline(['run'], { cwd });
  await vi.waitFor(async () => expect(await answers()).toBe(true), 60_000);
  await run.stop('SIGKILL');
  await vi.waitFor(async () => expect(await answers()).toBe(false), 60_000);
});

describe.skipIf(process.platform !== 'linux')('with a stored run', async () => {
  const cwd = folderWith({ 'a.journey.json': getting('/', { expect: { status: 201 } }) });
  await throughline(['run'], { cwd });
  const inShell = (line) =>
    spawnSync('bash', ['-c', line, process.execPath, builtEntry('throughline')], { cwd, encoding: 'utf8' });

  it.each(['--help', 'runs', 'show', 'check'])('`%s` says nothing of a closed pipe', (command) => {
    expect(inShell(`set -o pipefail; "$0" "$1" ${command} | true`)).toMatchObject({ status: 0, stderr: '' });
  });

  it('says so when its output has no room', () => {
    expect(inShell('"$0" "$1" show --reporter json > /dev/full')).toMatchObject({
      status: 3,
      stderr: expect.stringMatching(/^error: The output cannot be written: ENOSPC.*\n$/),
    });
  });

  it('`show` reads a data folder that it may not write to', () => {
    const [data, store] = [join(cwd, '.throughline'), join(cwd, '.throughline', 'throughline.db')];
    const before = readFileSync(store);
    execFileSync('chmod', ['-R', 'a-w', data]);
    // Root may write anywhere, until it gives up that right.
    const asUser = process.getuid!() === 0 ? 'setpriv --bounding-set=-dac_override --inh-caps=-dac_override' : '';
    const shown = inShell(`${asUser} "$0" "$1" show`);
    execFileSync('chmod', ['-R', 'u+w', data]);
    expect(shown).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('FAILED') });
    expect(readFileSync(store).equals(before)).toBe(true);
  });
});

it("runs no further case of a command's journey after a cancel that comes during `finally`", async () => {
  const cleaning = new Promise<any>((resolve) => (shop.routes['/tidy'] = (_seen, response) => resolve(response)));
  const more = { inputs: { n: 0 }, cases: [{ n: 1 }, { n: 2 }], finally: [{ id: 'tidy', api: { post: '/tidy' } }] };
  const cwd = folderWith({ 'a.journey.json': journey([{ id: 'a', api: { post: '/charge' } }], more) });
  const hub = await serveHub(['--no-agents'], { cwd });
  const run = startThroughline(['run'], { cwd });
  const response = await cleaning;
  shop.routes['/tidy'] = json({});
  const { runs }: any = await (await fetch(`${hub.url}/api/runs`)).json();
  await fetch(`${hub.url}/api/runs/${runs[0].id}/cancel`, { method: 'POST' });
  response.end();
  expect([(await run.ended).code, shop.requests.filter(({ url }) => url === '/charge').length]).toEqual([3, 1]);
});
