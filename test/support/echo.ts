import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server for one test that answers with the request's own body, never answers `/hang`, and notes what it got. */
export async function startEcho() {
  const got: { url: string; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      got.push({ url: request.url!, body });
      if (request.url === '/hang') return;
      response.writeHead(Number(/^\/status\/(\d+)/.exec(request.url!)?.[1] ?? 200), {
        'content-type': 'application/json',
      });
      response.end(body || '{}');
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  return { url, got, config: { 'throughline.config.yaml': `systems: { echo: { url: "${url}" } }` } };
}
