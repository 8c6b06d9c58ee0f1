import { html } from 'hono/html';
import type { Cart } from '../carts.ts';
import { priceOf } from '../catalog.ts';
import type { Order } from '../orders.ts';
import { form, type Html, page } from './layout.ts';

export function signInPage(): Html {
  const password = html`<label>User <input name="user" autocomplete="username" required /></label>
    <label>Password <input name="password" type="password" autocomplete="current-password" required /></label>
    <button>Sign in</button>`;
  const email = html`<label>Email <input name="email" type="email" autocomplete="email" required /></label>
    <button>Send me a code</button>`;
  const code = html`<p>Check your inbox.</p>
    <label>One-time code <input name="code" inputmode="numeric" autocomplete="one-time-code" required /></label>
    <button>Continue</button>`;
  return page(
    'Welcome',
    undefined,
    html`<h1>Welcome</h1>
      <section class="card">${form('signIn', {}, password)}</section>
      <section class="card">${form('sendCode', {}, email)}</section>
      <section class="card" id="code" hidden>${form('signInWithCode', { email: '' }, code)}</section>`,
  );
}

function request({ number, user, cents }: Order): Html {
  return html`<section class="card" data-testid="${number}">
    <h2>${number}</h2>
    <p>Requested by ${user}</p>
    <p class="price" data-testid="total">${priceOf(cents)}</p>
    ${form('approve', { number }, html`<button>Approve</button>`)}
  </section>`;
}

export function approvalsPage(orders: Order[], cart: Cart): Html {
  const requests = orders.length > 0 ? orders.map(request) : html`<p>Nothing is waiting.</p>`;
  return page(
    'Approvals',
    cart,
    html`<h1>Approvals</h1>
      ${requests}`,
  );
}
