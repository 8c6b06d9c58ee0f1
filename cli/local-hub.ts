/** A hub in this process, with its agents. */
import type { Agent } from '../agents/kit/agent.ts';
import { Hub, type HubOptions } from '../hub/engine/hub.ts';
import type { Project, ProjectOptions } from '../hub/journey/project.ts';
import { connectInMemory } from '../hub/mcp/server.ts';
import type { Services } from '../hub/mcp/tool.ts';
import { openStore } from '../hub/store/open.ts';
import type { LoggedEvent } from '../shared/events.ts';
import { messageOf } from '../shared/text.ts';
import { Crew } from './crew.ts';
import { readContract } from './contracts.ts';
import { guides } from './guides.ts';
import { storeIn } from './data-folder.ts';
import type { RunHost } from './run-host.ts';

export interface LocalHubOptions extends Pick<HubOptions, 'key' | 'settings' | 'onError'> {
  data: string;
  store?: string;
  project: ProjectOptions;
  /** The caller's own agents, beside the built-in ones; false for none at all. */
  agents?: readonly Agent[] | false;
  /** Where to receive spans, for a hub that is not served. */
  otlpPort?: number;
  /** The project whose proxies it starts. */
  proxiesOf?: Project;
}

export interface LocalHub extends RunHost {
  services: Services;
  crew: Crew;
}

export async function openLocalHub({
  data,
  store,
  project,
  agents = [],
  key,
  settings,
  onError = report,
  otlpPort,
  proxiesOf,
}: LocalHubOptions): Promise<LocalHub> {
  const hub = new Hub({
    store: await openStore(store ?? storeIn(data)),
    key,
    settings,
    onError,
  });
  const stopReceiving =
    otlpPort === undefined ? undefined : await (await import('../hub/tracing/receiver.ts')).receiveSpans(hub, otlpPort);
  const proxied = proxiesOf && Object.keys(proxiesOf.config.proxies).length > 0;
  const closeProxies = proxied ? await (await import('./proxies.ts')).openProxies(hub, proxiesOf) : undefined;
  const services: Services = { hub, project, guides, readContract };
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
      stopReceiving?.();
      closeProxies?.();
      await crew.stop();
      await hub.close();
    },
  };
}

function report(error: unknown): void {
  console.error(`hub: ${messageOf(error)}`);
}
