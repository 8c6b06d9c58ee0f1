/** A run's HTTP calls, and what each one is. */
import { jsonIn } from '../../shared/call-bodies.ts';
import { isSafeMethod } from '../../shared/call-pattern.ts';
import type { Injection } from '../../shared/fault.ts';
import { valueAt } from '../../shared/json.ts';
import type { Call } from '../../shared/observation.ts';
import { truncate } from '../../shared/text.ts';
import type { RunLog, Seen, StepLog } from './run-log.ts';

export type SeenCall = Seen<'call'>;

const READING_OPERATION = /(?:^|[._/])(?:get|list|search|find|read|query|fetch)/i;
/** An alias keeps its colon, and a fragment or a directive its sign, so that none passes for a field. */
const GRAPHQL_TOKEN = /"(?:[^"\\]|\\.)*"|#.*|[{}()]|(?:\.{3}\s*(?:on\s+)?|@)?\w+\s*:?/g;

/** Those that went to a server. */
export function callsOf(step: StepLog): SeenCall[] {
  return step.observations.filter((seen): seen is SeenCall => seen.kind === 'call' && !seen.stubbed);
}

export function stubbedCalls(step: StepLog): SeenCall[] {
  return step.observations.filter((seen): seen is SeenCall => seen.kind === 'call' && seen.stubbed === true);
}

export function urlOf({ url }: Pick<Call, 'url'>): Pick<URL, 'origin' | 'pathname'> {
  return URL.canParse(url) ? new URL(url) : { origin: '', pathname: url };
}

export function nameOf(call: Call): string {
  const { pathname } = urlOf(call);
  // At the root, it is the query that says what is asked for.
  const route = pathname === '/' ? (/\?[^&#]+/.exec(call.url)?.[0].replaceAll(/%2F/gi, '/') ?? '') : '';
  return [call.method, truncate(pathname + route, 100), call.operation].filter(Boolean).join(' ');
}

export function isWrite({ method, operation, requestBody }: Call): boolean {
  if (isSafeMethod(method)) return false;
  const query = valueAt(jsonIn(requestBody), ['query']);
  if (typeof query === 'string' && query.includes('{')) return /\bmutation\b/.test(query);
  return !READING_OPERATION.test(operation ?? '');
}

/** The fields that a GraphQL request asks of its root, which is what the server's resolvers are called. */
export function rootFieldsOf({ operation, requestBody }: Call): string[] {
  const query = operation === undefined ? undefined : valueAt(jsonIn(requestBody), ['query']);
  if (typeof query !== 'string') return [];
  const fields: string[] = [];
  let [braces, brackets, isOurs] = [0, 0, false];
  for (const [token] of query.matchAll(GRAPHQL_TOKEN)) {
    if (token === '(' || token === ')') brackets += token === '(' ? 1 : -1;
    else if (brackets > 0 || !/^(?:[{}]|[a-z]\w*\s*)$/i.test(token)) continue;
    else if (token === '{' || token === '}') braces += token === '{' ? 1 : -1;
    else if (braces === 0) isOurs = token.trim() === operation;
    else if (braces === 1 && isOurs) fields.push(token.trim());
  }
  return fields;
}

export interface InjectedCall extends Injection {
  step: StepLog;
  call: SeenCall;
}

export function injectedCalls({ steps }: RunLog): InjectedCall[] {
  return steps.flatMap((step) =>
    callsOf(step).flatMap((call) => (call.injected ? { ...call.injected, step, call } : [])),
  );
}

/** Of two calls that were made to race, the one that was put down to the later step. */
export function racedCallIn(runLog: RunLog): InjectedCall | undefined {
  return injectedCalls(runLog).findLast(({ released, kind }) => released === 'together' || kind === 'reordered');
}
