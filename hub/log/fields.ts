/** The values that a call, a row, a message or a result holds, each under a name that is the same from run to run. */
import { isAnswerKey, jsonIn } from '../../shared/call-bodies.ts';
import type { RowChange } from '../../shared/footprint.ts';
import {
  formatPath,
  isNumeric,
  isObject,
  type Json,
  numberFrom,
  type Path,
  scalarsOf,
  sizeExceeds,
  textOf,
} from '../../shared/json.ts';
import { isMail, type Message } from '../../shared/message.ts';
import type { Call } from '../../shared/observation.ts';
import { omittedAt, trueLength } from '../../shared/outline.ts';
import { decimalOf } from '../language/numbers.ts';
import { instantOf } from '../language/stamps.ts';

/** The way that a value takes: a person types it, a page sends it, the system stores and publishes it, and it comes back. */
export type Stage = 'typed' | 'sent' | 'stored' | 'published' | 'answered' | 'read' | 'shown';

/**
 * What of its holder a value is. `field`: of a body, a row or a result. `length` and `object`: a list or a map within
 * one. `by` and `before`: of a column that was updated, and `kept`: of one that was not. `sets`: a cookie that an answer set. `version`: of a script.
 */
export type Aspect =
  | 'field'
  | 'length'
  | 'object'
  | 'by'
  | 'before'
  | 'kept'
  | 'status'
  | 'redirect'
  | 'type'
  | 'cookie'
  | 'header'
  | 'sets'
  | 'version';

export interface Field {
  stage: Stage;
  aspect: Aspect;
  path: Path;
  /** As `path`, but a list's items that bear the run's reference are counted by themselves. */
  place: string;
  value: Json;
}

/** A body may hold millions of values, and only so many are followed. */
const MOST_FIELDS = 1500;
const MOST_OTHER_ITEMS = 12;
const MOST_IN_A_COLUMN = 40;
const MOST_LINES = 100;
const LONGEST_PLAIN_ANSWER = 500;
const SCRIPT_FILE = /^[^?]*\.m?js(?:\?|$)/;

/** Headers that a browser or a library sets by itself, and that say nothing of the business. */
const ROUTINE_HEADER =
  /^(?:accept.*|sec-.*|if-.*|user-agent|referer|origin|host|connection|cookie|content-(?:length|type)|cache-control|pragma|priority|upgrade-.*|trace.*|baggage)$/;

export function fieldsIn(root: Json | undefined, stage: Stage, ref: string): Field[] {
  const fields: Field[] = [];
  const walk = (value: Json, path: Path, place: string): void => {
    if (fields.length >= MOST_FIELDS) return;
    if (Array.isArray(value)) {
      fields.push({ stage, aspect: 'length', path, place, value: trueLength(value) });
      let [own, others] = [0, 0];
      for (const [at, item] of value.entries()) {
        if (omittedAt(item) !== undefined) continue;
        const isOwn =
          value.length < MOST_FIELDS && !sizeExceeds(item, 20_000) && textOf(item).toUpperCase().includes(ref);
        if (isOwn) walk(item, [...path, at], `${place}[own ${own++}]`);
        else if (others < MOST_OTHER_ITEMS) walk(item, [...path, at], `${place}[${others++}]`);
      }
    } else if (isObject(value)) {
      if (path.length > 0) fields.push({ stage, aspect: 'object', path, place, value: true });
      // A key that is an id differs from run to run.
      for (const [key, item] of Object.entries(value))
        walk(item, [...path, key], `${place}.${/^-?\d+$/.test(key) && key.length > 1 ? '#' : key}`);
    } else fields.push({ stage, aspect: 'field', path, place, value });
  };
  if (root !== undefined) walk(root, [], '');
  return fields;
}

export function isScript({ by, url, responseHeaders }: Call): boolean {
  return by === 'asset' && (SCRIPT_FILE.test(url) || /script/.test(responseHeaders?.['content-type'] ?? ''));
}

export function mediaTypeOf({ responseHeaders }: Call): string | undefined {
  return responseHeaders?.['content-type']?.replace(/\s*;.*/s, '').toLowerCase();
}

/** A browser drops an answer when its page goes on to another, often before anyone else could read it. */
export function isUnread(call: Call): boolean {
  const hadText = /json|xml|^text\//.test(mediaTypeOf(call) ?? '') && call.responseHeaders?.['content-length'] !== '0';
  return hadText && call.status !== 204 && call.responseBody === undefined && call.responseOutline === undefined;
}

export function cookiesSent({ requestHeaders }: Call): string[] {
  return requestHeaders?.cookie?.match(/(?<=^|;\s*)[^=;\s]+(?==)/g) ?? [];
}

/** Each cookie that an answer set, with its attributes; those of one that it cleared say just that. */
export function cookiesSet({ responseHeaders }: Call): [name: string, attributes: string][] {
  return (responseHeaders?.['set-cookie']?.split('\n') ?? []).map((line) => {
    const [pair = '', ...attributes] = line.split(/;\s*/);
    const cleared = /=(?:deleted)?$/.test(pair) || /max-age=(?:0|-)|expires=[^;]*19\d\d/i.test(line);
    const scope = attributes.filter((one) => /^(?:path|domain|secure|samesite)/i.test(one));
    return [pair.replace(/=.*/s, ''), cleared ? 'cleared' : scope.join('; ')];
  });
}

