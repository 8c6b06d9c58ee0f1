import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, it } from 'vitest';
import { folderWith, throughline } from '../support/cli.ts';
import { json, recordingServer } from '../support/server.ts';

const seen = new Set();
const site = await recordingServer({
  '/down': json({}, 500),
  '/once': ({ url }) => (seen.has(url) ? json({}) : (seen.add(url), json({}, 503))),
  '/cookie': json({}, 200, { 'set-cookie': 'sid=0123456789abcdef' }),
});
afterAll(site.close);

const getting = (journey, path, more = {}) =>
  JSON.stringify({ journey, ...more, steps: [{ id: 'get', api: { get: path }, expect: { status: 200 } }] });
const project = (journeys, config = '') =>
  folderWith({
    'throughline.config.yaml': `systems: { site: { url: "${site.url}" } }\n${config}`,
    ...Object.fromEntries(Object.entries<string>(journeys).map(([name, text]) => [`${name}.journey.json`, text])),
  });
const rows = (count) => ({ cases: Array.from({ length: count }, (_, n) => ({ n })) });
const read = (cwd, name) => readFileSync(join(cwd, '.throughline/report', name), 'utf8');
const packed = (html, id) =>
  JSON.parse(gunzipSync(Buffer.from(new RegExp(`id="${id}">([^<]+)`).exec(html)![1]!, 'base64')).toString());
const times = (text, part) => text.split(part).length - 1;

async function run(cwd, ...flags) {
  const ended = await throughline(['run', '--reporter', 'json', ...flags], { cwd });
  const report = JSON.parse(ended.stdout || '{}');
  return { ...ended, report, names: report.runs?.map(({ journey }) => journey) };
}
const EVERY = ['--reporter', 'list,junit,markdown,html,github'];

it('chooses by name, file and case, without asking for the secrets of what it leaves out', async () => {
  const cwd = project({
    pay: getting('Pay', '/?${inputs.n}', rows(3)),
    'admin/locked': getting('Locked', '/?${secrets.UNSET}'),
    'shop/browse': getting('Browse', '/'),
  });
  const [named, none, beyond, broken] = await Promise.all([
    run(cwd, '--grep', '^shop/|PAY.*n=1', '--repeat', '2'),
    run(cwd, '--grep', 'refund'),
    run(cwd, '--case', '4'),
    run(cwd, '--grep', 'Pay ['),
  ]);
  expect(named.names).toEqual(['Pay [2: n=1]', 'Pay [2: n=1]', 'Browse', 'Browse']);
  expect(new Set(named.report.runs.map(({ ref }) => ref)).size).toBe(4);
  expect([none.code, none.stderr]).toEqual([2, expect.stringContaining('No run matches --grep refund')]);
  expect([beyond.code, beyond.stderr]).toEqual([2, expect.stringContaining('from 1 to 3')]);
  expect([broken.code, broken.stderr]).toEqual([2, expect.stringContaining('Invalid regular expression')]);
  expect((await run(cwd, '--case', '3')).names).toEqual(['Pay [3: n=2]']);
});

it('runs again what failed or was kept from starting, until it has passed', async () => {
  const cwd = project({
    a: getting('A', '/'),
    b: getting('B', '/${inputs.path}', { cases: [{ path: 'x' }, { path: 'once' }, { path: 'y' }] }),
  });
  expect((await run(cwd, '--last-failed')).stderr).toContain('[no-last-run]');
  expect((await run(cwd, '--max-failures', '1')).code).toBe(1);
  expect(await run(cwd, '--last-failed')).toMatchObject({ code: 0, names: ['B [2: path=once]', 'B [3: path=y]'] });
  expect(await run(cwd, '--last-failed')).toMatchObject({ code: 0, names: [], report: { outcome: 'passed' } });
});

