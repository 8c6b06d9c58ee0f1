import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'playwright';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderWith, throughline } from '../../support/cli.ts';
import { startRedmine } from './redmine.ts';

const SLOW = { timeout: 600_000 };
let redmine: Awaited<ReturnType<typeof startRedmine>>;
beforeAll(async () => void (redmine = await startRedmine({ dir: folderWith() })));
afterAll(() => redmine?.close());

const config = (more = '') => `systems: { redmine: { url: "\${env.REDMINE_URL}", wait: 15s, ${more} } }\n`;
const signIn = (actor) => `
  - id: ${actor}
    actor: ${actor.replace('developer', 'user')}
    web:
      - goto: /login
      - fill: { label: Login, value: ${actor} }
      - fill: { label: Password, value: "\${secrets.REDMINE_PASSWORD}" }
      - click: { role: button, name: Login }
      - see: Logged in as ${actor}`;
const BOTH_WAYS = `journey: Still signed in
steps:
  - { id: page, web: [{ goto: /my/page }, { see: Logged in as developer }] }
  - { id: account, api: { get: /my/account }, expect: { status: 200, body: { $contains: developer@example.test } } }`;
const signIns = () => readFileSync(redmine.log, 'utf8').split('Started POST "/login"').length - 1;

async function run(cwd, ...flags) {
  const ended = await throughline(['run', '--reporter', 'json,list', ...flags], { cwd, env: redmine.env });
  const data = join(cwd, '.throughline');
  const stored = readdirSync(data)
    .filter((name) => name.includes('.db'))
    .map((name) => readFileSync(join(data, name), 'latin1'));
  return { ...ended, ...JSON.parse(ended.stdout), kept: [ended.stdout, ended.stderr, ...stored].join() };
}

test('one sign-in for each actor serves pages, forms and API steps, side by side', SLOW, async () => {
  const cwd = folderWith({
    'throughline.config.yaml': `${config()}setup: team.yaml`,
    'team.yaml': `journey: The team signs in
steps:${signIn('developer')}${signIn('manager')}
  - { id: key, web: [{ goto: /my/api_key }, { read: { css: "#content pre", as: apiKey } }] }
outputs: { apiKey: "\${key.apiKey}" }
finally: [{ id: out, web: [{ goto: /my/page }, { click: Sign out }, { see: Sign in }] }]`,
    'both.journey.yaml': BOTH_WAYS,
    'note.journey.yaml': `journey: A note
cases: [{ issue: 1 }, { issue: 2 }]
steps:
  - id: write
    web:
      - goto: /issues/\${inputs.issue}/edit
      - fill: { id: issue_notes, value: "Seen, \${run.ref}" }
      - click: { role: button, name: Submit }
      - see: Successful update
  - id: read
    actor: manager
    web: [{ goto: "/issues/\${inputs.issue}" }, { see: Logged in as manager }, { see: "Seen, \${run.ref}" }]
  - id: rest
    api: { get: "/issues/\${inputs.issue}.json?include=journals", headers: { x-redmine-api-key: "\${setup.apiKey}" } }
    assert: result.body.issue.journals.exists(one, one.notes == 'Seen, ' + run.ref)`,
  });
  const before = signIns();
  const { code, stderr, runs, kept } = await run(cwd, '--workers', '2');
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect([runs.length, signIns() - before]).toEqual([3, 2]);
  expect(kept).not.toContain(redmine.env.REDMINE_PASSWORD);
});

test('a run that signs out ends the session for the others, which is told once', SLOW, async () => {
  const cwd = folderWith({
    'throughline.config.yaml': `${config()}setup: in.yaml`,
    'in.yaml': `journey: In\nsteps:${signIn('developer')}`,
    'a.journey.yaml':
      '{ journey: Leaves, steps: [{ id: out, web: [{ goto: /my/page }, { click: Sign out }, { see: Sign in }] }] }',
    'b.journey.yaml': BOTH_WAYS.replace('as developer }', 'as developer, timeout: 1s }'),
    'c.journey.yaml': BOTH_WAYS.replace(/.*id: page.*\n/, ''),
  });
  const { runs, causes } = await run(cwd);
  expect(runs.map(({ outcome }) => outcome)).toEqual(['passed', 'failed', 'failed']);
  expect(causes).toMatchObject([
    { cause: { kind: 'auth', source: 'environment', sharedSession: 'setup' }, runs: { length: 2 } },
  ]);
});

test('a session that Playwright saved serves pages and API steps, and is kept out of the evidence', SLOW, async () => {
  const cwd = folderWith({
    'throughline.config.yaml': config('storageState: state.json'),
    'both.journey.yaml': BOTH_WAYS,
  });
  const visitor = await request.newContext({ baseURL: redmine.url });
  const [, token = ''] = /name="authenticity_token" value="([^"]+)"/.exec(await (await visitor.get('/login')).text())!;
  const form = { username: 'developer', password: redmine.env.REDMINE_PASSWORD, authenticity_token: token };
  await visitor.post('/login', { form });
  const { cookies } = await visitor.storageState({ path: join(cwd, 'state.json') });
  await visitor.dispose();
  const { code, stderr, kept } = await run(cwd);
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect(kept).not.toContain(cookies[0]!.value);
});
