import { type Context, Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import * as z from 'zod';
import type { Cart } from '../carts.ts';
import { CURRENCY, decimalOf, findProduct, PRODUCTS } from '../catalog.ts';
import { APPROVER, CREDENTIALS } from '../credentials.ts';
import type { Order } from '../orders.ts';
import { bodyOf, refuse } from '../requests.ts';
import type { Services } from '../services.ts';
import type { Session } from '../sessions.ts';

const item = z.object({ quantity: z.int().min(0).max(99) });
const webhook = z.object({ payment: z.string() });
const purchase = z.object({ cart: z.string() });
const payment = purchase.extend({
  card: z
    .string()
    .overwrite((card) => card.replaceAll(' ', ''))
    .regex(/^\d{16}$/, 'A card number has 16 digits.'),
});

function orderJson({ number, cart, state, cents, currency, placedAt }: Order): object {
  return { number, cart, state, total: decimalOf(cents), currency, placedAt };
}

export function shoppingRoutes({ sessions, carts, orders, payments }: Services): Hono {
  const sessionOf = (c: Context): Session => sessions.of(c) ?? refuse(401, 'Sign in first.');
  const cartOf = (c: Context, id: string): Cart =>
    carts.find(id, sessionOf(c).user) ?? refuse(404, 'There is no such cart.');

  function filledCartOf(c: Context, id: string): Cart {
    const cart = cartOf(c, id);
    return cart.count > 0 ? cart : refuse(409, 'The cart is empty.');
  }

  function cartJson({ id, lines, count, cents }: Cart): object {
    const items = lines.map(({ product, quantity }) => ({ sku: product.sku, quantity }));
    return { id, items, count, total: decimalOf(cents), currency: CURRENCY, order: orders.ofCart(id)?.number ?? null };
  }

  return new Hono()
    .get('/products', (c) =>
      c.json(PRODUCTS.map(({ sku, name, cents }) => ({ sku, name, price: decimalOf(cents), currency: CURRENCY }))),
    )
    .get('/carts/:cart', (c) => c.json(cartJson(cartOf(c, c.req.param('cart')))))
    .put('/carts/:cart/items/:sku', async (c) => {
      const { quantity } = await bodyOf(c, item);
      const { id } = cartOf(c, c.req.param('cart'));
      const { sku } = findProduct(c.req.param('sku')) ?? refuse(404, 'There is no such product.');
      if (orders.ofCart(id)) refuse(409, 'This cart has already been ordered.');
      carts.setQuantity(id, sku, quantity);
      return c.json(cartJson(cartOf(c, id)));
    })
    .get('/carts/:cart/order', (c) => {
      const order = orders.ofCart(cartOf(c, c.req.param('cart')).id);
      return c.json(orderJson(order ?? refuse(404, 'This cart has no order.')));
    })
    .post('/pay', async (c) => {
      const { cart, card } = await bodyOf(c, payment);
      return c.json(orderJson(await orders.pay(filledCartOf(c, cart), card, c.req.header('idempotency-key'))), 201);
    })
    .post('/payments', async (c) => {
      const { cart } = await bodyOf(c, purchase);
      return c.json({ payment: payments.open(filledCartOf(c, cart)) }, 201);
    })
    .post('/payments/:payment/return', async (c) => {
      const [id, { user }] = [c.req.param('payment'), sessionOf(c)];
      if (payments.find(id)?.user !== user) refuse(404, 'There is no such payment.');
      return c.json(orderJson(await payments.complete(id)));
    })
    .post('/webhooks/payment', bearerAuth({ token: CREDENTIALS.WEBHOOK_TOKEN }), async (c) => {
      await payments.complete((await bodyOf(c, webhook)).payment);
      return c.body(null, 204);
    })
    .post('/orders', async (c) => {
      const { cart } = await bodyOf(c, purchase);
      return c.json(orderJson(orders.requestApproval(filledCartOf(c, cart))), 201);
    })
    .post('/orders/:number/approval', (c) => {
      const { user } = sessionOf(c);
      if (user !== APPROVER) refuse(403, 'Only an approver may approve an order.');
      return c.json(orderJson(orders.approve(c.req.param('number'), user)));
    });
}
