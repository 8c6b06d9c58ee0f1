/** Throwaway PostgreSQL, MySQL and MariaDB servers on loopback, each with its data in a temporary folder. */
import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { installedFromConda, installFromDebian, run } from './install.ts';
import { freePort } from './serve.ts';
import { type Supervised, supervise } from './supervise.ts';

const PASSWORD = 'throwaway';
const isRoot = process.getuid?.() === 0;

/** Its `url` has a user who may do anything, a password, and an empty database. Its data is in `data` under `dir`. */
export type DatabaseServer = Supervised;

/** `files` are put in the server's folder, where `settings` can name them. */
interface Extras {
  files?: Record<string, string>;
  settings?: string[];
}

export async function startPostgres({ files, settings: extra = [] }: Extras = {}): Promise<DatabaseServer> {
  const bin = await folderOf('initdb', 'postgresql');
  const { dir, owner } = scratchFolder('postgres', files);
  const port = await freePort();
  const url = `postgres://postgres:${PASSWORD}@127.0.0.1:${port}/postgres`;
  const options = { ...owner, cwd: dir };
  writeFileSync(join(dir, 'password'), PASSWORD);
  await run(
    join(bin, 'initdb'),
    [
      '-D',
      'data',
      '-U',
      'postgres',
      '-A',
      'scram-sha-256',
      '-E',
      'UTF8',
      '--no-locale',
      '--no-sync',
      '--pwfile=password',
    ],
    options,
  );
  const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'fsync=off', 'timezone=UTC', ...extra];
  const command = [
    join(bin, 'postgres'),
    '-D',
    'data',
    '-p',
    `${port}`,
    ...settings.flatMap((setting) => ['-c', setting]),
  ];
  // SIGINT is its fast shutdown, which does not wait for clients to leave.
  return supervise({ command, options, url, dir, stopSignal: 'SIGINT' }, async () => {
    const client = new pg.Client(url);
    await client.connect();
    await client.end();
  });
}

/** As it comes, MySQL has TLS with a certificate of its own making, and passwords in `caching_sha2_password`. */
export async function startMySql({ files, settings = [] }: Extras = {}): Promise<DatabaseServer> {
  const server = join(await installedFromConda('mysql-server=8.4'), 'bin', 'mysqld');
  const { dir } = scratchFolder('mysql', files);
  const port = await freePort();
  const url = `mysql://tester:${PASSWORD}@127.0.0.1:${port}/shop`;
  // It stays root, where the tests are: no other user can reach root's cache, which it is installed in.
  const common = ['--no-defaults', ...(isRoot ? ['--user=root'] : []), `--datadir=${dir}/data`, '--skip-log-bin'];
  common.push('--innodb-redo-log-capacity=8M', '--innodb-flush-method=nosync', '--skip-name-resolve');
  await run(server, [...common, '--initialize-insecure']);
  writeFileSync(
    join(dir, 'init.sql'),
    `create database if not exists shop character set utf8mb4;
    create user if not exists tester@'127.0.0.1' identified by '${PASSWORD}';
    grant all on *.* to tester@'127.0.0.1' with grant option;\n`,
  );
  // Its X protocol would listen on every address.
  const command = [
    server,
    ...common,
    ...listening(dir, port),
    '--mysqlx=OFF',
    ...settings.map((setting) => setting.replace('./', `${dir}/`)),
  ];
  return supervise({ command, options: { cwd: dir }, url, dir, stopSignal: 'SIGTERM' }, async () =>
    (await mysql.createConnection({ socketPath: `${dir}/socket`, user: 'root' })).end(),
  );
}

/** Runs one of PostgreSQL's client programs, such as `psql` or `pg_dump`. */
export async function runPostgresClient(program: string, args: string[]) {
  return run(join(await folderOf('initdb', 'postgresql'), program), args);
}

function listening(dir: string, port: number) {
  return ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${dir}/socket`, `--init-file=${dir}/init.sql`];
}

export async function startMariaDb(): Promise<DatabaseServer> {
  const installer = join(await folderOf('mariadb-install-db', 'mariadb-server'), 'mariadb-install-db');
  const server = join(await folderOf('mariadbd', 'mariadb-server'), 'mariadbd');
  const { dir, owner } = scratchFolder('mariadb');
  const port = await freePort();
  const url = `mysql://tester:${PASSWORD}@127.0.0.1:${port}/shop`;
  const options = { ...owner, cwd: dir };
  const common = ['--no-defaults', `--datadir=${dir}/data`, '--innodb-log-file-size=4M', '--skip-name-resolve'];
  await run(installer, [...common, '--skip-test-db'], options);
  writeFileSync(
    join(dir, 'init.sql'),
    `create database if not exists shop character set utf8mb4;
    grant all on *.* to tester@'127.0.0.1' identified by '${PASSWORD}' with grant option;\n`,
  );
  const command = [server, ...common, ...listening(dir, port)];
  return supervise({ command, options, url, dir, stopSignal: 'SIGTERM' }, async () =>
    (await mysql.createConnection(url)).end(),
  );
}

/** Where a program is. As root, its Debian package is installed if it is missing. */
async function folderOf(program: string, debianPackage: string) {
  const find = () => {
    const versions = existsSync('/usr/lib/postgresql') ? readdirSync('/usr/lib/postgresql') : [];
    const folders = [
      ...versions.map((version) => `/usr/lib/postgresql/${version}/bin`),
      ...process.env.PATH!.split(delimiter),
      '/usr/sbin',
    ];
    return folders.find((folder) => existsSync(join(folder, program)));
  };
  if (!find()) await installFromDebian(debianPackage);
  const folder = find();
  if (!folder) throw new Error(`${debianPackage} did not bring ${program}.`);
  return folder;
}

/** PostgreSQL and MariaDB will not run as root, nor take a key that others can read. */
function scratchFolder(name: string, files: Record<string, string> = {}) {
  const dir = mkdtempSync(join(tmpdir(), `throughline-${name}-`));
  for (const [file, text] of Object.entries(files)) writeFileSync(join(dir, file), text, { mode: 0o600 });
  if (!isRoot) return { dir, owner: {} };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody']))) as [number, number];
  for (const file of ['.', ...Object.keys(files)]) chownSync(join(dir, file), uid, gid);
  return { dir, owner: { uid, gid } };
}
