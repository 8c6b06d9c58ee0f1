/** The answers here have the form of a real Tryton's, which test/real meets. */
import { expect, it, onTestFinished } from 'vitest';
import { createErpAgent } from '../../../agents/erp/agent.ts';
import { json, recordingServer } from '../../support/server.ts';
import { performStep } from '../../support/step.ts';

async function ask(input, answer) {
  const server = await recordingServer({ '/books/': json({ id: 1, ...answer }) });
  onTestFinished(server.close);
  const system = { erp: 'tryton', url: `${server.url}/books`, company: 2 };
  return { ...(await performStep(createErpAgent(), { input, system })), sent: JSON.parse(server.last().text) };
}

it('turns conditions into a domain, and tagged values into plain ones', async () => {
  const day = { year: 2026, month: 3, day: 1 };
  const row = {
    total: { __class__: 'Decimal', decimal: '12.50' },
    day: { __class__: 'date', ...day },
    at: { __class__: 'datetime', ...day, hour: 9, minute: 5, second: 0, microsecond: 1200 },
    party: 4,
    'party.': { id: 4, name: 'Web' },
  };
  const query = {
    entity: 'sale.sale',
    filter: { state: ['a', 'b'], total: { $gte: 1.5 } },
    orderBy: 'day desc',
    top: 3,
  };
  const { result, sent } = await ask({ query }, { result: [row] });
  expect(result.row).toEqual({
    total: { $num: '12.50' },
    day: '2026-03-01',
    at: '2026-03-01T09:05:00.001200Z',
    party: { id: 4, name: 'Web' },
  });
  const domain = [
    ['state', 'in', ['a', 'b']],
    ['total', '>=', { __class__: 'Decimal', decimal: '1.5' }],
  ];
  expect(sent).toMatchObject({
    method: 'model.sale.sale.search_read',
    params: [domain, 0, 3, [['day', 'DESC']], ['rec_name'], { company: 2 }],
  });
});

it.each([
  [['UserError', ['No access.', '']], 'UserError: No access.'],
  [["'nmae'", 'Traceback (most recent call last):\n  File "x.py", line 1, in f'], "'nmae'"],
])('reports the error %j', async (error, words) => {
  expect((await ask({ query: { entity: 'party.party' } }, { error })).error).toEqual({
    kind: 'system',
    message: `Tryton refused party.party.search_read: ${words}`,
  });
});
