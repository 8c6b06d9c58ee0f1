import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const START_MS = 120_000;

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts a server, waits until `url` answers, and returns what stops it. A failed start throws with its output. */
export async function serve([command, ...args]: string[], { url, cwd, env = {} }) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  child.on('error', (error) => (output += error.message));
  const closed = new Promise((resolve) => child.on('close', resolve));
  const stop = async () => {
    child.kill('SIGKILL');
    await closed;
  };

  const deadline = Date.now() + START_MS;
  while (!(await fetch(url, { signal: AbortSignal.timeout(START_MS) }).catch(() => undefined))) {
    if (child.exitCode !== null || child.signalCode || Date.now() > deadline) {
      await stop();
      throw new Error(`${command} did not come up at ${url}:\n${output}`);
    }
    await sleep(100);
  }
  return stop;
}
