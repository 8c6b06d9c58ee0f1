/** The hub on a port. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { Gate } from '../access/gate.ts';
import type { Config } from '../journey/config.ts';
import type { Services } from '../mcp/tool.ts';
import { createApp } from './app.ts';
import { isLoopback } from './guard.ts';

export interface ListenOptions {
  host: string;
  port: number;
  /** The hub's own token, which has full rights. */
  token?: string;
  config: Pick<Config, 'hub' | 'dir'>;
}

export interface Listener {
  url: string;
  close: () => Promise<void>;
}

/** Longer than clients keep an idle connection, so that they never reuse one that is closing. */
const KEEP_ALIVE_MS = 65_000;

export async function listen(services: Services, { host, port, token, config }: ListenOptions): Promise<Listener> {
  const { requestsPerSecond, tls, hosts = isLoopback(host) ? [] : undefined } = config.hub;
  const gate = new Gate(services.hub.store.tokens, token);
  // A name of its own means a proxy in front, which is as open as an address of its own.
  if ((!isLoopback(host) || hosts?.length) && !(await gate.needsToken())) {
    throw new Refusal(
      'token-needed',
      'A hub that other machines can reach needs a token.',
      'Set THROUGHLINE_TOKEN, or make one with `throughline token create`.',
    );
  }
  const answer = getRequestListener(createApp(services, { gate, hosts, requestsPerSecond }).fetch, {
    overrideGlobalObjects: false,
  });
  const server = serverFor(config, (request, response) => void answer(request, response));
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  try {
    await once(server.listen({ port, host, backlog: 4096 }), 'listening');
  } catch (error) {
    throw new Refusal(
      'cannot-listen',
      `The hub cannot listen on ${host}:${port}: ${messageOf(error)}`,
      'Choose another `--port`.',
    );
  }
  return {
    url: `${tls ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

function serverFor({ hub: { tls }, dir }: ListenOptions['config'], listener: RequestListener): Server {
  if (!tls) return createServer(listener);
  try {
    return createTlsServer(
      { cert: readFileSync(resolve(dir, tls.cert)), key: readFileSync(resolve(dir, tls.key)) },
      listener,
    );
  } catch (error) {
    throw new Refusal(
      'bad-tls',
      `The certificate cannot be used: ${messageOf(error)}`,
      "Check the config's `hub.tls`.",
    );
  }
}