it('reports a pass after a failure as flaky, with the first cause, in every form', async () => {
  const cwd = project({ a: getting('Shaky', '/once?a'), b: getting('Steady', '/') });
  const { code, report, stderr } = await run(cwd, '--retries', '2', ...EVERY);
  const [{ id, retried, flaky, outcome, steps }] = report.runs;
  expect([code, report.outcome, flaky, outcome, steps[0].result.status]).toEqual([0, 'passed', true, 'passed', 200]);
  expect(retried).toMatchObject([{ outcome: 'failed', cause: { kind: 'server-error' } }]);
  expect(stderr).toMatch(/~ FLAKY {2}Shaky.*\n {2}It passed on try 2\. The first, run \w+: .*503/);
  expect(stderr).toContain('2 runs: 1 passed, 1 flaky');
  expect(stderr).toMatch(/::warning .*title=Shaky%3A flaky::.*503/);
  expect(read(cwd, 'junit.xml')).toMatch(
    /tests="2" failures="0".*<flakyFailure message="[^"]*503[^"]*" type="server-error"/s,
  );
  expect(read(cwd, 'summary.md')).toMatch(/\*\*Flaky:\*\* .*503/);
  const html = read(cwd, 'report.html');
  expect(packed(html, 'index').runs[0]).toMatchObject({ id, mark: 'flaky', note: expect.stringContaining('503') });
  expect(packed(html, `run-${retried[0].id}`).verdict.outcome).toBe('failed');
});

it('fails on a flaky run if asked, and on one that never passes', async () => {
  const [flaky, broken] = await Promise.all([
    run(project({ a: getting('A', '/once?b') }), '--retries', '1', '--fail-on-flaky'),
    run(project({ a: getting('A', '/down?retried') }), '--retries', '2', '--reporter', 'list'),
  ]);
  expect([flaky.code, flaky.report.outcome]).toEqual([1, 'failed']);
  expect([broken.code, broken.report.runs.length, broken.report.runs[0].flaky]).toEqual([1, 1, undefined]);
  expect(broken.stderr).toContain('It failed in this way on each of 3 tries.');
  expect(times(broken.stderr, 'Cause:')).toBe(1);
  expect(site.requests.filter(({ url }) => url === '/down?retried')).toHaveLength(3);
});

it('stops at --max-failures, which a quarantined journey does not count toward', async () => {
  const quarantined = getting('Known', '/down', { quarantine: 'Waits for a fix' });
  const cwd = project({ a: quarantined, b: getting('B', '/down?${inputs.n}', rows(5)) });
  const { code, names, report, stderr } = await run(cwd, '--max-failures', '2', ...EVERY);
  const gap = '3 runs were not started, after 2 failures (--max-failures).';
  expect([code, names.length, report.gaps]).toEqual([1, 3, [gap]]);
  for (const text of [stderr, read(cwd, 'junit.xml'), read(cwd, 'summary.md')]) expect(text).toContain(gap);

  const alone = await run(cwd, '--grep', 'Known', ...EVERY);
  expect(alone).toMatchObject({
    code: 0,
    report: { outcome: 'passed', runs: [{ outcome: 'failed', quarantine: 'Waits for a fix' }] },
  });
  expect(alone.stderr).toContain('Quarantined: Waits for a fix');
  expect(alone.stderr).not.toContain('::error');
  expect(read(cwd, 'junit.xml')).toMatch(/failures="0" errors="0".*<skipped message="Quarantined: Waits for a fix">/s);
});

it('tells the cause of 40 failures once, and a security warning once', async () => {
  const journeys = Array.from({ length: 40 }, (_, n) => {
    const steps = [
      { id: 'open', api: { get: '/cookie' } },
      { id: `get${n}`, api: { get: `/down?order=${n}` } },
    ];
    return [`j${n}`, JSON.stringify({ journey: `J${n}`, steps })];
  });
  const cwd = project(Object.fromEntries(journeys));
  const { report, stderr } = await run(cwd, '--workers', '4', ...EVERY);
  const warning = 'is set without HttpOnly';
  expect(report.causes).toMatchObject([{ cause: { kind: 'server-error' }, runs: { length: 40 } }]);
  expect(report.warnings).toContainEqual(
    expect.objectContaining({ message: expect.stringMatching(/HttpOnly.*40 runs/) }),
  );
  const terminal = stderr.replaceAll(/^::.*\n/gm, '');
  expect(times(stderr, '::error')).toBe(1);
  for (const text of [terminal, read(cwd, 'junit.xml'), read(cwd, 'summary.md')])
    expect([times(text, 'Cause:'), times(text, warning)]).toEqual([1, 1]);
  expect(times(stderr, warning)).toBe(2);
  const { causes, warnings } = packed(read(cwd, 'report.html'), 'index');
  expect([causes.length, warnings.filter(({ message }) => message.includes(warning)).length]).toEqual([1, 1]);
});

