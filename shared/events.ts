/** The run log: every fact about a run, in order. Context, verdict and reports are all computed from it. */
import type { Fault } from './fault.ts';
import type { Finding } from './finding.ts';
import type { Footprint } from './footprint.ts';
import type { Json, JsonObject, Path } from './json.ts';
import type { Effect } from './manifest.ts';
import type { Call, Observation } from './observation.ts';
import type { Span } from './span.ts';
import type { Conclusion, RunOutcome, StepError, StepOutcome } from './step.ts';
import type { Site } from './system.ts';

/** A position in a file; lines and columns count from 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

/** A value that a step or a fact took from an earlier step. */
export interface Use {
  step: string;
  path: Path;
}

/** One pass through a step. Its id is `signin.token` inside a `use`, and `lines[0]` inside an `each`. */
export interface StepInfo {
  /** A layer's name; or `use` or `parallel`. */
  layer: string;
  /** What ran, where the layer's name would mislead: `mobile web`. */
  label?: string;
  title: string;
  phase: 'steps' | 'finally' | 'review';
  /** It only holds other steps: a `use`, a `parallel`, or the whole of an `each`. */
  group?: boolean;
  parent?: string;
  effect: Effect;
  actor: string;
  system?: string;
  owner?: string;
  place?: Place;
  uses: Use[];
  /** It holds a check of its own, so passing says something about the system. */
  checked: boolean;
  /** Its result is an agent's word, which another layer must confirm, and which confirms nothing. */
  claim?: boolean;
  /** The key of its input that holds the pattern by which it picks messages. */
  receives?: string;
  /** The places in its input, or in the inputs of a `use`, whose values are made anew in each run. */
  generated?: Path[];
}

/** One expectation that the hub evaluated. */
export interface Check {
  /** `implied` is the layer's default; `system` the system's own `expect`. */
  from: 'expect' | 'implied' | 'system' | 'assert' | 'calls' | 'under' | 'session' | 'schema' | 'wrote';
  passed: boolean;
  /** Where in the result; for `calls`, the key as written comes first, and for `wrote` the table and the change. */
  path: Path;
  expected?: Json;
  /** Absent when the result had nothing there. */
  actual?: Json;
  /** For `calls`: the system's URL, whose own path the key may leave out. */
  base?: string;
  /** Only on a failure. */
  message?: string;
  /** The check itself could not be evaluated. */
  broken?: boolean;
}

export const FACT_TYPES = ['exact', 'money', 'number', 'date', 'instant', 'text'] as const;
export type FactType = (typeof FACT_TYPES)[number];

/** An `agree` value as one step holds it. */
export interface FactValue {
  /** As the journey writes it. */
  source: string;
  uses: Use[];
  value?: Json;
  /** The form in which it was compared: digits, an ISO date, trimmed text. */
  normal?: string;
  currency?: string;
  /** Why it could not be had, or read. */
  problem?: string;
}

export interface Fact {
  name: string;
  as: FactType;
  outcome: 'agreed' | 'differs' | 'unchecked';
  values: FactValue[];
  place?: Place;
}

export interface RunHeader {
  id: string;
  ref: string;
  /** The journey's name, with its case where it has `cases`. */
  journey: string;
  intent?: string;
  tags: string[];
  owner?: string;
  file?: string;
  /** SHA-256 of the journey's text. */
  hash: string;
  environment?: string;
  build?: string;
  startedBy?: string;
  inputs: JsonObject;
  /** The inputs that are made anew in each run, and so do not set it apart from others. */
  generated?: string[];
  traceId?: string;
  /** Why its outcome does not count for its suite's. */
  quarantine?: string;
  /** It is a config's `setup`: it holds after its steps, for other runs to start from. */
  setup?: boolean;
  /** The actors that it starts with a session for, which other runs have too. */
  signedIn?: { actor: string; from: 'setup' | 'storageState' }[];
  /** A weak check fails it. */
  strict?: boolean;
  /** It is a resilience trial, with the fault to do in one step; or, with neither, a control. It has no history. */
  trial?: {
    step?: string;
    fault?: Fault;
    isRival?: boolean;
    /** The two calls of a race go one after the other, as a measure for its trials. */
    inTurn?: boolean;
  };
  /** Under the fault `rivals`: the id of the other run. */
  rival?: string;
  /** It waits for a person at a failure. It is set against earlier runs, and is no history to later ones. */
  debug?: boolean;
  sites: Site[];
  /** The steps as written, before `each` and `use` unfold. */
  outline: { id: string; layer: string; title: string }[];
}

/** `condition`: its `if` was false. `failure`: an earlier step failed. `reference`: a value it needs never came. `outrun`: its rival won. */
export type SkipReason = 'condition' | 'failure' | 'reference' | 'stopped' | 'outrun';

/** Where two rivals wait for each other: before the raced step, after it, and to end. */
export type RivalPoint = 'before' | 'after' | 'end';

