/** What the performance observer returns: the result of the step `@performance`, for reports to draw. */

/** One endpoint or query, as one layer reached it during a run. Times are in milliseconds. */
export interface Hop {
  /** The layer that made the call. */
  layer: string;
  /** The system that answered; a host's name, for one that is not configured. */
  system: string;
  /** `GET /api/carts/{id}/order`, `POST /graphql Pay`, or a query's text. */
  name: string;
  /** The step, and the event, of its slowest call. */
  step: string;
  seq: number;
  count: number;
  medianMs: number;
  maxMs: number;
  /** Set where none of its calls succeeded. The times are then those of the failures, and enter no baseline. */
  failed?: true;
  /** The median of each metric in the server's own `Server-Timing`. */
  serverTiming?: Record<string, number>;
  /** From earlier passing runs, once there are enough. Above `limitMs`, the hop has regressed. */
  baseline?: { runs: number; medianMs: number; limitMs: number };
}

export interface PageVitals {
  step: string;
  device: string;
  url?: string;
  /** `ttfb`, `fcp`, `lcp` and `load` in milliseconds, and `cls`. */
  vitals: Record<string, number>;
}

export interface PerformanceResult {
  /** In the order in which the run first met them. */
  hops: Hop[];
  pages: PageVitals[];
}
