import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderWith } from '../../support/cli.ts';
import { json, recordingServer } from '../../support/server.ts';
import { clientIn } from './client.ts';

const SECRET = 'Correct-Horse-9';
const secret = '${secrets.PASSWORD}';
const login = { id: 'login', system: 'shop', api: { post: '/echo', json: { word: secret } } };
const onShop = (api) => ({ id: 'a', system: 'shop', api });
const source = 'journey: Mine\nsteps: [{ id: a, system: shop, api: { get: / } }]\n';
let shop, other, cdn, stranger, root, folder, mcp;

beforeAll(async () => {
  [other, cdn, stranger] = [await recordingServer(), await recordingServer(), await recordingServer()];
  shop = await recordingServer({
    '/echo': ({ text }) => json(text),
    '/kept': json({ word: SECRET }),
    '/away': [307, { location: stranger.url }],
    '/to-cdn': [307, { location: cdn.url }],
  });
  root = folderWith({
    'outside.journey.yaml': 'private: words',
    'project/.env': `PASSWORD=${SECRET}\nUNGRANTED=nobody-knows`,
    'project/throughline.config.yaml': `
      systems:
        shop: { url: "${shop.url}", origins: ["${cdn.url}"], auth: { bearer: literal-token } }
        other: { url: "${other.url}" }
        steered: { url: "\${inputs.url}" }
      secrets: { PASSWORD: [shop] }`,
    'project/code.mjs': "import fs from 'node:fs'; fs.writeFileSync(new URL('ran', import.meta.url), '')",
    'project/theirs.journey.yaml': `
      journey: Theirs
      inputs: { path: /, file: code.mjs }
      steps: [{ id: a, system: shop, api: { post: "\${inputs.path}", body: { file: "\${inputs.file}" } } }]`,
    'project/based.journey.yaml': 'journey: B\ninputs: { url: }\nsteps: [{ id: a, system: steered, api: { get: / } }]',
  });
  folder = join(root, 'project');
  symlinkSync(root, join(folder, 'up'));
  symlinkSync(join(root, 'absent.yaml'), join(folder, 'dangling.journey.yaml'));
  mcp = await clientIn(folder);
});
afterAll(() => [shop, other, cdn, stranger].forEach((server) => server.close()));

test('reaches no unconfigured origin: outright, by a redirect, in a step, or once saved', async () => {
  for (const get of [stranger.url, '/away']) {
    expect((await mcp.run([onShop({ get })])).steps[0].message).toContain('may not reach');
    expect((await mcp.call('run_step', { step: onShop({ get }) })).step.message).toContain('may not reach');
  }
  const text = JSON.stringify({ journey: 'J', confined: false, steps: [onShop({ get: stranger.url })] });
  await mcp.call('save_journey', { path: 'saved.journey.json', source: text });
  expect(await mcp.call('run_journey', { path: 'saved.journey.json' })).toMatchObject({ outcome: 'failed' });
  expect(stranger.requests).toEqual([]);
});

test.each([
  ['break a call between services', [{ ...onShop({ get: '/' }), fault: { kind: 'delay', proxy: 'books' } }], {}],
  ['start a rival', [{ ...onShop({ post: '/' }), fault: 'rivals' }], {}],
  [
    'hold a call between services',
    [{ ...onShop({ post: '/' }), fault: { kind: 'reordered', with: { proxy: 'books', call: 'POST /a' } } }],
    {},
  ],
  ['change an answer', [{ ...onShop({ get: '/' }), fault: { kind: 'field-changed', field: 'word' } }], {}],
  ['add a system', [onShop({ get: '/' })], { systems: { shop: { mcp: { command: 'node' } } } }],
  ['steer a system', [{ id: 'a', system: 'steered', api: { get: '/' } }], { inputs: { url: 'x' } }],
  ['run code', [{ id: 'a', code: './code.mjs#default' }]],
  ['use code', [{ id: 'a', use: './code.mjs' }]],
  ['take cases from code', [onShop({ get: '/' })], { cases: './code.mjs' }],
  ['read the environment', [onShop({ get: '/${env.HOME}' })]],
  ['use a file outside', [{ id: 'a', use: '../outside.journey.yaml' }]],
  ['use a file through a link', [{ id: 'a', use: 'up/outside.journey.yaml' }]],
  ['read the config', [onShop({ get: '/' })], { cases: 'throughline.config.yaml' }],
  ['use an ungranted secret', [onShop({ post: '/', json: '${secrets.UNGRANTED}' })]],
  ['send a secret to another system', [{ ...login, system: 'other' }]],
  ['hand a secret to an outside agent', [{ id: 'a', system: 'shop', 'x-mine': secret }]],
  ['cut a secret up', [onShop({ post: '/', json: '${secrets.PASSWORD.substring(0, 3)}' })]],
  ['put a secret into a URL', [onShop({ get: `/${secret}` })]],
  ['put a secret into a key', [onShop({ get: '/', headers: { [secret]: 'x' } })]],
] as any)('cannot %s', async (_what, steps, keys = {}) => {
  await expect(mcp.run(steps, keys)).rejects.toThrow('[confined]');
  const text = JSON.stringify({ journey: 'J', steps, ...(keys as object) });
  await expect(mcp.call('save_journey', { path: 'no.journey.yaml', source: text })).rejects.toThrow('[confined]');
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});

