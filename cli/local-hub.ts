/** A hub in this process, with its agents. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Agent } from '../agents/kit/agent.ts';
import { Hub } from '../hub/engine/hub.ts';
import type { ProjectOptions } from '../hub/journey/project.ts';
import { connectInMemory } from '../hub/mcp/server.ts';
import type { Services } from '../hub/mcp/tool.ts';
import { openStore } from '../hub/store/open.ts';
import type { LoggedEvent } from '../shared/events.ts';
import { Refusal } from '../shared/refusal.ts';
import { messageOf } from '../shared/text.ts';
import { Crew } from './crew.ts';
import { guides } from './guides.ts';
import type { RunHost } from './run-host.ts';

export interface LocalHubOptions {
  data: string;
  store?: string;
  project: ProjectOptions;
  /** See `HubOptions`. */
  key?: string;
  /** The caller's own agents, beside the built-in ones; false for none at all. */
  agents?: readonly Agent[] | false;
}

export interface LocalHub extends RunHost {
  services: Services;
  crew: Crew;
}

/** The URL of the store in a data folder, which is made if need be. */
export function storeIn(data: string): string {
  const folder = resolve(data);
  try {
    if (!existsSync(folder)) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, '.gitignore'), '*\n');
    }
  } catch (error) {
    throw new Refusal(
      'bad-data-folder',
      `The data folder cannot be made: ${messageOf(error)}`,
      'Choose another with `--data`.',
    );
  }
  return `sqlite:${join(folder, 'throughline.db')}`;
}

export async function openLocalHub({ data, store, project, key, agents = [] }: LocalHubOptions): Promise<LocalHub> {
  const hub = new Hub({
    store: await openStore(store ?? storeIn(data)),
    key,
    onError: (error) => console.error(`hub: ${messageOf(error)}`),
  });
  const services: Services = { hub, project, guides };
  const crew = new Crew({ connect: () => connectInMemory(services) }, agents || []);
  if (agents) {
    hub.on('starting', (request) => crew.prepareFor(request));
    const observers = [
      ...project.catalog.observers.map(({ name }) => name),
      ...agents.flatMap((agent) => (agent.review ? (agent.layer?.name ?? agent.name) : [])),
    ];
    await crew.enlist(observers);
  }
  return {
    services,
    crew,
    async run(request, onEvents, signal) {
      const { id } = request.header;
      const listener = (runId: string, events: LoggedEvent[]): void => {
        if (runId === id) onEvents(events);
      };
      const cancel = (): void => void hub.cancelRun(id).catch(() => {});
      hub.on('events', listener);
      try {
        await hub.startRun(request);
        if (signal?.aborted) cancel();
        signal?.addEventListener('abort', cancel);
        const verdict = await hub.verdict(id, Infinity);
        return {
          verdict,
          readLog: () => hub.readLog(id),
          readArtifact: (artifact) => hub.store.getArtifact(id, artifact),
        };
      } finally {
        hub.off('events', listener);
        signal?.removeEventListener('abort', cancel);
      }
    },
    async close() {
      await crew.stop();
      await hub.close();
    },
  };
}
