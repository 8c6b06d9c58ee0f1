/** The config's proxies, joined to a hub: what passes through them goes into the log of the run that caused it. */
import { randomUUID } from 'node:crypto';
import { Injector } from '../../agents/drivers/faults/injector.ts';
import { type CallOwner, startProxy } from '../../agents/drivers/faults/proxy.ts';
import { checkContract } from '../../agents/drivers/http/contract.ts';
import type { Hub, HubEvents } from '../../hub/engine/hub.ts';
import type { Project } from '../../hub/journey/project.ts';
import { resolve } from '../../hub/language/template.ts';
import type { Arrival } from '../../hub/run/proxied.ts';
import { endsIdleness, type RunHeader } from '../../shared/events.ts';
import { urlField } from '../../shared/fields.ts';
import type { Weakness } from '../../shared/finding.ts';
import { type JsonObject, textOf } from '../../shared/json.ts';
import type { Call } from '../../shared/observation.ts';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';

interface OpenRun {
  header: RunHeader;
  /** By step. */
  injectors: Map<string, Injector>;
  /** Aborts once it has been stopped, or its steps are over. */
  stepsOver: AbortController;
  /** It waits for its locks, or is a setup that holds. */
  idle?: boolean;
}

/** Resolves to what closes them. */
export async function openProxies(hub: Hub, { config, variables }: Project): Promise<() => void> {
  const open = new Map<string, OpenRun>();
  const follow: HubEvents['events'] = (runId, events) => {
    for (const event of events) {
      const run = open.get(runId);
      if (['run-stopped', 'phase-started', 'run-ended'].includes(event.type)) run?.stepsOver.abort();
      if (run && (event.type === 'locks-awaited' || event.type === 'run-held')) run.idle = true;
      else if (run && endsIdleness(event, run.header)) run.idle = false;
      else if (event.type === 'run-started')
        open.set(runId, { header: event.run, injectors: new Map(), stepsOver: new AbortController() });
      else if (event.type === 'run-ended') open.delete(runId);
    }
  };
  hub.on('events', follow);
  const filled = (text: string): string =>
    tried(() => textOf(resolve(text, () => ({ ...variables }) as JsonObject))).value ?? '';

  const closers: (() => void)[] = [() => void hub.off('events', follow)];
  closers.push(() => open.forEach(({ stepsOver }) => stepsOver.abort()));
  const close = (): void => closers.forEach((closer) => closer());
  for (const [name, settings] of Object.entries(config.proxies)) {
    const [port, to] = [Number(filled(settings.port)), filled(settings.to)];
    try {
      if (!port || !urlField.safeParse(to).success) throw new Error('it needs a port number, and a URL as its `to`');
      const ownerOf = async (call: Call, text?: string): Promise<CallOwner | undefined> => {
        const atWork = [...open.values()].filter(({ idle }) => !idle);
        const run = await runOf(hub, name, { ...call, requestBody: text }, atWork);
        const declared = settings.from !== undefined;
        return run && ownerIn(hub, run, { id: randomUUID(), call: { ...call, proxy: name }, to, declared });
      };
      closers.push(await startProxy({ name, port, to, ownerOf }));
    } catch (error) {
      close();
      const hint =
        (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
          ? 'Stop what has the port, such as `throughline serve`, or run through that hub with `--hub`.'
          : 'Check its `port` and `to` in the config, and that the variables in them are set.';
      throw new Refusal('bad-proxy', `The proxy \`${name}\` cannot start: ${messageOf(error)}.`, hint);
    }
  }
  return close;
}

/** Among several runs, a call shows whose it is by its trace or the run's reference; an app's, by when it comes. */
async function runOf(hub: Hub, proxy: string, call: Call, runs: OpenRun[]): Promise<OpenRun | undefined> {
  const text = [call.url, call.requestBody, call.requestHeaders?.traceparent].join(' ');
  const named =
    runs.length === 1
      ? runs[0]
      : runs.find(({ header: { traceId, ref } }) => text.includes(ref) || (traceId && text.includes(traceId)));
  const callersIn = async (run: OpenRun): Promise<{ run: OpenRun; step: string }[]> =>
    (await hub.proxyCallers(run.header.id, proxy)).map((step) => ({ run, step }));
  const callers = (await Promise.all((named ? [named] : runs).map(callersIn))).flat();
  if (callers.length <= 1) return named ?? callers[0]?.run;
  await Promise.all(callers.map(({ run, step }) => hub.warn(run.header.id, step, sharedProxy(proxy))));
  return named;
}

function sharedProxy(proxy: string): Weakness {
  return {
    message: `Several steps were using the proxy \`${proxy}\` at once, so a call through it counted for none of them.`,
    fix: 'Run one at a time, or give each device a system and a proxy of its own.',
  };
}

async function ownerIn(
  hub: Hub,
  { header, injectors, stepsOver }: OpenRun,
  arrival: Arrival,
): Promise<CallOwner | undefined> {
  const turn = await hub.proxyTurn(header.id, arrival);
  if (!turn) return undefined;
  const { step, by, fault, reorderings = [] } = turn;
  if (fault && !injectors.has(step)) injectors.set(step, new Injector(fault));
  const warn = (message: string, fix: string): void => void hub.warn(header.id, step, { message, fix }).catch(() => {});
  return {
    by,
    injectors: [
      ...reorderings.map((one) => new Injector(one)),
      ...((fault && [injectors.get(step) as Injector]) ?? []),
    ],
    letGo: stepsOver.signal,
    check: (call) => checkContract(call, { sites: header.sites, warn }),
    observe: (call) => hub.addProxiedCall(header.id, turn, call),
  };
}
