/** The two answers of a race. Many systems refuse with a 200, so a status alone does not say who won. */
import { isObject, type Json } from '../../../shared/json.ts';
import { decodeText, parseBody } from '../wire/content.ts';
import type { Exchange } from '../wire/exchange.ts';

/** Words with a digit, long tokens, and those with a capital inside: ids, amounts and times. */
const OWN_TO_ONE_ANSWER = /\d|^.{20}|^.+[A-Z].*[A-Z]/;

/** Whether they say the same, but for their ids and figures. */
export function areAlike(a: Exchange, b: Exchange): boolean {
  return !a.error && !b.error && a.status === b.status && wordsOf(a) === wordsOf(b);
}

function wordsOf({ bytes, headers = {} }: Exchange): string {
  const text = `${headers.location ?? ''} ${decodeText(bytes, headers['content-type']) ?? ''}`;
  return (text.match(/[\p{L}\d_+-]+/gu) ?? []).filter((word) => !OWN_TO_ONE_ANSWER.test(word)).join(' ');
}

/** The lower, the likelier that the server did as it was asked. */
export function doubtOf({ error, status = 0, bytes, headers = {} }: Exchange): number {
  if (error || status >= 500) return 4;
  if (status >= 400) return 3;
  const { body } = parseBody(decodeText(bytes, headers['content-type']) ?? '', headers['content-type']);
  if (complains(body, 3)) return 2;
  // A form that went through is answered with a redirect, and one that did not is shown again.
  return status === 201 || status >= 300 ? 0 : 1;
}

function complains(body: Json, depth: number): boolean {
  if (!isObject(body) || depth === 0) return false;
  return Object.entries(body).some(([key, value]) => {
    if (/^(?:ok|success)$/i.test(key)) return value === false;
    if (/^error(?:s|_?code)?$/i.test(key)) return Array.isArray(value) ? value.length > 0 : Boolean(value);
    return complains(value, depth - 1);
  });
}
