/** What a hub costs as it grows. `npm run bench:hub [-- postgres://…]` takes an empty database; by default SQLite. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stepsOverHttp, waitingAgents } from './over-http.ts';
import { manySteps } from './steps.ts';
import { storedRuns } from './stored-runs.ts';

const dir = mkdtempSync(join(tmpdir(), 'throughline-bench-'));
const store = process.argv[2] ?? `sqlite:${join(dir, 'store.db')}`;
try {
  for (const measure of [storedRuns, waitingAgents, stepsOverHttp, manySteps]) console.log(await measure(store, dir));
} finally {
  rmSync(dir, { recursive: true, force: true });
}
