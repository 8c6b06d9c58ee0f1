/** A run's state: what its events add up to, with real values. Only `apply` changes it. */
import type { EventOf, LoggedEvent, RivalPoint, RunEvent, StepInfo } from '../../shared/events.ts';
import type { Injection } from '../../shared/fault.ts';
import type { Finding } from '../../shared/finding.ts';
import type { Footprint } from '../../shared/footprint.ts';
import type { Json, JsonObject } from '../../shared/json.ts';
import type { Call } from '../../shared/observation.ts';
import type { RunOutcome, StepOutcome } from '../../shared/step.ts';
import type { Body, LayerStep, PlanStep, RunRequest } from '../journey/plan.ts';
import type { StepTurns } from './server-logs.ts';
import type { Mentions } from './named-rows.ts';
import type { SessionChanges, Sessions } from './sessions.ts';
import type { Tracing } from './spans.ts';
import type { KnownRow, Watch } from './watch.ts';

/** What an event holds for the core alone. It is sealed while the run lasts, and never enters the log. */
export interface Hidden {
  request?: RunRequest;
  /** What the claiming agent registered as the shape of its results. */
  resultSchema?: Json;
  session?: SessionChanges;
  step?: PlanStep;
  /** The observers that will review the run. */
  observers?: string[];
  /** Values that expressions have computed from secrets, each with a name for its mark. */
  derived?: [value: string, name: string][];
  /** What a look told of its database. */
  schema?: Pick<Watch, 'tables' | 'ignored' | 'links'>;
}

export type NewEvent = RunEvent & { hidden?: Hidden };
export type CoreEvent = LoggedEvent & { hidden?: Hidden };
export type Phase = StepInfo['phase'];

/** One call of a journey: the run's own, or one made by `use`. */
export interface Frame {
  body: Body;
  /** What its steps' ids start with. */
  prefix: string;
  inputs: JsonObject;
  /** Its steps, by their ids as written. */
  steps: Map<string, Node>;
  /** When it was opened, or its latest step ended. */
  at: number;
  /** The run's values that were computed from secrets, with their names. The next event takes the `untold` to the log. */
  derived: { known: Map<string, string>; untold: Map<string, string> };
}

/** Steps that run in order; `next` is the first that has not ended. */
export interface Sequence {
  nodes: Node[];
  next: number;
}

/** One pass through a step. */
export interface Node<Step extends PlanStep = PlanStep> {
  id: string;
  step: Step;
  frame: Frame;
  phase: Phase;
  parent?: Node;
  /** Set on each pass of an `each`. */
  pass?: { item: Json };
  status: 'waiting' | 'reached' | 'approval' | 'open' | 'offered' | 'claimed' | 'awaiting' | 'ended';
  reachedAt?: number;
  /** It is no step of the journey: it stands for the looks at this system. */
  watch?: Watch;
  children?: Sequence;
  /** The frame that a `use` opened. */
  inner?: Frame;
  /** Changes made within a branch of a `parallel`, which its siblings do not see. */
  branchSessions?: Sessions;
  approval?: { deadline: number; input?: Json; granted?: boolean; by?: string };
  work?: Work;
  /** It is no step of the journey: a person tries it while the run is paused. */
  tried?: boolean;
  /** What the step had done before the run paused, which is not done again. `whole` has all of its actions. */
  carried?: { way: 'rest' | 'judge'; from?: number; whole: LayerStep; result?: Json; footprints: Footprint[] };
  outcome?: StepOutcome;
  skippedByCondition?: boolean;
  result?: Json;
}

export type Leaf = Node<LayerStep> & { work: Work };

/** The attempts at one step. */
export interface Work {
  input: Json;
  attempt: number;
  firstOfferedAt: number;
  readyAt: number;
  lease?: Lease;
  /** Its claim made the agent the holder of a sticky layer. */
  madeHolder?: boolean;
  last?: Pick<EventOf<'attempt-ended'>, 'passed' | 'error' | 'conclusion'>;
  /** When its expectations first held, for `holds`. */
  heldSince?: number;
  retries: number;
  lostLeases: number;
  observations: number;
  /** Its fault has fired. */
  faulted?: boolean;
  /** The mark on its call that was in a race. */
  raced?: Injection & { seq: number };
  /** It made a call that its fault names, whether or not that fired. */
  madeFaultsCall?: boolean;
  /** Its app has called through a proxy. */
  proxied?: boolean;
  /** A write was skipped or lost before it began. */
  afterSkip: boolean;
  /** The databases that are watched, and what each look at them found of this step's. */
  watches: readonly Watch[];
  footprints: Footprint[];
  /** Its wait for those looks: the event that the next must follow, and when its `wrote` first held. */
  awaited?: { since: number; seq: number; readyAt: number; looks: number; heldSince?: number };
  /** The event after which it sent nothing more. */
  doneSeq?: number;
  /** How many messages of watched systems its footprint has. */
  messages: number;
  /** From when it first sent a write, to the last answer to one. */
  writing?: [from: number, to: number];
  /** Where systems are watched: how many calls it made, and what their answers named. */
  calls: number;
  mentions: Mentions;
}