it('lists each cause, and what is flaky, before the runs that only repeat a cause', async () => {
  const cwd = project({
    a: getting('Known', '/down?${inputs.n}', { ...rows(2), quarantine: 'Waits for a fix' }),
    b: getting('Many', '/down?${inputs.n}', rows(2)),
    c: getting('Shaky', '/once?listed'),
    d: getting('Lone', '/').replace('200', '201'),
  });
  const { stderr } = await run(cwd, '--retries', '1', '--reporter', 'html,list');
  const { runs, causes } = packed(read(cwd, 'report.html'), 'index');
  expect(runs.map(({ journey }) => journey.split(' ')[0]).join()).toBe('Many,Lone,Shaky,Known,Known,Many');
  expect(causes.map(({ title }) => title)).toEqual(['2 quarantined runs have one cause:', '2 runs have one cause:']);
  expect(stderr).toMatch(/The same cause as Known \[1: n=0\].*\n {2}Quarantined: Waits for a fix/);
});

it('tells once of a security problem that fails every run', async () => {
  const cwd = project({ a: getting('A', '/cookie?${inputs.n}', rows(3)) }, 'security: { failOn: low }');
  const { report } = await run(cwd);
  expect(report.causes).toMatchObject([{ cause: { kind: 'insecure' }, runs: { length: 3 } }]);
});

it('merges shards that ran in other folders, and says which are missing, doubled, foreign or cut short', async () => {
  const journeys = {
    a: getting('A', '/?${inputs.n}', rows(2)),
    b: getting('B', '/once?merged'),
    c: getting('C', '/down'),
  };
  const [one, two, cwd] = [project(journeys), project(journeys), project(journeys)];
  const foreign = project({ a: journeys.a });
  await Promise.all(
    [one, two, foreign].map((at, n) => run(at, '--shard', `${Math.min(n + 1, 2)}/2`, '--retries', '1')),
  );
  const stale = join(cwd, 'stale');
  await run(two, '--shard', '2/2', '--build', 'old', '--input', 'n=7', '--out', stale);
  const [first, second, other] = [one, two, foreign].map((at) => join(at, '.throughline/report'));
  const [copy, cut] = [join(cwd, 'copy'), join(cwd, 'cut.jsonl')];
  cpSync(first!, copy, { recursive: true });
  writeFileSync(cut, read(one, 'shard-1-of-2.jsonl').slice(0, -50));
  const merge = (...given) => throughline(['merge', ...given], { cwd });
  const [whole, half, ...refused] = await Promise.all([
    merge(first, second, '--reporter', 'json,junit,html'),
    merge(second),
    merge(first, second, copy),
    merge(first, other),
    merge(first, stale),
    merge(cut),
    merge('a.journey.json'),
    merge('nowhere'),
  ]);
  const { runs } = JSON.parse(whole.stdout);
  expect([whole.code, runs.map(({ journey }) => journey)]).toEqual([1, ['A [1: n=0]', 'A [2: n=1]', 'B', 'C']]);
  expect(runs[2]).toMatchObject({
    flaky: true,
    file: join(cwd, 'b.journey.json'),
    steps: [{ result: { status: 200 } }],
  });
  expect(read(cwd, 'junit.xml')).toContain('<testsuite name="a.journey.json" tests="2"');
  expect(packed(read(cwd, 'report.html'), `run-${runs[2].retried[0].id}`).log.at(-1).outcome).toBe('failed');
  expect([half.code, half.stdout]).toEqual([3, expect.stringContaining('The results of shard 1/2 are missing.')]);
  expect(refused[2].stderr).toContain('they differ in --build and --input.');
  expect(refused.map(({ code, stderr }) => [code, /\[(.*)\]/.exec(stderr)?.[1]])).toEqual(
    ['duplicate-shard', 'mixed-shards', 'mixed-shards', 'bad-shard', 'bad-shard', 'no-shards'].map((code) => [2, code]),
  );
});
