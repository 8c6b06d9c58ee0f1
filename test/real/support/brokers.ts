/** Throwaway RabbitMQ, Redis and Mailpit servers on loopback, each with its data in a temporary folder. */
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { debianVersion, installedFromConda, run } from './install.ts';
import { freePort } from './serve.ts';
import { type Supervised, supervise } from './supervise.ts';

const PASSWORD = 'throwaway';
/** Debian's wrappers on the PATH switch to another user and folder. */
const RABBITMQ_BIN = '/usr/lib/rabbitmq/bin';

export interface RabbitMq extends Supervised {
  /** Runs `rabbitmqctl`, and gives what it prints. */
  control: (...args: string[]) => Promise<string>;
  queues: () => Promise<{ name: string; messages: number; consumers: number }[]>;
  connections: () => Promise<{ name: string; user: string; channels: number }[]>;
}

/** Its `url` has a user who may do anything, and a password. */
export async function startRabbitMq(): Promise<RabbitMq> {
  await debianVersion('rabbitmq-server');
  const dir = scratchFolder('rabbitmq');
  const [port, namesPort, nodePort] = [await freePort(), await freePort(), await freePort()];
  const settings = [`listeners.tcp.1 = 127.0.0.1:${port}`, 'default_user = tester', `default_pass = ${PASSWORD}`];
  writeFileSync(join(dir, 'rabbitmq.conf'), `${settings.join('\n')}\n`);
  const env = {
    ...process.env,
    HOME: dir,
    LC_ALL: 'C.UTF-8',
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: `${namesPort}`,
    // Erlang would start a name server that outlives it, listen on every address, and spin while it has no work.
    ERL_FLAGS: '-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none',
    RABBITMQ_NODENAME: 'tests@localhost',
    RABBITMQ_DIST_PORT: `${nodePort}`,
    RABBITMQ_CONFIG_FILE: join(dir, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(dir, 'plugins'),
    RABBITMQ_MNESIA_BASE: join(dir, 'data'),
    RABBITMQ_LOG_BASE: join(dir, 'log'),
    // The start script then becomes the server, so that a signal reaches it.
    RUNNING_UNDER_SYSTEMD: 'true',
  };
  const launch = { options: { cwd: dir, env }, url: `amqp://tester:${PASSWORD}@127.0.0.1:${port}`, dir };
  const names = await supervise({ ...launch, command: ['epmd'], stopSignal: 'SIGKILL' }, () => accepts(namesPort));
  const server = await supervise(
    { ...launch, command: [join(RABBITMQ_BIN, 'rabbitmq-server')], stopSignal: 'SIGTERM' },
    () => accepts(port),
  ).catch(async (error) => {
    await names.stop();
    throw error;
  });

  const control = async (...args: string[]) =>
    (await run(join(RABBITMQ_BIN, 'rabbitmqctl'), ['--quiet', ...args], launch.options)).stdout;
  const list = async (...args: string[]) => JSON.parse(await control(...args, '--formatter', 'json'));
  return {
    ...server,
    control,
    queues: () => list('list_queues', 'name', 'messages', 'consumers'),
    connections: () => list('list_connections', 'name', 'user', 'channels'),
    stop: () => server.stop().then(names.stop),
  };
}

export interface Redis extends Supervised {
  /** Runs one command with `redis-cli`, such as `client list`, and gives what it prints. */
  control: (...args: string[]) => Promise<string>;
}

/** Its `url` has a password. It keeps nothing across a restart. */
export async function startRedis(): Promise<Redis> {
  await debianVersion('redis-server');
  const dir = scratchFolder('redis');
  const port = await freePort();
  const url = `redis://default:${PASSWORD}@127.0.0.1:${port}`;
  const command = ['redis-server', '--bind', '127.0.0.1', '--port', `${port}`, '--requirepass', PASSWORD, '--save', ''];
  const server = await supervise({ command, options: { cwd: dir }, url, dir, stopSignal: 'SIGTERM' }, () =>
    accepts(port),
  );
  const control = async (...args: string[]) =>
    (await run('redis-cli', ['--no-auth-warning', '-u', url, ...args])).stdout;
  return { ...server, control };
}

export interface Mailpit extends Supervised {
  /** Where it takes mail, with no sign-in. */
  smtpUrl: string;
  smtpPort: number;
}

/** Its `url` is that of its pages and its API, which lists the mail at `/api/v1/messages`. */
export async function startMailpit(): Promise<Mailpit> {
  const program = join(await installedFromConda('mailpit'), 'bin', 'mailpit');
  const dir = scratchFolder('mailpit');
  const [port, smtpPort] = [await freePort(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const command = [
    program,
    '--listen',
    `127.0.0.1:${port}`,
    '--smtp',
    `127.0.0.1:${smtpPort}`,
    '--database',
    'mail.db',
  ];
  // Each of these would have it reach beyond the machine.
  command.push('--disable-version-check', '--smtp-disable-rdns', '--block-remote-css-and-fonts');
  const server = await supervise({ command, options: { cwd: dir }, url, dir, stopSignal: 'SIGTERM' }, () =>
    Promise.all([accepts(port), accepts(smtpPort)]),
  );
  return { ...server, smtpUrl: `smtp://127.0.0.1:${smtpPort}`, smtpPort };
}

function scratchFolder(name: string) {
  return mkdtempSync(join(tmpdir(), `throughline-${name}-`));
}

async function accepts(port: number) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect').finally(() => socket.destroy());
}
