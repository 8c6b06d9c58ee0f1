import { onTestFinished } from 'vitest';
import { packageRoot } from '../../shared/package.ts';
import { folderWith, throughline } from './cli.ts';

/** Starts a system in a temporary folder, and closes it when the test ends. */
export async function startForTest(start, options = {}) {
  const system = await start({ dir: folderWith(), ...options });
  onTestFinished(system.close);
  return system;
}

/** Runs journeys of this project through the built command, and returns the runs of its JSON verdict. */
export async function runJourneys(path: string, { config, env, flags = [] as string[] }) {
  const args = ['run', path, '--config', config, '--data', folderWith(), '--reporter', 'json', ...flags];
  const { stdout, stderr } = await throughline(args, {
    cwd: packageRoot,
    env: env,
  });
  if (!stdout) throw new Error(`There is no verdict:\n${stderr}`);
  return JSON.parse(stdout).runs;
}
