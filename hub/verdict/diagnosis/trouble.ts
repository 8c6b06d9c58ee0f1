/** What went wrong with one HTTP exchange. */
import { jsonIn } from '../../../shared/call-bodies.ts';
import { formatDuration } from '../../../shared/duration.ts';
import { isObject, type Json, parseJson, type Path, scalarsOf, textOf, valueAt } from '../../../shared/json.ts';
import { marksIn } from '../../../shared/masking/marks.ts';
import type { Call } from '../../../shared/observation.ts';
import { blamesSender, SOAP_FAULT, soapFaultIn } from '../../../shared/soap.ts';
import { truncate } from '../../../shared/text.ts';
import { tried } from '../../../shared/tried.ts';
import { nameOf, urlOf } from '../../log/calls.ts';
import type { CauseKind } from '../cause.ts';

export interface Trouble {
  kind: CauseKind;
  /** Follows the caller's name: "got 500 from POST /api/pay". */
  words: string;
  /** The system's own explanation. */
  said?: string;
}

/** A page that moves on, or searches as you type, drops requests sooner than anyone loses patience. */
const DROPPED_MS = 250;

const EXPLAINING_KEYS = ['message', 'detail', 'error_description', 'error', 'reason', 'title', 'value', 'errorCode'];

/** Chromium's or OpenSSL's words for a certificate that was turned down, without which the system would seem to be down. */
const CERTIFICATE = /\bERR_(?:CERT|SSL|BAD_SSL)_\w+|[^:]*(?<!\S)(?:certificate|unknown ca)\b[^:]*/;

/** The error codes of GraphQL servers and of JSON-RPC, which both answer 200 when they fail. */
const PROTOCOL_CODES: [RegExp, CauseKind][] = [
  [/unauth|forbidden|not.?authori[sz]ed|access.?denied/i, 'auth'],
  [/rate.?limit|throttl|too.?many/i, 'rate-limited'],
  [/GRAPHQL_(?:VALIDATION|PARSE)|Cannot query field|-32601|-32700/, 'contract'],
  [/INTERNAL|-32603/, 'server-error'],
  [/input|invalid|validation|not.?found|conflict|declin|illegal|UserError|-3260[02]/i, 'rejected'],
];

/** OAuth 2 has a token endpoint answer 400, not 401, to credentials that it does not take. */
const OAUTH_REFUSALS = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

const known = new WeakMap<Call, Trouble | undefined>();

/** Each call is asked about many times, and its body may be long. */
export function troubleOf(call: Call): Trouble | undefined {
  if (!known.has(call)) known.set(call, troubleIn(call));
  return known.get(call);
}

function troubleIn(call: Call): Trouble | undefined {
  const { status = 0, failure, violations, responseBody = '' } = call;
  if (failure) return unanswered(call);
  if (status < 400 && !violations && responseBody === '') return undefined;
  const name = nameOf(call);
  const body = call.responseOutline ?? jsonIn(responseBody);
  const fault = call.rpcError === SOAP_FAULT ? soapFaultIn(body) : undefined;
  if (fault) {
    // SOAP 1.1 answers 500 to every fault, the sender's too.
    const isPlain = status >= 400 && status !== 500;
    const kind = isPlain ? kindOfStatus(status) : blamesSender(fault) ? 'rejected' : 'server-error';
    return { kind, words: `got a SOAP fault from ${name}`, said: truncate(fault.reason || fault.code, 160) };
  }
  if (status >= 400) {
    const isTurnedAway = status === 400 && OAUTH_REFUSALS.includes(textOf(valueAt(body, ['error']) ?? ''));
    const kind = isTurnedAway ? 'auth' : kindOfStatus(status);
    return { kind, words: `got ${status} from ${name}`, said: explanationIn(body, responseBody) };
  }
  const refusal = refusalIn(body);
  if (refusal)
    return { kind: refusal.kind, words: `got an error from ${name}`, said: explanationIn(refusal.error, '') };
  if (violations?.[0])
    return { kind: 'contract', words: `got an answer that breaks the contract: ${violations[0].replace(/\.$/, '')}` };
  const claimsJson = /[/+]json\s*(?:;|$)/.test(call.responseHeaders?.['content-type'] ?? '');
  // A body that was cut for the log, or that holds a mask, may have been sound on the wire.
  const asSent = (): boolean => !responseBody.endsWith('…') && marksIn(responseBody).length === 0;
  return claimsJson && body === undefined && tried(() => parseJson(responseBody)).problem && asSent()
    ? { kind: 'contract', words: `got an answer from ${name} that is not the JSON it claims to be` }
    : undefined;
}

function unanswered(call: Call): Trouble | undefined {
  const [name, waited] = [nameOf(call), formatDuration(call.durationMs)];
  switch (call.failure) {
    case 'unreachable':
      return {
        kind: 'unreachable',
        words: `could not reach ${urlOf(call).origin} for ${name}`,
        said: CERTIFICATE.exec(call.failureText ?? '')?.[0].trim(),
      };
    case 'reset':
      return { kind: 'unreachable', words: `lost its connection before ${name} was answered` };
    case 'blocked':
      return { kind: 'unreachable', words: `blocked ${name} to ${urlOf(call).origin}, as for a CORS or content rule` };
    default:
      if (call.failure !== 'timeout' && call.durationMs < DROPPED_MS) return undefined;
      return {
        kind: 'slow-call',
        words:
          call.failure === 'pending'
            ? `had no answer to ${name} after ${waited}`
            : `gave up on ${name} after ${waited}`,
      };
  }
}

function kindOfStatus(status: number): CauseKind {
  if ([401, 403, 407].includes(status)) return 'auth';
  if (status === 429) return 'rate-limited';
  return status >= 500 ? 'server-error' : 'rejected';
}

/** An error in an answer whose status says that all is well. */
function refusalIn(body: Json | undefined): { kind: CauseKind; error: Json } | undefined {
  if (!isObject(body)) return undefined;
  const error = valueAt(body, ['errors', 0]) ?? body.error;
  if (error) {
    const coded = PROTOCOL_CODES.find(([code]) => code.test(textOf(valueAt(error, ['extensions', 'code']) ?? error)));
    return { kind: coded?.[1] ?? (typeof error === 'string' ? 'rejected' : 'server-error'), error };
  }
  const refused = [body, ...(isObject(body.data) ? Object.values(body.data) : [])].find(
    (part) =>
      isObject(part) &&
      (part.success === false ||
        part.ok === false ||
        part.errorCode ||
        valueAt(part, ['userErrors', 0]) ||
        textOf(part.__typename ?? '').endsWith('Error')),
  );
  return refused ? { kind: 'rejected', error: refused } : undefined;
}

function explanationIn(body: Json | undefined, text: string): string | undefined {
  const texts = [...scalarsOf(body)].filter(([value]) => typeof value === 'string' && value !== '');
  const keyOf = (path: Path): string => String(path.findLast((key) => typeof key === 'string' && key !== '#text'));
  const keyed = EXPLAINING_KEYS.map(
    (key) => texts.find(([, path]) => keyOf(path).replace(/^[A-Z]/, (first) => first.toLowerCase()) === key)?.[0],
  ).find(Boolean);
  const said = keyed ?? (body === undefined ? !text.includes('<') && text.trim() : typeof body === 'string' && body);
  return said ? truncate(textOf(said), 160) : undefined;
}
