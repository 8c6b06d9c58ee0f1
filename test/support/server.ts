import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { buffer } from 'node:stream/consumers';

/**
 * A loopback server that records what it is sent. `routes` maps a path to a listener, or to `[status, headers, body]`;
 * any other path answers 200 with `{}`.
 */
export async function recordingServer(routes: Record<string, any> = {}, tls?: object) {
  const requests: any[] = [];
  const listener = async (request, response) => {
    const bytes = await buffer(request);
    const seen = { method: request.method, url: request.url, headers: request.headers, bytes, text: bytes.toString() };
    requests.push(seen);
    const route = routes[new URL(request.url, 'http://localhost').pathname] ?? json({});
    const answer = typeof route === 'function' ? route(seen, response) : route;
    if (Array.isArray(answer)) response.writeHead(answer[0], answer[1]).end(answer[2]);
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as any;
  return {
    server,
    routes,
    requests,
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    last: () => requests.at(-1),
    close: () => server.close().closeAllConnections(),
  };
}

export function json(body, status = 200, headers = {}) {
  return [
    status,
    { 'content-type': 'application/json', ...headers },
    typeof body === 'string' ? body : JSON.stringify(body),
  ];
}
