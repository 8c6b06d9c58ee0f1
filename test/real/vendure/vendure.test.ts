import { expect, test } from 'vitest';
import { runJourneys, startForTest } from '../../support/journeys.ts';
import { startVendure } from './vendure.ts';

/** The first run installs the systems. */
const WITH_INSTALL = { timeout: 600_000 };

async function purchase({ env }) {
  const config = 'test/real/vendure/throughline.config.yaml';
  const [run] = await runJourneys('test/real/vendure/purchase.journey.yaml', { config, env });
  expect(run.outcome, run.summary).toBe('passed');
  return Object.fromEntries(run.steps.map(({ id, result }) => [id, result]));
}

test('a purchase has one total in the API, the database and the admin UI', WITH_INSTALL, async () => {
  const { pay, stored, admin } = await purchase(await startForTest(startVendure));
  // Two desks at 617.25, VAT at 20%, and 5.00 for the parcel.
  expect(pay.body.data.order.totalWithTax).toBe(148640);
  expect(stored.row.total).toBe(148640);
  expect(admin.totals).toContain('$1,486.40');
});
