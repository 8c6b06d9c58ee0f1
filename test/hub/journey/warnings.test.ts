import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { editorSchemas } from '../../../cli/host/editor-schemas.entry.ts';
import { loadSuite, planRuns } from '../../../cli/host/suite.ts';
import { readVariables } from '../../../hub/journey/variables.ts';
import { folderWith } from '../../support/cli.ts';
import { catalog, load } from '../../support/hub.ts';

const CONFIG = `systems:
  shop: { url: "http://x.test" }
  db: { database: "sqlite:./a.db" }
  phone: { appium: "http://x.test", capabilities: { platformName: Android, "appium:app": a.apk } }
`;
const steps = (...all) =>
  `journey: J\ndefaults: { system: shop }\nsteps:\n${all.map((step) => `  - ${step}\n`).join('')}`;
const HOME = '{ id: a, api: { get: / } }';

/** The codes of its warnings, each of which is weak and has a fix. */
async function warnings(files, options?) {
  const { problems, requests } = await load(
    { 'throughline.config.yaml': CONFIG, ...(typeof files === 'string' ? { 'main.yaml': files } : files) },
    options,
  );
  expect(problems.filter(({ weak, hint }) => !weak || !hint)).toEqual([]);
  expect(requests).not.toEqual([]);
  return problems.map(({ code }) => code).join();
}

it.each([
  ['data: { sql: select 1 }, eventually: 5s', 'idle-wait'],
  ['data: { sql: select 1 }, holds: 5s', 'idle-wait'],
  ['data: { sql: select 1 }, eventually: 5s, expect: { count: 1 }', ''],
  ['api: { get: / }, eventually: 5s', ''],
  ['web: [{ see: Paid }], eventually: 5s', ''],
  ['api: { get: / }, assert: []', 'empty-assert'],
  [`api: { get: "/\${now().format('yyyy')}/\${randomInt(6, -1)}" }`, 'bad-argument,bad-argument'],
  [`api: { get: "/\${timestamp(run.id).add(1.5, 'months')}" }`, 'bad-argument'],
  [`api: { get: "/\${now().format(run.ref, 'Europe/Berlim')}" }`, 'bad-argument'],
  [`api: { get: "/\${[run.id].map(id, hmac(id, id, 'hex', 'sha3'))[0]}" }`, 'bad-argument'],
  [`api: { get: / }, assert: "xpath(result.text, '//a[') == 'x'"`, 'bad-argument'],
  [`api: { get: "/\${now().add(-2.0, run.ref).format('D')}\${randomInt(size(run.id), -1, 'n')}" }`, ''],
  [`api: { get: / }, assert: "xpath(result.text, '//s:Body') == sha256(run.id, run.ref)"`, ''],
  ['web: [{ goto: / }], calls: {}', 'empty-calls'],
  ['api: { get: / }, assert: "1 < 2"', 'constant-assert'],
  ['api: { get: / }, assert: result.body.n == result.body.n', 'constant-assert'],
  ['data: { sql: "select count(*) as count from a" }, expect: { count: 1 }', 'lookalike'],
  ['data: { sql: "SELECT COUNT(*) n FROM a" }, assert: result.count > 0', 'lookalike'],
  ['data: { sql: "select sum(cents) from a" }, expect: { count: 1 }', 'lookalike'],
  ['data: { sql: "select count(*) as count from a" }, expect: { count: 1, row: { count: 1 } }', ''],
  ['data: { sql: "select count(*) from a group by b" }, expect: { count: 1 }', ''],
  ['data: { sql: "select discount from a where b in (select count(*) from c)" }, expect: { count: 1 }', ''],
  ['web: [{ goto: / }], calls: { PSOT /refund: { times: 0 } }', 'unmatchable-call'],
  ['web: [{ goto: / }], calls: { "POST /orders/{id}/refund": { times: 0 } }', 'unmatchable-call'],
  ['web: [{ goto: / }], calls: { "POST /orders/:id": { times: 0 } }', 'unmatchable-call'],
  ['web: [{ goto: / }], calls: { GET /tracker.js: { times: 0 } }', 'unmatchable-call'],
  ['web: [{ goto: / }], calls: { "POST /orders/${run.id}:refund": { times: 0 } }', ''],
  ['system: phone, mobile: [{ tap: Pay }], expect: { calls: [] }', 'calls-unseen'],
])('a step with %s: "%s"', async (keys, codes) => {
  expect(await warnings(steps(`{ id: a, ${keys} }`))).toBe(codes);
});

it('warns of a wait with no check for a result that is then used', async () => {
  const journey = steps('{ id: a, api: { get: / }, eventually: 5s }', '{ id: b, api: { get: "/b/${a.body.id}" } }');
  expect(await warnings(journey)).toBe('idle-wait');
});

it('warns of a fact that compares a value with itself', async () => {
  expect(await warnings(`${steps(HOME)}agree: { f: ["\${a.body.n}", "\${ a.body.n }"] }`)).toBe('repeated-value');
});

