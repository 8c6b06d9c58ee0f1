import { textOf } from '../../shared/json.ts';
import type { System } from '../../shared/system.ts';
import type { Engine } from './database.ts';
import type { Sqlite } from './sqlite.ts';

export function addressOf({ settings }: System): string {
  return textOf(settings.database ?? '');
}

/** The engine for a system. A driver loads when it is first needed; SQLite's runners belong to the caller. */
export async function engineFor(system: System, sqlite: Sqlite): Promise<Engine> {
  const address = addressOf(system);
  if (address.startsWith('sqlite:')) return sqlite;
  return address.startsWith('postgres') ? (await import('./postgres.ts')).postgres : (await import('./mysql.ts')).mySql;
}
