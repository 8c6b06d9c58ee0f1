import { type JsonObject, textOf } from '../../../shared/json.ts';
import type { Connection } from '../connection.ts';
import type { Erp } from '../erp.ts';
import type { Query } from '../input.ts';
import { filterText } from '../odata/filter.ts';
import { ODataService } from '../odata/service.ts';
import { amountOf, fieldOf, type Line, sideBySign, withoutUndoneDocuments } from '../posting.ts';

/** Dynamics 365 Finance. Its `url` is the environment, with or without `/data`. */
export function dynamics365(connection: Connection): Erp {
  const { base, settings } = connection;
  const { company, referenceField = 'DocumentNumber' } = settings;
  // Without `cross-company`, only the user's default company is seen.
  const service = new ODataService(connection, `${base.replace(/\/data$/i, '')}/data`, {
    parameters: company ? { 'cross-company': 'true' } : {},
  });

  async function linesOf(voucher: JsonObject): Promise<Line[]> {
    const rows = await service.read({
      entity: 'GeneralJournalAccountEntryBiEntities',
      filter: { GeneralJournalEntry: amountOf(voucher, 'SourceKey') },
      select: ['LedgerAccount', 'TransactionCurrencyAmount', 'TransactionCurrencyCode'],
    });
    return rows.map((row) => ({
      document: ['SubledgerVoucherDataAreaId', 'JournalNumber'].map((key) => textOf(fieldOf(voucher, key))).join('/'),
      // The main account comes first, then its financial dimensions: 401100-001-022.
      account: textOf(fieldOf(row, 'LedgerAccount')).replace(/-.*/, ''),
      ...sideBySign(amountOf(row, 'TransactionCurrencyAmount')),
      currency: textOf(fieldOf(row, 'TransactionCurrencyCode')),
      date: textOf(fieldOf(voucher, 'AccountingDate')).slice(0, 10),
    }));
  }

  function inCompany(filter: Query['filter']): Query['filter'] {
    const own = filterText(filter);
    if (!company || /\bdataAreaId\b/.test(own?.replace(/'[^']*'/g, '') ?? '')) return own;
    const scope = filterText({ dataAreaId: company });
    return own ? `(${own}) and ${scope}` : scope;
  }

  return {
    async lines(reference) {
      const vouchers = await service.read({
        entity: 'GeneralJournalEntryBiEntities',
        filter: { [referenceField]: reference, ...(company && { SubledgerVoucherDataAreaId: company }) },
        select: ['SourceKey', 'JournalNumber', 'SubledgerVoucherDataAreaId', 'AccountingDate'],
      });
      const lines: Line[] = [];
      for (const voucher of vouchers) lines.push(...(await linesOf(voucher)));
      return withoutUndoneDocuments(lines);
    },
    query: (query) => service.read({ ...query, filter: inCompany(query.filter) }),
    create: (entity, values) => service.create(entity, { ...(company && { dataAreaId: company }), ...values }),
    entities: () => service.entities(),
  };
}
