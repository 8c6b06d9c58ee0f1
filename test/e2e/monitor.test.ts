import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith, startThroughline, throughline } from '../support/cli.ts';
import { startEcho } from '../support/echo.ts';

const FILES = {
  // It answers 500 while a file named `fault` exists, and refuses to be asked twice at once.
  'app.mjs': `import { existsSync } from 'node:fs';
let busy = false;
export default (_, response) => {
  if (busy) console.error('OVERLAP');
  busy = true;
  setTimeout(() => { busy = false; response.writeHead(existsSync('fault') ? 500 : 200).end('<!channel>'); }, 80);
};`,
  'a.journey.yaml': '{ journey: Home, systems: { s: { app: ./app.mjs } }, steps: [{ id: home, api: { get: / } }] }',
};

it('tells each webhook once of a fault and once of the recovery, across a restart and beside a second monitor', async () => {
  const [hooks, cwd] = [await startEcho(), folderWith(FILES)];
  const start = () =>
    startThroughline(
      ['monitor', '--every', '20ms', '--webhook', `${hooks.url}/plain`, '--slack', `${hooks.url}/slack`],
      { cwd },
    );
  const threeTimes = (word) => new RegExp(`(${word}[^]*){3}`);
  const first = start();
  await first.printed(threeTimes('PASSED'));
  const second = start();
  await second.printed(/standing by/);
  writeFileSync(join(cwd, 'fault'), '');
  await first.printed(threeTimes('FAILED'));
  expect(second.output.stdout).not.toContain('FAILED');
  expect(await first.stop()).toMatchObject({ code: 0, stderr: '' });
  await second.printed(threeTimes('FAILED'));
  rmSync(join(cwd, 'fault'));
  await second.printed(threeTimes('PASSED'));
  const { stdout, stderr } = await second.stop();

  const posted = (path) => hooks.got.filter(({ url }) => url === path).map(({ body }) => JSON.parse(body));
  expect(posted('/plain')).toMatchObject([
    {
      event: 'failing',
      journey: 'Home',
      cause: { kind: 'server-error' },
      health: { passed: { of: expect.any(Number) } },
    },
    { event: 'recovered', outcome: 'passed' },
  ]);
  expect(posted('/slack').map(({ text }) => text)).toEqual([
    expect.stringMatching(/^❌ Home is failing[^<]*$/),
    expect.stringContaining('has recovered'),
  ]);
  expect(stdout).toMatch(/Home: Pass rate [\d.]+% \(\d+ of \d+; 95% interval [\d.]+–[\d.]+%\) · p50 .* · p95 .* · p99/);
  expect(stderr).toBe('');
});

it.each([
  [[]],
  [['--every', '5']],
  [['--cron', 'often']],
  [['--every', '5m', '--webhook', 'nowhere']],
  [['nope.yaml', '--cron', '0 0 1 1 *']],
])('refuses %j at once', async (args) => {
  expect((await throughline(['monitor', ...args], { cwd: folderWith(FILES) })).code).toBe(2);
});
