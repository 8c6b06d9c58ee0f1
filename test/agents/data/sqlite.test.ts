import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import Database from 'better-sqlite3';
import { afterAll, expect, test } from 'vitest';
import { createDataAgent } from '../../../agents/data/agent.ts';
import { dataContract } from '../../support/data-contract.ts';

const ENDLESS = 'with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n';

const agent = createDataAgent();
const dir = mkdtempSync(join(tmpdir(), 'data-'));
const file = join(dir, 'shop.db');
new Database(file).close();

afterAll(async () => {
  await agent.close!();
  rmSync(dir, { recursive: true });
});

const { run, result, ids } = dataContract(agent, () => `sqlite:${file}`, ENDLESS);

test('blobs, dates and odd names', async () => {
  const sql = `select cast('é' as blob) as t, x'ff00' as b, date('2026-01-02') as d, 1 as "__proto__", '1' as [$num]`;
  expect(JSON.stringify((await result({ sql })).row)).toBe(
    '{"t":"é","b":"0xff00","d":"2026-01-02","__proto__":1,"$$num":"1"}',
  );
});

test('an object, or a list outside `in`, is bound as JSON', async () => {
  expect((await result({ sql: 'select :a as a', params: { a: [{ n: { $num: '1.0' } }] } })).row.a).toBe('[{"n":1.0}]');
});

test("a trigger's body stays whole", async () => {
  await result({
    execute: `create trigger keep after delete on orders begin
        insert into orders (id, total) values (case when old.id = 1 then 7 end, 0); select 1;
      end;
      delete from orders where id = 1`,
  });
  expect(await ids('id < 10')).toEqual([2, 7]);
});

test('a PRAGMA can describe, but not write', async () => {
  expect((await result({ sql: 'pragma table_info(orders)' })).count).toBe(4);
  for (const sql of ['pragma query_only = off', 'pragma user_version = 7', 'pragma journal_mode = wal']) {
    expect((await run({ sql })).error, sql).toMatchObject({ kind: 'journey' });
  }
});

test('a confined journey changes rows, but touches no other file', async () => {
  const confined = { confinement: { origins: [], folder: dir } };
  const copy = join(dir, 'copy.db');
  for (const text of [
    `/**/ ATTACH '${copy}' as c`,
    `; vacuum into '${copy}'`,
    `explain pragma temp_store_directory = '${dir}'`,
  ]) {
    expect((await run({ execute: text }, confined)).error.message).toMatch(/may not run/);
    expect((await run({ sql: text }, confined)).error.kind).toBe('journey');
  }
  expect(existsSync(copy)).toBe(false);
  expect((await run({ execute: 'delete from orders' }, confined)).result.count).toBe(3);
});

test('a missing file is not created, and a wrong one is named', async () => {
  const at = (database) => run({ execute: 'create table t (a)' }, { dir, system: { database } });
  expect((await at('sqlite:./absent.db')).error).toMatchObject({ kind: 'unreachable' });
  expect(existsSync(join(dir, 'absent.db'))).toBe(false);
  writeFileSync(join(dir, 'notes.txt'), 'not a database, but long enough to have a header');
  expect((await at('sqlite:notes.txt')).error.message).toMatch(/not a database/);
});

test('a query under way holds up no other', async () => {
  let ended = false;
  const endless = run({ sql: ENDLESS }, { timeoutMs: 3000 }).then(() => (ended = true));
  expect(await ids()).toHaveLength(3);
  expect(ended).toBe(false);
  await endless;
});

test.skipIf(process.platform === 'win32')(
  'the runner survives Ctrl-C, and ends with its parent even mid-query',
  async () => {
    const script = `
    const { Sqlite } = await (await import('jiti')).createJiti(process.cwd() + '/').import('./agents/data/sqlite.ts');
    const connection = await new Sqlite().connect({ address: 'sqlite:${file}', dir: '.', readOnly: false, timeoutMs: 1000 });
    const run = (text) => connection.run({ text, values: [] });
    process.on('SIGINT', async () => {
      await run('begin exclusive');
      void run('${ENDLESS}');
      console.log('locked');
    });
    setInterval(() => {}, 1000);
    console.log('ready');`;
    const parent = spawn(process.execPath, ['--input-type=module', '-e', script], { detached: true });
    const lines = createInterface(parent.stdout)[Symbol.asyncIterator]();
    try {
      expect((await lines.next()).value).toBe('ready');
      process.kill(-parent.pid!, 'SIGINT');
      expect((await lines.next()).value).toBe('locked');
    } finally {
      parent.kill('SIGKILL');
    }
    await once(parent, 'exit');
    // The lock goes only when the runner does.
    expect(await ids()).toHaveLength(3);
  },
);
