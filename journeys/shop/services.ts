import { Carts } from './carts.ts';
import type { Db } from './database.ts';
import type { Hooks } from './hooks.ts';
import { Ledger } from './ledger.ts';
import { Mailbox } from './mailbox.ts';
import { Orders } from './orders.ts';
import { Sessions } from './sessions.ts';

/** What the routes work with. */
export interface Services {
  db: Db;
  hooks: Hooks;
  carts: Carts;
  sessions: Sessions;
  orders: Orders;
  ledger: Ledger;
  mailbox: Mailbox;
}

export function createServices(db: Db, hooks: Hooks): Services {
  const carts = new Carts(db);
  const ledger = new Ledger(db, hooks);
  const sessions = new Sessions(db, carts);
  return { db, hooks, carts, sessions, ledger, orders: new Orders(db, ledger, hooks), mailbox: new Mailbox() };
}
