import { expect, it } from 'vitest';
import { createPerformanceAgent } from '../../../agents/performance/agent.ts';
import { call, reviewOf, screen, SHOP } from '../../support/review.ts';

const review = (observations, options = {}) => reviewOf(createPerformanceAgent(), observations, options);

it('measures each hop, with Server-Timing and vitals', async () => {
  const timing = { 'server-timing': 'db;dur=53, cache;desc="a, b;dur=9", app;desc="Render";dur=47.2' };
  const { result, findings } = await review(
    [
      call('/api/v2/carts/C-17/order?x=1', { durationMs: 20 }),
      call('/api/v2/carts/C-18/order', { durationMs: 40 }),
      call('/api/v2/carts/C-19/order', { durationMs: 1, status: 404 }),
      call('/graphql', { layer: 'mobile', by: 'page', method: 'POST', operation: 'Pay', responseHeaders: timing }),
      call('/logo.svg', { layer: 'mobile', by: 'asset' }),
      call('https://stats.example.net/e', { layer: 'mobile', by: 'page', failure: 'aborted', status: undefined }),
      call('/odata/companies(4f2a)/entries', { layer: 'erp', system: 'books' }),
      { kind: 'query', layer: 'data', system: 'orders', text: 'select *\n  from t', durationMs: 3, count: 1 },
      screen({ layer: 'web', url: `${SHOP}/`, vitals: { lcp: 310, cls: 0.02 } }),
    ],
    { systems: { shop: { url: SHOP }, books: { url: SHOP } } },
  );
  expect(result.hops).toMatchObject([
    { layer: 'api', system: 'shop', name: 'GET /api/v2/carts/{id}/order', count: 2, medianMs: 30, maxMs: 40, seq: 7 },
    { layer: 'mobile', name: 'POST /graphql Pay' },
    { system: 'stats.example.net', failed: true },
    { system: 'books', name: 'GET /odata/companies({id})/entries' },
    { layer: 'data', system: 'orders', name: 'select * from t', medianMs: 3 },
  ]);
  expect(result.hops[1].serverTiming).toEqual({ db: 53, app: 47.2 });
  expect(result.pages).toEqual([
    { step: 's8', device: 'the browser', url: `${SHOP}/`, vitals: { lcp: 310, cls: 0.02 } },
  ]);
  expect(findings).toEqual([]);
});

/** Each earlier run is on a port of its own, and reads another order. */
async function after(earlier, now, { settings = {}, rest = (_ms): object => ({}) } = {}) {
  const run = (times, at, history: any[] = []) => {
    const url = `http://127.0.0.1:${3000 + at}`;
    const calls = times.map((durationMs) => call(`${url}/orders/${at}`, { durationMs, ...rest(durationMs) }));
    return review(calls, { systems: { shop: { url } }, history, settings });
  };
  const history = await Promise.all(earlier.map(async (ms, at) => (await run([ms], at)).result));
  return run(now, 99, history);
}

const STEADY = [20, 22, 19, 21, 20];

it("reports a regression with the hop, its baseline, its time now, and the server's own account", async () => {
  const rest = (ms) => ({ responseHeaders: { 'server-timing': `total;dur=${ms}, db;dur=${ms - 10}, view;dur=4` } });
  const { findings, result } = await after(STEADY, [620], { rest });
  expect(findings).toEqual([
    {
      kind: 'latency-regression',
      severity: 'warning',
      step: 's0',
      evidence: [4],
      message:
        'GET /orders/{id} (api → shop) took 620 ms, against a baseline of 20 ms over 5 earlier passing runs. ' +
        'By its Server-Timing, db went from 10 ms to 610 ms.',
    },
  ]);
  expect(result.hops[0].baseline).toEqual({ runs: 5, medianMs: 20, limitMs: 220 });
});

it.each([
  ['after a cold first run', [900, ...STEADY], [400], {}],
  ['in the run after the first slow one', [400, ...STEADY], [400], {}],
  ['of a small size, when several calls show it', STEADY, [90, 95, 100], {}],
  ['under the settings', STEADY.slice(2), [60], { minRuns: 3, minIncrease: '20ms' }],
])('finds a slowdown %s', async (_, earlier, now, settings) => {
  expect((await after(earlier, now, { settings })).findings).toHaveLength(1);
});

it.each([
  ['too few earlier runs', STEADY.slice(1), [900]],
  ['one call that is a little slower', STEADY, [150]],
  ['one slow call among several', STEADY, [20, 900, 21]],
  ['an endpoint that always varies', [20, 500, 30, 450, 25], [700]],
  ['a slow endpoint that is slower by a fifth', [2000, 2001, 2002, 2000, 2001], [2400]],
])('stays quiet with %s', async (_, earlier, now) => {
  expect((await after(earlier, now)).findings).toEqual([]);
});

it.each([
  ['a timeout is no regression', (ms) => (ms > 100 ? { failure: 'timeout' } : {})],
  ['quick refusals are no baseline', (ms) => (ms > 100 ? {} : { status: 401 })],
])('%s', async (_, rest) => {
  expect((await after(STEADY, [900], { rest })).findings).toEqual([]);
});
