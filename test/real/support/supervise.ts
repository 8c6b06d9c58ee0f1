import { spawn, type SpawnOptions } from 'node:child_process';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const START_MS = 120_000;

export interface Supervised {
  url: string;
  /** The server's folder. */
  dir: string;
  /** Stops the server and keeps its data. */
  halt: () => Promise<void>;
  /** Starts it again on the same port, halting it first if it is running. */
  restart: () => Promise<void>;
  /** Stops it for good, and deletes its data. */
  stop: () => Promise<void>;
}

interface Launch {
  command: string[];
  options: SpawnOptions;
  url: string;
  dir: string;
  stopSignal: NodeJS.Signals;
}

/** Starts a server that keeps its data in `dir`, and waits until `ping` no longer rejects. */
export async function supervise(
  { command: [program, ...args], options, url, dir, stopSignal }: Launch,
  ping: () => Promise<unknown>,
): Promise<Supervised> {
  let halt = async () => {};
  async function restart() {
    await halt();
    const child = spawn(program!, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    child.on('error', (error) => (output += error.message));
    const closed = new Promise((resolve) => child.on('close', resolve));
    halt = async () => {
      child.kill(stopSignal);
      await closed;
    };
    const deadline = Date.now() + START_MS;
    while (
      await ping().then(
        () => false,
        () => true,
      )
    ) {
      if (child.exitCode !== null || child.signalCode || Date.now() > deadline) {
        await stop();
        throw new Error(`${program} did not come up:\n${output}`);
      }
      await sleep(100);
    }
  }
  async function stop() {
    await halt();
    rmSync(dir, { recursive: true, force: true });
  }
  await restart();
  return { url, dir, halt: () => halt(), restart, stop };
}
