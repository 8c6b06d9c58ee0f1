import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { request } from 'playwright';
import { expect, it, onTestFinished, type TestContext } from 'vitest';
import { startShop } from '../../journeys/shop/shop.ts';
import { packageRoot } from '../../shared/package.ts';
import { folderWith, serveHub, startThroughline, throughline } from '../support/cli.ts';
import { startForTest } from '../support/journeys.ts';
import { startMembers } from '../support/members.ts';
import { IS_THOROUGH } from '../support/scale.ts';
import { json, recordingServer } from '../support/server.ts';
import { startPostgres } from './support/databases.ts';

const SLOW = { timeout: 600_000 };

const generated = (count, path) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `area${n % 7}/j${n}.journey.yaml`,
      `journey: Journey ${n}\nsteps:\n  - { id: get, api: { get: "${path}?n=${n}&of=\${setup.member}" }, expect: { status: 200 } }`,
    ]),
  );

it('runs 500 journeys in four shards, with one sign-in each, to one report', SLOW, async () => {
  const site = await startMembers();
  const [files, results] = [{ ...site.files, ...generated(500, '/me') }, folderWith()];
  const shards = await Promise.all(
    ['C', 'sv_SE.UTF-8', 'tr_TR.UTF-8', 'ja_JP.UTF-8'].map((LC_ALL, at) =>
      throughline(['run', '--shard', `${at + 1}/4`, '--workers', '2', '--out', join(results, `${at}`)], {
        cwd: folderWith(files),
        env: { LC_ALL },
      }),
    ),
  );
  for (const { code, stdout } of shards)
    expect([code, stdout]).toEqual([0, expect.stringContaining('125 runs: 125 passed')]);
  const count = (path) => site.paths().filter((one) => one === path).length;
  expect(['/login', '/me', '/logout'].map(count)).toEqual([4, 500, 4]);

  const cwd = folderWith();
  const merged = await throughline(['merge', results, '--reporter', 'json,list,junit,html,markdown', '--out', '.'], {
    cwd,
  });
  const { outcome, runs, setup } = JSON.parse(merged.stdout);
  expect([merged.code, outcome, setup.length, new Set(runs.map(({ journey }) => journey)).size]).toEqual([
    0,
    'passed',
    4,
    500,
  ]);
  expect(merged.stderr).toContain('500 runs: 500 passed');
  expect(readFileSync(join(cwd, 'junit.xml'), 'utf8')).toContain('tests="500" failures="0" errors="0"');
  expect(readFileSync(join(cwd, 'report.html'), 'utf8').match(/id="run-/g)).toHaveLength(504);
  const kept = readFileSync(join(results, '0/shard-1-of-4.jsonl'), 'utf8') + merged.stdout;
  for (const secret of site.issued) expect(kept).not.toContain(secret);
});

it.runIf(IS_THOROUGH)('keeps a few kilobytes for a run that has ended, however much it was sent', SLOW, async () => {
  // Over fewer runs, what warming up adds to the heap comes close to the limit.
  const [early, late] = [400, 1000];
  const lines = Array.from({ length: 500 }, (_, n) => `Line ${n} of an order, which takes up some room.`);
  let served = 0;
  const site = await startMembers({
    '/order': (_seen, _sid, response) => {
      const [status, headers, body] = json({ lines, served: ++served }) as any;
      const answer = () => response.writeHead(status, headers).end(body);
      if (served !== early && served !== late) return void answer();
      run.child.kill('SIGUSR2');
      void run.printed(served === early ? /heap \d+\n/ : /heap.*heap \d+\n/s).then(answer);
    },
  });
  const probe = "process.on('SIGUSR2', () => { gc(); gc(); console.error('heap', process.memoryUsage().heapUsed); });";
  const cwd = folderWith({ ...site.files, ...generated(100, '/order'), 'probe.cjs': probe });
  const run = startThroughline(['run', '--repeat', '10', '--reporter', 'junit'], {
    cwd,
    env: { NODE_OPTIONS: `--expose-gc --require ${join(cwd, 'probe.cjs')}` },
  });
  const { code, stderr } = await run.ended;
  const [before, after] = [...stderr.matchAll(/heap (\d+)/g)].map(([, bytes]) => Number(bytes));
  const perRun = (after! - before!) / (late - early);
  console.log(`Heap: ${before} bytes after ${early} runs, and ${Math.round(perRun)} more for each further one.`);
  expect(code).toBe(0);
  // Each answer is 24 kB.
  expect(perRun).toBeLessThan(6000);
});

/** A site that counts how many runs are within each room at once. */
async function startRooms({ expect, onTestFinished }: TestContext) {
  const inside = { x: 0, y: 0 };
  const most = { x: 0, y: 0 };
  const move =
    (by) =>
    ({ text }) => {
      for (const room of JSON.parse(text)) most[room] = Math.max(most[room], (inside[room] += by));
      return json({});
    };
  const site = await recordingServer({
    '/enter': move(1),
    '/leave': move(-1),
    '/stay': (_, response) => void setTimeout(() => response.end(), 30),
    '/hang': () => {},
  });
  onTestFinished(site.close);
  const visit = (rooms, stay = '/stay') => `journey: In ${rooms}
locks: [${rooms}]
steps: [{ id: enter, api: { post: /enter, json: [${rooms}] } }, { id: stay, api: { get: ${stay} }, timeout: 5m }]
finally: [{ id: leave, api: { post: /leave, json: [${rooms}] } }]`;
  const cwd = folderWith({
    'throughline.config.yaml': `systems: { site: { url: "${site.url}" } }`,
    ...Object.fromEntries(['x', 'y', 'x, y', 'y, x'].map((rooms, n) => [`${n}.journey.yaml`, visit(rooms)])),
    'hang.yaml': visit('x', '/hang'),
  });
  const hangs = () => expect.poll(() => site.last()?.url, { timeout: 60_000 }).toBe('/hang');
  return { site, cwd, most, hangs };
}

/** The flags by which hubs share a store. For SQLite, their one data folder does. */
async function storeFlags(engine, { onTestFinished }: TestContext) {
  if (!engine.endsWith('PostgreSQL')) return [];
  const database = await startPostgres();
  onTestFinished(database.stop);
  return ['--store', database.url];
}

async function twoHubs(cwd, engine, context: TestContext) {
  const flags = await storeFlags(engine, context);
  return Promise.all([0, 1].map(() => serveHub(flags, { cwd })));
}

// These mostly wait, for a lock or for a lease to lapse, so they run side by side.
it.concurrent.for(['commands on one data folder', 'hubs on one SQLite', 'hubs on one PostgreSQL'])(
  'keeps runs with a lock apart, in two %s',
  SLOW,
  async (where, context) => {
    const { site, cwd, most } = await startRooms(context);
    const hubs = where.startsWith('hubs') ? await twoHubs(cwd, where, context) : [];
    const ended = await Promise.all(
      [0, 1].map((at) =>
        throughline(
          [
            'run',
            '--repeat',
            '10',
            '--workers',
            '4',
            '--shard',
            `${at + 1}/2`,
            ...(hubs[at] ? ['--hub', hubs[at].url] : []),
          ],
          { cwd },
        ),
      ),
    );
    expect([ended.map(({ code }) => code), site.requests.length, most]).toEqual([[0, 0], 120, { x: 1, y: 1 }]);
    await Promise.all(hubs.map((hub) => hub.stop()));
  },
);

it.concurrent('frees the lock of a command that is killed', SLOW, async (context) => {
  const { cwd, hangs } = await startRooms(context);
  const holder = startThroughline(['run', 'hang.yaml'], { cwd });
  await hangs();
  const waiter = startThroughline(['run', '0.journey.yaml'], { cwd });
  await context.expect
    .poll(async () => (await throughline(['show'], { cwd })).stdout, { timeout: 60_000 })
    .toContain('Waiting for the lock x');
  await holder.stop('SIGKILL');
  expect((await waiter.ended).code).toBe(0);
});

it.concurrent.for(['SQLite', 'PostgreSQL'])(
  'frees the lock of a killed hub on %s, once the other has finished its run',
  SLOW,
  async (engine, context) => {
    const { site, cwd, most, hangs } = await startRooms(context);
    const flags = await storeFlags(engine, context);
    const first = await serveHub(flags, { cwd });
    const holder = startThroughline(['run', 'hang.yaml', '--hub', first.url], { cwd });
    await hangs();
    const second = await serveHub(flags, { cwd });
    const waiter = startThroughline(['run', '0.journey.yaml', '--hub', second.url], { cwd });
    site.routes['/hang'] = json({});
    await Promise.all([first.stop('SIGKILL'), holder.stop('SIGKILL')]);
    expect([(await waiter.ended).code, most.x]).toEqual([0, 1]);
    await second.stop();
  },
);

it("runs the docs' suite, with each of their commands", SLOW, async () => {
  const page = readFileSync(join(packageRoot, 'docs/suites.md'), 'utf8');
  const cwd = folderWith(
    Object.fromEntries([...page.matchAll(/```yaml\n# (\S+)\n(.*?)```/gs)].map(([, name, text]) => [name, text])),
  );
  const { env } = await startForTest(startShop);
  // Playwright's own session, saved by Playwright.
  const visitor = await request.newContext({ baseURL: env.SHOP_URL });
  await visitor.post('/api/login', { data: { user: 'buyer', password: env.SHOP_PASSWORD } });
  mkdirSync(join(cwd, '.auth'));
  await visitor.storageState({ path: join(cwd, '.auth/shop.json') });
  await visitor.dispose();
  const commands = [...page.matchAll(/^throughline ([^#\n]+)/gm)].map(([, line]) =>
    line!.replaceAll('"', '').trim().split(/ +/),
  );
  let printed = '';
  for (const command of commands) {
    const { code, stdout, stderr } = await throughline(command, { cwd, env });
    expect({ command, code, stdout, stderr }).toMatchObject({ code: 0 });
    expect(stdout).not.toMatch(/FAILED|INCONCLUSIVE/);
    printed = stdout;
  }
  expect(printed).toContain('5 runs: 5 passed');
  const alone = await throughline(
    ['run', 'saved.journey.yaml', '--config', folderWith({ 'none.yaml': '' }) + '/none.yaml'],
    { cwd, env },
  );
  expect(alone.code).toBe(0);
});

it(
  "hands a browser's storage to the browser and the phone, and takes no run's rows or log lines for the setup's",
  SLOW,
  async () => {
    const cwd = folderWith({ 'app.log': '' });
    const database = new Database(join(cwd, 'app.db'));
    database.exec('create table visits (id integer primary key, what text)');
    const html = (script) => [
      200,
      { 'content-type': 'text/html' },
      `<title>App</title><p id="p"></p><script>${script}</script>`,
    ];
    const site = await recordingServer({
      '/in': html("localStorage.who = 'Ada'; sessionStorage.tab = 'one'; p.textContent = 'In'"),
      '/who': html("p.textContent = `Is ${localStorage.who} in ${sessionStorage.tab}`; localStorage.who = 'spoiled'"),
      '/write': ({ text }) => {
        database.prepare('insert into visits (what) values (?)').run(text);
        writeFileSync(join(cwd, 'app.log'), `Stored ${text}\n`, { flag: 'a' });
        return json({});
      },
    });
    onTestFinished(() => void (site.close(), database.close()));
    const write = (id) => `{ id: ${id}, api: { post: /write, json: ${id} }, wrote: { visits: { inserted: 1 } } }`;
    const look = (layer) => `{ id: look, ${layer}: [{ goto: /who }, { see: Is Ada in one }] }`;
    const files = {
      'throughline.config.yaml': `{ setup: in.yaml, systems: { app: { url: "${site.url}", logs: app.log }, db: { database: "sqlite:app.db", footprint: true } } }`,
      'in.yaml': `{ journey: In, steps: [{ id: enter, web: [{ goto: /in }, { see: In }] }, ${write('seed')}], finally: [${look('web')}, ${write('tidy')}] }`,
      'a.journey.yaml': `{ journey: Desk, steps: [${look('web')}, ${write('desk')}] }`,
      'b.journey.yaml': `{ journey: Phone, steps: [${look('mobile')}, ${write('phone')}] }`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const { code, stdout, stderr } = await throughline(['run', '--reporter', 'json,list'], { cwd });
    expect({ code, stderr }).toMatchObject({ code: 0 });
    const { setup, runs } = JSON.parse(stdout);
    const rowsOf = ({ steps }) =>
      steps.flatMap(({ footprint = [] }) => footprint.map(({ after }: any) => JSON.parse(after.what)));
    expect([...setup, ...runs].map(rowsOf)).toEqual([['seed', 'tidy'], ['desk'], ['phone']]);
    expect(stderr).not.toContain('footprint-left-out');
    for (const [{ id }, step] of [
      [runs[0], 'desk'],
      [setup[0], 'tidy'],
    ])
      expect((await throughline(['show', id, '--step', step], { cwd })).stdout).toContain(`Stored "${step}"`);
  },
);
