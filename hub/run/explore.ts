/** Open runs, which get their steps one at a time; and paused ones, in which a person tries steps. */
import type { Json } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { layerStepsOf, type PlanFact, type PlanStep, type RunRequest } from '../journey/plan.ts';
import { advance, endPhase } from './advance.ts';
import { judgeFacts } from './facts.ts';
import type { RunState } from './state.ts';
import type { Transition } from './transition.ts';
import { isSameWatch } from './watch.ts';

export interface Addition {
  /** A run of the one step, with the systems and secrets that it needs. */
  request: RunRequest;
  source: Json;
  requestId?: string;
}

export function runClosed(): Refusal {
  return new Refusal('run-closed', 'This run takes no more steps.', 'Call run_step without `runId` to open another.');
}

/** Answers with the step's id; for a `requestId` that has been seen, with that of the step that it added. */
export function addStep(transition: Transition, { request: own, source, requestId }: Addition): string {
  const { state } = transition;
  const repeated = requestId === undefined ? undefined : state.added.find((added) => added.requestId === requestId);
  if (repeated) return repeated.step;
  if (!state.paused) assertOpen(state);
  const step = structuredClone(own.plan.body.steps[0]) as PlanStep;
  if (state.nodes.has(step.id))
    throw new Refusal('duplicate-id', `The run already has a step \`${step.id}\`.`, 'Use another id.');
  const request = joined(state.request, own);
  pointAtSystems([step], own, request);
  transition.emit({ type: 'step-added', step: step.id, source, requestId, hidden: { step, request } });
  advance(transition);
  return step.id;
}

/** Judges a fact of an open run at once, on the results so far. */
export function addFact(transition: Transition, fact: PlanFact): void {
  assertOpen(transition.state);
  const { root } = transition.state;
  judgeFacts(transition, { ...root, body: { ...root.body, facts: [fact] } });
}

/** Ends an open run as its steps decide. */
export function close(transition: Transition): void {
  assertOpen(transition.state);
  if (transition.state.active.size > 0)
    throw new Refusal('step-under-way', 'A step is still under way.', 'Wait for it, or call cancel_run.');
  endPhase(transition);
  advance(transition);
}

function assertOpen({ openUntil, stop }: RunState): void {
  if (openUntil === undefined || stop) throw runClosed();
}

/** A step names its system by its place in the request that it came with. */
export function pointAtSystems(steps: PlanStep[], own: RunRequest, run: RunRequest): void {
  for (const leaf of layerStepsOf(steps)) {
    const name = own.systems[leaf.system ?? -1]?.name;
    if (name !== undefined) leaf.system = run.systems.findIndex((system) => system.name === name);
  }
}

export function joined(run: RunRequest, more: RunRequest): RunRequest {
  return {
    ...run,
    header: { ...run.header, sites: withNew(run.header.sites, more.header.sites) },
    systems: withNew(run.systems, more.systems),
    watches: [
      ...(run.watches ?? []),
      ...(more.watches ?? []).filter((one) => !run.watches?.some((known) => isSameWatch(known, one))),
    ],
    secrets: { ...more.secrets, ...run.secrets },
    credentials: more.credentials,
    env: { ...more.env, ...run.env },
  };
}

function withNew<Item extends { name: string }>(known: Item[], more: Item[]): Item[] {
  return [...known, ...more.filter(({ name }) => !known.some((item) => item.name === name))];
}
