import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, it } from 'vitest';
import { openStore } from '../../../hub/store/open.ts';
import { folderWith } from '../../support/cli.ts';
import { hubOnTestClock, load, play } from '../../support/hub.ts';

const SECRET = 'pa55 w"rd&more';
const TOKEN = 'tok-0123456789abcdef';
const variables = { PASSWORD: SECRET };
const SIGN_IN =
  '{ journey: J, steps: [{ id: a, put: { pw: "${secrets.PASSWORD}" } }, { id: b, get: ["${a.token}", "${secrets.PASSWORD}"] }] }';

function storeFile() {
  const folder = folderWith();
  return { folder, file: join(folder, 'store.db'), store: `sqlite:${join(folder, 'store.db')}` };
}

it('carries a run on after a restart, with its real values, none of which is stored in clear', async () => {
  const { folder, store } = storeFile();
  const first = await hubOnTestClock({ store, key: 'k' });
  const runId = await first.start(SIGN_IN, { variables });
  const { lease, step } = await first.claim();
  expect(step).toMatchObject({ input: { pw: SECRET }, secrets: [SECRET] });
  await first.complete(lease, {
    result: { token: TOKEN },
    observations: [`sent ${encodeURIComponent(SECRET)}, got ${TOKEN}`],
  });
  const stored = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join();
  for (const text of ['pa55', TOKEN, lease]) expect(stored).not.toContain(text);
  await first.hub.close();

  const second = await hubOnTestClock({ store, key: 'k' });
  const { sent, verdict } = await second.finish(runId);
  expect(sent[0].input).toEqual([TOKEN, SECRET]);
  expect(verdict.steps[1].result).toEqual(['[token:token@user]', '[secret:PASSWORD]']);
});

it('lets two hubs with one key serve the same run, and gives a step to one agent only', async () => {
  const { store } = storeFile();
  const [one, two] = [await hubOnTestClock({ store, key: 'k' }), await hubOnTestClock({ store, key: 'k' })];
  const runId = await one.start('{ journey: J, steps: [{ id: a, put: 1 }, { id: b, get: "${a}" }] }');
  const leases = (await Promise.all([one.claim(), two.claim()])).flatMap(({ lease }) => lease ?? []);
  expect(leases).toHaveLength(1);
  const answers = await Promise.all([one.complete(leases[0], { result: 1 }), two.complete(leases[0], { result: 1 })]);
  expect(answers.filter(({ accepted }) => accepted)).toHaveLength(1);
  expect((await two.finish(runId)).verdict.outcome).toBe('passed');
});

it('keeps two commands on one data folder apart, and closes a run whose command has gone', async () => {
  const { store } = storeFile();
  const [gone, other] = [await hubOnTestClock({ store }), await hubOnTestClock({ store })];
  const runId = await gone.start('{ journey: J, steps: [{ id: a, put: 1 }] }');
  expect((await other.claim()).lease).toBeUndefined();
  await gone.hub.close();
  await other.pass(120_000);
  expect((await other.hub.verdict(runId)).outcome).toBe('inconclusive');
});

it('answers a repeated requestId with the first run', async () => {
  const { hub } = await hubOnTestClock();
  const start = async () =>
    hub.startRun((await load('{ journey: J, steps: [{ id: a, put: 1 }] }')).requests[0]!, 'once');
  expect(await start()).toBe(await start());
  expect(await hub.store.listRuns({ limit: 10 })).toHaveLength(1);
});

it("masks a case's secret in the run's title, and leaves our own words alone", async () => {
  const { verdict } = await play(
    '{ journey: J, cases: [{ password: hunter2000, also: "${secrets.WORD}" }], steps: [{ id: a, get: "${inputs.also}" }] }',
    undefined,
    { variables: { WORD: 'passed' } },
  );
  expect(verdict.journey).toMatch(/^J \[1: password=\[password:password\]/);
  expect(verdict).toMatchObject({ outcome: 'passed', steps: [{ outcome: 'passed', result: '[secret:WORD]' }] });
});

it('refuses a store from a newer release, and leaves it as it was', async () => {
  const { store, file } = storeFile();
  await (await openStore(store)).close();
  new Database(file).exec('insert into migrations values (999)').close();
  const before = readFileSync(file);
  await expect(openStore(store)).rejects.toMatchObject({ code: 'store-too-new' });
  expect(readFileSync(file).equals(before)).toBe(true);
});
