// An extension of Vendure that tells ORDER_WEBHOOK of each order that is placed.
import { setTimeout as sleep } from 'node:timers/promises';

const PAUSES_MS = [0, 250, 1000];

async function deliver({ code, total, totalWithTax, currencyCode, orderPlacedAt }) {
  const body = JSON.stringify({ code, total, totalWithTax, currencyCode, orderPlacedAt });
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
  for (const pause of PAUSES_MS) {
    await sleep(pause);
    const answer = await fetch(process.env.ORDER_WEBHOOK, request).catch(() => undefined);
    if (answer?.ok) return;
  }
  console.error(`Order ${code} was not delivered to the webhook.`);
}

export function attach(app, { EventBus, OrderPlacedEvent }) {
  app
    .get(EventBus)
    .ofType(OrderPlacedEvent)
    .subscribe(({ order }) => void deliver(order));
}
