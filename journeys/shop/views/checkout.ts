import { html } from 'hono/html';
import type { Cart } from '../carts.ts';
import { priceOf } from '../catalog.ts';
import type { Order } from '../orders.ts';
import { form, type Html, htmlDocument, noticePage, page } from './layout.ts';

function cardForm(cart: string): Html {
  return form(
    'pay',
    { cart },
    html`<label>Card number <input name="card" inputmode="numeric" autocomplete="cc-number" required /></label>
      <button>Pay now</button>`,
  );
}

/** The card form alone, as a payment provider would serve it for the shop to frame. */
export function cardFrame(cart: string): Html {
  return htmlDocument('Secure payment', cardForm(cart));
}

function paymentBy(method: string, { id }: Cart): Html {
  if (method === 'hosted') return html`<iframe title="Secure payment" src="/checkout/card-frame?cart=${id}"></iframe>`;
  if (method === 'wallet') return form('payByWallet', { cart: id }, html`<button>Pay with wallet</button>`);
  if (method === 'invoice') return form('requestApproval', { cart: id }, html`<button>Request approval</button>`);
  return cardForm(id);
}

export function checkoutPage(cart: Cart, method: string): Html {
  if (cart.count === 0) return noticePage('Your cart is empty', cart);
  const lines = cart.lines.map(
    ({ product, quantity }) =>
      html`<li><span>${quantity} × ${product.name}</span><span>${priceOf(product.cents * quantity)}</span></li>`,
  );
  return page(
    'Checkout',
    cart,
    html`<h1>Checkout</h1>
      <ul class="card lines">
        ${lines}
        <li class="price"><span>Total</span><span data-testid="total">${priceOf(cart.cents)}</span></li>
      </ul>
      <section class="card" id="payment">
        ${paymentBy(method, cart)}
        <nav>
          <a href="/checkout">Card</a><a href="/checkout/hosted">Hosted form</a><a href="/checkout/wallet">Wallet</a
          ><a href="/checkout/invoice">Invoice</a>
        </nav>
      </section>
      <section class="card done" id="outcome" role="status" hidden>
        <h2></h2>
        <p data-testid="order-number"></p>
      </section>`,
  );
}

/** Where a receipt's link leads. */
export function orderPage({ number, state, cents }: Order, cart: Cart): Html {
  return page(
    `Order ${number}`,
    cart,
    html`<h1>Order ${number}</h1>
      <ul class="card lines">
        <li><span>State</span><span data-testid="state">${state}</span></li>
        <li class="price"><span>Total</span><span data-testid="total">${priceOf(cents)}</span></li>
      </ul>`,
  );
}
