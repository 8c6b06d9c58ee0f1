import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createCodeAgent } from '../../../agents/code/agent.ts';
import { performStep } from '../../support/step.ts';

const agent = createCodeAgent();
const dir = mkdtempSync(join(tmpdir(), 'code-'));
writeFileSync(join(dir, 'broken.ts'), 'export const = ;');
writeFileSync(join(dir, 'plain.cjs'), 'module.exports = () => "common";');
writeFileSync(
  join(dir, 'steps.ts'),
  `import assert from 'node:assert';
  let calls: number = 0;
  export const count = () => ++calls;
  export const add = async ({ price, id, long }, { stepId }) => ({ sum: price + 1, next: id + 1n, long, stepId, at: new Date(0) });
  export const print = () => console.log('seen %d', 2);
  export const check = () => assert.equal(1, 2, 'totals differ');
  export const slip = (input) => input.a.b;
  export const spin = () => { for (;;); };
  export const quit = () => process.exit(3);
  export const limit = 5;`,
);

afterAll(async () => {
  await agent.close!();
  rmSync(dir, { recursive: true });
});

const call = (run, { with: argument, ...rest }: any = {}) =>
  performStep(agent, { input: { run, with: argument }, dir, ...rest });

test('passes numbers that a program can use, and takes back what it returns', async () => {
  const long = { $num: '0.12345678901234567890' };
  const { result } = await call('./steps.ts#add', {
    with: { price: { $num: '12.50' }, id: { $num: '9007199254740992' }, long },
  });
  expect(result).toEqual({
    sum: 13.5,
    next: { $num: '9007199254740993' },
    long,
    stepId: 'step',
    at: '1970-01-01T00:00:00.000Z',
  });
});

test('calls the default export where none is named', async () => {
  expect((await call('./plain.cjs')).result).toBe('common');
});

test("a module's state lasts for its run, and no longer", async () => {
  const count = async (runId) => (await call('./steps.ts#count', { runId })).result;
  expect([await count('a'), await count('a'), await count('b')]).toEqual([1, 2, 1]);
  await agent.release!('a');
  expect(await count('a')).toBe(1);
});

test('what it prints is evidence', async () => {
  expect(await call('./steps.ts#print')).toMatchObject({
    result: null,
    observations: [{ kind: 'note', text: 'seen 2' }],
  });
});

test.each([
  ['./steps.ts#check', 'expectation', /totals differ/],
  ['./steps.ts#slip', 'journey', /Cannot read properties.*steps\.ts:7/],
  ['./steps.ts#cout', 'journey', /Did you mean `count`/],
  ['./steps.ts#limit', 'journey', /not a function/],
  ['./absent.ts#a', 'journey', /no file \.\/absent\.ts/],
  ['./broken.ts#a', 'journey', /could not be loaded/],
  ['./steps.ts#quit', 'journey', /process\.exit\(3\)/],
])('%s fails as %s', async (run, kind, text) => {
  const { error } = await call(run);
  expect(error.kind).toBe(kind);
  expect(`${error.message} ${error.hint}`).toMatch(text);
});

test('an endless loop is stopped, and the run can still clean up', async () => {
  expect((await call('./steps.ts#spin', { timeoutMs: 1000 })).error.kind).toBe('timeout');
  expect((await call('./steps.ts#count')).result).toBe(1);
});

test('a confined journey runs no code', async () => {
  expect((await call('./steps.ts#count', { confinement: { origins: [], folder: dir } })).error.message).toMatch(
    /may not run code/,
  );
});
