/** The seams of the shop. A fault replaces some of them; the rest of the shop never knows which fault it has. */
import type { MiddlewareHandler } from 'hono';
import type { LedgerLine } from './ledger.ts';
import { locked } from './locks.ts';
import type { Charge, Order } from './orders.ts';

export interface Hooks {
  /** Stands around every request, as a gateway would: it may delay, refuse or rewrite. */
  gateway: MiddlewareHandler;
  /** Asks the card's bank. True approves the payment. */
  authorize: (card: string) => Promise<boolean>;
  /** The order, on its way into the database. */
  order: (order: Order) => Order;
  /** The charge, on its way into the database. */
  charge: (charge: Charge) => Charge;
  /** An order's accounting lines, on their way into the ledger. None means that nothing is posted. */
  posting: (lines: LedgerLine[]) => LedgerLine[];
  ledgerDelayMs: number;
  /** Stands around the completion of a payment by wallet. */
  locked: typeof locked;
  webhookDelayMs: number;
  /** Runs in every page after public/shop.js, whose own `hooks` it may replace. */
  pageScript: string;
}

/** Called once for each shop, so it may keep state of its own. */
export type Fault = (healthy: Hooks) => Partial<Hooks>;

const DECLINED_CARD = '4000000000000002';

export const HEALTHY: Hooks = {
  gateway: (_context, next) => next(),
  authorize: (card) => Promise.resolve(card !== DECLINED_CARD),
  order: (order) => order,
  charge: (charge) => charge,
  posting: (lines) => lines,
  ledgerDelayMs: 200,
  locked,
  webhookDelayMs: 500,
  pageScript: '',
};

/** The page script that makes payments go without an idempotency key. */
export const WITHOUT_KEYS = 'hooks.paymentHeaders = () => ({});';
