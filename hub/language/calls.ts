/** A step's `calls`: what the page must have sent. */
import { formatDuration } from '../../shared/duration.ts';
import type { Check } from '../../shared/events.ts';
import type { Json } from '../../shared/json.ts';
import type { CallSummary } from '../../shared/observation.ts';
import { listOf, plural, show } from '../../shared/text.ts';
import { fits } from './pattern.ts';

/** `POST /api/pay`, `GET https://other.test/items/*` or `POST /graphql AddItem`. */
export const CALL_KEY = /^([A-Z]+) +((?:https?:\/\/|\/|\$\{)(?:\$\{[^}]*\}|\S)*)(?: +(\S+))?$/;

export type CallExpectation = { status?: Json; times?: Json; under?: number };

export function callMatches(key: string, call: Pick<CallSummary, 'method' | 'url' | 'operation'>): boolean {
  const [, method, target = '', operation] = CALL_KEY.exec(key) ?? [];
  if (call.method !== method || !URL.canParse(call.url) || (operation && operation !== call.operation)) return false;
  const { origin, pathname } = new URL(call.url);
  const segments = (path: string): string[] =>
    path
      .replace(/\?.*/, '')
      .replace(/(.)\/$/, '$1')
      .split('/');
  const [wanted, actual] = [segments(target), segments(target.startsWith('/') ? pathname : origin + pathname)];
  return (
    wanted.length === actual.length &&
    wanted.every(
      (segment, at) =>
        [segment, encodeURIComponent(segment)].includes(actual[at] ?? '') || (segment === '*' && actual[at]),
    )
  );
}

export function checkCalls(expected: Record<string, CallExpectation>, made: CallSummary[]): Check[] {
  return Object.entries(expected).flatMap(([key, { status, times, under }]) => {
    const calls = made.filter((call) => callMatches(key, call));
    const check = (
      aspect: string,
      wanted: Json,
      actual: Json | undefined,
      passed: boolean,
      message: string,
    ): Check => ({
      from: 'calls',
      passed,
      path: [key, aspect],
      expected: wanted,
      actual,
      ...(!passed && { message }),
    });
    const count = times ?? { $gte: 1 };
    const sent = [...new Set(made.map(({ method, path }) => `${method} ${path}`))];
    const countMessage =
      calls.length === 0
        ? `the page never sent ${key}; it sent ${listOf(sent, 'and', 8) || 'nothing'}`
        : `the page sent ${key} ${plural(calls.length, 'time')}, expected ${show(count)}`;
    const checks = [check('times', count, calls.length, fits(count, calls.length), countMessage)];
    // Listing a call says that it matters, so by default it must succeed.
    const wantedStatus = status ?? { $lt: 400 };
    for (const call of calls) {
      const answer = call.status === undefined ? `got no answer (${call.failure})` : `answered ${call.status}`;
      const message = `${key} ${answer}, expected ${status === undefined ? 'success' : show(status)}`;
      checks.push(check('status', wantedStatus, call.status, fits(wantedStatus, call.status), message));
      if (under === undefined) continue;
      const slow = `${key} took ${formatDuration(call.durationMs)}, over its budget of ${formatDuration(under)}`;
      checks.push(check('under', under, call.durationMs, call.durationMs <= under, slow));
    }
    return checks;
  });
}
