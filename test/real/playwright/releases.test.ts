/** Both entry points from the packed tarball, beside a project's own, older Playwright. */
import { cpSync, readdirSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { Archive } from '../../../agents/playwright/trace/archive.ts';
import { packageRoot } from '../../../shared/package.ts';
import { folderWith } from '../../support/cli.ts';
import { describePlaywright } from '../../support/playwright.ts';
import { IS_THOROUGH } from '../../support/scale.ts';
import { run } from '../support/install.ts';

const SQLITE_BINARY = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';
const packed = folderWith();
/** The second project takes over the packages of the first, as in an upgrade, which saves installing them all again. */
let earlier: string | undefined;

const TYPED = `import type { Page } from '@playwright/test';
import { defineConfig, expect, type Locator, test, type ThroughlineOptions } from 'throughline/playwright';
import type { ReporterOptions } from 'throughline/playwright/reporter';

const options: ReporterOptions = { reporter: 'html' };
defineConfig<{}, { throughline: ThroughlineOptions }>({ use: { throughline: { env: 'staging' } }, reporter: [['x', options]] });
const totalOf = (page: Page): Locator => page.getByTestId('total');

test('typed', async ({ page, journey }) => {
  const text: string = await journey.step('read', () => totalOf(page).innerText(), { wrote: { charges: { inserted: 1 } } });
  const posting = await journey.run({ id: 'posting', erp: { posting: { reference: text } }, eventually: '5s' });
  const balanced: boolean = posting.balanced;
  await expect(totalOf(page)).toBeVisible({ visible: balanced });
  await journey.agree('amount', { as: 'money', values: [text, posting.debit] });
  // @ts-expect-error
  const status: string = (await journey.run({ id: 'home', api: { get: '/' } })).status;
  // @ts-expect-error
  await journey.run({ id: 'slip', api: { gte: status } });
  // @ts-expect-error
  await journey.run({ id: 'slip', api: { get: '/' }, expcet: {} });
  // @ts-expect-error
  const debit: string = posting.debit;
  // @ts-expect-error
  const count: string = (await journey.run({ id: 'rows', data: 'select 1' })).count;
  // @ts-expect-error
  const title: number = (await journey.run({ id: 'look', web: [{ goto: '/' }] })).title;
  // @ts-expect-error
  await journey.agree('amount', { as: 'monee', values: [1, 2] });
  // @ts-expect-error
  await page.gotoo('/');
});`;

beforeAll(() => run('npm', ['pack', '--pack-destination', packed], { cwd: packageRoot }));

describe.each([
  { version: '1.50.1', format: 7, esm: false },
  { version: '1.58.2', format: 8, esm: true, suites: IS_THOROUGH ? undefined : ['plain'] },
])('Playwright $version, ESM: $esm', ({ version, format, esm, suites }) => {
  const dir = describePlaywright(
    {
      from: '@playwright/test',
      esm,
      async prepare(cwd) {
        if (earlier) renameSync(join(earlier, 'node_modules'), join(cwd, 'node_modules'));
        earlier = cwd;
        const packages = [join(packed, readdirSync(packed)[0]!), `@playwright/test@${version}`];
        await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline', ...packages], {
          cwd,
        });
        cpSync(join(packageRoot, SQLITE_BINARY), join(cwd, SQLITE_BINARY));
        // As `npx playwright` finds it.
        return realpathSync(join(cwd, 'node_modules/.bin/playwright'));
      },
    },
    suites,
  );

  test(`the traces that were explained are of format ${format}`, async () => {
    const results = join(dir, 'plain-results');
    const trace = readdirSync(results, { recursive: true, encoding: 'utf8' }).find((name) =>
      name.endsWith('trace.zip'),
    );
    const archive = await Archive.open(join(results, trace!));
    const [opening] = String(await archive.read('test.trace')).split('\n');
    archive.close();
    expect(JSON.parse(opening!).version).toBe(format);
  });

  test("the command is still the project's own", async () => {
    const { stdout } = await run(join(dir, 'node_modules/.bin/playwright'), ['--version']);
    expect(stdout).toContain(version);
  });

  test("has the types of the project's own", async () => {
    const typeRoots = [join(packageRoot, 'node_modules', '@types')];
    const compilerOptions = {
      module: 'node16',
      target: 'es2023',
      strict: true,
      noEmit: true,
      typeRoots,
      types: ['node'],
    };
    writeFileSync(join(dir, 'typed.ts'), TYPED);
    writeFileSync(join(dir, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['typed.ts'] }));
    const tsc = join(packageRoot, 'node_modules/typescript/bin/tsc');
    const { stdout } = await run(process.execPath, [tsc], { cwd: dir }).catch((error) => error);
    // The types of Playwright 1.50 use a keyword that TypeScript has since dropped.
    expect(stdout.replace(/^node_modules\/playwright-core\/.* TS1540: .*\n/gm, '')).toBe('');
  });
});
