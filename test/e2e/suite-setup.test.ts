import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { builtEntry } from '../../shared/package.ts';
import { folderWith, serveHub, startThroughline, throughline } from '../support/cli.ts';
import { overStdio } from '../support/mcp.ts';
import { startMembers } from '../support/members.ts';
import { json } from '../support/server.ts';

const me = (name, more = '') =>
  `journey: ${name}\n${more}\nsteps:\n  - { id: me, api: { get: "/me?of=\${setup.member}" }, expect: { status: 200 } }\n`;
const THREE = 'cases: [{ n: 1 }, { n: 2 }, { n: 3 }]';
const FORGETS = `${me('Forgets', THREE)}  - { id: forget, api: { get: /forget } }
  - { id: again, api: { get: /me }, expect: { status: 401 } }`;

it.each(['here', 'on a shared hub'])('signs in once %s, gives each run its own copy, and hides it', async (where) => {
  const site = await startMembers();
  const cwd = folderWith({
    ...site.files,
    'a.journey.yaml': FORGETS,
    'b.journey.yaml': `${me('Stays', THREE)}  - { id: other, actor: stranger, api: { get: /me }, expect: { status: 401 } }`,
    'c.journey.yaml': '{ journey: Out, setup: false, steps: [{ id: me, api: { get: /me }, expect: { status: 401 } }] }',
  });
  const hub = where === 'here' ? [] : ['--hub', (await serveHub([], { cwd })).url];
  const { code, stdout, stderr } = await throughline(['run', '--workers', '2', '--reporter', 'json,list', ...hub], {
    cwd,
  });
  const { runs, setup } = JSON.parse(stdout);
  expect([code, runs.length, setup.map(({ outcome }) => outcome)]).toEqual([0, 7, ['passed']]);
  expect(stderr).toContain('7 runs: 7 passed');
  expect(site.paths().filter((path) => path.startsWith('/log'))).toEqual(['/login', '/logout']);
  expect(site.paths().at(-1)).toBe('/logout');
  expect(runs[0].steps[0].result.body).toEqual({ said: '[cookie:sid@user] [token:token@user]', asked: '/me?of=7002' });
  const data = join(cwd, '.throughline');
  const stored = readdirSync(data).map((name) => readFileSync(join(data, name), 'latin1'));
  for (const secret of [...site.issued, 'open-sesame'])
    expect([stdout, stderr, ...stored].join()).not.toContain(secret);
});

it('makes one failure of a setup that fails, and runs what does not need it', async () => {
  const site = await startMembers();
  const cwd = folderWith({
    ...site.files,
    'a.journey.yaml': me('Needs it', THREE),
    'b.journey.yaml': '{ journey: Out, setup: false, steps: [{ id: a, api: { get: / } }] }',
  });
  const { code, stdout } = await throughline(['run', '--reporter', 'json,junit'], {
    cwd,
    env: { PASSWORD: 'mistaken' },
  });
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      gaps: ['3 runs were not started, since the setup did not pass.'],
      runs: [{ cause: { kind: 'setup', because: 'auth', step: 'login' } }, { journey: 'Out', outcome: 'passed' }],
    },
  ]);
  expect(readFileSync(join(cwd, '.throughline/report/junit.xml'), 'utf8').match(/<failure/g)).toHaveLength(1);
  expect((await throughline(['run', '--last-failed'], { cwd })).stdout).toContain('3 runs: 3 passed');
});

it('says once that the shared session has ended, when a run has signed out', async () => {
  const site = await startMembers({ '/a': () => json({}), '/b': () => json({}), '/theirs': () => json({}, 403) });
  site.routes['/account'] = [302, { location: '/sign-in' }, ''];
  site.routes['/sign-in'] = [200, { 'content-type': 'text/html' }, '<input type="password">'];
  const steps = (...calls) =>
    JSON.stringify({ journey: 'J', steps: calls.map((call, n) => ({ id: `s${n}`, api: call })) });
  const cwd = folderWith({
    ...site.files,
    '0.journey.json': steps({ get: '/account' }),
    '1.journey.json': steps({ get: '/theirs' }),
    '2.journey.json': steps({ post: '/logout' }, { get: '/me' }),
    '3.journey.json': steps({ get: '/a' }),
    '4.journey.json': steps({ get: '/b' }, { get: '/me' }),
  });
  const { runs, causes } = JSON.parse((await throughline(['run', '--reporter', 'json'], { cwd })).stdout);
  expect(runs.at(-5).outcome).toBe('passed');
  expect(runs.at(-5).findings).toContainEqual(expect.objectContaining({ kind: 'signed-out', step: 's0' }));
  // Of those that fail, the first lacks a right, and the second has ended the session itself.
  expect(runs.slice(-4).map(({ cause }) => cause.sharedSession)).toEqual([undefined, undefined, 'setup', 'setup']);
  expect(causes).toMatchObject([
    { cause: { confidence: 'likely', message: expect.stringContaining('`setup: false`') }, runs: { length: 2 } },
  ]);
});

