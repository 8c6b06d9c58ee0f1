/** Answers that tell more than they should. They are read by pattern, since a long body is cut and will not parse. */
import type { Hit, Rule } from '../rule.ts';
import { SESSION_COOKIE, type Secrets } from '../secrets.ts';
import type { Exchange } from '../traffic.ts';

/** One frame of a trace, as it reads in text, JSON or HTML. */
const FRAMES = {
  JavaScript: /\bat [^\n\\]{0,200}?[\w)\]]\.[cm]?[jt]sx?:\d+:\d+|\(node:[\w/]{1,80}:\d+:\d+\)/,
  Java: /\bat [\w$./<>]{1,200}\(\w{1,80}\.(?:java|kt|scala):\d+\)/,
  Python: /Traceback \(most recent call last\)|\.py(?:\\?"|&quot;), line \d+, in /,
  '.NET': /\.cs:line \d+|\bat (?:System|Microsoft)\.[\w.`]{1,200}\(/,
  PHP: /#\d+ [^\n]{1,200}?\.php\(\d+\): /,
  Ruby: /\.rb:\d+:in [`']/,
  Go: /goroutine \d+ \[running\]/,
};

export const stackTraces: Rule = ({ exchanges }) =>
  exchanges.flatMap((call): Hit[] => {
    const { own, status = 0, responseBody = '' } = call;
    // GraphQL and JSON-RPC fail with status 200.
    if (!own || (status < 400 && !/"errors?"\s*:\s*[[{"]/.test(responseBody))) return [];
    const [language] = Object.entries(FRAMES).find(([, frame]) => frame.test(responseBody)) ?? [];
    if (!language) return [];
    const problem = `${call.origin} shows a ${language} stack trace in an error`;
    return [{ rule: 'stack-trace', problem, place: call.endpoint, seen: call }];
  });

export const EMAIL = /\w@[a-z\d-]{1,63}\.[a-z]/i;

const field = (names: string, value = '[^"]{2}'): RegExp => new RegExp(`"(?:${names})"\\s*:\\s*"(${value})`, 'gi');

/** Any one of these is personal. */
const IDENTIFIERS = field(
  'ssn|social_?security_?number|national_?id|passport_?(?:number|no)|iban|date_?of_?birth|birth_?date|dob',
  '[^"]{6,40}',
);
/** An address is personal beside a second detail, unless it is a desk's. */
const ADDRESSES = field(
  '(?:customer_?|user_?)?e-?mail(?:_?address)?',
  '(?!(?:info|support|sales|contact|help|hello|no-?reply)@)[^"@]{1,64}@[^"]{3,80}',
);
const DETAILS = /"(?:(?:first|last|full|family|given)?_?name|phone(?:_?number)?|mobile|address|street\w*)"\s*:\s*["{]/i;

export const personalData: Rule = ({ exchanges }, secrets) =>
  exchanges.flatMap((call): Hit[] => {
    const { own, status = 0, responseBody = '', sent } = call;
    if (!own || status >= 300 || !/json/.test(call.responseHeaders?.['content-type'] ?? '')) return [];
    if (hasCredentials(call, secrets)) return [];
    const found = [
      ...responseBody.matchAll(IDENTIFIERS),
      ...(DETAILS.test(responseBody) ? responseBody.matchAll(ADDRESSES) : []),
    ];
    // What the caller has just sent is no news to them.
    const written = call.method === 'GET' ? '' : sent;
    if (found.every(([, value = '']) => written.includes(value) || written.includes(encodeURIComponent(value))))
      return [];
    const problem = `${call.origin} serves personal data to a request with no credentials`;
    return [{ rule: 'personal-data-without-credentials', problem, place: call.endpoint, seen: call }];
  });

/** By name as well as by mark, since a very short credential is not masked. */
function hasCredentials({ requestHeaders, requestBody = '', sent }: Exchange, secrets: Secrets): boolean {
  if (!requestHeaders || secrets.in(sent).length > 0 || /password|"code"/i.test(requestBody)) return true;
  const cookies = requestHeaders.cookie?.split(';').map((pair) => pair.replace(/=.*/, '').trim()) ?? [];
  return [...Object.keys(requestHeaders), ...cookies].some(
    (name) => SESSION_COOKIE.test(name) || /api-?key/.test(name),
  );
}
