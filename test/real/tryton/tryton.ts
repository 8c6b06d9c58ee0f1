import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installed, installFromDebian, run } from '../support/install.ts';
import { freePort, serve } from '../support/serve.ts';

const PACKAGES = ['tryton-server', 'tryton-modules-account', 'tryton-proteus'];
const MODULES = ['trytond/modules/account', 'proteus'].map((name) => `/usr/lib/python3/dist-packages/${name}`);
const LOGIN = { database: 'books', user: 'admin', password: 'Keeper-of-the-books-7' };

function settingsFor(dir) {
  return { TRYTOND_DATABASE__URI: 'sqlite://', TRYTOND_DATABASE__PATH: dir };
}

async function seed(cwd) {
  writeFileSync(join(cwd, 'books.sqlite'), '');
  writeFileSync(join(cwd, 'password'), LOGIN.password);
  const options = { cwd, env: { ...process.env, ...settingsFor(cwd), TRYTONPASSFILE: 'password', DB_NAME: 'books' } };
  const activate = ['--update', 'account', '--activate-dependencies', '--email', 'admin@example.test'];
  await run('trytond-admin', ['--database', 'books', ...activate], options);
  // Debian's own Python, which is the one that sees Debian's packages.
  await run('/usr/bin/python3', ['seed.py'], options);
}

/**
 * Starts a freshly seeded Tryton, with its database in `dir`. JSON-RPC is at `${url}/${database}/`. It has one company
 * (id 1, USD, as Vendure is), the party `WEB`, and the accounts 1200 (receivable), 2200 (tax) and 4000 (revenue).
 */
export async function startTryton({ dir }) {
  if (!MODULES.every((folder) => existsSync(folder))) await installFromDebian(...PACKAGES);
  // The seed holds fiscal years, so it grows stale.
  const app = await installed(`tryton-${new Date().getFullYear()}`, join(import.meta.dirname, 'app'), seed);
  copyFileSync(join(app, 'books.sqlite'), join(dir, 'books.sqlite'));

  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const close = await serve(['trytond', '--database', 'books'], {
    url,
    cwd: dir,
    env: { ...settingsFor(dir), TRYTOND_WEB__LISTEN: address },
  });
  return { url, ...LOGIN, env: { TRYTON_URL: url, TRYTON_PASSWORD: LOGIN.password }, close };
}

/** Signs in, and returns a function that calls a model's method: `call('account.move.read', [1], ['state'])`. */
export async function trytonClient({ url, database, user, password }) {
  async function rpc(method, params, headers = {}) {
    const response = await fetch(`${url}/${database}/`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ id: 1, method, params }),
    });
    if (!response.ok) throw new Error(`Tryton answered ${method} with ${response.status}`);
    const { result, error } = await response.json();
    if (error) throw new Error(`Tryton refused ${method}: ${JSON.stringify(error)}`);
    return result;
  }
  const [id, key] = await rpc('common.db.login', [user, { password }]);
  const authorization = `Session ${btoa(`${user}:${id}:${key}`)}`;
  const call = (method, ...params) => rpc(`model.${method}`, [...params, { company: 1 }], { authorization });
  // A wizard's parameters end in a context of the caller's own.
  return Object.assign(call, { wizard: (method, params) => rpc(`wizard.${method}`, params, { authorization }) });
}
