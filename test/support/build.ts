import { execFileSync } from 'node:child_process';

/** Tests start the built command and the built child processes, so the build must be current. */
export default function setup() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
