import type Database from 'better-sqlite3';
import { openSqlite } from '../../shared/sqlite.ts';

export type Db = Database.Database;

const SCHEMA = `
  create table if not exists sessions (token text primary key, user text not null, cart text not null);
  create table if not exists codes (email text primary key, code text not null, expires_at integer not null);
  create table if not exists carts (id text primary key, user text not null);
  create table if not exists cart_items (
    cart text not null references carts, sku text not null, quantity integer not null, primary key (cart, sku)
  );
  create table if not exists orders (
    number text primary key, cart text not null unique references carts, user text not null, state text not null,
    cents integer not null, currency text not null, placed_at text not null, approved_by text
  );
  create table if not exists charges (
    id integer primary key, cart text not null references carts, cents integer not null, currency text not null,
    last_digits text not null, idempotency_key text
  );
  create index if not exists charges_by_cart on charges (cart);
  create table if not exists payments (
    id text primary key, cart text not null unique references carts, user text not null, cents integer not null,
    state text not null
  );
  create table if not exists ledger (
    document text not null, item integer not null, reference text not null, account text not null,
    side text not null, cents integer not null, currency text not null, posted_on text not null,
    primary key (document, item)
  );
  create index if not exists ledger_by_reference on ledger (reference);
  create view if not exists postings as
    select document, reference, currency, posted_on,
      printf('%.2f', total(cents) filter (where side = 'debit') / 100) as debit,
      printf('%.2f', total(cents) filter (where side = 'credit') / 100) as credit
    from ledger group by reference, document;
`;

export function openDatabase(file: string): Db {
  const db = openSqlite(file);
  // Journeys read the file while the shop writes to it.
  db.pragma('journal_mode = wal');
  db.exec(SCHEMA);
  return db;
}

/** A number that no row of the table has been given yet. */
export function nextNumber(db: Db, table: 'carts' | 'orders' | 'payments' | 'ledger'): number {
  return db.prepare(`select coalesce(max(rowid), 0) + 1 from ${table}`).pluck().get() as number;
}
