import { expect, test } from 'vitest';
import { startChain } from './chain.ts';

test('one amount holds from the API, the database and the admin UI to the books', { timeout: 600_000 }, async () => {
  const chain = await startChain();
  const run = await chain.run();
  expect(run.outcome, run.summary).toBe('passed');
  const amounts = run.facts.flatMap(({ values }) => values.map(({ normal }) => Number(normal)));
  // Two desks at 617.25, VAT at 20%, and 5.00 for the parcel.
  expect(amounts).toEqual(Array(6).fill(1486.4));
  expect(run.steps.find(({ id }) => id === 'posting').result.lines).toMatchObject([
    { account: '1200', side: 'debit', amount: 1486.4 },
    { account: '4000', side: 'credit', amount: 1239.5 },
    { account: '2200', side: 'credit', amount: 246.9 },
  ]);
  // The admin UI's own calls already hint at the open CORS default, and one request with an Origin settles it.
  expect(run.findings).toContainEqual(expect.objectContaining({ rule: 'cors-may-reflect-origin' }));
  const { findings } = await chain.run('test/real/vendure/cors.journey.yaml');
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'cors-reflects-origin', risk: 'high' }));
});
