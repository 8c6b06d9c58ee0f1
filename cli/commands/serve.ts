import { setTimeout as sleep } from 'node:timers/promises';
import { destination, pino } from 'pino';
import type { Hub } from '../../hub/engine/hub.ts';
import { listen } from '../../hub/http/listen.ts';
import { hasErrors } from '../../hub/journey/problem.ts';
import { openProject } from '../../hub/journey/project.ts';
import { logEvents } from '../../hub/telemetry/log.ts';
import { messageOf } from '../../shared/text.ts';
import { EXIT } from '../exit-codes.ts';
import { hubKey } from '../hub-key.ts';
import { openLocalHub } from '../local-hub.ts';
import type { ProjectFlags, StoreFlags } from '../options.ts';
import { aborted, interruption } from '../process.ts';
import { printProblems } from '../reporters.ts';
import { projectOptions } from '../suite.ts';

interface ServeFlags extends ProjectFlags, StoreFlags {
  port: number;
  host: string;
  agents: boolean;
}

/** How long steps in hand get to finish when the hub stops. */
const DRAIN_MS = 10_000;

export async function serve(flags: ServeFlags): Promise<number> {
  const signal = interruption();
  const project = projectOptions(flags);
  const opened = await openProject(project);
  const { config, problems } = opened;
  await printProblems(problems, process.stderr);
  if (hasErrors(problems)) return EXIT.invalid;
  const logger = pino({ base: undefined }, destination({ fd: 2, sync: true }));
  const onError = (error: unknown): void => logger.error(messageOf(error));
  const local = await openLocalHub({
    ...flags,
    project,
    key: hubKey(),
    settings: config.hub,
    proxiesOf: opened,
    onError,
    agents: flags.agents && [],
  });
  const { hub } = local.services;
  logEvents(hub, logger);
  try {
    const listener = await listen(local.services, {
      ...flags,
      config,
      token: process.env.THROUGHLINE_TOKEN || undefined,
    });
    // All of them, since a run that another hub began may need any.
    if (flags.agents) await local.crew.enlist(local.crew.names);
    console.log(`The hub is at ${listener.url} (dashboard at /, MCP at ${listener.url}/mcp).`);
    await aborted(signal);
    logger.info('draining');
    await Promise.all([local.crew.stop(DRAIN_MS), drain(hub)]);
    await listener.close();
    return EXIT.passed;
  } finally {
    await local.close();
  }
}

/** Runs are not waited for: they carry on at another hub, or at this one's next start. */
async function drain(hub: Hub): Promise<void> {
  // The hub's own agents stop first, or they would report losing it.
  await sleep(0);
  hub.drain();
  for (const until = Date.now() + DRAIN_MS; Date.now() < until && (await hub.runs.anyInHand());) await sleep(50);
}
