import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { runPostgresClient, startPostgres } from '../support/databases.ts';
import { debianVersion, installed, run } from '../support/install.ts';
import { freePort, serve } from '../support/serve.ts';

const REDMINE_PASSWORD = 'Keeper-of-the-issues-7';
const ENV = { RAILS_ENV: 'production', REDMINE_LANG: 'en', BUNDLE_SILENCE_ROOT_WARNING: '1', TZ: 'UTC' };

/** Debian's Redmine keeps all that it writes in the folder of an instance. Gives the variables that point it at `dir`. */
function instanceIn(dir: string, app: string, database: string) {
  for (const folder of ['config', 'files', 'log', 'tmp', 'public/plugin_assets']) {
    mkdirSync(join(dir, folder), { recursive: true });
  }
  writeFileSync(join(dir, 'config/database.yml'), `production: { adapter: postgresql, url: "${database}" }\n`);
  writeFileSync(join(dir, 'config/secret_key.txt'), randomBytes(32).toString('hex'));
  return { ...ENV, REDMINE_INSTANCE: relative(join(app, 'instances'), dir) };
}

/** As it is seeded, it sends none. */
async function sendMailTo(port: number, { dir, database, address }: Record<'dir' | 'database' | 'address', string>) {
  const delivery = ['delivery_method: :smtp', `smtp_settings: { address: 127.0.0.1, port: ${port} }`];
  writeFileSync(
    join(dir, 'config/configuration.yml'),
    `production:\n  email_delivery:\n    ${delivery.join('\n    ')}\n`,
  );
  const sql = `update settings set value = '[issue_added, issue_updated]' where name = 'notified_events';
    insert into settings (name, value) values ('host_name', '${address}')`;
  await runPostgresClient('psql', ['-q', '-c', sql, database]);
}

async function startDatabase() {
  const { url, stop } = await startPostgres();
  await runPostgresClient('psql', ['-c', 'create database redmine', url]);
  return { database: url.replace(/postgres$/, 'redmine'), stop };
}

/** A copy of the code, since Bundler writes beside it, and `seed.sql`. */
async function build(app: string) {
  const own = ['./instances', './Gemfile.lock', './config/database.yml'].map((path) => `--exclude=${path}`);
  await run('tar', ['-C', '/usr/share/redmine', '-chf', join(app, 'code.tar'), ...own, '.']);
  await run('tar', ['-xf', 'code.tar'], { cwd: app });
  rmSync(join(app, 'code.tar'));

  const { database, stop } = await startDatabase();
  try {
    const instance = instanceIn(join(app, 'instances/seed'), app, database);
    const env = { ...process.env, ...instance, REDMINE_PASSWORD, SCHEMA: '/dev/null', VERBOSE: 'false' };
    const bundle = (...args: string[]) => run('bundle', args, { cwd: app, env });
    await bundle('install', '--local', '--quiet');
    await bundle('exec', 'rake', 'db:migrate');
    // In the process that migrated, the models would still believe in the empty schema.
    await bundle('exec', 'ruby', '-r./config/environment', 'seed.rb');
    await runPostgresClient('pg_dump', ['--no-owner', '--file', join(app, 'seed.sql'), database]);
  } finally {
    await stop();
  }
}

/**
 * Starts a freshly seeded Redmine on a PostgreSQL server of its own, with its files and log in `dir`. `app/seed.rb` says
 * what it holds; every user has the same password. The result's `env` is what the config beside this file reads.
 */
export async function startRedmine({ dir, smtpPort }: { dir: string; smtpPort?: number }) {
  // With dbconfig-no-thanks, the package makes no database of its own.
  const version = await debianVersion('redmine', 'redmine-pgsql', 'dbconfig-no-thanks', 'puma');
  const app = await installed(`redmine-${version}`, join(import.meta.dirname, 'app'), build);

  const { database, stop } = await startDatabase();
  try {
    await runPostgresClient('psql', ['-q', '-1', '-v', 'ON_ERROR_STOP=1', '-f', join(app, 'seed.sql'), database]);
    const address = `127.0.0.1:${await freePort()}`;
    const url = `http://${address}`;
    const instance = instanceIn(dir, app, database);
    if (smtpPort) await sendMailTo(smtpPort, { dir, database, address });
    const halt = await serve(['bundle', 'exec', 'puma', '--bind', `tcp://${address}`, '--environment', 'production'], {
      url: `${url}/login`,
      cwd: app,
      env: instance,
    });
    const log = join(dir, 'log/production.log');
    const env = { REDMINE_URL: url, REDMINE_DATABASE: database, REDMINE_LOG: log, REDMINE_PASSWORD };
    return { url, database, log, env, close: () => halt().then(stop) };
  } catch (error) {
    await stop();
    throw error;
  }
}