it.each([
  ['buyer', 'buyr', true],
  ['buyer', 'byuer', true],
  ['admin', 'Admin', true],
  ['user', 'usr', true],
  ['ada', 'adda', true],
  ['buyer', 'buyer2', false],
  ['buyerA', 'buyerB', false],
  ['buyer-a', 'buyer-b', false],
  ['bob', 'rob', false],
  ['buyer', 'seller', false],
])('the actors %s and %s are a slip: %s', async (first, second, slip) => {
  const journey = steps(`{ id: a, api: { get: / }, actor: ${first} }`, `{ id: b, api: { get: / }, actor: ${second} }`);
  expect(await warnings(journey)).toBe(slip ? 'similar-actor' : '');
});

describe('a system', () => {
  const config = (own, staging = '') => ({
    'throughline.config.yaml': `systems: { shop: { url: "http://x.test", ${own} } }
environments: { staging: { systems: { shop: { url: "http://y.test", ${staging} } } } }`,
    'main.yaml': steps(HOME),
  });

  it('has a mistyped key of its `expect` named', async () => {
    const { problems } = await load(config('expect: { bdy: { ok: true }, title: Shop }'));
    expect(problems).toMatchObject([
      { weak: true, hint: 'Did you mean `body`?', place: { file: expect.stringContaining('config') } },
    ]);
    expect(await warnings(config('expect: { $schema: { type: object } }'))).toBe('unused-expect');
  });

  it.each([
    ['openapi: a.yaml', '', 'dropped-check'],
    ['expect: { status: 200 }', '', 'dropped-check'],
    ['openapi: a.yaml', 'openapi: a.yaml', ''],
    ['openapi: a.yaml', 'openapi: null', ''],
  ])('with %s, replaced by one with "%s": "%s"', async (own, staging, codes) => {
    expect(await warnings(config(own, staging), { environment: 'staging' })).toBe(codes);
    expect(await warnings(config(own, staging))).toBe('');
  });
});

describe('cases', () => {
  const pays = `inputs: { card: "4242", sku: mug }\n${steps('{ id: a, api: { get: "/${inputs.card}/${inputs.sku}" } }')}`;

  it.each([
    ['sku,pan', 'unused-column'],
    ['sku,note', ''],
    ['sku,card,pan', ''],
  ])('with the columns %s: "%s"', async (header, codes) => {
    expect(
      await warnings({ 'c.csv': `${header}\n${header.replace(/\w+/g, 'x')}`, 'main.yaml': `cases: c.csv\n${pays}` }),
    ).toBe(codes);
  });

  it.each([
    ['cases: [{ card: "1" }]', '{}', 'unused-cases'],
    ['cases: [{ card: "1" }]', '{ card: "2", sku: lamp }', ''],
    ['security: { failOn: high }', '{}', 'unused-settings'],
  ])('a used journey with %s, given %s: "%s"', async (own, given, codes) => {
    const main = steps(`{ id: u, use: pay.yaml, with: ${given} }`);
    expect(await warnings({ 'pay.yaml': `${own}\n${pays}`, 'main.yaml': main })).toBe(codes);
  });
});

it.each([
  [['smoke', 'chekout'], 'No journey has the tag `chekout`, so `--tag chekout` runs none.', 1],
  [['smoke, !slwo'], 'No journey has the tag `slwo`, so `--tag !slwo` leaves out none.', 0],
])('names the unknown one of the tags %j', async (tags, message, weak) => {
  const cwd = folderWith({
    'throughline.config.yaml': CONFIG,
    'a.journey.yaml': `tags: [smoke, checkout, slow]\n${steps(HOME)}`,
  });
  const { problems, runs } = planRuns(await loadSuite([], { catalog, cwd, variables: {} }), { tags, strict: true });
  expect(problems).toMatchObject([{ severity: 'warning', message, hint: expect.stringContaining('Did you mean') }]);
  expect(runs[0]!().weaknesses).toHaveLength(weak);
});

describe('files', () => {
  it('reads a value of .env that is only a comment as empty', () => {
    const folder = folderWith({ '.env': 'A= # fill in\nB=#pass\nC= "x" # note\nD=\nE=1' });
    expect({ ...readVariables({}, [folder], []) }).toEqual({ A: '', B: '#pass', C: 'x', D: '', E: '1' });
  });

  it('says where a second document starts', async () => {
    const { problems } = await load(`${steps(HOME)}---\n${steps(HOME)}`);
    expect(problems).toMatchObject([
      { message: 'A second YAML document starts here, and a file holds one.', place: { line: 5 } },
    ]);
  });

  it('refuses to merge what is no map', async () => {
    const { problems } = await load('journey: J\nsteps: [{ id: a, get: 1, <<: checks }]');
    expect(problems).toMatchObject([{ message: '`<<` merges maps, and this is none.' }]);
  });

  it('allows anchors under a top-level x- key, in editors too', async () => {
    const files = {
      'main.yaml': `x-ok: &ok { status: 200 }\n${steps('{ id: a, api: { get: / }, expect: *ok }')}`,
      'throughline.config.yaml':
        'x-at: &at { url: "http://x.test" }\nsystems: { shop: *at, other: { url: "http://y.test", openapi: null } }',
    };
    expect(await warnings(files)).toBe('');
    const ajv = new Ajv({ strict: false, validateFormats: false });
    const fitting = Object.values(editorSchemas()).map((schema, at) =>
      ajv.validate(schema, parse(Object.values(files)[at]!)),
    );
    expect(fitting).toEqual([true, true]);
  });
});
