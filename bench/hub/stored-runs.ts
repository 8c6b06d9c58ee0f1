import { openStore } from '../../hub/store/open.ts';
import type { Change, Store } from '../../hub/store/store.ts';

const SAMPLES = 1001;

function finishedRun(number: number): Change {
  const runId = `00${number.toString(36).padStart(14, '0')}`;
  return {
    runId,
    created: { id: runId, pool: 'bench', journey: `Journey ${number % 50}`, startedAt: number, outcome: 'running' },
    events: [{ seq: 1, json: '{}' }],
    wakeAt: 0,
    ended: {
      at: number,
      outcome: number % 20 ? 'passed' : 'failed',
      summary: 'Done.',
      verdict: '{}',
      agents: [],
      reviews: {},
    },
  };
}

async function medianMs(act: (sample: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    const start = performance.now();
    await act(sample);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[(SAMPLES - 1) / 2] ?? 0;
}

async function measure(store: Store, runId: string): Promise<{ list: number; claim: number }> {
  const filters = [{}, { journey: 'Journey 7' }, { outcome: 'failed' as const }];
  const list = await medianMs(() => Promise.all(filters.map((filter) => store.listRuns({ ...filter, limit: 20 }))));
  const offers = { pool: 'bench', list: [{ step: 'a', queue: 'q', readyAt: 0 }] };
  const claim = await medianMs(async (sample) => {
    await store.commit({ runId, events: [{ seq: sample + 1, json: '{}' }], offers, wakeAt: 0 });
    await store.takeOffer('bench', ['q'], 1);
  });
  return { list, claim };
}

/** Listing and claiming at 10,000 stored runs, then at 100,000. */
export async function storedRuns(url: string): Promise<string> {
  const store = await openStore(url);
  let stored = 0;
  let perSecond = 0;
  const growTo = async (count: number): Promise<{ list: number; claim: number }> => {
    const [from, started] = [stored, performance.now()];
    await Promise.all(
      Array.from({ length: 8 }, async () => {
        while (stored < count) await store.commit(finishedRun(stored++));
      }),
    );
    perSecond = Math.round(((count - from) * 1000) / (performance.now() - started));
    await measure(store, `warm${count}`);
    return measure(store, `open${count}`);
  };
  const [few, many] = [await growTo(10_000), await growTo(100_000)];
  await store.close();
  const compare = (key: 'list' | 'claim'): string =>
    `${few[key].toFixed(2)} → ${many[key].toFixed(2)} ms (${(many[key] / few[key]).toFixed(2)}×)`;
  return `From 10,000 to 100,000 stored runs: three listings ${compare('list')}, offer and claim ${compare('claim')}; ${perSecond} commits a second`;
}
