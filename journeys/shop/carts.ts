import { PRODUCTS, type Product } from './catalog.ts';
import { type Db, nextNumber } from './database.ts';

export interface Cart {
  id: string;
  user: string;
  lines: { product: Product; quantity: number }[];
  count: number;
  cents: number;
}

export class Carts {
  constructor(private readonly db: Db) {}

  open(user: string): string {
    const id = `C-${1000 + nextNumber(this.db, 'carts')}`;
    this.db.prepare('insert into carts values (?, ?)').run(id, user);
    return id;
  }

  /** Another customer's cart is as good as absent. */
  find(id: string, user: string): Cart | undefined {
    if (!this.db.prepare('select 1 from carts where id = ? and user = ?').get(id, user)) return undefined;
    const quantityOf = this.db.prepare<[string, string], number>(
      'select quantity from cart_items where cart = ? and sku = ?',
    );
    const lines = PRODUCTS.map((product) => ({
      product,
      quantity: quantityOf.pluck().get(id, product.sku) ?? 0,
    })).filter(({ quantity }) => quantity > 0);
    return {
      id,
      user,
      lines,
      count: lines.reduce((sum, { quantity }) => sum + quantity, 0),
      cents: lines.reduce((sum, { product, quantity }) => sum + product.cents * quantity, 0),
    };
  }

  setQuantity(id: string, sku: string, quantity: number): void {
    this.db.prepare('insert or replace into cart_items values (?, ?, ?)').run(id, sku, quantity);
  }
}
