/** The times and sizes that govern a run. docs/limits.md lists them for users. */
export const LIMITS = {
  /** How long a claim lasts without a heartbeat. */
  leaseMs: 10_000,
  /** How far past a step's timeout its agent may keep the lease, to gather evidence. */
  overrunMs: 10_000,
  /** How often a step is offered again after its agent went silent. */
  lostLeases: 3,
  /** An offer waits for the step's timeout, within these bounds, before it counts as unclaimed. */
  minClaimMs: 5000,
  maxClaimMs: 30_000,
  /** How long reads go on polling after a write whose end was not seen. */
  settleMs: 5000,
  firstPollMs: 20,
  longestPollMs: 500,
  /** How long a failed run waits for spans: a little over the 5 s for which OpenTelemetry's SDKs batch them. */
  spanWaitMs: 6000,
  /** The same, on a hub that has never been sent a span. */
  firstSpanWaitMs: 1000,
  spansPerRun: 20_000,
  /** The limit of one look at a watched database, and how many may fail in a row before it is left alone. */
  lookMs: 30_000,
  failedLooks: 2,
  /** A look that took this long to fail is not worth many more tries. */
  slowLookMs: 5000,
  /** A step begins without another look for this long after the last. */
  freshLookMs: 1000,
  /** How long `wrote` waits for rows that are missing; and, where it says that none came, for one that does. */
  lateWriteMs: 2000,
  quietMs: 200,
  /** How long the look after a write waits for another write beside it. */
  siblingWriteMs: 1000,
  runMs: 600_000,
  finallyMs: 60_000,
  reviewMs: 30_000,
  /** A run whose process was killed while it was paused must end too. */
  pauseMs: 86_400_000,
  /** How long a setup keeps its `finally` back after the latest run started from it, if its command has gone. */
  holdMs: 3_600_000,
  lockWaitMs: 3_600_000,
  approvalMs: 3_600_000,
  eachItems: 10_000,
  observationsPerStep: 20_000,
  /** For how long after its answer a write may still be the cause of a message, once another has begun. */
  lateMessageMs: 10_000,
  /** Of a step's footprint. */
  messagesPerStep: 200,
  /** Of servers' logs. Errors have room of their own, so that chatter cannot crowd them out. */
  logEntriesPerStep: 200,
  logErrorsPerStep: 50,
} as const;

/** Before the next try, after this many. */
export function pollPause(tries: number): number {
  return Math.round(Math.min(LIMITS.longestPollMs, LIMITS.firstPollMs * 1.25 ** (tries - 1)));
}
