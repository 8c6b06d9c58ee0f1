import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageRoot } from '../../shared/package.ts';
import { folderWith } from '../support/cli.ts';

/** Runs Node in a project that depends on the built package. */
function nodeIn(files, ...args) {
  const cwd = folderWith({ 'package.json': '{ "type": "module" }', ...files });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packageRoot, join(cwd, 'node_modules', 'throughline'));
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8', timeout: 100_000 });
  return { status, output: stdout + stderr };
}

it("runs a journey with the caller's own agent, refuses an invalid one, and lets the process end", () => {
  const program = `import { defineAgent, runJourney } from 'throughline';
const agent = defineAgent({ name: 'adder', layer: { name: 'x-add' }, perform: ({ input }) => ({ sum: input.a + input.b }) });
const steps = [{ id: 'add', 'x-add': { a: '\${inputs.a}', b: 2 }, expect: { sum: 3 } }];
for (const a of [1, 2]) console.log((await runJourney({ journey: 'Sum', inputs: { a: 0 }, steps }, { agents: [agent], inputs: { a } })).outcome);
await runJourney({ journey: 'Empty' }).catch((error) => console.log(error.code));`;
  expect(nodeIn({ 'main.js': program }, 'main.js')).toEqual({ status: 0, output: 'passed\nfailed\ninvalid-journey\n' });
});

it('gives a TypeScript journey its types', () => {
  const journey = `import { defineJourney, runJourney } from 'throughline';
const good = defineJourney({
  journey: 'Typed',
  steps: [
    { id: 'a', api: { get: '/', redirects: '\${inputs.n}' }, expect: { status: 200 }, eventually: '5s' },
    { parallel: [{ id: 'b', web: [{ goto: '/' }, { click: { role: 'button', name: 'Pay' } }] }] },
  ],
});
export const summary: string = (await runJourney(good)).summary;
// @ts-expect-error
defineJourney({ journey: 'Slip', steps: [{ id: 'a', api: { gte: '/' } }] });
// @ts-expect-error
defineJourney({ journey: 'Slip', steps: [{ id: 'a', web: [{ clik: 'Pay' }] }] });`;
  const compilerOptions = {
    module: 'nodenext',
    target: 'es2023',
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: [],
  };
  const files = { 'a.ts': journey, 'tsconfig.json': JSON.stringify({ compilerOptions }) };
  expect(nodeIn(files, join(packageRoot, 'node_modules/typescript/bin/tsc'))).toEqual({ status: 0, output: '' });
});
