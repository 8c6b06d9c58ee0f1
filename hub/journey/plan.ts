/** A journey that has been checked and can run. It is plain JSON, with each layer's defaults already worked in. */
import type { Place, RunHeader } from '../../shared/events.ts';
import type { Fault } from '../../shared/fault.ts';
import type { Weakness } from '../../shared/finding.ts';
import type { Json, JsonObject, Path } from '../../shared/json.ts';
import type { Effect, ImpliedCheck, WatchTerms } from '../../shared/manifest.ts';
import type { Credential } from '../../shared/masking/credentials.ts';
import type { RunOptions } from '../../shared/protocol.ts';
import type { SavedBaseline } from '../../shared/saved-baseline.ts';
import type { SessionEntries } from '../../shared/session.ts';
import type { System } from '../../shared/system.ts';
import type { FactReading } from '../language/agreement.ts';
import type { CallExpectation } from '../language/calls.ts';

interface StepBase {
  id: string;
  title: string;
  place?: Place;
  owner?: string;
  actor: string;
  /** Bare CEL. */
  if?: string;
  each?: Json;
  /** Work that is left. The step runs, and the run cannot pass. */
  todo?: string[];
  /** Why it cannot be sent yet. */
  blocked?: string;
  /** What its expressions refer to in earlier steps, by their ids as written. */
  references: { name: string; path: Path }[];
}

export interface LayerStep extends StepBase {
  kind: 'layer';
  layer: string;
  label?: string;
  /** As written. A run's own plan has the layer that goes with it, and its name among the `options`. */
  device?: string;
  input: Json;
  urlPaths?: Path[];
  quotedPaths?: Path[];
  regexPaths?: Path[];
  /** The key of its input that holds the pattern by which it picks messages. */
  receives?: string;
  /** It runs the journey's own code, so an MCP client may not steer it. */
  runsCode?: boolean;
  /** Its place in the run's `systems`. */
  system?: number;
  dir: string;
  effect: Effect;
  checked: boolean;
  sticky?: boolean;
  readsScreen?: boolean;
  /** It came from an MCP client. */
  confined?: boolean;
  /** Its input holds a secret. */
  sendsSecret?: boolean;
  /** Its layer works on no system of the config's, so any client may be its agent. */
  outside?: boolean;
  claim?: boolean;
  needsApproval?: boolean;
  expect?: Json;
  /** The system's own `expect`, less what the step says for itself. */
  systemExpect?: Json;
  implied: ImpliedCheck[];
  /** False where the step has turned off its layer's default checks. */
  defaultChecks?: boolean;
  /** The implied checks that the step's own replace, as far as those ask for what they let through. */
  replaced?: ImpliedCheck[];
  /** Keys of the result under which every name is in lower case. */
  lowerCased?: string[];
  /** A JSON Schema that the result must fit. */
  resultSchema?: Json;
  assert: string[];
  calls?: Record<string, CallExpectation>;
  wrote?: JsonObject;
  session?: { headers?: JsonObject; cookies?: JsonObject; storage?: JsonObject; sessionStorage?: JsonObject };
  timeoutMs: number;
  /** For agents that cannot keep up a heartbeat, such as a model. */
  leaseMs?: number;
  underMs?: number;
  eventuallyMs?: number;
  holdsMs?: number;
  /** Where systems are watched, it waits for late rows and messages once it has passed. */
  lingers?: boolean;
  retry?: { times: number; delayMs: number };
  fault?: Fault;
  /** The proxies that its app calls through. */
  proxies?: string[];
  /** For this step alone, over the run's. */
  options?: RunOptions;
}

export interface UseStep extends StepBase {
  kind: 'use';
  with: JsonObject;
  expect?: Json;
  assert: string[];
  body: Body;
}

export interface ParallelStep extends StepBase {
  kind: 'parallel';
  steps: PlanStep[];
}

export type PlanStep = LayerStep | UseStep | ParallelStep;

export interface PlanFact extends FactReading {
  name: string;
  values: Json[];
  place?: Place;
}

/** What a journey file holds, whether it runs alone or through `use`. */
export interface Body {
  /** Defaults; null marks an input that must be given. */
  inputs: JsonObject;
  /** For the page steps that name none. */
  device?: string;
  steps: PlanStep[];
  finally: PlanStep[];
  facts: PlanFact[];
  outputs: JsonObject;
}

export interface Plan extends Pick<
  RunHeader,
  'journey' | 'intent' | 'tags' | 'owner' | 'file' | 'hash' | 'environment' | 'quarantine'
> {
  body: Body;
  timeoutMs?: number;
  locks?: string[];
  layers: string[];
  observers: Record<string, { settings: JsonObject; required: boolean }>;
  /** The folder that steps from an MCP client may read files in. */
  folder: string;
  configFile?: string;
  /** The environment is one where every write waits for approval. */
  protected: boolean;
  traceparent: boolean;
  /** How long a failed run waits for late spans. */
  spanWaitMs?: number;
  baseline?: SavedBaseline;
}

/** A system whose footprints are taken, and the layer whose agent takes them. */
export interface WatchedSystem extends WatchTerms {
  system: string;
  layer: string;
}

/** All that the hub needs for one run. It holds real secrets, so it is stored only sealed. */
export interface RunRequest {
  plan: Plan;
  header: RunHeader;
  /** Those that steps name, with their `${…}` filled in. */
  systems: System[];
  watches?: WatchedSystem[];
  secrets: Record<string, string>;
  /** Known beforehand to turn up in its evidence, and so hidden from its first event. */
  credentials?: Credential[];
  /** By actor: the session that it starts with. */
  sessions?: Record<string, SessionEntries>;
  /** The setups that hold for it. The hub adds their sessions, outputs and secrets as it starts the run. */
  setupRuns?: string[];
  setupOutputs?: JsonObject;
  env: Record<string, string>;
  options: RunOptions;
  /** What its random values are drawn from. Runs of 0.1.0 lack it. */
  seed?: string;
  /** What loading found weak in the checks of a strict run, for its verdict. */
  weaknesses?: Weakness[];
  /** Its steps arrive one at a time, and it ends when it is closed or has been idle for this long. */
  idleMs?: number;
  /** A second run of the journey, for the fault `rivals`. The hub starts it when this one has come to that step. */
  rival?: RunRequest;
}

/** Every step that an agent takes, however deep in `use` and `parallel`. */
export function layerStepsOf(steps: PlanStep[]): LayerStep[] {
  return steps.flatMap((step) => {
    if (step.kind === 'layer') return step;
    return layerStepsOf(step.kind === 'use' ? [...step.body.steps, ...step.body.finally] : step.steps);
  });
}

export function outlineOf(steps: PlanStep[]): { id: string; layer: string; title: string }[] {
  return steps.flatMap((step) =>
    step.kind === 'parallel' ? outlineOf(step.steps) : { id: step.id, layer: layerOf(step), title: step.title },
  );
}

export function layerOf(step: PlanStep): string {
  return step.kind === 'layer' ? step.layer : step.kind;
}
