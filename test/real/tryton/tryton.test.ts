import { expect, test } from 'vitest';
import { createErpAgent } from '../../../agents/erp/agent.ts';
import { describeErp } from '../../../agents/erp/describe.ts';
import { startForTest } from '../../support/journeys.ts';
import { performStep } from '../../support/step.ts';
import { startConnector } from '../connector/connector.ts';
import { startTryton, trytonClient } from './tryton.ts';

test('the ERP agent reads and writes a real Tryton', { timeout: 600_000 }, async () => {
  const tryton = await startForTest(startTryton);
  const basic = { user: tryton.user, password: tryton.password };
  const system = { erp: 'tryton', url: `${tryton.url}/${tryton.database}`, company: 1, auth: { basic } };
  const run = (input, settings = {}) => performStep(createErpAgent(), { input, system: { ...system, ...settings } });

  const reference = "O'NEIL-1";
  const order = { code: reference, total: 1000, totalWithTax: 1200, orderPlacedAt: new Date().toISOString() };
  await fetch((await startForTest(startConnector, { tryton })).url, { method: 'POST', body: JSON.stringify(order) });
  const posting = async () => (await run({ posting: { reference } })).result;
  const date = order.orderPlacedAt.slice(0, 10);
  expect(await posting()).toMatchObject({ count: 1, debit: { $num: '12.00' }, currency: 'USD', balanced: true, date });

  const filter = { description: reference, date: { $lte: date } };
  const { row } = (await run({ query: { entity: 'account.move', filter, select: 'state, journal.type' } })).result;
  expect(row).toMatchObject({ state: 'posted', journal: { type: 'revenue' } });

  // A cancellation counts once it is posted, whatever its description. Tryton's own wizard makes it.
  const call = await trytonClient(tryton);
  const [wizard] = await call.wizard('account.move.cancel.create', [{}]);
  const context = { active_model: 'account.move', active_id: row.id, active_ids: [row.id] };
  await call.wizard('account.move.cancel.execute', [wizard, { default: { description: 'Oops' } }, 'cancel', context]);
  expect((await posting()).count).toBe(1);
  await call('account.move.post', await call('account.move.search', [['description', '=', 'Oops']], 0, 1, null));
  expect((await posting()).count).toBe(0);

  const { id } = (await run({ create: { entity: 'party.party', values: { name: 'Zoë' } } })).result.row;
  expect((await run({ query: { entity: 'party.party', filter: { id } } })).result.row.rec_name).toBe('Zoë');
  expect((await describeErp({ name: 'books', dir: '', settings: system })).entities).toContain('account.move');

  expect((await run({ query: { entity: 'party.party', select: 'nmae' } })).error.message).toContain('nmae');
  const refused = await run({ posting: { reference } }, { auth: { basic: { ...basic, password: 'wrong' } } });
  expect(refused.error.kind).toBe('auth');
});
