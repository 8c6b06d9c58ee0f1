import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../hub/journey/project.ts';
import { responderFor } from '../../hub/mcp/methods.ts';
import { serveOverStdio } from '../../hub/mcp/server.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Bridge } from '../bridge.ts';
import { EXIT } from '../exit-codes.ts';
import { launchSystems } from '../launch.ts';
import { openLocalHub } from '../local-hub.ts';
import type { DataFlags, ProjectFlags } from '../options.ts';
import { aborted, interruption, reserveStdout } from '../process.ts';
import { hubUrl } from '../remote-hub.ts';
import { projectOptions } from '../suite.ts';

type McpFlags = ProjectFlags & DataFlags & { hub?: string };

/** How long a call waits for `start`. With what the call does next, it must stay within a host's patience. */
const LAUNCH_WAIT_MS = 15_000;

export async function mcp(flags: McpFlags): Promise<number> {
  const signal = interruption();
  const output = reserveStdout();
  const { respond, close } =
    flags.hub === undefined
      ? await ownHub(flags)
      : (await import('../bridge.ts')).bridgeTo(hubUrl(flags.hub), process.env.THROUGHLINE_TOKEN);
  const server = await serveOverStdio(respond, output);
  await Promise.race([aborted(signal), once(process.stdin, 'end'), once(process.stdin, 'close')]).catch(() => {});
  await server.close();
  await close();
  return EXIT.passed;
}

async function ownHub(flags: McpFlags): Promise<Bridge> {
  const local = await openLocalHub({ data: flags.data, project: projectOptions(flags) });
  const { hub } = local.services;
  const running = new Set<string>();
  hub.on('events', (runId, events) => {
    if (events.at(-1)?.type === 'run-ended') running.delete(runId);
    else running.add(runId);
  });

  // Not before it is needed: a host may start this command twice, and use only one.
  const closing = new AbortController();
  let launched: ReturnType<typeof launchSystems> | undefined;
  const launch = async (project: Project): Promise<void> => {
    if (project.config.start.length === 0) return;
    launched ??= launchSystems([project], closing.signal).catch((error: unknown) => {
      launched = undefined;
      // The command and its output are the config's business, and may hold credentials.
      console.error(error instanceof Refusal ? error.message : error);
      throw new Refusal('start-failed', "The config's `start` failed.", 'Ask a person to run `throughline doctor`.');
    });
    if (!(await Promise.race([launched, sleep(LAUNCH_WAIT_MS, undefined, { ref: false })])))
      throw new Refusal('starting', 'The system under test is still starting.', 'Call again.');
  };

  return {
    respond: responderFor({ ...local.services, launch }, { name: 'mcp', scopes: ['admin'], guest: true }),
    async close() {
      closing.abort();
      await Promise.allSettled(
        [...running].map((runId) => hub.cancelRun(runId, 'mcp').then(() => hub.verdict(runId, Infinity))),
      );
      await local.close();
      await launched?.then((stop) => stop()).catch(() => {});
    },
  };
}
