/** Who may talk to the hub over HTTP. */
import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host);
}

function hostnameOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname : '';
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** Without a token, only this machine's own names are accepted, which stops a web page from rebinding its DNS to us. */
export function guard(token: string | undefined): MiddlewareHandler {
  return async (context, next) => {
    const host = context.req.header('host') ?? '';
    const origin = context.req.header('origin');
    if (token === undefined && !isLoopback(hostnameOf(`http://${host}`)))
      return context.text('This Host is not allowed.', 403);
    if (origin !== undefined && origin.replace(/^https?:\/\//, '') !== host)
      return context.text('This Origin is not allowed.', 403);
    const given = context.req.header('authorization')?.replace(/^Bearer /i, '') ?? '';
    if (token !== undefined && context.req.path !== '/healthz' && !timingSafeEqual(digest(given), digest(token))) {
      return context.text('A bearer token is needed.', 401, { 'www-authenticate': 'Bearer' });
    }
    return next();
  };
}
