import { expect, onTestFinished, test } from 'vitest';
import { startCap } from './cap.ts';

test('CAP serves a posting in pages, in OData V2 and V4', { timeout: 600_000 }, async () => {
  const cap = await startCap();
  onTestFinished(cap.close);
  await cap.post(
    ['120.60', '-100.50', '-20.10'].map((amount, index) => ({
      AccountingDocument: '1',
      AccountingDocumentItem: String(index + 1),
      AmountInTransactionCurrency: amount,
      PostingDate: '2026-03-31',
    })),
  );
  const read = (root, headers = { authorization: cap.authorization }) =>
    fetch(`${root}/A_OperationalAcctgDocItemCube`, { headers });

  expect(await (await read(cap.v4)).json()).toMatchObject({
    value: [{ PostingDate: '2026-03-31' }, {}],
    '@odata.nextLink': expect.stringContaining('skiptoken=2'),
  });
  expect((await (await read(cap.v2)).json()).d).toMatchObject({
    results: [{ PostingDate: expect.stringContaining(`/Date(${Date.parse('2026-03-31')}`) }, {}],
    __next: expect.stringContaining('skiptoken=2'),
  });
  expect((await read(cap.v2, { authorization: '' })).status).toBe(401);
});
