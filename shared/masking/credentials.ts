/** Spots the passwords, tokens and session cookies in what a run sends and receives, so that they can be masked. */
import { digitsOf, isNumeric, isObject, type Json, textOf } from '../json.ts';
import type { Mark } from './marks.ts';

export type Credential = Mark & { value: string };

const PASSWORD_NAME = /(?:password|passwd|passphrase|pwd)(?:[-_]?(?:\d|confirm(?:ation)?|again|repeat))?$/i;
const TOKEN_NAME = /(?:token|secret|jwt|bearer|authorization|(?:api|access|private|session)[-_]?key|session[-_]?id)$/i;
const SESSION_COOKIE = /sess|sid|auth|token|jwt|login|remember/i;
/** PHP clears a cookie by setting it to "deleted". */
const SWITCH_WORD = /^(?:true|false|yes|no|on|off|none|null|deleted)$/i;
/** Short and in one case, as a random id of letters is not. */
const PLAIN_WORD = /^(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,12})$/;
// A count such as `{6,}` keeps a frame for each character, and overflows on a long value; `+` and `*` do not.
const JSON_FIELD = /"([\w-]{3,40})"\s*:\s*"([^"\\]+)"/g;
const QUERY_FIELD = /(?:^|[?&#]|\[|%5B)([\w-]{3,40})(?:\]|%5D)?=([^&#\s"'<>]+)/gi;
const XML_FIELD = /<(?:[\w-]{1,40}:)?([\w-]{3,40})(?:\s[^<>]*)?>([^<>]+)<\//g;
/** With the rest of its header, it lets a password be guessed at leisure. */
const DIGEST_PROOF = /\bresponse="?([\da-f]{32,128})/i;
/** A cookie may say where to return to after signing in. A secret in base64 has capitals among its letters. */
const PLAIN_PATH = /^(?:\/[a-z\d_.-]{1,19}){1,12}\/?$/;
const JWT = /(?<![\w-])eyJ[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*\.[\w-]*/g;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;
const LETS_IN = /reset|activat|confirm|verif|invit|magic|login|sign-?in|password|unsubscribe/i;
const LINK_KEY = /^(?:code|key|hash|otp|sig|signature)$/i;
/** A run's reference is shorter. */
const MIN_LINK_TOKEN = 20;
/** Hiding a shorter value wherever it appears would hide ordinary words and numbers too. */
const MIN_LENGTH = 6;

export function credentialsIn(value: Json | undefined): Credential[] {
  const found: Credential[] = [];
  search(value, '', found);
  return found.filter((credential) => credential.value.length >= MIN_LENGTH);
}

function search(value: Json | undefined, name: string, found: Credential[]): void {
  if (typeof value === 'string') searchText(value, name, found);
  else if (isNumeric(value)) addNamed(name, digitsOf(value), found);
  else if (Array.isArray(value)) for (const item of value) search(item, name, found);
  else if (isObject(value)) {
    if (typeof value.value === 'string' || isNumeric(value.value)) searchPair(value, textOf(value.value), name, found);
    if ('subject' in value && Array.isArray(value.links))
      for (const link of value.links) searchLink(textOf(link), found);
    // A token may be a key, as in a map of sessions.
    for (const key in value) {
      if (key.includes('eyJ')) searchText(key, '', found);
      // The text of an XML element that has attributes goes by that element's name.
      search(value[key], key === '#text' ? name : key, found);
    }
  }
}

/** A cookie of a session, an API key, or a form field being filled: the name stands beside the value. */
function searchPair(pair: Record<string, Json>, value: string, parent: string, found: Credential[]): void {
  if (typeof pair.name === 'string' && 'domain' in pair)
    return addCookie(pair.name, value, pair.httpOnly === true, found);
  const isPassword = Object.entries(pair).some(
    ([key, label]) => key !== 'value' && typeof label === 'string' && /password/i.test(label),
  );
  addNamed(isPassword ? 'password' : parent, value, found);
  if (typeof pair.name === 'string') addNamed(pair.name, value, found);
}

/** A link in a mail lets its reader in, under any name or none. */
function searchLink(link: string, found: Credential[]): void {
  const [path = '', query = ''] = link.replace(/^\w+:\/\/[^/]*/, '').split(/[?#](.*)/s);
  const letsIn = LETS_IN.test(link);
  const named = [...new URLSearchParams(query)].filter(([name]) => letsIn || LINK_KEY.test(name));
  const bare = letsIn ? path.split('/').map((part) => ['link', part] as const) : [];
  for (const [name, value] of [...named, ...bare])
    if (value.length >= MIN_LINK_TOKEN && /^[\w.~+=:-]+$/.test(value) && /\d/.test(value) && !LETS_IN.test(value))
      found.push({ kind: 'token', name, value });
}

function searchText(text: string, name: string, found: Credential[]): void {
  if (text.length < MIN_LENGTH) return;
  if (/^(set-)?cookie$/i.test(name)) return searchCookies(text, name.length > 'cookie'.length, found);
  addNamed(
    text.startsWith('Bearer ') && /^Bearer \S*\d\S*$/.test(text) && !TOKEN_NAME.test(name) ? 'bearer' : name,
    text,
    found,
  );
  if (text.includes('"')) for (const [, key = '', value = ''] of text.matchAll(JSON_FIELD)) addNamed(key, value, found);
  if (text.includes('</')) for (const [, key = '', value = ''] of text.matchAll(XML_FIELD)) addNamed(key, value, found);
  const [, proof] = (text.startsWith('Digest ') && DIGEST_PROOF.exec(text)) || [];
  if (proof) found.push({ kind: 'token', name: 'digest', value: proof });
  if (text.includes('='))
    for (const [, key = '', value = ''] of text.matchAll(QUERY_FIELD)) addNamed(key, decoded(value), found);
  if (text.includes('eyJ')) for (const [value] of text.matchAll(JWT)) found.push({ kind: 'token', name: 'jwt', value });
  if (text.includes('@'))
    for (const [, value = ''] of text.matchAll(URL_PASSWORD)) addNamed('password', decoded(value), found);
}

function searchCookies(header: string, setting: boolean, found: Credential[]): void {
  for (const cookie of header.split(setting ? '\n' : ';')) {
    const [, name = '', value = ''] = /^\s*([^=;]+)=([^;]*)/.exec(cookie) ?? [];
    addCookie(name, value, /;\s*httponly/i.test(cookie), found);
  }
}

/** A cookie that holds a plain word or a path keeps a setting. Under a session's name, only a switch is taken for one. */
export function isSettingCookie(name: string, value: string): boolean {
  const isPlain = PLAIN_WORD.test(value) || PLAIN_PATH.test(decoded(value));
  return SWITCH_WORD.test(value) || (isPlain && !SESSION_COOKIE.test(name));
}

function addCookie(name: string, value: string, httpOnly: boolean, found: Credential[]): void {
  if (!isSettingCookie(name, value) && (httpOnly || SESSION_COOKIE.test(name) || value.length >= 20)) {
    found.push({ kind: 'cookie', name, value }, { kind: 'cookie', name, value: decoded(value) });
  }
}

function addNamed(given: string, text: string, found: Credential[]): void {
  // A form nests its names: `user[password]`.
  const name = given.endsWith(']') ? (given.split(/[[\]]/).findLast(Boolean) ?? '') : given;
  const kind = PASSWORD_NAME.test(name) ? 'password' : TOKEN_NAME.test(name) ? 'token' : undefined;
  if (!kind || text.includes('${')) return;
  const value = /authorization$/i.test(name) ? text.replace(/^[\w-]+ /, '') : text.replace(/^Bearer /, '');
  // A field named `token` or `password` in an error body holds a sentence about one, and a label holds the word.
  if (!/^\S+ .* \S+$/.test(value) && !/^(required|invalid|missing|expired|password)$/i.test(value))
    found.push({ kind, name, value });
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
