/** What it takes to be an agent. */
import type * as z from 'zod';
import type { LoggedEvent } from '../../shared/events.ts';
import type { Finding } from '../../shared/finding.ts';
import type { Heard, Look } from '../../shared/footprint.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import type { Call, Observation } from '../../shared/observation.ts';
import type { ClaimedReview, ClaimedStep, RunOptions, SharedContext } from '../../shared/protocol.ts';
import type { Session } from '../../shared/session.ts';
import type { Conclusion } from '../../shared/step.ts';
import type { System } from '../../shared/system.ts';

/** One attempt at a step: what to do, how long there is, and where the evidence goes. */
export interface Step<Input = Json> extends Omit<ClaimedStep, 'input'> {
  input: Input;
  /** When the attempt must end, in milliseconds since the epoch. */
  deadline: number;
  /** Aborts at the deadline, and when the run is cancelled. Its reason is the `StepFailure` to throw. */
  signal: AbortSignal;
  /** The run's shared context, as it stood at the claim. */
  context: SharedContext;
  /** The shared context as it stands now. */
  readContext: () => Promise<SharedContext>;
  /** What this attempt's app has sent through its `proxies` so far, in order, without headers or bodies. */
  readCalls: () => Promise<Call[]>;
  /** Does the agent's own set-up, such as loading a driver, and keeps that time out of the step's duration. */
  offClock: <Value>(setUp: () => Promise<Value>) => Promise<Value>;
  /** Records evidence. It is sent in batches, so this is cheap. */
  observe: (observation: Observation) => void;
  /** Keeps a file, such as a screenshot, with the run. */
  attach: (name: string, mediaType: string, bytes: Uint8Array) => Promise<void>;
  /** Shares values with the run's other agents. Refused if one of them was written since this step last looked. */
  publishState: (values: JsonObject) => Promise<void>;
  /** Hands back the actor's whole session as it now stands. */
  keepSession: (session: Session) => void;
  /** Says that a check of this step may hold without showing what its author meant. `--strict` fails on it. */
  warn: (message: string, fix: string) => void;
  conclude: (conclusion: Conclusion) => void;
}

/** A run whose steps are over, for an observer to look through. */
export interface Review extends ClaimedReview {
  events: LoggedEvent[];
}

export interface ReviewResult {
  findings: Finding[];
  /** Kept with the run, and handed back in `history` for later runs of the journey. */
  result?: Json;
}

export interface AgentDefinition<Input = Json> {
  name: string;
  version?: string;
  /** The layer whose steps it takes. Input that does not fit the schema fails the step before `perform`. */
  layer?: { name: string; input?: z.ZodType<Input>; result?: z.ZodType };
  /** How many steps it takes at once. */
  concurrency?: number;
  /** Does the step and returns what it saw; the hub does the judging. Throw a `StepFailure` if it cannot be done. */
  perform?(step: Step<Input>): unknown;
  /** Says what changed in the step's system, or what it sent, since this agent last looked at it for the same run. */
  look?(step: Step<unknown>): Promise<Look | Heard>;
  /** Makes the agent an observer. */
  review?(review: Review): ReviewResult | Promise<ReviewResult>;
  /** A run that needs this agent is starting: a chance to start a browser while earlier steps run. `onlyLooks`: it has no step for it. */
  warm?(systems: System[], options: RunOptions, onlyLooks?: boolean): Promise<void>;
  /** The run has ended: let go of whatever was held for it. */
  release?(runId: string): Promise<void>;
  /** The agent is stopping: end every process that it started. */
  close?(): Promise<void>;
}

/** Any agent, whatever its input. */
export type Agent = AgentDefinition<unknown>;

export function defineAgent<Input = Json>(definition: AgentDefinition<Input>): Agent {
  const { name, layer } = definition;
  if (!layer !== !definition.perform || (!layer && !definition.review)) {
    throw new TypeError(`The agent "${name}" needs a \`layer\` with \`perform\`, or \`review\`, or both.`);
  }
  return definition;
}
