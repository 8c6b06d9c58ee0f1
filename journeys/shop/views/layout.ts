import { html } from 'hono/html';
import type { Cart } from '../carts.ts';

export type Html = ReturnType<typeof html>;

export function htmlDocument(title: string, body: Html): Html {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Demo Shop</title>
        <link rel="icon" href="/lamp.svg" />
        <link rel="stylesheet" href="/shop.css" />
        <script type="module" src="/shop.js"></script>
      </head>
      <body>
        ${body}
      </body>
    </html>`;
}

function cartLink({ count }: Cart): Html {
  return html`<a class="pill" href="/checkout" data-testid="cart">${count} ${count === 1 ? 'item' : 'items'}</a>`;
}

export function page(title: string, cart: Cart | undefined, content: Html): Html {
  return htmlDocument(
    title,
    html`<header>
        <a class="brand" href="/">Demo Shop</a>
        ${cart ? cartLink(cart) : html`<a class="pill" href="/login">Account</a>`}
      </header>
      <main>${content}</main>
      ${cart && html`<footer>Signed in as ${cart.user}</footer>`}`,
  );
}

export function noticePage(notice: string, cart?: Cart): Html {
  return page(
    notice,
    cart,
    html`<h1>${notice}</h1>
      <p><a href="/">Back to the shop</a></p>`,
  );
}

/** A form that public/shop.js sends with the action of that name, and in which it shows what went wrong. */
export function form(action: string, values: Record<string, string | number>, content: Html): Html {
  return html`<form method="post" data-action="${action}">
    ${Object.entries(values).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}" />`)}
    ${content}
    <p role="alert" hidden></p>
  </form>`;
}
