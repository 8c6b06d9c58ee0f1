import { expect, test } from 'vitest';
import { startShop } from '../../journeys/shop/shop.ts';
import { runJourneys, startForTest } from '../support/journeys.ts';

const config = 'journeys/throughline.config.yaml';

test('every example passes against the healthy shop, with nothing to report', async () => {
  const { env } = await startForTest(startShop);
  const runs = await runJourneys('journeys/examples', { config, env });
  const warningIn = (findings) => findings.find(({ severity }) => severity !== 'info')?.message;
  expect(runs.map(({ outcome, cause, findings }) => cause?.message ?? warningIn(findings) ?? outcome)).toEqual(
    // Five journeys, one of them with two cases.
    Array(6).fill('passed'),
  );
});

test('the declined card fails when the shop says declined and charges anyway', async () => {
  const fault = () => ({
    authorize: async () => true,
    async gateway(c, next) {
      await next();
      if (c.req.path === '/api/pay') c.res = c.json({ error: 'Your card was declined.' }, 402);
    },
  });
  const { env } = await startForTest(startShop, { fault });
  const [run] = await runJourneys('journeys/examples/declined-card.journey.yaml', { config, env });
  const failed = run.steps.filter(({ outcome }) => outcome === 'failed');
  expect([run.outcome, ...failed.map(({ id }) => id)]).toEqual(['failed', 'kept', 'charges']);
});
