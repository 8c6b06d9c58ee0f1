/** What a run knows of the systems that it watches. An agent looks at each before the first step and after every one. */
import type { EventOf } from '../../shared/events.ts';
import type { Link, RowChange } from '../../shared/footprint.ts';
import { type Json, stringifyJson } from '../../shared/json.ts';
import type { StepError } from '../../shared/step.ts';
import type { LayerStep, WatchedSystem } from '../journey/plan.ts';
import { LIMITS } from './limits.ts';
import type { Hidden, Leaf, Node, RunState } from './state.ts';

export interface Watch extends WatchedSystem {
  /** Its looks are offered, claimed and held under a lease as a step's attempts are. */
  node: Node<LayerStep>;
  tables: string[];
  ignored: string[];
  links: Link[];
  /** The steps that may have changed something since the last look began. */
  steps: Set<Leaf>;
  /** When the look in hand was claimed, and the last one that ended. */
  claimed?: Moment;
  looked?: Moment & { endedAt: number; id?: string };
  /** Why each of the latest looks in a row gave nothing. */
  failures: string[];
  /** The last look failed, so the next step would have none to start from. */
  needsRetry?: boolean;
  /** Runs of another process have listened to it beside this one. */
  hasCompany?: boolean;
  /** One of its looks has failed. */
  hasGap?: boolean;
  /** A system that keeps failing would cost every step its time limit. */
  givenUp?: boolean;
  /** The tables that a finding has named as left out. */
  told: Set<string>;
}

export interface LookAnswer {
  result?: Json;
  error?: StepError;
  durationMs?: number;
}

interface Moment {
  seq: number;
  at: number;
}

/** A row that the run has changed. */
export interface KnownRow {
  /** The last step to change it. */
  step: Leaf;
  /** The run inserted it. */
  made: boolean;
}

export function rowId(system: string, table: string, key: RowChange['key'][string][]): string {
  // A key may be held as text in one table, and as a number in another.
  return stringifyJson([system, table, ...key]).replaceAll('"', '');
}

export function idOfRow({ system, table, key }: RowChange): string | undefined {
  const values = Object.values(key);
  return values.length > 0 ? rowId(system, table, values) : undefined;
}

/** An open run may come to know of more systems with each step. */
export function addWatches(state: RunState): void {
  const { watches = [], systems } = state.request;
  for (const watched of watches.filter((one) => !state.watches.some((known) => isSameWatch(known, one)))) {
    const step: LayerStep = {
      kind: 'layer',
      id: `@${watched.messages ? 'messages' : 'footprint'}:${watched.system}`,
      layer: watched.layer,
      title: `Look at ${watched.system}`,
      actor: 'user',
      references: [],
      input: null,
      system: systems.findIndex(({ name }) => name === watched.system),
      dir: '',
      effect: 'read',
      checked: false,
      sticky: true,
      implied: [],
      assert: [],
      timeoutMs: LIMITS.lookMs,
    };
    const node: Node<LayerStep> = { id: step.id, step, frame: state.root, phase: 'steps', status: 'waiting' };
    const empty = { tables: [], ignored: [], links: [], failures: [] };
    node.watch = { ...watched, ...empty, node, steps: new Set(), told: new Set() };
    state.nodes.set(node.id, node);
    state.watches.push(node.watch);
  }
}

export function isSameWatch(a: WatchedSystem, b: WatchedSystem): boolean {
  return a.system === b.system && a.layer === b.layer;
}

export function databasesAmong(watches: readonly Watch[]): Watch[] {
  return watches.filter(({ messages }) => !messages);
}

export function noteBegun({ watches, writers }: RunState, node: Leaf): void {
  if (node.watch || node.phase === 'review' || watches.length === 0) return;
  for (const { steps } of watches) steps.add(node);
  if (node.step.effect !== 'read') writers.push(node);
}

export function applyAwaited(
  state: RunState,
  node: Leaf,
  { at, seq, readyAt, held }: EventOf<'footprint-awaited'>,
): void {
  const { since = at, looks = 0, heldSince = held ? at : undefined } = node.work.awaited ?? {};
  node.status = 'awaiting';
  node.work.awaited = { since, seq, readyAt, looks: looks + 1, heldSince };
  node.work.doneSeq ??= seq;
  state.active.delete(node);
  state.awaiting.add(node);
}

export function applyLook(state: RunState, watch: Watch, event: EventOf<'look-ended'> & { hidden?: Hidden }): void {
  const { node, claimed = event } = watch;
  noteFailure(state, watch, event);
  node.status = 'waiting';
  node.work = undefined;
  state.active.delete(node);
  state.overlapped ||= event.overlapped === true;
  watch.looked = { seq: claimed.seq, at: claimed.at, endedAt: event.at, id: event.look };
  watch.claimed = undefined;
  watch.hasGap ||= event.problem !== undefined;
  watch.hasCompany ||= event.listened?.shared;
  Object.assign(watch, event.hidden?.schema);
  for (const step of watch.steps) if ((step.work.doneSeq ?? Infinity) < claimed.seq) watch.steps.delete(step);
  // Whatever the agent held is of no more use, so another may start afresh.
  if (event.problem !== undefined) state.holders.delete(node.id);
}

function noteFailure({ phase }: RunState, watch: Watch, { at, problem }: EventOf<'look-ended'>): void {
  const wasRetry = watch.needsRetry === true && watch.steps.size === 0;
  const wasSlow = at - (watch.node.work?.readyAt ?? at) >= LIMITS.slowLookMs;
  watch.needsRetry = problem !== undefined && !wasRetry;
  if (problem === undefined) watch.failures = [];
  // A retry that fails at once has cost nothing, and the database may be back after the next step.
  else if (!wasRetry || wasSlow) watch.failures.push(problem);
  // A second long wait would use up the time that `finally` has for cleaning up.
  watch.givenUp = watch.failures.length >= (wasSlow && phase === 'finally' ? 1 : LIMITS.failedLooks);
}

export function applyFootprint(state: RunState, node: Leaf, { footprint }: EventOf<'footprint-taken'>): void {
  node.work.footprints.push(footprint);
  for (const row of footprint.rows) {
    const id = idOfRow(row);
    if (id === undefined) continue;
    state.rows.set(id, { step: node, made: row.change === 'inserted' || state.rows.get(id)?.made === true });
  }
}
