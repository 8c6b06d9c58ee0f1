/** How `calls`, `waitFor` and a `fault` name a call or an address. */
import type { Call } from './observation.ts';
import { tried } from './tried.ts';

/** `*` stands for text within one path segment, and `**` for any text. */
function fits(pattern: string, text: string): boolean {
  const source = pattern.replace(/\/$/, '').replace(/\*\*|[*.+?^${}()|[\]\\]/g, (token) => {
    if (token === '**') return '.*';
    return token === '*' ? '[^/]+' : `\\${token}`;
  });
  return new RegExp(`^${source}/?$`).test(text);
}

/** The query and the fragment count only where the pattern has them. A path may leave out the system's own. */
export function urlMatches(written: string, address: string, base?: string): boolean {
  if (!URL.canParse(address)) return false;
  const pattern = written.replace(/^https?:\/\/[^/*?#]+(?=[/?#]|$)/i, (start) =>
    URL.canParse(start) ? new URL(start).origin : start,
  );
  const { origin, pathname, search, hash } = new URL(address);
  const path = pathname + (pattern.includes('?') ? search : '') + (pattern.includes('#') ? hash : '');
  const prefix = base ? new URL(base).pathname.replace(/\/$/, '') : '';
  const forms = [origin + path, path, ...(path.startsWith(prefix) ? [path.slice(prefix.length)] : [])];
  return forms.some((form) => fits(pattern, form) || fits(pattern, decoded(form)));
}

/** An escaped slash stays as it is, since it parts no segments. */
function decoded(address: string): string {
  return tried(() => decodeURIComponent(address.replace(/%2f/gi, '%252F'))).value ?? address;
}

export interface CallPattern {
  method: string;
  /** A path, or a whole address. */
  target: string;
  query: URLSearchParams;
  operation?: string;
}

/** `POST /api/pay`, `GET /items?page=2`, or `POST /graphql AddItem`. */
export function parseCallPattern(pattern: string): CallPattern {
  const [method = '', address = '', operation] = pattern.trim().split(/ +/);
  const [target = '', ...query] = address.split('?');
  return { method: method.toUpperCase(), target, query: new URLSearchParams(query.join('?')), operation };
}

/** The call has each parameter that the pattern names, in any order, and may have others. */
export function callMatches(pattern: string, call: Pick<Call, 'method' | 'url' | 'operation'>, base?: string): boolean {
  const { method, target, query, operation } = parseCallPattern(pattern);
  if (call.method !== method || (operation !== undefined && call.operation !== operation)) return false;
  if (!urlMatches(target, call.url, base)) return false;
  const sent = [...new URL(call.url).searchParams];
  // A query has no segments, so its `*` is any text.
  const alike = (wanted: string, text: string): boolean => fits(wanted.replace(/\*+/g, '**'), text);
  return [...query].every(([name, value]) =>
    sent.some((other) => alike(name, other[0]) && (value === '' || alike(value, other[1]))),
  );
}

/** By HTTP's own rules, a request with this method changes nothing. */
export function isSafeMethod(method: string): boolean {
  return ['GET', 'HEAD', 'OPTIONS'].includes(method);
}
