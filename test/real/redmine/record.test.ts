import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Application } from '../../../bench/causes/applications/application.ts';
import { redmine } from '../../../bench/causes/applications/redmine.ts';
import { trigger } from '../../../bench/causes/planting/fault.ts';
import { folderWith, throughline } from '../../support/cli.ts';
import { record } from '../../support/person.ts';
import { atScale, IS_THOROUGH } from '../../support/scale.ts';
import { reportIssue } from './recorded.ts';

const REPEATS = atScale({ quick: 2, full: 20 });
const FILE = 'report-an-issue.journey.yaml';
const cwd = folderWith({
  'throughline.config.yaml': `systems:
  redmine: { url: "\${env.REDMINE_URL}", wait: 15s }
  tracker: { database: "\${env.REDMINE_DATABASE}", footprint: true }`,
});
const read = (name) => readFileSync(join(cwd, name), 'utf8');
let application: Application;
let env: Record<string, string>;

async function setUp() {
  application = await redmine(folderWith());
  // The recording is the only one to say what the password is.
  const { REDMINE_PASSWORD: _, ...rest } = application.env;
  env = rest;
}
beforeAll(setUp);
afterAll(() => application?.close());

test('creating an issue is recorded as a journey that replays', { timeout: 600_000 }, async () => {
  const password = application.env.REDMINE_PASSWORD!;
  const { code, stdout, stderr } = await record(['--out', FILE], { cwd, env }, (person) =>
    reportIssue(person, password),
  );
  const journey = read(FILE);
  expect(code, journey + stdout + stderr).toBe(0);
  expect(journey).toContain('- fill: { label: Subject, value: "Gift card is refused ${run.ref}" }');
  expect(journey).toContain('- select: { label: Priority, value: High }');
  expect(journey).toContain("${extract(create_issue.url, '/issues/([0-9]+)')}");
  expect(journey + stdout).not.toContain(password);
  expect(read('.env')).toBe(`REDMINE_PASSWORD=${password}\n`);
  expect(await application.hasRows("select 1 from issues where subject like 'Gift card is refused T%'")).toBe(true);
  expect(await throughline(['check', '--strict', FILE], { cwd, env })).toMatchObject({ code: 0 });
});

test(
  `\`learn\` makes it check the database, and it passes ${REPEATS} times in a row`,
  { timeout: 900_000 },
  async () => {
    const learned = await throughline(['learn', FILE, '--write'], { cwd, env });
    expect(learned.code, learned.stderr).toBe(0);
    const files = [read(FILE), read('report-an-issue.baseline.json')];
    expect(files[0]).toMatch(/issues:\s+inserted:[^$]*subject: "Gift card is refused \$\{run.ref\}"/);
    expect(files.join()).not.toContain(application.env.REDMINE_PASSWORD);
    const { code, stdout } = await throughline(['run', '--strict', FILE, '--repeat', `${REPEATS}`, '--workers', '1'], {
      cwd,
      env,
    });
    expect([code, stdout]).toEqual([0, expect.stringContaining(`${REPEATS} runs: ${REPEATS} passed`)]);
    if (!IS_THOROUGH) return;
    await throughline(['learn', FILE, '--write', '--runs', '2'], { cwd, env });
    expect([read(FILE), read('report-an-issue.baseline.json')]).toEqual(files);
  },
);

test(
  'on a fresh set-up with no history, it passes, and locates a fault in stored data',
  { timeout: 600_000 },
  async () => {
    await application.close();
    await setUp();
    const run = async () => {
      const { stdout } = await throughline(['run', FILE, '--data', folderWith(), '--reporter', 'json'], { cwd, env });
      return JSON.parse(stdout).runs[0];
    };
    const fresh = await run();
    expect(fresh.outcome, fresh.summary).toBe('passed');
    expect(fresh.findings.filter(({ kind }) => kind === 'unexpected-effect')).toEqual([]);
    await application.plant({ sql: trigger('before insert on issues', 'new.estimated_hours := 6; return new;') });
    expect((await run()).cause.location).toMatchObject({ table: 'issues', column: 'estimated_hours' });
  },
);
