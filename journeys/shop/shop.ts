import { once, setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { createApp } from './app.ts';
import { CREDENTIALS } from './credentials.ts';
import { openDatabase } from './database.ts';
import { type Fault, HEALTHY, WITHOUT_KEYS } from './hooks.ts';
import { faultNamed } from './planted.ts';
import { createServices } from './services.ts';

export interface ShopOptions {
  /** The folder for its database. */
  dir: string;
  /** Default: a free one. */
  port?: number;
  /** A name from `FAULTS`, or a fault of the caller's own. */
  fault?: string | Fault;
  /** Whether the page sends an idempotency key with a payment. Default: true. */
  idempotencyKeys?: boolean;
  /** The mail server that takes its receipts, such as `smtp://127.0.0.1:2525`. Without one it sends none. */
  smtp?: string;
  /** The base URL to which the payment provider sends its webhooks, such as a proxy's. Default: the shop's own. */
  webhooks?: string;
}

export interface Shop {
  url: string;
  /** The path of its SQLite file. */
  database: string;
  /** What journeys/throughline.config.yaml and the journeys beside it read from the environment. */
  env: Record<string, string>;
  close: () => Promise<void>;
}

export async function startShop(options: ShopOptions): Promise<Shop> {
  const { dir, port = 0, fault, idempotencyKeys = true, smtp, webhooks } = options;
  const plant = typeof fault === 'string' ? faultNamed(fault) : fault;
  const hooks = { ...HEALTHY, ...plant?.(HEALTHY) };
  if (!idempotencyKeys) hooks.pageScript += `\n${WITHOUT_KEYS}`;

  mkdirSync(dir, { recursive: true });
  const database = resolve(dir, 'shop.db');
  const db = openDatabase(database);
  const server = createServer();
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    db.close();
    throw error;
  }

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const closing = new AbortController();
  // Each webhook that is still to come listens to it.
  setMaxListeners(0, closing.signal);
  const services = createServices(db, hooks, { url, smtp, webhooks: webhooks ?? url, closing: closing.signal });
  // The shop may share a process with the hub, whose `Request` and `Response` must stay Node's own.
  const listener = getRequestListener(createApp(services).fetch, { overrideGlobalObjects: false });
  server.on('request', (request, response) => void listener(request, response));
  return {
    url,
    database,
    env: { SHOP_URL: url, SHOP_DATABASE: database, ...CREDENTIALS },
    async close() {
      closing.abort();
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
      db.close();
    },
  };
}