export interface Lease {
  token: string;
  agentId: string;
  claimedAt: number;
  until: number;
  confirmed: boolean;
  /** How many observations its agent has brought. */
  observations: number;
  /** What its app has sent through a proxy, by id. */
  calls: Map<string, Call>;
  /** Its calls with their bodies, where the step's `calls` speak of those. */
  whole: Call[];
  resultSchema?: Json;
}

export interface RunState {
  request: RunRequest;
  seq: number;
  phase: Phase;
  /** The steps of the current phase. */
  sequence: Sequence;
  deadline: number;
  /** The current phase has been told to stop. */
  stop?: EventOf<'run-stopped'>['reason'];
  /** An open run waits for more steps until this time. */
  openUntil?: number;
  /** It waits for a person after `node`, which has failed unless the run is `atEnd`. `tally` is what it was then. */
  paused?: { node: Node; atEnd: boolean; tally: Tally; tries: Node[] };
  locks?: 'awaited' | 'taken';
  rivalry: Rivalry;
  /** It is a setup that has done its steps. */
  held?: { at: number; until: number; outputs: JsonObject };
  /** The person has let it go, so it pauses no more. */
  undebugged?: boolean;
  /** The steps that it was given, as the client wrote them. */
  added: EventOf<'step-added'>[];
  root: Frame;
  /** Frames opened by `use`, whose `finally` is owed. */
  used: Frame[];
  nodes: Map<string, Node>;
  /** Steps that wait for someone: an agent or an approver. */
  active: Set<Node>;
  watches: Watch[];
  /** Steps that wait for a look at the watched systems. */
  awaiting: Set<Leaf>;
  /** Where databases are watched: the steps that may have written, in order, and the rows that they changed. */
  writers: Leaf[];
  rows: Map<string, KnownRow>;
  /** Another run has been under way beside this one. */
  overlapped: boolean;
  sessions: Sessions;
  /** The agent that holds each sticky layer's browser or device, and each database's last look, by `heldAs`. */
  holders: Map<string, string>;
  /** Every agent that took a step. */
  agents: Set<string>;
  /** The context's version, and the version at which each value was last written. */
  version: number;
  versions: Map<string, number>;
  /** Reads poll until this time, since a write may still be landing. */
  settleUntil: number;
  tracing: Tracing;
  turns: StepTurns;
  tally: Tally;
  /** The weak checks that have been told, by `weakCheckKey`. */
  weakChecks: Set<string>;
  /** For each system with a contract that was called: whether any call was held to it, or else one that was not. */
  contracts: Map<string, 'checked' | { call: Call; step: string; seq: number }>;
  outcome?: RunOutcome;
}

/** How far it has come with its rival, if it has one. */
interface Rivalry {
  /** The raced step. */
  step?: string;
  awaited: Set<RivalPoint>;
  heard: Partial<Record<RivalPoint, EventOf<'rival-heard'>>>;
  /** The rival's call went through and this run's was refused, so the steps that follow have nothing to check. */
  outrun?: boolean;
}

/** What has happened so far that bears on later steps and on the outcome. */
export interface Tally {
  failed: boolean;
  /** Something could not be checked. */
  unsure: boolean;
  cancelled: boolean;
  /** A write was skipped or lost, so the world is not what later steps assume. */
  writeMissed: boolean;
  anyPassed: boolean;
  /** A person has helped it past a failure, so this is the best that it can end as. */
  mended?: 'failed' | 'inconclusive';
  /** A step has a `todo`. */
  unfinished?: boolean;
}

export function isLeaf(node: Node): node is Leaf {
  return node.work !== undefined;
}

/** The agent that listens has the messages, so it takes the steps that ask for them too. */
export function heldAs({ watch, id, step }: Leaf): string {
  return watch && !watch.messages ? id : step.layer;
}

/** It is open, and does nothing to any system: no call or line of a log is its own. */
export function isIdle({ held, locks }: RunState): boolean {
  return held !== undefined || locks === 'awaited';
}

/** The whole of an `each`, as against one of its passes. */
export function isEach(node: Node): boolean {
  return node.step.each !== undefined && node.pass === undefined;
}

/** Whether something has gone wrong, after which writes are skipped. In an open run, the client decides. */
export function troubled({ tally, request }: RunState): boolean {
  return request.idleMs === undefined && (tally.failed || tally.unsure);
}

/** The time until which a failed run's verdict waits for the spans of its calls; undefined if it does not. */
export function spansDueAt({ tracing, tally, request, stop }: RunState): number | undefined {
  const since = tracing.missingSince;
  const { spanWaitMs, traceparent } = request.plan;
  return since !== undefined && spanWaitMs && traceparent && tally.failed && !stop ? since + spanWaitMs : undefined;
}

/** The passes of an `each` are one step to whoever has to mend it. */
export function weakCheckKey(step: string | undefined, { message, place }: Finding): string {
  return JSON.stringify([step?.replaceAll(/\[\d+\]/g, ''), place, message]);
}