it("sends a saved session's cookies as a browser would, and says when the server no longer takes them", async () => {
  const site = await startMembers();
  const cookies = ['Zoë', 'Київ'].map((value, n) => ({ name: `c${n}`, value, domain: '127.0.0.1' }));
  const cwd = folderWith({
    'throughline.config.yaml': `systems: { site: { url: "${site.url}", storageState: state.json } }`,
    'state.json': JSON.stringify({ cookies }),
    'a.journey.yaml': '{ journey: A, steps: [{ id: me, api: { get: /me } }] }',
  });
  expect((await throughline(['run'], { cwd })).stdout).toMatch(/given by its `storageState`.*save it again/);
  expect(Buffer.from(site.last().headers.cookie, 'latin1').toString()).toBe('c0=Zoë; c1=Київ');
});

it('gives one run and its setup each security warning once, and does not ask what confirms the sign-in', async () => {
  const site = await startMembers();
  site.routes['/me'] = site.routes['/logout'] = json({}, 200, { 'set-cookie': 'auth=0123456789abcdef' });
  const cwd = folderWith({ ...site.files, 'a.journey.yaml': me('One') });
  const { stdout } = await throughline(['run'], { cwd });
  expect(stdout.match(/without HttpOnly/g)).toHaveLength(1);
  expect(stdout).not.toContain('unverified');
});

it('cleans up last and in reverse, after Ctrl-C and after --max-failures', async () => {
  const site = await startMembers({
    '/hang': () => {},
    '/tidy': () => json({}),
    '/seed': () => json({}),
    '/unseed': () => json({}),
  });
  const cwd = folderWith({
    ...site.files,
    'throughline.config.yaml': site.files['throughline.config.yaml'].replace(/setup: (.*)/, 'setup: [$1, seed.yaml]'),
    'seed.yaml':
      '{ journey: Seed, steps: [{ id: a, api: { post: "/seed?${setup.member}" } }], finally: [{ id: b, api: { post: /unseed } }] }',
    'hang.journey.yaml': `${THREE}\njourney: Hang\nsteps: [{ id: a, api: { get: /hang }, timeout: "1m" }]\nfinally: [{ id: b, api: { post: /tidy } }]`,
    'fail.journey.yaml': me('Fail', THREE).replace('200', '418'),
  });
  const hanging = startThroughline(['run', '--grep', 'hang'], { cwd });
  await expect.poll(site.paths, { timeout: 30_000 }).toContain('/hang');
  hanging.pressCtrlC();
  expect((await hanging.ended).code).toBe(3);
  expect(site.paths()).toEqual(['/login', '/seed', '/hang', '/tidy', '/unseed', '/logout']);
  site.requests.length = 0;
  expect((await throughline(['run', '--max-failures', '1'], { cwd })).code).toBe(1);
  expect(site.paths()).toEqual(['/login', '/seed', '/me', '/unseed', '/logout']);
});

it("serves the library and MCP's run_journey, but not a client's own journey", async () => {
  const site = await startMembers();
  const cwd = folderWith({ ...site.files, 'a.journey.yaml': me('One'), 'b.journey.yaml': me('Three', THREE) });
  const { runJourney } = await import(builtEntry('index'));
  const { outcome, runs } = await runJourney(join(cwd, 'b.journey.yaml'), { data: folderWith() });
  expect([outcome, runs.length]).toEqual(['passed', 3]);
  const three = ['/login', '/me', '/me', '/me', '/logout'];
  const { call, run } = await overStdio(cwd);
  const first = await call('run_journey', { path: 'a.journey.yaml', requestId: 'r' });
  expect(await call('run_journey', { path: 'a.journey.yaml', requestId: 'r' })).toMatchObject({
    outcome: 'passed',
    id: first.id,
  });
  expect(await call('run_journey', { path: 'b.journey.yaml' })).toMatchObject({ cases: { passed: 3 } });
  expect((await run([{ id: 'a', api: { get: '/me' }, expect: { status: 401 } }])).outcome).toBe('passed');
  expect(site.paths()).toEqual([...three, '/login', '/me', '/logout', ...three, '/me']);
});

it('serves learn, which pins nothing that the setup makes, and resilience', async () => {
  const site = await startMembers();
  const cwd = folderWith({ ...site.files, 'a.journey.yaml': me('One') });
  const learned = await throughline(['learn', 'a.journey.yaml', '--runs', '2', '--write'], { cwd });
  expect([learned.code, readFileSync(join(cwd, 'a.journey.yaml'), 'utf8')]).toEqual([
    0,
    expect.not.stringMatching(/700\d/),
  ]);
  site.requests.length = 0;
  const { stderr } = await throughline(['resilience', 'a.journey.yaml', '--max-trials', '1'], { cwd });
  expect(stderr).toContain('1/1');
  expect(site.paths().join()).toMatch(/^\/login(,\/me)+,\/logout$/);
});

it('is kept through a pause of the debugger', async () => {
  const site = await startMembers();
  const cwd = folderWith({ ...site.files, 'a.journey.yaml': me('One').replace('200', '418') });
  const run = startThroughline(['run', '--debug'], { cwd });
  run.child.stdin.end('try api: { get: "/me?tried=${setup.member}" }\nquit\n');
  await run.ended;
  expect(site.requests.map(({ url }) => url)).toEqual(['/login', '/me?of=7002', '/me?tried=7002', '/logout']);
  expect(site.requests[2].headers.cookie).toContain(site.issued[0]);
});
