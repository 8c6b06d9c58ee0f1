import type { Agent } from '../agents/kit/agent.ts';
import type { HubAddress } from '../agents/kit/hub-client.ts';
import { runAgent, type RunningAgent } from '../agents/kit/run-agent.ts';
import type { RunRequest } from '../hub/journey/plan.ts';
import { messageOf } from '../shared/text.ts';
import { BUILT_IN_AGENTS } from './built-in-agents.ts';
import { catalog } from './catalog.ts';

interface Member {
  agent: Agent;
  running: RunningAgent;
}

/** The agents of this process, started as they are needed. */
export class Crew {
  readonly #address: HubAddress;
  readonly #makers: Record<string, () => Promise<Agent>>;
  readonly #members = new Map<string, Promise<Member>>();

  /** One of `own` takes the place of the built-in agent for its layer. */
  constructor(address: HubAddress, own: readonly Agent[] = []) {
    this.#address = address;
    this.#makers = {
      ...BUILT_IN_AGENTS,
      ...Object.fromEntries(own.map((agent) => [agent.layer?.name ?? agent.name, async () => agent])),
    };
  }

  get names(): string[] {
    return Object.keys(this.#makers);
  }

  /** Resolves once each of them that this process can provide is registered. */
  async enlist(names: readonly string[]): Promise<Member[]> {
    const known = names.flatMap((name) => (Object.hasOwn(this.#makers, name) ? [name] : []));
    return Promise.all(known.map((name) => this.#members.get(name) ?? this.#start(name)));
  }

  /** Brings up the agents that a run needs, and lets them start their browsers while its first steps run. */
  prepareFor({ plan, systems, options }: RunRequest): void {
    for (const layer of plan.layers) {
      const manifest = catalog.layers.find(({ name }) => name === layer);
      const fitting = systems.filter(({ settings }) => manifest?.system?.fits(settings));
      // If warming fails, so will the step, which can say why.
      void this.enlist([layer]).then(
        ([member]) => member?.agent.warm?.(fitting, options).catch(() => {}),
        (error: unknown) => report(layer, messageOf(error)),
      );
    }
  }

  async stop(graceMs = 0): Promise<void> {
    await Promise.allSettled([...this.#members.values()].map(async (member) => (await member).running.stop(graceMs)));
  }

  #start(name: string): Promise<Member> {
    const member = (this.#makers[name] as () => Promise<Agent>)().then(async (agent) => ({
      agent,
      running: await runAgent(agent, this.#address, { log: (message) => report(name, message) }),
    }));
    this.#members.set(name, member);
    member.catch(() => this.#members.delete(name));
    return member;
  }
}

function report(agent: string, message: string): void {
  console.error(`${agent} agent: ${message}`);
}
