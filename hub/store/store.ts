/** Where runs are kept. Hubs hold nothing that is not here, so any hub can carry on any run. */
import type { RunOutcome } from '../../shared/step.ts';
import type { Offer } from '../run/offers.ts';
import type { BatchStore, Turn } from './batches.ts';
import type { HubStore } from './hubs.ts';
import type { LockChange, LockStore } from './locks.ts';
import type { NoteStore } from './notes.ts';
import type { Retention } from './prune.ts';
import type { TokenStore } from './tokens.ts';
import type { Trouble } from './trouble.ts';

/** An event as stored: masked JSON, and beside it, while its run lasts, the sealed original if that differs. */
export interface StoredEvent {
  seq: number;
  json: string;
  sealed?: Buffer;
}

/** A value that events or the verdict refer to by its hash. */
export interface LargeValue {
  hash: string;
  bytes: Buffer;
}

export interface RunRecord {
  id: string;
  /** Runs and agents meet only within a pool. Hubs that serve share one; a hub inside a command has its own. */
  pool: string;
  journey: string;
  environment?: string;
  build?: string;
  requestId?: string;
  /** Given when the run is made, to find it by; it is not read back. */
  traceId?: string;
  /** A resilience trial, its control or a debugged run, which is listed only by its id. It is not read back either. */
  trial?: boolean;
  /** Nor is this, by which earlier runs with the same inputs are found. */
  inputsHash?: string;
  startedAt: number;
  endedAt?: number;
  outcome: RunOutcome | 'running';
  summary?: string;
}

/** What one command did to a run. It is stored whole or not at all. */
export interface Change {
  runId: string;
  /** Present with a run's first events. */
  created?: RunRecord;
  /** With them too, for a case. If its turn has been taken, nothing is stored. */
  turn?: Turn;
  /** The steps that wait for approval. */
  awaiting?: string[];
  events: StoredEvent[];
  large?: LargeValue[];
  /** Replaces the run's offers, where they changed. */
  offers?: { pool: string; list: Offer[] };
  wakeAt: number;
  /** Until when it may be acting on its systems. */
  busyUntil?: number;
  /** It waits for its locks, or is a setup that holds. */
  idle?: boolean;
  locks?: LockChange;
  /** Its time begins anew, after its wait for those. */
  startedAt?: number;
  /** Agents to tell, before the run's end, that they may let go of what they hold for it. */
  released?: string[];
  ended?: {
    at: number;
    outcome: RunOutcome;
    summary: string;
    /** The verdict, as JSON. */
    verdict: string;
    /** Agents to tell that the run is over. */
    agents: string[];
    /** What each observer returned, as JSON, where later runs may be compared with this one. */
    reviews: Record<string, string>;
  };
}

export interface RunFilter {
  pool?: string;
  /** A run that was stored without one fits any. */
  inputsHash?: string;
  journey?: string;
  environment?: string | null;
  outcome?: RunRecord['outcome'];
  requestId?: string;
  traceId?: string;
  /** The start of a run's id. */
  idPrefix?: string;
  /** For paging: only runs that started before this one. */
  before?: string;
  limit: number;
}

export interface AgentRecord {
  id: string;
  pool: string;
  name: string;
  version?: string;
  layers: { name: string; input?: object; result?: object }[];
  observes: boolean;
  /** The name of the token that registered it. */
  owner?: string;
  /** The hub that it last called. */
  hub?: string;
  seenAt: number;
}

/** An operator's answer to a step that waits for approval. */
export interface Decision {
  runId: string;
  step: string;
  by: string;
  granted: boolean;
}

/** The `step` of a decision that cancels its run. No step has this id. */
export const WHOLE_RUN = '';

/** Word from another hub that there is something to look at. It may never arrive. */
export interface Hint {
  runId: string;
  offers: Pick<Offer, 'queue' | 'readyAt'>[];
  /** The agents to release, once the run has ended. */
  ended?: string[];
}

export interface Store {
  readonly tokens: TokenStore;
  readonly notes: NoteStore;
  readonly batches: BatchStore;
  readonly hubs: HubStore;
  readonly locks: LockStore;
  /** What is wrong, if its last few seconds saw an outage. */
  trouble(): Trouble | undefined;
  onHint(listener: (hint: Hint) => void): void;

  /** False if another hub changed the run first, or another run has the same `requestId` or one of the locks; nothing is stored then. */
  commit(change: Change): Promise<boolean>;
  readEvents(runId: string, after?: number): Promise<StoredEvent[]>;
  readVerdict(runId: string): Promise<string | undefined>;
  readLargeValue(runId: string, hash: string): Promise<Buffer | undefined>;
  getRun(id: string): Promise<RunRecord | undefined>;
  /** Newest first. */
  listRuns(filter: RunFilter): Promise<RunRecord[]>;
  journeyNames(limit: number): Promise<string[]>;
  /** Oldest first. `steps` is null for a run that has not changed since release 0.1.0 stored it. */
  awaitingApproval(): Promise<{ id: string; pool: string; steps: string[] | null }[]>;
  countOpenRuns(pool: string, which?: 'not idle'): Promise<number>;
  /** Whether another run of the same environment, in any pool, has had a step under way since then. Its rival does not count. */
  othersBusySince(run: Pick<RunRecord, 'id' | 'environment'> & { rival?: string }, since: number): Promise<boolean>;
  /** Returns how many runs it removed. */
  prune(retention: Retention): Promise<number>;
  /** Left for the hub that has the run, which may be out of anyone else's reach. The first for a step stands. */
  leaveDecision(decision: Decision): Promise<void>;
  decisionsFor(pool: string): Promise<Decision[]>;
  removeDecision(decision: Decision): Promise<void>;
  /** Unfinished runs, of any pool, whose time to be looked at came before `time`. */
  dueRuns(time: number): Promise<{ id: string; pool: string; wakeAt: number }[]>;
  /** What an observer returned for the latest passing runs of a journey. */
  pastReviews(run: Pick<RunRecord, 'journey' | 'environment'>, observer: string, limit: number): Promise<string[]>;

  /** The oldest ready offer in these queues, hidden from other takers for a moment while it is claimed. */
  takeOffer(pool: string, queues: readonly string[], now: number): Promise<{ runId: string; step: string } | undefined>;
  /** The queues with a ready offer, and the agents with a run to let go of. */
  waitingWork(pool: string, now: number): Promise<{ queues: string[]; agents: string[] }>;
  takeReleases(agentId: string): Promise<string[]>;

  saveAgent(agent: AgentRecord): Promise<void>;
  getAgent(id: string): Promise<AgentRecord | undefined>;
  listAgents(pool: string, seenSince: number): Promise<AgentRecord[]>;
  /** Those of a pool, and those of any pool that were last seen before a time. */
  removeAgents(which: { pool?: string; seenBefore?: number }): Promise<void>;

  putArtifact(runId: string, id: string, part: number, bytes: Buffer): Promise<void>;
  getArtifact(runId: string, id: string): Promise<Buffer | undefined>;
  /** A sealed part of a message that is too large for one request. It is kept until taken, or the run's end. */
  putUpload(runId: string, id: string, part: number, sealed: Buffer): Promise<void>;
  readUpload(runId: string, id: string): Promise<Buffer[]>;
  removeUpload(runId: string, id: string): Promise<void>;

  close(): Promise<void>;
}
