/** The agent protocol: the arguments and answers of the MCP tools that agents call. See docs/agents.md. */
import * as z from 'zod';
import type { ClientFolder } from './client-files.ts';
import type { LoggedEvent } from './events.ts';
import type { ArmedFault } from './fault.ts';
import { jsonField, objectField } from './fields.ts';
import { type Finding, findingSchema } from './finding.ts';
import { isObject, type Json, type JsonObject, textOf } from './json.ts';
import type { Effect } from './manifest.ts';
import { type Call, type Observation, observationSchema } from './observation.ts';
import { Refusal } from './refusal.ts';
import { type Session, sessionSchema } from './session.ts';
import { conclusionSchema, type StepError, stepErrorSchema, type StepOutcome } from './step.ts';
import type { Site, System } from './system.ts';

/** MCP hosts cut a call at about a minute, so no tool waits longer than this. */
export const MAX_WAIT_MS = 25_000;

/** The most that an agent may send in one call, in parts or not, as JSON. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** Bytes in one artifact chunk; as base64 it stays well under the transport's limit. */
export const ARTIFACT_CHUNK_BYTES = 1_500_000;

const lease = z.string().describe('From claim_step');

/** An observation of a kind that the hub does not know is kept, as a note. */
const observations = z.array(
  jsonField.transform((data): Observation => {
    const known = observationSchema.safeParse(data);
    if (known.success) return known.data;
    return typeof data === 'string' ? { kind: 'note', text: data } : { kind: 'note', text: 'Observed', data };
  }),
);

/** A finding may be plain text, or use other words for its severity. */
const findings = z
  .array(
    z.unknown().transform((loose): Finding => {
      const data = loose as Json;
      const given = isObject(data) ? data : {};
      const { kind, message, text, title, severity } = given;
      const known = findingSchema.safeParse({ kind: 'finding', ...given });
      if (known.success) return known.data;
      const named = findingSchema.shape.severity.safeParse(severity).data;
      return {
        kind: typeof kind === 'string' ? kind : 'finding',
        severity: named ?? 'warning',
        risk: findingSchema.shape.risk.safeParse(severity).data,
        message: textOf(message ?? text ?? title ?? data),
        evidence: [],
      };
    }),
  )
  .describe('Each is { kind, severity: info, warning or error, message, evidence }');

const id = z.string().regex(/^[\w-]{1,64}$/);
/** Large values in the results within events are null. */
const brief = z.boolean().optional();
/** How many observations went before these under this lease, so that a repeat is known as one. */
const offset = z.number().optional();
/** The id of an artifact, sent with `upload`, that holds this call's other arguments as JSON. */
const upload = z.string().optional();

export const agentToolInputs = {
  register_agent: z.object({
    name: z.string().min(1).max(100),
    version: z.string().max(100).optional(),
    layers: z
      .array(z.object({ name: z.string().min(1), input: objectField.optional(), result: objectField.optional() }))
      .default([])
      .describe('Layers whose steps it takes; a new x- layer may give JSON Schemas'),
    observes: z.boolean().default(false).describe("Receive each run's masked events"),
  }),
  claim_step: z.object({ agentId: z.string(), waitMs: z.number().min(0).default(0), brief }),
  heartbeat: z.object({ lease }),
  get_context: z.object({
    lease,
    after: z.number().optional().describe('Also return the events after this seq'),
    // For a step with `proxies`: return its calls so far.
    calls: z.boolean().optional(),
    brief,
  }),
  publish: z.object({
    lease,
    observations: observations.optional(),
    offset,
    upload,
    findings: findings.optional(),
    state: objectField.optional(),
    baseVersion: z.number().optional().describe('The context version that `state` was based on'),
    artifact: z.object({ id, part: z.int().min(0), base64: z.string(), upload: z.boolean().optional() }).optional(),
  }),
  complete_step: z.object({
    lease,
    result: jsonField.optional(),
    error: stepErrorSchema.optional(),
    conclusion: conclusionSchema.optional(),
    session: sessionSchema.optional(),
    observations: observations.optional(),
    offset,
    upload,
    findings: findings.optional(),
    durationMs: z.number().min(0).optional(),
    // For how much of that the agent's own process stood still.
    stalledMs: z.number().optional(),
  }),
};

