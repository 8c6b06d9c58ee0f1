// Installs whatever `npm start` and `npm test` need and this machine lacks. It runs before any dependency exists, and
// speaks on standard error only, so that standard output stays the command's own.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { CannotSetUp, setUp } from './setup-steps.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));

function spawn(command, args, stdio) {
  return spawnSync(command === 'node' ? process.execPath : command, args, {
    cwd: root,
    stdio,
    encoding: 'utf8',
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    // On Windows npm is a batch file.
    shell: command === 'npm' && process.platform === 'win32',
  });
}

try {
  setUp({
    root,
    node: process.versions.node,
    platform: process.platform,
    env: process.env,
    isRoot: process.getuid?.() === 0,
    // Not Ubuntu, whose `chromium` package only points at a snap.
    isDebian: existsSync('/etc/os-release') && /^ID="?debian"?$/m.test(readFileSync('/etc/os-release', 'utf8')),
    say: (message) => console.error(message),
    // Even when told to be quiet, apt-get prints 700 lines for Chromium. Its errors still show.
    run: (command, ...args) => spawn(command, args, ['ignore', command === 'apt-get' ? 'ignore' : 2, 2]).status === 0,
    ask(command, ...args) {
      const { status, stdout } = spawn(command, args, 'pipe');
      return status === 0 ? stdout : undefined;
    },
  });
} catch (error) {
  if (!(error instanceof CannotSetUp)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}
