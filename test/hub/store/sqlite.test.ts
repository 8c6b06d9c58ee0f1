import { join } from 'node:path';
import Database from 'better-sqlite3';
import { folderWith } from '../../support/cli.ts';
import { storeSuite } from './suite.ts';

storeSuite(async () => {
  const file = join(folderWith(), 'store.db');
  return { url: `sqlite:${file}`, sql: async (text) => new Database(file).exec(text).close() };
});