export function fieldsOfCall(call: Call, ref: string): Field[] {
  const one = (stage: Stage, aspect: Aspect, value: Json | undefined, ...path: string[]): Field[] =>
    value === undefined ? [] : [{ stage, aspect, path, place: formatPath(path), value }];
  const { requestHeaders = {}, responseHeaders = {}, responseBody } = call;
  // Whether a browser had it in its cache is no part of the answer.
  const status = one('answered', 'status', call.failure ?? (call.status === 304 ? 200 : call.status));
  // A loader gives other scripts for each query, so only a file has a version.
  if (call.by === 'asset')
    return [
      ...status,
      ...one('answered', 'version', SCRIPT_FILE.test(call.url) ? responseHeaders['content-length'] : undefined),
    ];
  const query = new URLSearchParams(/\?([^#]*)/.exec(call.url)?.[1]);
  const body = withLists(call.requestFields) ?? call.requestOutline ?? jsonIn(call.requestBody);
  const isPlain = call.by !== 'document' && responseBody && responseBody.length < LONGEST_PLAIN_ANSWER;
  const answer = call.responseOutline ?? jsonIn(responseBody) ?? (isPlain ? responseBody : undefined);
  return [
    ...[...new Set(query.keys())].flatMap((name) => one('sent', 'field', query.getAll(name).join('|'), name)),
    ...fieldsIn(body, 'sent', ref),
    ...cookiesSent(call).flatMap((name) => one('sent', 'cookie', true, name)),
    ...Object.entries(requestHeaders).flatMap(([name, value]) =>
      ROUTINE_HEADER.test(name) ? [] : one('sent', 'header', value, name),
    ),
    ...status,
    ...one('answered', 'redirect', responseHeaders.location?.replace(/^\w+:\/\/[^/]*/, '')),
    ...one('answered', 'type', mediaTypeOf(call)),
    ...[...new Map(cookiesSet(call))].flatMap(([name, attributes]) => one('answered', 'sets', attributes, name)),
    ...fieldsIn(answer, 'answered', ref),
  ];
}

/** A form's `ids[]` is a list even when it has one item. */
function withLists(form: Json | undefined): Json | undefined {
  if (!isObject(form)) return form;
  return Object.fromEntries(
    Object.entries(form).map(([name, value]) => [name, name.endsWith('[]') && !Array.isArray(value) ? [value] : value]),
  );
}

/** The fields of an updated row are its key and the columns that changed. */
export function fieldsOfRow({ before, after, key, columns }: RowChange, ref: string): Field[] {
  return Object.entries(after ?? before ?? {}).flatMap(([column, value]) => {
    const field = (aspect: Aspect, held: Json): Field => ({
      stage: 'stored',
      aspect,
      path: [column],
      place: column,
      value: held,
    });
    if (columns && !columns.includes(column) && !(column in key)) return [field('kept', value)];
    // A column may hold a document, as JSON or as text.
    const document =
      typeof value === 'string' ? jsonIn(value) : isObject(value) || Array.isArray(value) ? value : undefined;
    const within = fieldsIn(document, 'stored', ref)
      .slice(0, MOST_IN_A_COLUMN)
      .map((inner) => ({ ...inner, path: [column, ...inner.path], place: column + inner.place }));
    const own = within.length > 0 ? within : [field('field', value)];
    const was = columns?.includes(column) ? before?.[column] : undefined;
    if (was === undefined) return own;
    // How far a time in Unix seconds moved says only how long the run took.
    const isAmount = isNumeric(value) && instantOf(textOf(value)) === undefined;
    const by = isAmount && isNumeric(was) && numberFrom(decimalOf(value).minus(decimalOf(was)).toFixed());
    return [...own, field('before', was), ...(by === false ? [] : [field('by', by)])];
  });
}

/** `impersonal` takes the run's own names out of a text. */
export function fieldsOfMessage(message: Message, ref: string, impersonal: (text: string) => string): Field[] {
  const { headers: _headers, text = '', links: _links, attachments, ...own } = message;
  if (!isMail(message)) return fieldsIn(own, 'published', ref);
  const files = [...scalarsOf(attachments)].flatMap(([value, path]) => (path.at(-1) === 'filename' ? [value] : []));
  const counts = new Map<string, number>();
  const lines = textOf(text)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(0, MOST_LINES)
    .map((value): Field => {
      // A line is known by its plain words, which stay when another is added above it, or its figures go wrong.
      const words = impersonal(value)
        .replace(/\S*\d\S*|&#?\w+;|[^a-z]/gi, '')
        .slice(0, 40);
      counts.set(words, (counts.get(words) ?? 0) + 1);
      return {
        stage: 'published',
        aspect: 'field',
        path: ['text'],
        place: `text ${words} ${counts.get(words)}`,
        value,
      };
    });
  return [
    ...fieldsIn(
      { ...own, to: [own.to ?? []].flat().map(textOf).sort().join(', '), attachments: files },
      'published',
      ref,
    ),
    ...lines,
  ];
}

/** A page's call that a result holds by `waitFor`, without how it came; and nothing of one that was stubbed. */
export function withoutExchange(value: Json): Json {
  if (!isObject(value) || !['request', 'status', 'headers', 'body'].every((key) => key in value)) return value;
  return value.stubbed ? {} : Object.fromEntries(Object.entries(value).filter(([key]) => isAnswerKey(key)));
}
