/** A server that lets any site read its answers with the visitor's cookies. */
import type { Hit, Rule } from '../rule.ts';
import type { Exchange, Traffic } from '../traffic.ts';

export const openCors: Rule = (traffic) => {
  const strangers = callsFromStrangers(traffic);
  const admitted = strangers.filter(admitsItsOrigin);
  // A server that turned one stranger away from an endpoint keeps a list there.
  const guarded = new Set(strangers.filter((call) => call.status === 200 && !admitsItsOrigin(call)).map(placeOf));
  const certain = admitted.filter((call) => !guarded.has(placeOf(call)) || originSentBy(call) === 'null');
  // A page needs no permission to call its own origin, so a server that grants it is probably echoing what it is sent.
  const tested = new Set(strangers.map(({ origin }) => origin));
  const likely = traffic.exchanges.filter(
    (call) =>
      call.own &&
      call.by !== 'asset' &&
      !tested.has(call.origin) &&
      originSentBy(call) === call.origin &&
      admitsItsOrigin(call),
  );
  const hit = (rule: Hit['rule'], call: Exchange, problem: string): Hit => ({
    rule,
    problem: `${call.origin} ${problem}`,
    place: call.endpoint,
    seen: call,
  });
  return [
    ...certain.map((call) =>
      hit('cors-reflects-origin', call, `lets the unknown origin ${originSentBy(call)} read it with credentials`),
    ),
    ...likely.map((call) =>
      hit('cors-may-reflect-origin', call, 'echoes its own origin with credentials allowed, and so may echo any'),
    ),
  ];
};

/** Answered calls to our systems with an `Origin` that is neither ours nor a page that the run opened. */
export function callsFromStrangers({ exchanges, ownOrigins }: Traffic): Exchange[] {
  const pages = new Set(exchanges.filter(({ by }) => by === 'document').map(({ origin }) => origin));
  return exchanges.filter((call) => {
    const from = originSentBy(call);
    return call.own && call.status !== undefined && from !== undefined && !ownOrigins.has(from) && !pages.has(from);
  });
}

export function allowsCredentials({ responseHeaders }: Exchange): boolean {
  return responseHeaders?.['access-control-allow-credentials'] === 'true';
}

/** `*` does not count: a browser refuses it together with credentials. */
function admitsItsOrigin(call: Exchange): boolean {
  return allowsCredentials(call) && call.responseHeaders?.['access-control-allow-origin'] === originSentBy(call);
}

function originSentBy({ requestHeaders }: Exchange): string | undefined {
  return requestHeaders?.origin;
}

function placeOf({ origin, endpoint }: Exchange): string {
  return `${origin} ${endpoint}`;
}
