/** The one JSON Schema validator, for `$schema`, contracts and a tool's output. */
import { createRequire } from 'node:module';
import type * as Formats from '@hyperjump/json-schema-formats';
import type { Ajv, Options } from 'ajv';
import { compareExactly } from './schema-numbers.ts';
import { tried } from './tried.ts';

const load = createRequire(import.meta.url);

/** Other dialects' syntax, which JavaScript would read as plain letters: `\p{Alpha}`, `\A`, `[[:digit:]]`. */
const FOREIGN = /(?<!\\)(?:\\\\)*\\(?:[pPx]\{|[AZzQhGR])|\[:[a-z]+:\]/;

/** The formats that Ajv lacks or reads loosely, by the name of their check. */
const FORMATS = {
  'date-time': 'isDateTime',
  date: 'isDate',
  duration: 'isDuration',
  email: 'isEmail',
  'idn-email': 'isIdnEmail',
  hostname: 'isAsciiIdn',
  'idn-hostname': 'isIdn',
  ipv4: 'isIPv4',
  ipv6: 'isIPv6',
  uri: 'isUri',
  'uri-reference': 'isUriReference',
  iri: 'isIri',
  'iri-reference': 'isIriReference',
  uuid: 'isUuid',
  'uri-template': 'isUriTemplate',
  regex: 'isRegex',
} as const;

export type Draft = '7' | '2020-12';

/** The ways in which JavaScript can read a schema's `pattern`, by code points first. None if it cannot. */
export function readingsOf(pattern: string): RegExp[] {
  // Unicode mode refuses needless escapes such as `\_`, which every other dialect takes.
  const tidied = pattern.replace(/\\([^])/g, (escape, char: string) =>
    /[ !"#%&',:;<=>@_`~-]/.test(char) ? `\\x${char.charCodeAt(0).toString(16)}` : escape,
  );
  const unicode = /\[:[a-z]+:\]\]/.test(pattern) ? undefined : tried(() => new RegExp(tidied, 'u')).value;
  const legacy = FOREIGN.test(pattern) ? undefined : tried(() => new RegExp(pattern)).value;
  return [unicode, legacy].filter((reading) => reading !== undefined);
}

function regExp(pattern: string): RegExp {
  const [reading] = readingsOf(pattern);
  if (!reading) throw new Error(`the pattern ${pattern} is not a JavaScript regular expression`);
  return reading;
}

/** Few journeys have a schema, so Ajv starts only for those that do. A plain `require` keeps it in the bundle. */
export function newValidator(draft: Draft, options: Options): Ajv {
  const Validator = (draft === '7' ? require('ajv') : require('ajv/dist/2020')) as typeof Ajv;
  const ajv = new Validator({
    allErrors: true,
    strict: false,
    logger: false,
    // Otherwise every object has a `constructor` and a `toString`.
    ownProperties: true,
    code: { regExp: Object.assign(regExp, { code: 'regExp' }), optimize: false },
    ...options,
  });
  (require('ajv-formats') as (instance: Ajv) => void)(ajv);
  compareExactly(ajv);
  return ajv;
}

/** Ajv's own formats let common slips through, such as an offset without its colon. These follow the RFCs. */
export function holdToExactFormats(ajv: Ajv): void {
  const checks = load('@hyperjump/json-schema-formats') as typeof Formats;
  for (const [format, check] of Object.entries(FORMATS)) ajv.addFormat(format, (text) => quietly(checks[check], text));
}

/** The check of a host's name prints why it fails, and standard output may be an MCP connection. */
function quietly(check: (text: string) => boolean, text: string): boolean {
  const { log } = console;
  console.log = () => {};
  try {
    return check(text);
  } finally {
    console.log = log;
  }
}
