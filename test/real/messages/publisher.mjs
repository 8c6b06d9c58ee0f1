// An extension of Vendure that publishes each order that is placed. The file PUBLISHING says where, and with what fault.
import { readFileSync } from 'node:fs';
import { createClient } from '@redis/client';
import { connect } from 'amqplib';

const FAULTS = {
  dropped: () => [],
  doubled: (order) => [order, order],
  garbled: (order) => [{ ...order, total: order.total * 100, totalWithTax: order.totalWithTax * 100 }],
};

const channel = await (await connect(process.env.RABBITMQ_URL)).createChannel();
const redis = await createClient({ url: process.env.REDIS_URL }).connect();
const WAYS = {
  rabbitmq: (text) => channel.publish('orders', 'order.placed', Buffer.from(text), { contentType: 'application/json' }),
  redis: (text) => redis.xAdd('orders', '*', { event: 'order.placed', order: text }),
};

export function attach(app, { EventBus, OrderPlacedEvent }) {
  app
    .get(EventBus)
    .ofType(OrderPlacedEvent)
    .subscribe(({ order: { code, total, totalWithTax, currencyCode, orderPlacedAt } }) => {
      const { way, fault } = JSON.parse(readFileSync(process.env.PUBLISHING, 'utf8'));
      const order = { code, total, totalWithTax, currencyCode, orderPlacedAt };
      for (const one of FAULTS[fault]?.(order) ?? [order]) void WAYS[way](JSON.stringify(one));
    });
}
