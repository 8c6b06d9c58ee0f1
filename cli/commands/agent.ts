import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../shared/refusal.ts';
import { listOf, suggest } from '../../shared/text.ts';
import { Crew } from '../crew.ts';
import { EXIT } from '../exit-codes.ts';
import { aborted, interruption } from '../process.ts';
import { hubUrl, unreachable } from '../remote-hub.ts';

/** How long steps in hand get to finish when the agent stops. */
const DRAIN_MS = 10_000;

export async function agent(layers: string[], flags: { hub: string }): Promise<number> {
  const signal = interruption();
  const url = hubUrl(flags.hub);
  const crew = new Crew({ url, token: process.env.THROUGHLINE_TOKEN });
  const unknown = layers.find((layer) => !crew.names.includes(layer));
  if (unknown !== undefined)
    throw new Refusal('unknown-layer', `There is no built-in agent \`${unknown}\`.`, suggest(unknown, crew.names));
  try {
    // Agents and hubs are often started together, in no order.
    for (let told = false; !signal.aborted; told = true) {
      const members = await crew.enlist(layers).catch((error: unknown) => {
        if (error instanceof Refusal) throw error;
        if (!told) console.error(`${unreachable(url, error).message}. Waiting for it.`);
      });
      if (members) console.log(`Working for ${url} as ${listOf(layers)}.`);
      await Promise.race(members ? [aborted(signal), ...members.map(({ running }) => running.done)] : [sleep(500)]);
    }
    return EXIT.passed;
  } finally {
    await crew.stop(DRAIN_MS);
  }
}
