import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { faultNamed } from '../../journeys/shop/planted.ts';
import { startShop } from '../../journeys/shop/shop.ts';
import { packageRoot } from '../../shared/package.ts';
import { expectSound, visit } from '../support/browser.ts';
import { folderWith, startThroughline, throughline } from '../support/cli.ts';
import { startForTest } from '../support/journeys.ts';
import { racingStore } from '../support/racing-store.ts';
import { json } from '../support/server.ts';

async function inJson(args: string[], options) {
  const { code, stdout, stderr } = await throughline([...args, '--reporter', 'json'], options);
  if (!stdout) throw new Error(stderr);
  return { code, stderr, ...JSON.parse(stdout) };
}

describe('on the demo shop', () => {
  const docs = readFileSync(join(packageRoot, 'docs/races.md'), 'utf8');
  const pinned = /```yaml\n(journey:.*?)```/s.exec(docs)![1]!;

  async function shopWith(fault) {
    const { env } = await startForTest(startShop, { fault });
    const config = `systems:
  shop: { url: "${env.SHOP_URL}" }
  orders: { database: "sqlite:${env.SHOP_DATABASE}", footprint: { wait: 1ms, ignore: [ledger] } }`;
    const files = { 'pinned.yaml': pinned, 'j.yaml': pinned.replace(/^ +(?:fault|wrote):.*\n/gm, '') };
    return { env, cwd: folderWith({ ...files, 'throughline.config.yaml': config }) };
  }
  // A webhook that came in time would complete the order before the race.
  const late = { webhookDelayMs: 600_000 };
  const flags = ['resilience', 'j.yaml', '--call', 'return', '--fault', 'duplicate,simultaneous'];

  it('finds a check-then-act fault that `duplicate` does not, and shows its calls and rows', async () => {
    const project = await shopWith((healthy) => ({ ...faultNamed('check-then-act')(healthy), ...late }));
    const { code, matrix, trials, stderr } = await inJson([...flags, '--reporter', 'list,html', '--out', '.'], project);
    expect(matrix[0].cells).toMatchObject({
      duplicate: { outcome: 'recovered' },
      simultaneous: { outcome: 'unsafe', rate: { of: 3 } },
    });
    const { kind, race } = trials.find(({ outcome }) => outcome === 'unsafe');
    const call = { call: expect.stringMatching(/^POST \/api\/payments\/P-\d+\/return$/), status: 200 };
    const charge = { table: 'charges', change: 'inserted', after: { cents: 4990 } };
    expect([code, kind, race]).toMatchObject([
      1,
      'race',
      { calls: [call, call], rows: [charge, charge], serialRows: [charge] },
    ]);
    for (const line of race.pin.split('\n')) expect(pinned).toContain(line);
    expect(stderr).toMatch(/How often: .*of 3.*Calls: .*Rows: +inserted charges.*In turn: .*Pin it:/s);

    const page = await visit(pathToFileURL(join(project.cwd, 'report.html')).href);
    expect(await page.getByRole('article').innerText()).toMatch(/return.*200.*In the race.*4990.*4990.*One after/s);
    expect(await page.locator('.heading').innerText()).toMatch(/^4 trials\s+failed$/i);
    expect(await page.locator('.rows').last().innerText()).toMatch(/unsafe: simultaneous.*trial.*control.*in turn/s);
    await expectSound(page);
    const { runId } = trials.find(({ outcome }) => outcome === 'unsafe');
    expect((await throughline(['show', runId], project)).stdout).toMatch(
      /\(trial, .*A trial of the fault simultaneous on the step return(.*return → 200){2}/s,
    );

    const { runs } = await inJson(['run', 'pinned.yaml', '--repeat', '3'], project);
    expect(runs.map(({ cause }) => cause?.kind)).toContain('race');
  });

  it('finds nothing once the fault is gone', async () => {
    const project = await shopWith(() => late);
    const { code, counts } = await inJson(flags, project);
    expect([code, counts.recovered]).toEqual([0, 4]);
    expect((await throughline(['run', 'pinned.yaml'], project)).code).toBe(0);
  });
});

async function open(guard?) {
  const store = await racingStore(guard);
  onTestFinished(store.close);
  return store;
}

const step = (id, more = '') => `  - { id: ${id}, api: { post: /${id}, body: "\${run.ref}" }, ${more} }`;

const PINS = {
  seat: 'fault: { kind: rivals, call: "POST /seat", refusal: required }',
  like: 'fault: { kind: rivals, call: "POST /like", refusal: allowed }\nwrote: { items: { updated: [{ likes: { $by: 2 } }] } }',
};

/** Each trial of these steps, in a line. */
async function race(store, ids: string[], faults: string, { after = '', footprint = undefined as any } = {}) {
  const project = store.project([...ids.map((id) => step(id)), after].join('\n'), footprint);
  const only = ids.flatMap((id) => ['--step', id]);
  const { trials } = await inJson(['resilience', 'j.yaml', ...only, '--fault', faults, '--repeat', '1'], project);
  return trials
    .map(
      (one) =>
        `${one.step} ${one.fault} ${one.outcome}${one.unverified ? '?' : ''}: ${one.message} ${one.race?.pin ?? ''}`,
    )
    .sort();
}

describe('a race', () => {
  it('is a lost update, or stock below zero', async () => {
    const store = await open();
    expect([
      ...(await race(store, ['like'], 'simultaneous,rivals')),
      ...(await race(store, ['buy'], 'rivals')),
    ]).toEqual([
      `like rivals unsafe: An update was lost: the two calls changed items.likes by 1, but by 2 when sent one after the other. ${PINS.like}`,
      expect.stringMatching(/^like simultaneous unsafe: An update was lost/),
      expect.stringMatching(/^buy rivals unsafe: It went below zero: items.qty went from 1 to -1/),
    ]);
    expect(store.sent('/tidy')).toHaveLength(store.sent('/reset').length);
  });

  it('is a voucher used twice, or one seat given to two', async () => {
    expect(await race(await open(), ['redeem', 'seat'], 'rivals')).toEqual([
      expect.stringMatching(/^redeem rivals unsafe: It was done twice: .* 2 rows into events/),
      expect.stringContaining(
        `seat rivals unsafe: Both won: the step seat passed in both runs, and one after the other the second is refused. ${PINS.seat}`,
      ),
    ]);
  });

  it.each([
    ['waits for a lock', 'lock', ['redeem']],
    ['gets a 409', 'conflict', ['redeem']],
    ['gets a 500', 'deadlock', ['like']],
    ['is refused with a 200', 'sorry', ['like', 'redeem']],
  ])('is not a loser that %s', async (_name, guard, ids) => {
    const lines = await race(await open(guard), ids, 'simultaneous,rivals');
    expect(lines).toEqual(Array(ids.length * 2).fill(expect.stringMatching(/ (?:recovered|stopped-safely): /)));
  });

  it('is not stock that runs below zero one after the other as well', async () => {
    const store = await open();
    // The controls and the runs made in turn take six, so the race takes the last and one more.
    store.set('qty = 7');
    Object.assign(store.routes, { '/reset': json({}), '/buy': () => (store.set('qty = qty - 1'), json({})) });
    expect(await race(store, ['buy'], 'simultaneous')).toEqual([expect.stringContaining('recovered')]);
    expect(store.item().qty).toBe(-3);
  });

  it('is judged by the reads with footprints off, and says where there is none', async () => {
    const store = await open();
    const after = '  - { id: left, data: { sql: select qty from items }, expect: { row: { qty: 0 } } }';
    expect(await race(store, ['buy'], 'simultaneous', { after, footprint: false })).toEqual([
      expect.stringContaining('unsafe: Both calls went through, yet the step left failed'),
    ]);
    expect(await race(store, ['like'], 'simultaneous', { footprint: false })).toEqual([
      expect.stringContaining('recovered?'),
    ]);
  });

  it('is a webhook that comes before the browser, which can be pinned', async () => {
    const store = await open();
    const steps = (more = '') =>
      [step('start'), step('return', more), '  - { id: wait, api: { get: /told }, eventually: 20s }'].join('\n');
    const { trials } = await inJson(
      ['resilience', 'j.yaml', '--fault', 'reordered', '--max-trials', '1'],
      store.project(steps()),
    );
    expect(trials).toMatchObject([
      {
        outcome: 'unsafe',
        release: 'last',
        race: { calls: [{ call: 'POST /return' }, { call: 'POST /webhook', from: 'provider' }], rows: [{}, {}] },
      },
    ]);
    const pin = trials[0].race.pin.replace(', release: last', '').replace('\n', ', ');
    const { runs } = await inJson(['run', 'j.yaml'], store.project(steps(pin)));
    expect(runs[0].cause).toMatchObject({ kind: 'race', because: 'duplicate-effect', injected: true });
  });
});

describe('a printed pin', () => {
  async function pinned(store, id, fault) {
    const { runs } = await inJson(['run', 'j.yaml'], store.project(step(id, fault.replace('\n', ', '))));
    return runs[0];
  }

  it.each([
    ['Both won', 'seat', PINS.seat],
    ['a lost update', 'like', PINS.like],
  ])('of %s fails on the bug, with both answers, and passes where the loser gets a 409', async (_name, id, pin) => {
    const [broken, fixed] = [await pinned(await open(), id, pin), await pinned(await refusing(id), id, pin)];
    expect(broken).toMatchObject({ cause: { kind: 'race' }, summary: expect.stringContaining('answered 200 and 200') });
    expect(fixed.outcome).toBe('passed');
  });

  async function refusing(id) {
    const store = await open();
    store.routes[`/${id}`] = () =>
      store.sent(`/${id}`).length > 1 ? json({}, 409) : (store.set('likes = 41'), json({}));
    return store;
  }
});

describe('pinned rivals', () => {
  const buy = (fault = 'rivals') =>
    `${step('buy', `fault: ${fault}, wrote: { items: { updated: [{ qty: 0 }] } }`)}\n${step('like')}`;

  it('fail where both get the last item, and stay one run in the history', async () => {
    const project = (await open()).project(buy());
    const { runs } = await inJson(['run', 'j.yaml'], project);
    expect(runs).toMatchObject([{ outcome: 'failed', cause: { kind: 'race', step: 'buy' } }]);
    expect((await inJson(['runs'], project)).runs).toHaveLength(1);
  });

  it.each([
    ['wins', 0, 'passed'],
    ['loses', 1, 'skipped'],
  ])('pass where the run %s fairly', async (_name, winner, later) => {
    const store = await open('lock');
    store.routes['/buy'] = ({ text }) =>
      text === store.sent('/reset')[winner].text ? (store.set('qty = 0'), json({})) : json({}, 409);
    const { runs } = await inJson(['run', 'j.yaml'], store.project(buy()));
    expect([runs[0].outcome, runs[0].steps[2].outcome]).toEqual(['passed', later]);
    expect(store.sent('/tidy')).toHaveLength(2);
  });

  it('let the call go when the rival never comes', async () => {
    const store = await open('lock');
    store.routes['/reset'] = () => json({}, store.sent('/reset').length > 1 ? 409 : 200);
    const { runs } = await inJson(['run', 'j.yaml'], store.project(buy('{ kind: rivals, for: 50ms }')));
    expect(runs[0].cause.message).toMatch(/never fired.*the rival's did not come within 50 ms/);
    expect([store.item().qty, store.sent('/tidy').length]).toEqual([0, 2]);
  });

  it('both clean up after a Ctrl-C', async () => {
    const store = await open('lock');
    store.routes['/reset'] = () => (store.sent('/reset').length > 1 ? command.pressCtrlC() : json({}));
    const command = startThroughline(['run', 'j.yaml'], store.project(buy()));
    expect((await command.ended).stdout).toContain('CANCELLED');
    expect([store.sent('/buy').length, store.sent('/tidy').length]).toEqual([0, 2]);
  });
});

it('refuses a race that is wrongly written, each at its place', async () => {
  const faults = [
    'reordered',
    '{ kind: delay, release: first }',
    '{ kind: delay, refusal: allowed }',
    '{ kind: rivals, for: 0s }',
    '{ kind: rivals, proxy: provider }',
    '{ kind: reordered, with: { proxy: provder, call: POST /a } }',
  ];
  const steps = faults.map((fault, at) => step(`s${at}`, `fault: ${fault}`)).join('\n');
  const { stdout, stderr } = await throughline(['check', 'j.yaml'], (await open()).project(steps));
  expect(stdout + stderr).toMatch(
    /needs the other call.*is no race.*no loser.*for no time.*not at a proxy.*Did you mean `provider`/s,
  );
});
