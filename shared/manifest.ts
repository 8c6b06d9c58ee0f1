/**
 * All that the hub knows of a layer or an observer. A manifest is light: it loads without its agent, so journeys can
 * be checked offline, and a new layer needs no change to the hub.
 */
import type * as z from 'zod';
import type { Json, JsonObject, Path } from './json.ts';
import type { System } from './system.ts';

export type Effect = 'read' | 'idempotent' | 'write';

/** A check that applies unless the step says something of its own about `path`. */
export interface ImpliedCheck {
  path: string[];
  pattern: Json;
  /** What it means when it does not hold: "the answer holds GraphQL errors". */
  meaning: string;
  /** Where the result says what went wrong, to be quoted in place of the value. */
  reason?: string[];
  /** It applies only to a result that fits this pattern. */
  when?: Json;
  /** Other places of the result that hold the same news. To speak of one is to speak of `path`. */
  alsoAt?: string[][];
  /** A key of the result that tells of the same error. A step whose checks hold only because it is there has asked for it. */
  liftedBy?: string;
  /** The last key of `path` may stand in each item of a list. There, a step lifts the check by naming that key. */
  batched?: boolean;
  /**
   * Values that fit the pattern. With them, a step that speaks of `path` must ask for what does not fit: by naming such
   * a value, or by refusing all of these. If it only lets one through, its check is weak.
   */
  healthy?: Json[];
  /** A wider pattern, outside which a value that the step did not ask for fails it. */
  grave?: Required<Pick<ImpliedCheck, 'pattern' | 'meaning' | 'healthy'>>;
}

/** What can be told about a step from its input as written, with its `${…}` still unresolved. */
export interface StepTraits {
  /** A few words for a progress line: `POST /api/login`. */
  title: string;
  effect: Effect;
  /** What ran, where the layer's name would mislead: `mobile web`. */
  label?: string;
  /** The keys of the result, where they are known, so that a slip in `expect` or a reference is caught early. */
  resultKeys?: string[];
  /** Keys of the result whose own keys are all in lower case, so that no other spelling can be there. */
  lowerCased?: string[];
  implied?: ImpliedCheck[];
  /** A key of the result that, for this input, is easily taken for something else. Checking it without one of `instead` is weak. */
  lookalike?: { key: string; instead: string[]; message: string; fix: string };
  /** Strings of the input that are URL paths: a value put into part of one is URL-encoded. */
  urlPaths?: Path[];
  /** Strings of the input in a query language that quotes with `'`: a value put into part of one has its own doubled. */
  quotedPaths?: Path[];
  /** Strings of the input that are regular expressions: a value put into part of one is escaped. */
  regexPaths?: Path[];
  /** Parts of the input that run the journey's own code, which one from an MCP client may not: `run a script`. */
  code?: { path: Path; what: string; hint: string }[];
  /** Parts of the input that cannot be done on this system. */
  unfit?: { path: Path; message: string; hint: string }[];
  /** Parts of the input that may let a check hold whatever the system does. */
  weak?: { path: Path; message: string; hint: string }[];
  /** Strings of the input that name files. */
  files?: Path[];
  /** Strings of the input that take no `${…}`, such as SQL, with what to do instead. */
  literal?: { path: Path; hint: string }[];
  /** The agent sees the traffic, so the step may have `calls`. */
  seesCalls?: boolean;
  /** It drives an app, whose calls are seen only where they pass through one of the config's proxies. */
  callsByProxy?: boolean;
  /** Its result is text that a screen showed, so it follows a fact's `locale`. */
  readsScreen?: boolean;
  /** The input itself holds checks (`see`), so passing says something even without `expect`. */
  checks?: boolean;
  /** The part of the input that is a pattern. The agent brings all `messages`, and the hub keeps those that fit it. */
  receives?: string;
  /** Its `eventually`, when it sets none. */
  eventuallyMs?: number;
  /** The step's limit when it sets no `timeout`. */
  timeoutMs?: number;
  /** How long a claim lasts, where its agent cannot be expected to keep up a heartbeat. */
  leaseMs?: number;
  /** A JSON Schema that the result must fit. */
  resultSchema?: Json;
}

export interface WatchTerms {
  /** Others write to it too. */
  shared?: boolean;
  /** How long `wrote` waits for late writes. */
  waitMs?: number;
  /** A look at it brings messages, and no rows. */
  messages?: boolean;
  /** It is watched only in a journey that uses it. */
  onlyIfUsed?: boolean;
}

export interface LayerManifest<Input extends z.ZodType = z.ZodType> {
  name: string;
  summary: string;
  input: Input;
  /** An input, on one line, to show beside a mistake. */
  example?: string;
  /**
   * A step may give just this key of the input, as text, with the input's `with` beside it as a step key.
   * `defineJourney` knows of it where the manifest's type adds `& { shorthand: string }`.
   */
  shorthand?: string;
  /** The keys that this layer adds to a system, and which systems it can work on. Absent if it needs none. */
  system?: {
    keys: z.ZodRawShape;
    fits: (settings: JsonObject) => boolean;
    example: string;
    /** A harmless step, without its id, that passes if the layer can work on this system. `doctor` runs it. */
    probe?: (settings: JsonObject) => JsonObject;
    /** Present for a system that the layer's agent is to look at after every step of a run, to take its footprints. */
    watch?: (settings: JsonObject) => WatchTerms | undefined;
  };
  /** Layers that have this take each other's input, and a step's `device` says which of them runs it. */
  devices?: { fits: (settings: JsonObject) => boolean; takes: (device: string) => boolean };
  /** `input` has passed the schema, except that any value may still be a whole `${…}`. */
  traits: (input: Json, settings: JsonObject) => StepTraits;
  /** Its agent holds something open between steps (a browser), so a run's steps all go to the same agent. */
  sticky?: boolean;
  /** It runs the journey's own code, which a journey from an MCP client may not. */
  runsCode?: boolean;
  /** Its results are an agent's word, which another layer must confirm. */
  claims?: boolean;
}

/** An agent that takes no steps, and reviews each run's events. Journeys and the config set it up under its name. */
export interface ObserverManifest<Settings extends z.ZodType = z.ZodType> {
  name: string;
  summary: string;
  settings: Settings;
  /** Whether, with these settings, a run cannot pass without its review. */
  required: (settings: JsonObject) => boolean;
}

/** What the `describe` tool tells of a layer beyond its manifest. */
export interface LayerGuide {
  /** Its input and result, in a line or two. */
  usage: string;
  /** Whole steps, each on one line of YAML. */
  examples?: string[];
  /** What a system offers to its steps: endpoints, tables, entities, tools. */
  offers?: (system: System) => Promise<Offering[]>;
}

export interface Offering {
  name: string;
  /** The name with all that a step needs to know, on one line. */
  line: string;
}

export interface Catalog {
  layers: readonly LayerManifest[];
  observers: readonly ObserverManifest[];
}
