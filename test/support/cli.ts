import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { builtEntry } from '../../shared/package.ts';
import { LOOPBACK_ONLY } from './loopback.ts';

const folders: string[] = [];
const children = new Set<any>();

afterAll(async () => {
  await Promise.all([...children].map((child) => child.stop()));
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

/** A new folder with these files, removed when the test file ends. */
export function folderWith(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'throughline-test-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Starts the built command, in a process group of its own as a terminal would. It is stopped when the test file ends. */
export function startThroughline(args: string[], { cwd = folderWith(), env = {} }: any = {}) {
  const child = spawn(process.execPath, [builtEntry('throughline'), ...args], {
    cwd,
    env: {
      ...process.env,
      NO_COLOR: '1',
      GITHUB_ACTIONS: '',
      NODE_EXTRA_CA_CERTS: '',
      THROUGHLINE_KEY: 'test key',
      THROUGHLINE_BROWSER_ARGS: LOOPBACK_ONLY,
      ...env,
    },
    detached: true,
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const ended = new Promise<any>((resolve) =>
    child.on('close', (code) => {
      children.delete(handle);
      resolve({ code, ...output });
    }),
  );
  const handle = {
    child,
    output,
    ended,
    /** The match, once the command has printed it. */
    async printed(pattern: RegExp) {
      for (;;) {
        const found = pattern.exec(output.stdout + output.stderr);
        if (found) return found;
        if (!children.has(handle))
          throw new Error(`It ended without printing ${pattern}:\n${output.stdout}${output.stderr}`);
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    },
    pressCtrlC: () => process.kill(-child.pid!, 'SIGINT'),
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
  children.add(handle);
  return handle;
}

/** Runs the built command to its end: `{ code, stdout, stderr }`. */
export function throughline(args: string[], options: any = {}) {
  return startThroughline(args, options).ended;
}

/** Starts `serve` on a free port: the handle of `startThroughline`, with the hub's `url`. */
export async function serveHub(args: string[] = [], options: any = {}) {
  const hub = startThroughline(['serve', '--port', '0', ...args], options);
  return { ...hub, url: (await hub.printed(/The hub is at (\S+)/))[1]! };
}
