/** HTTP Digest authentication, as in RFC 7616. */
import { createHash, randomBytes } from 'node:crypto';
import { listOf } from '../../../shared/text.ts';
import { StepFailure } from '../../kit/failure.ts';
import type { HttpRequest } from './message.ts';

/** A challenge's parameters, by lower-case name. */
export type Challenge = ReadonlyMap<string, string>;

const HASHES = new Map([
  ['MD5', 'md5'],
  ['SHA-256', 'sha256'],
  ['SHA-512-256', 'sha512-256'],
]);
const PART = /([\w*-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

function hashOf(challenge: Challenge): string | undefined {
  return HASHES.get((challenge.get('algorithm') ?? 'MD5').toUpperCase().replace(/-SESS$/, ''));
}

/** The first digest challenge of an answer that can be met. A server lists the one that it prefers first. */
export function challengeIn(status: number | undefined, headers?: Record<string, string>): Challenge | undefined {
  return challengesIn(status, headers).find(hashOf);
}

/** For an answer with no challenge that can be met, whose 401 would otherwise pass for that of a wrong password. */
export function refuseOtherAlgorithms(status: number, headers: Record<string, string>): void {
  const asked = challengesIn(status, headers).flatMap((challenge) => challenge.get('algorithm') ?? []);
  if (asked.length === 0) return;
  const message = `The server asks for digest authentication with ${listOf(asked, 'or')}, which is not supported, so no credentials were sent.`;
  throw new StepFailure('journey', message, {
    hint: `Have it offer ${listOf([...HASHES.keys()], 'or')}, or use another kind of \`auth\`.`,
  });
}

function challengesIn(status: number | undefined, headers: Record<string, string> = {}): Challenge[] {
  const offers: { scheme: string; parameters: Map<string, string> }[] = [];
  for (const [, name = '', quoted, bare] of (status === 401 ? (headers['www-authenticate'] ?? '') : '').matchAll(
    PART,
  )) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) offers.push({ scheme: name.toLowerCase(), parameters: new Map() });
    else offers.at(-1)?.parameters.set(name.toLowerCase(), value);
  }
  return offers.flatMap(({ scheme, parameters }) =>
    scheme === 'digest' && parameters.has('nonce') ? [parameters] : [],
  );
}

export function digestAuthorization(
  challenge: Challenge,
  { user, password }: { user: string; password: string },
  { method, url, body }: HttpRequest,
  cnonce = randomBytes(16).toString('hex'),
): string {
  // A header's text is its bytes as Latin-1, so what the user typed is brought into the same form.
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  const hash = (...parts: string[]): string =>
    createHash(hashOf(challenge) ?? 'md5')
      .update(parts.join(':'), 'latin1')
      .digest('hex');
  const [realm = '', nonce = '', algorithm, opaque] = ['realm', 'nonce', 'algorithm', 'opaque'].map((key) =>
    challenge.get(key),
  );
  const qop = ['auth', 'auth-int'].find((one) =>
    challenge
      .get('qop')
      ?.split(/\s*,\s*/)
      .includes(one),
  );
  const [uri, nc] = [url.pathname + url.search, '00000001'];
  const secret = hash(asBytes(user), realm, asBytes(password));
  const key = /-sess$/i.test(algorithm ?? '') ? hash(secret, nonce, cnonce) : secret;
  const target = qop === 'auth-int' ? hash(method, uri, hash(body?.toString('latin1') ?? '')) : hash(method, uri);
  const response = qop ? hash(key, nonce, nc, cnonce, qop, target) : hash(key, nonce, target);
  const quoted = { username: asBytes(user), realm, nonce, uri, response, opaque, cnonce: qop && cnonce };
  return `Digest ${[
    ...Object.entries(quoted).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}="${value.replace(/["\\]/g, '\\$&')}"`,
    ),
    ...(algorithm ? [`algorithm=${algorithm}`] : []),
    ...(qop ? [`qop=${qop}`, `nc=${nc}`] : []),
  ].join(', ')}`;
}