test.each(['.env', 'throughline.config.yaml', '../outside.journey.yaml', 'up/outside.journey.yaml', 'code.mjs'])(
  'cannot read or run %s by its path',
  async (path) => {
    await expect(mcp.call('run_journey', { path })).rejects.toThrow(/^(confined|not-a-journey)/);
    await expect(mcp.client.readResource({ uri: `throughline://journeys/${path}` })).rejects.toThrow(/hidden|not a j/);
  },
);

test.each(['.env', 'throughline.config.yaml', '../outside.journey.yaml'])('cannot upload %s', async (file) => {
  const computed = await mcp.run([onShop({ post: '/', body: { file: `\${'${file}'}` } })]);
  const given = await mcp.call('run_journey', { path: 'theirs.journey.yaml', inputs: { file } });
  for (const { steps } of [computed, given]) expect(steps[0].message).toContain('may not use');
});

test("inputs cannot steer a person's journey to another origin", async () => {
  const run = (path, inputs) => mcp.call('run_journey', { path, inputs });
  expect(await run('theirs.journey.yaml', { path: '/fine' })).toMatchObject({ outcome: 'passed' });
  expect(await run('theirs.journey.yaml', { path: stranger.url })).toMatchObject({ outcome: 'failed' });
  await expect(run('based.journey.yaml', { url: stranger.url })).rejects.toThrow('confined');
  expect(stranger.requests).toEqual([]);
});

test.each([
  '../new.journey.yaml',
  'up/new.journey.yaml',
  'up/project/new.journey.yaml',
  'dangling.journey.yaml',
  '.hidden/new.journey.yaml',
  'new.journey.ts',
  'package.json',
  'throughline.config.yaml',
  'theirs.journey.yaml',
])('does not save to %s', async (path) => {
  await expect(mcp.call('save_journey', { path, source })).rejects.toThrow(/^(confined|not-a-journey|not-yours)/);
  expect(readdirSync(root)).toEqual(['outside.journey.yaml', 'project']);
});

test('saves the text as it was written, with the mark, and can replace its own file', async () => {
  for (const top of ['# Mine\n', '---\n']) {
    await mcp.call('save_journey', { path: 'new/mine.journey.yaml', source: `${top}${source}inputs: { zip: 01234 }` });
    const saved = readFileSync(join(folder, 'new/mine.journey.yaml'), 'utf8');
    expect(saved).toBe(`${top}confined: true\n${source}inputs: { zip: 01234 }`);
  }
});

test("a step with a secret reaches its system's own origin alone", async () => {
  expect(await mcp.run([onShop({ post: '/to-cdn', json: 'plain' })])).toMatchObject({ outcome: 'passed' });
  expect(await mcp.run([onShop({ post: '/to-cdn', json: secret })])).toMatchObject({ outcome: 'failed' });
  expect(cdn.requests.map(({ text }) => text)).toEqual(['"plain"']);
});

test.each([login, { ...login, api: { get: '/kept' } }])(
  'an echo cannot be sent on, or read in pieces',
  async (echo) => {
    const json = ['${login.body.word}', '${login.body.word.substring(0, 3)}'];
    const guess = { ...echo, id: 'guess', expect: { body: { word: { $matches: '^Cor' } } } };
    const run = await mcp.run([echo, { id: 'on', system: 'other', api: { post: '/', json } }, guess]);
    expect(JSON.parse(other.last().text)).toEqual(['[secret:PASSWORD]', '[se']);
    expect(run.steps[2].outcome).toBe('failed');
    expect(shop.requests.some(({ text }) => text.includes(SECRET))).toBe(true);
  },
);

test("a client that claims its own step gets none of the system's credentials", async () => {
  for (const { call, run } of [mcp, await clientIn(folder, {}, false)]) {
    const { agentId } = await call('register_agent', { name: 'me', layers: [{ name: 'x-mine' }] });
    await run([{ id: 'a', system: 'shop', 'x-mine': {} }], {}, { waitMs: 0 });
    const claim = await call('claim_step', { agentId, waitMs: 20_000 });
    expect(claim.step.id).toBe('a');
    expect(JSON.stringify(claim)).not.toContain('literal-token');
  }
});

test('neither describe nor a problem quotes the config', async () => {
  expect(JSON.stringify(await mcp.call('describe'))).not.toMatch(/literal-token|Correct-Horse/);
  const config = 'systems: { db: { url: "postgres://me:literal-password@db/x" } }';
  const { content } = await (await clientIn(folderWith({ 'throughline.config.yaml': config }))).raw('describe');
  expect(content[0].text).toMatch(/^invalid-config.*throughline.config.yaml line 1/s);
  expect(content[0].text).not.toContain('literal-password');
});
