import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';
import { folderWith } from '../support/cli.ts';

it('runs a file that has changed, even to the same length, and does without a cache that is spoilt or cannot be kept', () => {
  const cwd = folderWith({
    'main.mjs': "import { requireCached } from './cache.mjs'; console.log(requireCached('./large.cjs'));",
    file: '',
  });
  buildSync({ entryPoints: ['shared/code-cache.ts'], outfile: join(cwd, 'cache.mjs'), format: 'esm' });
  const write = (word) =>
    writeFileSync(join(cwd, 'large.cjs'), `module.exports = '${word}'; // ${'x'.repeat(600_000)}`);
  const run = (cache = cwd) =>
    execFileSync(process.execPath, ['main.mjs'], { cwd, env: { XDG_CACHE_HOME: cache }, encoding: 'utf8' }).trim();
  write('old');
  expect([run(), run()]).toEqual(['old', 'old']);
  write('new');
  expect(run()).toBe('new');
  const [kept, ...others] = readdirSync(join(cwd, 'throughline'));
  writeFileSync(join(cwd, 'throughline', kept!), 'spoilt');
  expect([others, run(), run(join(cwd, 'file'))]).toEqual([[], 'new', 'new']);
});