export type RunEvent =
  | { type: 'run-started'; run: RunHeader }
  /** `abandoned`: the process that ran it went away. `internal`: a fault of our own, which `message` gives. */
  | { type: 'run-stopped'; reason: 'cancelled' | 'timeout' | 'abandoned' | 'internal'; by?: string; message?: string }
  /** A cancel came when the steps were over. It changes nothing in this run, and stops the journey's other cases. */
  | { type: 'cancel-noted'; by?: string }
  /** It waits for a person, `after` the step that failed; or, with none, after its facts. */
  | { type: 'run-paused'; after?: string }
  /**
   * The failed step is done `again`; or the `rest` of its actions are, `from` one; or its result is kept, for its checks
   * to `judge` anew. Or the run is to `skip` it, or to `finish` as a failed run does. `dropped` steps no longer count.
   */
  | { type: 'run-resumed'; way: 'again' | 'rest' | 'judge' | 'skip' | 'finish'; from?: number; dropped: string[] }
  /** It does nothing until it has all of its journey's `locks`. */
  | { type: 'locks-awaited'; names: string[] }
  | { type: 'locks-taken' }
  /** A setup has done its steps, and keeps its `finally` for later. The first has its outputs; others move `until`. */
  | { type: 'run-held'; until: number; values?: JsonObject }
  | { type: 'rival-awaited'; point: RivalPoint; raced?: string }
  /** `passed`: the rival's raced step did. */
  | { type: 'rival-heard'; point: RivalPoint; passed?: boolean }
  /** Its rival won the race. */
  | { type: 'run-outrun' }
  | { type: 'phase-started'; phase: 'finally' | 'review' }
  | { type: 'run-ended'; outcome: RunOutcome }
  /** A client gave an open run one more step. */
  | { type: 'step-added'; step: string; source: Json; requestId?: string }
  | { type: 'step-reached'; step: string; info: StepInfo }
  /** A group began: `values` are the items of an `each`, or the inputs of a `use`. */
  | { type: 'group-opened'; step: string; values?: Json }
  /** `input` is what the step will send. Logs of 0.1.0 lack it. */
  | { type: 'approval-requested'; step: string; input?: Json }
  | { type: 'approval-given'; step: string; by: string; granted: boolean }
  | {
      type: 'step-offered';
      step: string;
      attempt: number;
      readyAt: number;
      /** On the first attempt only. */
      input?: Json;
      /** Why it is offered again. */
      reason?: 'eventually' | 'holds' | 'settling' | 'retry' | 'lease-lost' | 'agents-busy';
    }
  | {
      type: 'step-claimed';
      step: string;
      agent: { id: string; name: string; version?: string };
      /** A hash of the lease, which alone gives no rights. */
      lease: string;
      until: number;
    }
  | { type: 'lease-confirmed'; step: string; until: number }
  | { type: 'lease-revoked'; step: string; reason: string }
  /** An app's request has reached a proxy. The `observed` whose `sent` is this `id` tells how it ended. */
  | { type: 'call-sent'; step: string; id: string; call: Call }
  | { type: 'observed'; step: string; observation: Observation; sent?: string }
  /** Its attempts are over, and it waits for a look at the watched databases. `held`: its `wrote` holds so far. */
  | { type: 'footprint-awaited'; step: string; readyAt: number; held?: boolean }
  /**
   * `step` is `@footprint:SYSTEM` or `@messages:SYSTEM`, as on the look's offer and claim. `overlapped`: another run was
   * under way. `untold` counts the messages that may be the run's, and are not shown to be.
   */
  | {
      type: 'look-ended';
      step: string;
      look?: string;
      durationMs?: number;
      tables?: number;
      problem?: string;
      overlapped?: boolean;
      listened?: { system: string; shared?: boolean; untold?: number };
    }
  /** Rows that a step changed. Late ones come after the step has ended. */
  | { type: 'footprint-taken'; step: string; footprint: Footprint }
  | { type: 'state-published'; step: string; values: JsonObject }
  /** One about the journey as a whole has no step. */
  | { type: 'finding-published'; step?: string; finding: Finding }
  | {
      type: 'attempt-ended';
      step: string;
      attempt: number;
      passed: boolean;
      durationMs: number;
      result?: Json;
      error?: StepError;
      conclusion?: Conclusion;
      checks: Check[];
    }
  | {
      type: 'step-ended';
      step: string;
      outcome: StepOutcome;
      skipped?: SkipReason;
      /** What the hub itself found wrong; an agent's error is on the last attempt. */
      error?: StepError;
      /** A group's result; any other step's is on its last attempt. */
      result?: Json;
      /** Those of its `wrote`, which are made after its last attempt. */
      checks?: Check[];
      /** It ran after a write was skipped, so it is evidence and never a cause. */
      afterSkip?: boolean;
    }
  | { type: 'fact-judged'; fact: Fact }
  | { type: 'span-received'; span: Span };

/** `seq` counts from 1 within a run, and is what `evidence` cites. `at` is the hub's clock. */
export type LoggedEvent = RunEvent & { seq: number; at: number };
export type EventOf<Type extends RunEvent['type']> = Extract<LoggedEvent, { type: Type }>;

/** Whether the run goes to work with this event, having waited for its locks or held as a setup. */
export function endsIdleness(event: RunEvent, { setup }: RunHeader): boolean {
  return (
    event.type === 'locks-taken' || (setup === true && event.type === 'phase-started' && event.phase === 'finally')
  );
}