export type AgentTool = keyof typeof agentToolInputs;
export type AgentToolInput<Tool extends AgentTool> = z.input<(typeof agentToolInputs)[Tool]>;
export type AgentToolArguments<Tool extends AgentTool> = z.output<(typeof agentToolInputs)[Tool]>;

/** What the person who started the run asked of the agents. */
export interface RunOptions {
  headed?: boolean;
  /** Another run is likely to follow, so it pays to have a fresh browser ready. */
  more?: boolean;
  /** Keep a browser trace. It holds typed secrets in clear, so it is off unless asked for. */
  trace?: boolean;
  /** Take an accessibility snapshot after every page step, not only a failed one. */
  snapshots?: boolean;
  /** First let the person point at an element, and give its target in the result as `picked`. */
  pick?: boolean;
  /** The step's own `device`. */
  device?: string;
}

/** A step as its agent gets it: references resolved, secrets included. */
export interface ClaimedStep {
  runId: string;
  id: string;
  layer: string;
  attempt: number;
  effect: Effect;
  actor: string;
  input: Json;
  system?: System;
  /** Every system of the run that is reached over HTTP. */
  sites: Site[];
  session: Session;
  /** The folder of the journey file. */
  dir: string;
  /** Time left for this attempt. */
  timeoutMs: number;
  /** The secret values within `input`, to keep out of screenshots and drivers' logs. */
  secrets: string[];
  /** The run's W3C trace id. Absent when the config turns `traceparent` off. */
  traceId?: string;
  options: RunOptions;
  /** It is no step of the journey, but a look at `system` for its footprints. The answer is a `Look`, or what it has `Heard`. */
  look?: boolean;
  /** It polls or cleans up, so it is tried even on a system that has been out of reach. */
  insists?: boolean;
  /** The proxies that its app calls through. The hub records those calls, and does the step's `fault` to them. */
  proxies?: string[];
  /** To be done to one of the step's calls, which is then marked as `injected`. */
  fault?: ArmedFault;
  /** Present on a journey from an MCP client: all that it may reach, redirects and a page's own requests included. */
  confinement?: ClientFolder & { origins: string[] };
}

/** A run that has finished its steps, as an observer gets it. All of it is masked. */
export interface ClaimedReview {
  runId: string;
  /** What the config and the journey hold under the observer's name. */
  settings: JsonObject;
  /** What this observer returned for earlier passing runs of the same journey and environment, newest first. */
  history: Json[];
}

/** The four kinds of context that a run's agents share, masked. */
export interface SharedContext {
  intent: { journey: string; intent?: string; steps: { id: string; layer: string; title: string }[] };
  /** Each step's result, and what agents published, with its writer and the version that it made. */
  state: Record<string, { value?: Json; step: string; version: number }>;
  version: number;
  observations: { seq: number; step: string; observation: Observation }[];
  verdicts: { step: string; outcome: StepOutcome; error?: StepError }[];
  /** Set when older or larger entries were left out; `get_context` has more. */
  partial?: boolean;
}

/** A run's events, a page at a time; with `more`, ask `get_context` for those after the last. */
export interface EventPage {
  events: LoggedEvent[];
  more: boolean;
}

export interface AgentToolOutputs {
  register_agent: { agentId: string };
  claim_step: {
    lease?: string;
    step?: ClaimedStep;
    review?: ClaimedReview;
    context?: SharedContext;
    /** Runs that have ended: let go of whatever is held for them. */
    release: string[];
  } & Partial<EventPage>;
  heartbeat: { cancelled: boolean };
  get_context: SharedContext & Partial<EventPage> & { calls?: Call[] };
  publish: { version: number };
  /** Not accepted: the lease had ended, and nothing changed. */
  complete_step: { accepted: boolean };
}

export function messageTooLarge(): Refusal {
  const message = `The step's result and evidence are over the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MiB.`;
  return new Refusal('too-large', message, 'Ask the system for less.');
}
