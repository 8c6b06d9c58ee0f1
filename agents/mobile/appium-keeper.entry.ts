/**
 * Runs Appium for as long as its own standard input stays open, which is as long as the agent lives, however the
 * agent ends. Then it ends Appium with every driver and browser under it, and removes their folder.
 *
 * Arguments: that folder, then Node's arguments for Appium.
 */
import { spawn, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';

const [folder = '', ...args] = process.argv.slice(2);
const appium = spawn(process.execPath, args, {
  stdio: ['ignore', 'inherit', 'inherit'],
  detached: true,
  windowsHide: true,
});

function endAll(): void {
  if (appium.pid === undefined) return;
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(appium.pid), '/T', '/F']);
    else process.kill(-appium.pid, 'SIGKILL');
  } catch {
    // They have all ended already.
  }
}

process.stdin.on('close', endAll).resume();
process.on('SIGTERM', endAll);
appium.on('close', () => {
  endAll();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  process.exit();
});
