import { listen } from '../../hub/http/listen.ts';
import { hasErrors } from '../../hub/journey/problem.ts';
import { openProject } from '../../hub/journey/project.ts';
import { EXIT } from '../exit-codes.ts';
import { hubKey } from '../hub-key.ts';
import { openLocalHub } from '../local-hub.ts';
import type { DataFlags, ProjectFlags } from '../options.ts';
import { aborted, interruption } from '../process.ts';
import { printProblems } from '../reporters.ts';
import { projectOptions } from '../suite.ts';

interface ServeFlags extends ProjectFlags, DataFlags {
  port: number;
  host: string;
  store?: string;
  agents: boolean;
}

/** How long steps in hand get to finish when the hub stops. */
const DRAIN_MS = 10_000;

export async function serve(flags: ServeFlags): Promise<number> {
  const signal = interruption();
  const project = projectOptions(flags);
  const { problems } = await openProject(project);
  await printProblems(problems, process.stderr);
  if (hasErrors(problems)) return EXIT.invalid;
  const local = await openLocalHub({ ...flags, project, key: hubKey(), agents: flags.agents && [] });
  try {
    const listener = await listen(local.services, { ...flags, token: process.env.THROUGHLINE_TOKEN || undefined });
    // All of them, since a run that another hub began may need any.
    if (flags.agents) await local.crew.enlist(local.crew.names);
    console.log(`The hub is at ${listener.url} (MCP at ${listener.url}/mcp).`);
    await aborted(signal);
    const stopped = local.crew.stop(DRAIN_MS);
    await new Promise(setImmediate);
    local.services.hub.drain();
    await stopped;
    await listener.close();
    return EXIT.passed;
  } finally {
    await local.close();
  }
}
