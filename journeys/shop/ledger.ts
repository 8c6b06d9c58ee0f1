/** The books. As in most businesses, they hear of an order a little after the customer does. */
import { type Db, nextNumber } from './database.ts';
import type { Hooks } from './hooks.ts';
import type { Order } from './orders.ts';

export interface LedgerLine {
  reference: string;
  account: string;
  side: 'debit' | 'credit';
  cents: number;
  currency: string;
  /** `2026-03-31` */
  postedOn: string;
}

export interface PostedLine extends LedgerLine {
  document: string;
  item: number;
}

const ACCOUNTS = { receivables: '12100000', revenue: '41000000', vat: '22000000' };
const VAT_RATE = 0.2;

function linesOf({ number, cents, currency, placedAt }: Order): LedgerLine[] {
  const common = { reference: number, currency, postedOn: placedAt.slice(0, 10) };
  const net = Math.round(cents / (1 + VAT_RATE));
  return [
    { ...common, account: ACCOUNTS.receivables, side: 'debit', cents },
    { ...common, account: ACCOUNTS.revenue, side: 'credit', cents: net },
    { ...common, account: ACCOUNTS.vat, side: 'credit', cents: cents - net },
  ];
}

export class Ledger {
  constructor(
    private readonly db: Db,
    private readonly hooks: Hooks,
  ) {}

  postLater(order: Order): void {
    setTimeout(() => {
      if (this.db.open) this.post(this.hooks.posting(linesOf(order)));
    }, this.hooks.ledgerDelayMs).unref();
  }

  lines(): PostedLine[] {
    return this.db
      .prepare<[], PostedLine>(
        'select document, item, reference, account, side, cents, currency, posted_on as postedOn from ledger',
      )
      .all();
  }

  private post(lines: LedgerLine[]): void {
    const document = String(9_400_000_000 + nextNumber(this.db, 'ledger'));
    const insert = this.db.prepare(
      'insert into ledger values (:document, :item, :reference, :account, :side, :cents, :currency, :postedOn)',
    );
    this.db.transaction(() => lines.forEach((line, index) => insert.run({ ...line, document, item: index + 1 })))();
  }
}
