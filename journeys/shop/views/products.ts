import { html } from 'hono/html';
import type { Cart } from '../carts.ts';
import { priceOf, PRODUCTS, type Product } from '../catalog.ts';
import { form, type Html, page } from './layout.ts';

function tile({ sku, name, cents }: Product): Html {
  return html`<a class="card tile" href="/products/${sku}">
    <img src="/${sku}.svg" alt="" /><strong>${name}</strong><span>${priceOf(cents)}</span>
  </a>`;
}

export function homePage(cart: Cart | undefined): Html {
  return page(
    'Home',
    cart,
    html`<h1>Things for a good desk</h1>
      <div class="tiles">${PRODUCTS.map(tile)}</div>`,
  );
}

export function productPage({ sku, name, blurb, cents }: Product, cart: Cart | undefined): Html {
  const quantity = cart?.lines.find(({ product }) => product.sku === sku)?.quantity ?? 0;
  const buy = cart
    ? form('addToCart', { cart: cart.id, sku, quantity }, html`<button>Add to cart</button>`)
    : html`<a href="/login">Sign in to buy</a>`;
  return page(
    name,
    cart,
    html`<article class="card">
      <img src="/${sku}.svg" alt="" />
      <h1>${name}</h1>
      <p>${blurb}</p>
      <p class="price" data-testid="price">${priceOf(cents)}</p>
      ${buy}
    </article>`,
  );
}
