import { type Context, Hono } from 'hono';
import type { Cart } from '../carts.ts';
import { findProduct } from '../catalog.ts';
import { APPROVER } from '../credentials.ts';
import type { Services } from '../services.ts';
import { approvalsPage, signInPage } from '../views/account.ts';
import { cardFrame, checkoutPage, orderPage } from '../views/checkout.ts';
import { noticePage } from '../views/layout.ts';
import { homePage, productPage } from '../views/products.ts';

export function pageRoutes({ sessions, carts, orders }: Services): Hono {
  /** The cart that the visitor is filling; none until they have signed in. */
  function openCart(c: Context): Cart | undefined {
    const session = sessions.of(c);
    if (!session) return undefined;
    return carts.find(orders.ofCart(session.cart) ? sessions.renewCart(session) : session.cart, session.user);
  }

  return new Hono()
    .get('/', (c) => c.html(homePage(openCart(c))))
    .get('/login', (c) => c.html(signInPage()))
    .get('/products/:sku', (c) => {
      const product = findProduct(c.req.param('sku'));
      return product ? c.html(productPage(product, openCart(c))) : c.notFound();
    })
    .get('/checkout/card-frame', (c) => c.html(cardFrame(c.req.query('cart') ?? '')))
    .get('/checkout/:method{hosted|wallet|invoice}?', (c) => {
      const cart = openCart(c);
      return cart ? c.html(checkoutPage(cart, c.req.param('method') ?? 'card')) : c.redirect('/login');
    })
    .get('/orders/:number', (c) => {
      const cart = openCart(c);
      if (!cart) return c.redirect('/login');
      const order = orders.find(c.req.param('number'));
      return order?.user === cart.user ? c.html(orderPage(order, cart)) : c.notFound();
    })
    .get('/approvals', (c) => {
      const cart = openCart(c);
      if (!cart) return c.redirect('/login');
      if (cart.user !== APPROVER) return c.html(noticePage('Only an approver may see this page', cart), 403);
      return c.html(approvalsPage(orders.awaitingApproval(), cart));
    });
}
