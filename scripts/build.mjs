// Bundles every `NAME.entry.ts` to `dist/NAME.js`. Does nothing when no source has changed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { noticesFor } from './notices.mjs';

process.chdir(join(import.meta.dirname, '..'));

const sources = ['shared', 'hub', 'agents', 'cli', 'journeys']
  .filter((folder) => existsSync(folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
  .filter((entry) => entry.isFile() && !entry.parentPath.includes('.throughline'))
  .map((entry) => join(entry.parentPath, entry.name))
  .sort();

const hash = createHash('sha256');
for (const file of [...sources, 'package.json', 'scripts/build.mjs', 'scripts/notices.mjs'])
  hash.update(file).update(readFileSync(file));
const stamp = hash.digest('hex');
const STAMP_FILE = 'dist/.stamp';

if (!existsSync(STAMP_FILE) || readFileSync(STAMP_FILE, 'utf8') !== stamp) {
  console.error('Building Throughline…');
  const esbuild = await import('esbuild');
  const metafiles = [];
  const build = async (options) => metafiles.push((await esbuild.build({ ...options, metafile: true })).metafile);
  rmSync('dist', { recursive: true, force: true });
  // Native code, and packages that find their own files at run time, stay outside.
  const external = [
    'better-sqlite3',
    'playwright',
    'appium',
    'jiti',
    'pg',
    'mysql2',
    'pino',
    'swagger2openapi',
    '@xmldom/xmldom',
    // Few runs need these, and each start would have to read them.
    'amqplib',
    '@redis/client',
    'smtp-server',
    'postal-mime',
    'html-to-text',
    'ws',
    'eventsource-parser',
    'nodemailer',
  ];
  const forNode = { bundle: true, platform: 'node', target: 'node20', external, logLevel: 'warning' };
  const entries = sources.filter((file) => file.endsWith('.entry.ts'));
  const isBin = (file) => basename(file) === 'throughline.entry.ts';
  await build({
    ...forNode,
    entryPoints: entries.filter((file) => !isBin(file)).map((file) => ({ in: file, out: basename(file, '.entry.ts') })),
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    format: 'esm',
    banner: {
      js: "import { createRequire as createRequireForBundle } from 'node:module'; const require = createRequireForBundle(import.meta.url);",
    },
  });
  await build({ ...forNode, entryPoints: entries.filter(isBin), outfile: 'dist/throughline.js', format: 'esm' });
  const commonJs = {
    ...forNode,
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
  };
  const large = { command: 'cli/command.ts', 'playwright-host': 'cli/playwright/host.ts' };
  await build({
    ...commonJs,
    entryPoints: large,
    minifyWhitespace: true,
    lineLimit: 200,
    // Without templates, only regular expressions hold characters past ASCII, and there an escape means the same.
    supported: { 'dynamic-import': false, 'template-literal': false },
  });
  // Node reads a file of ASCII several times as fast, and these are read at every start.
  const escape = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  for (const file of Object.keys(large).map((name) => `dist/${name}.cjs`))
    writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escape));
  // One CommonJS file serves both `import` and `require`, so a Playwright project has one `test` whichever it uses.
  await build({
    ...commonJs,
    entryPoints: { playwright: 'cli/playwright/index.ts', 'playwright-reporter': 'cli/playwright/reporter.ts' },
  });
  // `NAME.page.ts` runs inside a page under test, as a script that declares one variable, NAME.
  const forPage = { bundle: true, minify: true, format: 'iife', target: 'es2022', logLevel: 'warning' };
  for (const file of sources.filter((source) => source.endsWith('.page.ts'))) {
    const name = basename(file, '.page.ts');
    await build({ ...forPage, entryPoints: [file], outfile: `dist/${name}.js`, globalName: name });
  }
  // `NAME.calls.ts` is the same, but is sent with each call, so each export is a script with only what it needs.
  for (const file of sources.filter((source) => source.endsWith('.calls.ts'))) {
    const name = basename(file, '.calls.ts');
    const { metafile } = await esbuild.build({ entryPoints: [file], format: 'esm', write: false, metafile: true });
    for (const call of Object.values(metafile.outputs)[0].exports) {
      const stdin = { contents: `export { ${call} } from './${basename(file)}';`, resolveDir: dirname(file) };
      await build({ ...forPage, stdin, outfile: `dist/${name}/${call}.js`, globalName: name });
    }
  }
  // `NAME.ui.tsx` is a page of our own: a script, and the style sheet that it imports.
  await build({
    entryPoints: sources.filter((file) => file.endsWith('.ui.tsx')),
    outdir: 'dist',
    entryNames: '[name]',
    bundle: true,
    minify: true,
    target: 'es2022',
    logLevel: 'warning',
  });
  writeFileSync('dist/help.txt', execFileSync(process.execPath, ['dist/command.cjs', 'help']));
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(metafiles));
  const { editorSchemas } = await import('../dist/editor-schemas.js');
  for (const [name, schema] of Object.entries(editorSchemas()))
    writeFileSync(join('dist', name), JSON.stringify(schema));
  // Only the declarations that the library's entry point leads to. Type errors are `npm run types`' to report.
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.library.json'], {
    stdio: 'inherit',
  });
  for (const name of ['index', 'reporter']) {
    const again = `export ${name === 'index' ? '*' : '{ default, type ReporterOptions }'} from './${name}.js';`;
    writeFileSync(
      `dist/types/cli/playwright/${name}.d.cts`,
      `// @ts-ignore: these types serve CommonJS too\n${again}\n`,
    );
  }
  chmodSync('dist/throughline.js', 0o755);
  writeFileSync(STAMP_FILE, stamp);
}
