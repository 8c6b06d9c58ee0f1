// `bench.mjs NAME ARGS…` runs bench/NAME/run.ts as a bundle, since a loader's transforms would be measured too.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { build } from 'esbuild';

const [name, ...args] = process.argv.slice(2);
const root = join(import.meta.dirname, '..');
const outfile = join(root, '.bench', `${name}.mjs`);
await build({
  entryPoints: [join(root, 'bench', name, 'run.ts')],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
});
process.exitCode = spawnSync(process.execPath, ['--expose-gc', outfile, ...args], { stdio: 'inherit' }).status ?? 1;
