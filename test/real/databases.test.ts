import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createDataAgent } from '../../agents/data/agent.ts';
import { dataContract } from '../support/data-contract.ts';
import { type DatabaseServer, startMariaDb, startPostgres } from './support/databases.ts';

const agent = createDataAgent();
const exact = ($num: string) => ({ $num });

/** The shared contract, and what any database behind a socket must do. */
function serverContract(start: () => Promise<DatabaseServer>, slow: string) {
  let server: DatabaseServer;
  beforeAll(async () => void (server = await start()));
  afterAll(() => server?.stop());
  const contract = dataContract(agent, () => server.url, slow);
  const { run } = contract;

  test('a wrong password, database or address is named, and the password is not shown', async () => {
    const errorAt = async (database) => (await run({ sql: 'select 1' }, { system: { database } })).error;
    const errors = [
      await errorAt(server.url.replace('throwaway', 'mistaken')),
      await errorAt(`${server.url}_absent`),
      await errorAt(server.url.replace('throwaway', 'mistaken#/')),
    ];
    expect(errors.map(({ kind }) => kind)).toEqual(['auth', 'unreachable', 'setup']);
    expect(JSON.stringify(errors)).not.toMatch(/mistaken|throwaway/);
  });

  test('a server that goes down fails the step in hand, and serves again once it is back', async () => {
    const cut = run({ execute: slow });
    const running = {
      sql: `select 1 from ${slow.includes('pg_') ? 'pg_stat_activity where query' : 'information_schema.processlist where info'} = :slow`,
      params: { slow },
    };
    await expect.poll(async () => (await run(running)).result.count, { timeout: 20_000 }).toBe(1);
    await server.halt();
    expect((await cut).error.kind).toBe('system');
    expect((await run({ sql: 'select 1' })).error.kind).toBe('unreachable');
    await server.restart();
    expect(await contract.ids()).toHaveLength(3);
  });

  return contract;
}

describe('PostgreSQL', () => {
  const { run, result, ids } = serverContract(startPostgres, 'select pg_sleep(60)');

  test('values are exact, and dates are text', async () => {
    const { row } = await result({
      sql: `select 12345678901234567890.10 as n, 20.0000::numeric(9,4) as padded, 'NaN'::numeric as nan, 1.1::real as f,
        true as b, date '2026-03-01' as day, timestamptz '2026-03-01 10:00:00.123456+02' as at, 'é'::bytea as bytes,
        '{"a": 1.50}'::jsonb as j, array[[1.50, null]] as list, array['a,b'] as words, interval '1 day' as span`,
    });
    expect(row).toEqual({
      n: exact('12345678901234567890.10'),
      padded: exact('20.0000'),
      nan: 'NaN',
      f: 1.1,
      b: true,
      day: '2026-03-01',
      at: '2026-03-01 08:00:00.123456+00',
      bytes: 'é',
      j: { a: exact('1.50') },
      list: [[exact('1.50'), null]],
      words: ['a,b'],
      span: '1 day',
    });
  });

  test('casts, slices, dollar quotes and nested comments are no parameters', async () => {
    const sql = String.raw`select :n::int as n, (array[:n::int, 6])[1:i] as slice, $x$:a ';$x$ as quoted, E'\':b' as escaped,
      :j::jsonb ? 'k' as has /* /* :c */ :d */ from (select 1 as i) t`;
    const { row } = await result({ sql, params: { n: 5, j: { k: 1 } } });
    expect(row).toEqual({ n: 5, slice: [5], quoted: ":a ';", escaped: "':b", has: true });
  });

  test('the server itself keeps a query from writing', async () => {
    await result({
      execute: `create or replace function wipe() returns int language sql as $$ delete from orders; select 1 $$`,
    });
    expect((await run({ sql: 'select wipe()' })).error.details.code).toBe('25006');
    for (const sql of [
      "select set_config('transaction_read_only', 'off', false), wipe()",
      'explain analyze delete from orders',
      'select * into copied from orders',
    ]) {
      expect((await run({ sql })).error?.kind, sql).toBe('journey');
    }
    expect(await ids()).toHaveLength(3);
  });

  test('`returning` gives rows', async () => {
    expect((await result({ execute: 'delete from orders where id = 1 returning id' })).rows).toEqual([{ id: 1 }]);
  });
});

describe('MariaDB', () => {
  const { run, result, ids } = serverContract(startMariaDb, 'select sleep(60)');

  test('values are exact, and dates are text', async () => {
    await result({
      execute: `create or replace table kinds (n decimal(30, 2), u bigint unsigned, f float, bits bit(9), day date,
          at datetime(6), bytes blob, j json);
        insert into kinds values (:n, :u, 1.1, 257, '2026-03-01', '2026-03-01 10:00:00.123456', 'é', :j)`,
      params: { n: exact('12345678901234567890.10'), u: exact('18446744073709551615'), j: { a: exact('1.50') } },
    });
    expect((await result({ sql: 'select * from kinds' })).row).toEqual({
      n: exact('12345678901234567890.10'),
      u: exact('18446744073709551615'),
      f: 1.1,
      bits: 257,
      day: '2026-03-01',
      at: '2026-03-01 10:00:00.123456',
      bytes: 'é',
      j: { a: exact('1.50') },
    });
  });

  test('its own quotes and comments hold no parameters', async () => {
    const { row } = await result({ sql: "select 'it\\'s :a' as `b:c`, @v := :n as v # :d", params: { n: 1 } });
    expect(row).toEqual({ 'b:c': "it's :a", v: 1 });
  });

  test('the server itself keeps a query from writing, and no query writes a file', async () => {
    await result({ execute: 'create or replace function wipe() returns int begin delete from orders; return 1; end' });
    expect((await run({ sql: 'select wipe()' })).error.message).toMatch(/READ ONLY/);
    const file = join(tmpdir(), `throughline-outfile-${process.pid}`);
    for (const sql of [
      'set statement tx_read_only = 0 for delete from orders',
      `select 1 into outfile '${file}'`,
      `select 1 into /*!50000 outfile '${file}' */`,
    ]) {
      expect((await run({ sql })).error?.message, sql).toMatch(/read-only/);
    }
    expect([existsSync(file), (await ids()).length]).toEqual([false, 3]);
  });
});
