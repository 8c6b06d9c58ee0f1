import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createErpAgent } from '../../../agents/erp/agent.ts';
import { describeErp } from '../../../agents/erp/describe.ts';
import { digitsOf } from '../../../shared/json.ts';
import { performStep } from '../../support/step.ts';
import { startCap } from './cap.ts';

const ENTITY = 'A_OperationalAcctgDocItemCube';
const REFERENCE = "O'NEIL & CO";
let cap;

const documentOf = (AccountingDocument, amounts, rest = {}) =>
  amounts.map((amount, index) => ({
    AccountingDocument,
    AccountingDocumentItem: String(index + 1),
    DocumentReferenceID: REFERENCE,
    GLAccount: `000${index}`,
    DebitCreditCode: amount.startsWith('-') ? 'H' : 'S',
    AmountInTransactionCurrency: amount,
    TransactionCurrency: 'EUR',
    PostingDate: '2026-03-31',
    ...rest,
  }));

beforeAll(async () => {
  cap = await startCap();
  await cap.post([
    ...documentOf('1', ['99.00', '-99.00'], { IsReversed: true }),
    ...documentOf('2', ['-99.00', '99.00'], { IsReversal: true }),
    ...documentOf('3', ['120.60', '-100.50', '-20.10']),
    ...documentOf('4', ['5.00', '-5.00'], { CompanyCode: '2020', PostingDate: '2026-04-01' }),
  ]);
}, 600_000);

afterAll(() => cap.close());

describe.each(['v2', 'v4'])("SAP's CAP server in OData %s", (version) => {
  const systemWith = (password = cap.password) => ({
    erp: 's4hana',
    url: cap[version],
    company: '1010',
    auth: { basic: { user: cap.user, password } },
  });
  const run = (input, system = systemWith()) => performStep(createErpAgent(), { input, system });
  const valueOf = (amount) => Number(digitsOf(amount));

  it('gives a posting in pages', async () => {
    const { result, observations } = await run({ posting: { reference: REFERENCE } });
    expect(result).toMatchObject({ documents: ['1010/2026/3'], balanced: true, currency: 'EUR', date: '2026-03-31' });
    expect(result.lines.map(({ account, side, amount }) => [account, side, valueOf(amount)])).toEqual([
      ['0000', 'debit', 120.6],
      ['0001', 'credit', 100.5],
      ['0002', 'credit', 20.1],
    ]);
    expect(observations).toHaveLength(4);
  });

  it('takes typed conditions, and gives typed rows', async () => {
    const filter = { PostingDate: '2026-03-31', AmountInTransactionCurrency: { $gt: 100.5 }, GLAccount: ['0000', 1] };
    const { result, error } = await run({ query: { entity: ENTITY, filter } });
    expect(result ?? error).toMatchObject({ count: 1, row: { AccountingDocument: '3', PostingDate: '2026-03-31' } });
    expect(valueOf(result.row.AmountInTransactionCurrency)).toBe(120.6);
    expect((await run({ query: { entity: ENTITY, top: 3 } })).result.count).toBe(3);
  });

  it('takes a new record', async () => {
    const values = {
      CompanyCode: '3030',
      FiscalYear: '2026',
      AccountingDocument: version,
      AccountingDocumentItem: '1',
    };
    expect((await run({ create: { entity: ENTITY, values } })).result.row).toMatchObject(values);
  });

  it('lists its entities, and says why it refuses', async () => {
    expect(await describeErp({ name: 'books', dir: '', settings: systemWith() })).toEqual({ entities: [ENTITY] });
    expect((await run({ query: { entity: ENTITY, filter: { Nmae: 'x' } } })).error.message).toMatch(/400.*Nmae/);
    expect((await run({ posting: { reference: 'X' } }, systemWith('wrong'))).error.kind).toBe('auth');
  });
});
