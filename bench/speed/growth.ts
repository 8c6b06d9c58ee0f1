/** The hub alone, in this process, with an agent that does nothing: what a step costs, and how cost grows. */
import { defineAgent } from '../../agents/kit/agent.ts';
import { type JourneyDefinition, runJourney } from '../../cli/index.entry.ts';
import { quantile } from '../../shared/statistics.ts';

const agent = defineAgent<number>({
  name: 'idle',
  layer: { name: 'x-idle' },
  perform({ input, observe }) {
    for (let count = 0; count < input; count++) observe({ kind: 'note', text: `Note ${count}` });
    return { ok: true };
  },
});

const step = { id: 'a', 'x-idle': 0, expect: { ok: true } };
const times = <Item>(length: number, make: (at: number) => Item): Item[] => Array.from({ length }, (_, at) => make(at));

const SHAPES = {
  steps: (size) => ({ steps: times(size, (at) => ({ ...step, id: `s${at}` })) }),
  cases: (size) => ({ steps: [step], cases: times(size / 5, (n) => ({ n })) }),
  observations: (size) => ({ steps: [{ ...step, 'x-idle': size * 3 }] }),
} satisfies Record<string, (size: number) => Omit<JourneyDefinition, 'journey'>>;

export const SMALL = 500;

export async function growth(
  data: string,
  rounds: number,
): Promise<Record<keyof typeof SHAPES, { small: number; large: number }>> {
  const results = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const taken = { small: [] as number[], large: [] as number[] };
    for (let round = 0; round <= rounds; round++) {
      for (const [size, into] of [
        [SMALL, taken.small],
        [SMALL * 10, taken.large],
      ] as const) {
        const started = performance.now();
        const { outcome, summary } = await runJourney({ journey: name, ...shape(size) }, { data, agents: [agent] });
        if (outcome !== 'passed') throw new Error(summary);
        if (round > 0) into.push(performance.now() - started);
      }
    }
    results.push([name, { small: quantile(taken.small, 0.5), large: quantile(taken.large, 0.5) }] as const);
  }
  return Object.fromEntries(results) as Awaited<ReturnType<typeof growth>>;
}
