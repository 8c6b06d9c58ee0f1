import type { Call } from './observation.ts';

/** What is kept of an OpenTelemetry span that a system under test sent. Times are by that system's clock. */
export interface Span {
  id: string;
  parent?: string;
  service: string;
  name: string;
  startedAt: number;
  durationMs: number;
  /** The text of a database query. */
  statement?: string;
  /** The path of the request that it served or sent. */
  path?: string;
  /** Present if it failed: its exception or its status message, which may be empty. */
  error?: string;
}

/** The id that a call went out with, which the system's own first span for it has as its parent. */
export function spanIdOf({ requestHeaders }: Call): string | undefined {
  return /^\w\w-\w{32}-(\w{16})-/.exec(requestHeaders?.traceparent ?? '')?.[1];
}
