import { Carts } from './carts.ts';
import type { Db } from './database.ts';
import type { Hooks } from './hooks.ts';
import { Ledger } from './ledger.ts';
import { Mailbox } from './mailbox.ts';
import { Orders } from './orders.ts';
import { Payments } from './payments.ts';
import { Provider } from './provider.ts';
import { Receipts } from './receipts.ts';
import { Sessions } from './sessions.ts';

/** What the routes work with. */
export interface Services {
  db: Db;
  hooks: Hooks;
  carts: Carts;
  sessions: Sessions;
  orders: Orders;
  payments: Payments;
  ledger: Ledger;
  mailbox: Mailbox;
}

export interface Surroundings {
  url: string;
  smtp?: string;
  webhooks: string;
  closing: AbortSignal;
}

export function createServices(db: Db, hooks: Hooks, { url, smtp, webhooks, closing }: Surroundings): Services {
  const carts = new Carts(db);
  const ledger = new Ledger(db, hooks);
  const sessions = new Sessions(db, carts);
  const orders = new Orders(db, ledger, new Receipts(smtp, url), hooks);
  const payments = new Payments(db, orders, new Provider(hooks, webhooks, closing), hooks);
  return { db, hooks, carts, sessions, ledger, orders, payments, mailbox: new Mailbox() };
}
