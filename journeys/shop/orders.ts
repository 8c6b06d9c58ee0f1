import type { Cart } from './carts.ts';
import { CURRENCY } from './catalog.ts';
import { type Db, nextNumber } from './database.ts';
import type { Hooks } from './hooks.ts';
import type { Ledger } from './ledger.ts';
import type { Receipts } from './receipts.ts';
import { refuse } from './requests.ts';

export interface Order {
  number: string;
  cart: string;
  user: string;
  state: 'paid' | 'awaiting-approval' | 'approved';
  cents: number;
  currency: string;
  placedAt: string;
}

export interface Charge {
  cart: string;
  cents: number;
  currency: string;
  lastDigits: string;
}

type Purchase = Pick<Cart, 'id' | 'user' | 'cents'>;

const ORDERS = 'select number, cart, user, state, cents, currency, placed_at as placedAt from orders';

export class Orders {
  constructor(
    private readonly db: Db,
    private readonly ledger: Ledger,
    private readonly receipts: Receipts,
    private readonly hooks: Hooks,
  ) {}

  ofCart(cart: string): Order | undefined {
    return this.db.prepare<[string], Order>(`${ORDERS} where cart = ?`).get(cart);
  }

  find(number: string): Order | undefined {
    return this.db.prepare<[string], Order>(`${ORDERS} where number = ?`).get(number);
  }

  awaitingApproval(): Order[] {
    return this.db.prepare<[], Order>(`${ORDERS} where state = 'awaiting-approval' order by rowid desc`).all();
  }

  /**
   * Charges the card and places the order. Only the idempotency key tells a retry from a new payment, so a client that
   * sends none is charged each time that it asks.
   */
  async pay(cart: Cart, card: string, key: string | undefined): Promise<Order> {
    if (!(await this.hooks.authorize(card))) refuse(402, 'Your card was declined.');
    return this.db.transaction(() => {
      const earlier = this.ofCart(cart.id);
      if (earlier && key !== undefined) {
        const sameKey = this.db.prepare('select 1 from charges where cart = ? and idempotency_key = ?');
        return sameKey.get(cart.id, key) ? earlier : refuse(409, 'This cart has already been ordered.');
      }
      return this.charge(cart, card.slice(-4), key);
    })();
  }

  /** Places the order too, if the cart has none. */
  charge(cart: Purchase, lastDigits: string, key: string | undefined): Order {
    const charge = { cart: cart.id, cents: cart.cents, currency: CURRENCY, lastDigits };
    this.db
      .prepare('insert into charges values (null, :cart, :cents, :currency, :lastDigits, :key)')
      .run({ ...this.hooks.charge(charge), key: key ?? null });
    return this.ofCart(cart.id) ?? this.confirm(this.place(cart, 'paid'));
  }

  requestApproval(cart: Cart): Order {
    return this.ofCart(cart.id) ?? this.place(cart, 'awaiting-approval');
  }

  approve(number: string, approver: string): Order {
    const order = this.find(number);
    if (!order) refuse(404, 'There is no such order.');
    if (order.state !== 'awaiting-approval') refuse(409, 'This order is not waiting for approval.');
    this.db.prepare(`update orders set state = 'approved', approved_by = ? where number = ?`).run(approver, number);
    return this.confirm({ ...order, state: 'approved' });
  }

  private confirm(order: Order): Order {
    this.ledger.postLater(order);
    this.receipts.sendLater(order);
    return order;
  }

  private place({ id, user, cents }: Purchase, state: Order['state']): Order {
    const number = `SO-${5000 + nextNumber(this.db, 'orders')}`;
    const placedAt = new Date().toISOString();
    const order = this.hooks.order({ number, cart: id, user, state, cents, currency: CURRENCY, placedAt });
    this.db
      .prepare('insert into orders values (:number, :cart, :user, :state, :cents, :currency, :placedAt, null)')
      .run(order);
    return order;
  }
}
