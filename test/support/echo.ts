import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server for one test that answers with the request's own body, and notes what it got. `/held` waits for `release`. */
export async function startEcho(headers = {}) {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const got: { url: string; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then(async (body) => {
      got.push({ url: request.url!, body });
      if (request.url === '/held') await released;
      response.writeHead(Number(/^\/status\/(\d+)/.exec(request.url!)?.[1] ?? 200), {
        'content-type': 'application/json',
        ...headers,
      });
      response.end(body || '{}');
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  return { url, got, release, config: { 'throughline.config.yaml': `systems: { echo: { url: "${url}" } }` } };
}
