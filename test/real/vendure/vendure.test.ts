import { expect, test } from 'vitest';
import { runJourneys, startForTest } from '../../support/journeys.ts';
import { startConnector, webhookTo } from '../connector/connector.ts';
import { startTryton, trytonClient } from '../tryton/tryton.ts';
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

test('the connector carries a purchase into a posted journal entry in Tryton', WITH_INSTALL, async () => {
  const tryton = await startForTest(startTryton);
  const connector = await startForTest(startConnector, { tryton });
  const { pay } = await purchase(await startForTest(startVendure, webhookTo(connector.url)));

  const call = await trytonClient(tryton);
  const posted = [
    ['move.description', '=', pay.body.data.order.code],
    ['move.state', '=', 'posted'],
  ];
  const lines = async () => {
    const fields = ['account.code', 'debit', 'credit'];
    const found = await call('account.move.line.search_read', posted, 0, null, [['id', 'ASC']], fields);
    return found.map((line) => [line['account.'].code, line.debit.decimal, line.credit.decimal]);
  };
  await expect.poll(lines, { timeout: 30_000 }).toEqual([
    ['1200', '1486.40', '0.00'],
    ['4000', '0.00', '1239.50'],
    ['2200', '0.00', '246.90'],
  ]);
});
