/** Payments by wallet. The provider's webhook and the returning browser both complete one, in either order. */
import type { Cart } from './carts.ts';
import { type Db, nextNumber } from './database.ts';
import type { Hooks } from './hooks.ts';
import type { Order, Orders } from './orders.ts';
import type { Provider } from './provider.ts';
import { refuse } from './requests.ts';

export interface Payment {
  id: string;
  cart: string;
  user: string;
  cents: number;
  state: 'open' | 'completed';
}

export class Payments {
  constructor(
    private readonly db: Db,
    private readonly orders: Orders,
    private readonly provider: Provider,
    private readonly hooks: Hooks,
  ) {}

  find(id: string): Payment | undefined {
    return this.db.prepare<[string], Payment>('select * from payments where id = ?').get(id);
  }

  /** A cart has one payment, however often it is asked for. Answers with its id. */
  open({ id: cart, user, cents }: Cart): string {
    const earlier = this.db.prepare<[string], string>('select id from payments where cart = ?').pluck().get(cart);
    if (earlier !== undefined) return earlier;
    if (this.orders.ofCart(cart)) refuse(409, 'This cart has already been ordered.');
    const id = `P-${7000 + nextNumber(this.db, 'payments')}`;
    this.db.prepare(`insert into payments values (?, ?, ?, ?, 'open')`).run(id, cart, user, cents);
    this.provider.collect(id);
    return id;
  }

  complete(id: string): Promise<Order> {
    return this.hooks.locked(id, async () => {
      const { cart, user, cents, state } = this.find(id) ?? refuse(404, 'There is no such payment.');
      if (state === 'completed') return this.orders.ofCart(cart) as Order;
      await this.provider.confirm();
      return this.db.transaction(() => {
        this.db.prepare(`update payments set state = 'completed' where id = ?`).run(id);
        return this.orders.charge({ id: cart, user, cents }, '', id);
      })();
    });
  }
}
