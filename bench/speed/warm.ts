import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { builtEntry } from '../../shared/package.ts';
import { quantile } from '../../shared/statistics.ts';
import type { Stage } from './stage.ts';

/** As long as a person, or a model, takes at the least between one run and the next. */
const PAUSE_MS = 1000;

/** The median time of a repeated `run_journey` on one `throughline mcp`, as its client sees it. */
export async function warmRunMs({ cwd, env }: Stage, rounds: number): Promise<number> {
  const client = new Client({ name: 'bench', version: '1' });
  const command = { command: process.execPath, args: [builtEntry('throughline'), 'mcp'], cwd };
  await client.connect(new StdioClientTransport({ ...command, env: { ...(process.env as Stage['env']), ...env } }));
  const times: number[] = [];
  for (let round = 0; round <= rounds; round++, await sleep(PAUSE_MS)) {
    const started = performance.now();
    const answer = await client.callTool({ name: 'run_journey', arguments: { path: 'checkout.journey.yaml' } });
    times.push(performance.now() - started);
    if ((answer.structuredContent as { outcome?: string })?.outcome !== 'passed')
      throw new Error(JSON.stringify(answer));
  }
  await client.close();
  return quantile(times.slice(1), 0.5);
}
