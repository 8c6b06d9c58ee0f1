import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import type { Driver } from './driver.ts';
import { migrate } from './migrations.ts';
import { SqlStore } from './sql-store.ts';
import { sqliteDriver } from './sqlite.ts';
import type { Store } from './store.ts';

/** Opens the store at `sqlite:FILE` or `postgres://…`, and brings its schema up to date. */
export async function openStore(url: string): Promise<Store> {
  let driver: Driver | undefined;
  try {
    driver = await openDriver(url);
    await migrate(driver);
    return new SqlStore(driver);
  } catch (error) {
    await driver?.close();
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      'store-unavailable',
      `The store cannot be opened: ${messageOf(error)}`,
      'Check `--data` or `--store`.',
    );
  }
}

async function openDriver(url: string): Promise<Driver> {
  if (/^postgres(ql)?:\/\//.test(url)) return (await import('./postgres.ts')).postgresDriver(url);
  if (!url.startsWith('sqlite:'))
    throw new Refusal('bad-store', 'The store must be `postgres://…` or `sqlite:FILE`.', 'Check `--store`.');
  const file = url.slice('sqlite:'.length);
  if (file !== ':memory:') mkdirSync(dirname(file), { recursive: true });
  return sqliteDriver(file);
}
