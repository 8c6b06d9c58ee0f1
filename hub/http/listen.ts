/** The hub on a port. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { httpHandler } from '../mcp/server.ts';
import type { Services } from '../mcp/tool.ts';
import { guard, isLoopback } from './guard.ts';
import { operatorRoutes } from './operator-routes.ts';

export interface ListenOptions {
  host: string;
  port: number;
  token?: string;
}

export interface Listener {
  url: string;
  close: () => Promise<void>;
}

/** Longer than clients keep an idle connection, so that they never reuse one that is closing. */
const KEEP_ALIVE_MS = 65_000;

export async function listen(services: Services, { host, port, token }: ListenOptions): Promise<Listener> {
  if (token === undefined && !isLoopback(host)) {
    throw new Refusal(
      'token-needed',
      `A hub on ${host} can be reached from other machines, so it needs a token.`,
      'Set THROUGHLINE_TOKEN.',
    );
  }
  const mcp = httpHandler(services);
  const app = new Hono()
    .use(guard(token))
    .get('/healthz', (context) => context.json({ status: 'ok' }))
    .all('/mcp', (context) => mcp(context.req.raw))
    .route('/api', operatorRoutes(services.hub))
    .onError((error, context) => {
      if (!(error instanceof Refusal))
        return context.json({ code: 'unavailable', message: error.message, hint: 'Try again.' }, 500);
      return context.json(
        { code: error.code, message: error.message, hint: error.hint },
        error.code === 'unknown-run' ? 404 : 400,
      );
    });
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => void answer(request, response),
  );
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Refusal(
      'cannot-listen',
      `The hub cannot listen on ${host}:${port}: ${messageOf(error)}`,
      'Choose another `--port`.',
    );
  }
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
