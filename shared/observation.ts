/** What agents saw while they worked. Times are milliseconds since the epoch, by the agent's clock. */
import * as z from 'zod';
import { injectionSchema } from './fault.ts';
import { jsonField, objectField } from './fields.ts';

/** Bodies and page text are cut to this many characters; a step's result is not. */
export const OBSERVED_TEXT_LIMIT = 16_384;

/** Lower-case names. Several `set-cookie` values are joined by a line break. */
const headers = z.record(z.string(), z.string());

/** One HTTP exchange. Each hop of a redirect is a call of its own. */
const call = z.object({
  kind: z.literal('call'),
  method: z.string(),
  url: z.string(),
  /** `step`: the agent made it. `page`: a script or an app did. `document`: a navigation. `service`: one service called another. */
  by: z.enum(['step', 'page', 'document', 'asset', 'service']),
  proxy: z.string().optional(),
  /** The GraphQL operation name or the JSON-RPC method. */
  operation: z.string().optional(),
  startedAt: z.number(),
  durationMs: z.number(),
  /** Absent when no answer came. */
  status: z.number().optional(),
  /** Why no whole answer came. `aborted`: the caller gave up. `pending`: still open when the step ended. */
  failure: z.enum(['aborted', 'pending', 'timeout', 'unreachable', 'reset', 'blocked']).optional(),
  failureText: z.string().optional(),
  requestHeaders: headers.optional(),
  requestBody: z.string().optional(),
  /** The fields of a form or multipart post. A name that repeats has a list, and a file is `{ filename, type, bytes }`. */
  requestFields: objectField.optional(),
  responseHeaders: headers.optional(),
  responseBody: z.string().optional(),
  /** For XML, NDJSON, and JSON that was cut short: its data, with as many of its values as fit a limit. See `outline.ts`. */
  requestOutline: jsonField.optional(),
  responseOutline: jsonField.optional(),
  /** The calls of one chain of redirects share its `id`. The first is hop 0. */
  chain: z.object({ id: z.string(), hop: z.number() }).optional(),
  /** How a page's GraphQL or JSON-RPC call failed under a status of success: `with GraphQL errors`. Also a SOAP fault. */
  rpcError: z.string().optional(),
  /** How the exchange broke its system's OpenAPI contract. */
  violations: z.array(z.string()).optional(),
  /** Whether it was held to its system's contract. `base` is where the document would have to be served for that. */
  contract: z.object({ system: z.string(), checked: z.boolean(), base: z.string().optional() }).optional(),
  /** The fault that was done to it on purpose. */
  injected: injectionSchema.optional(),
  /** The journey answered it, and no server saw it. */
  stubbed: z.boolean().optional(),
});

const query = z.object({
  kind: z.literal('query'),
  text: z.string(),
  params: jsonField.optional(),
  startedAt: z.number(),
  durationMs: z.number(),
  count: z.number().optional(),
});

/** One thing done to a page or an app. */
const action = z.object({
  kind: z.literal('action'),
  /** Its place in the step's list, from 0. */
  index: z.number(),
  action: z.string(),
  /** In words: `button "Pay now"`. */
  target: z.string().optional(),
  /** What it typed, or the options that it chose, as the journey gives them. Never a password or a card's. */
  value: z.union([z.string(), z.array(z.string()), z.boolean()]).optional(),
  /** The field that it filled in: its `name`, and what it then held, such as an option's value for its label. */
  field: z
    .object({ name: z.string().optional(), value: z.union([z.string(), z.array(z.string())]).optional() })
    .optional(),
  outcome: z.enum(['done', 'failed', 'skipped']),
  startedAt: z.number(),
  durationMs: z.number(),
});

/** Lines of text that came onto the screen after an action, and before the next that could change it. */
const appeared = z.object({
  kind: z.literal('appeared'),
  /** The action's `index`. */
  action: z.number(),
  lines: z.array(z.string()),
  /** The action led to another document, so most lines are new. */
  navigated: z.boolean().optional(),
});

/** An entry of a server's own log. A stack trace is one entry. */
const serverLog = z.object({
  kind: z.literal('server-log'),
  /** The system, the service or the `start` command that wrote it. */
  source: z.string(),
  level: z.enum(['debug', 'info', 'warning', 'error']),
  text: z.string(),
  /** The span that it was written under. */
  spanId: z.string().optional(),
  at: z.number(),
});

/** A line of the browser's console or the device's log. */
const log = z.object({
  kind: z.literal('console'),
  level: z.enum(['debug', 'info', 'warning', 'error']),
  text: z.string(),
  url: z.string().optional(),
  at: z.number(),
});

/** An exception that the page did not catch. */
const pageError = z.object({
  kind: z.literal('page-error'),
  message: z.string(),
  stack: z.string().optional(),
  url: z.string().optional(),
  at: z.number(),
});

/** What the customer was looking at when the step ended. */
const screen = z.object({
  kind: z.literal('screen'),
  /** `the browser` or `the phone`, as a sentence would name it. */
  device: z.string(),
  url: z.string().optional(),
  title: z.string().optional(),
  text: z.string(),
  /** The visible text of alerts, live regions and dialogs. */
  alerts: z.array(z.string()).default([]),
  /** The accessibility tree; taken on failure, and when the step asks for it. */
  snapshot: z.string().optional(),
  /** While exploring: how a step can point at what the snapshot's lines show. See `snapshot.ts`. */
  targets: z.array(z.object({ line: z.number(), target: objectField, holder: objectField.optional() })).optional(),
  /** Storage that the page or app holds, by area (`local`, `session`, a file's name). Absent where it cannot be read. */
  storage: z.record(z.string(), z.record(z.string(), z.string())).optional(),
  /** `ttfb`, `fcp`, `lcp` and `load` in milliseconds, and `cls`, where the page loaded during the step. */
  vitals: z.record(z.string(), z.number()).optional(),
  at: z.number(),
});

/** A message that a watched system sent after this step began, or a frame of a page's own WebSocket. */
const message = z.object({
  kind: z.literal('message'),
  /** Absent for a page's frame. */
  system: z.string().optional(),
  /** The page sent it. */
  sent: z.boolean().optional(),
  content: objectField,
  at: z.number(),
});

/** A file kept with the run, such as a screenshot. Its bytes travel apart, through `publish`. */
const artifact = z.object({
  kind: z.literal('artifact'),
  id: z.string(),
  name: z.string(),
  mediaType: z.string(),
  bytes: z.number(),
});

/** Anything else worth keeping. */
const note = z.object({ kind: z.literal('note'), text: z.string(), data: jsonField.optional() });

export const observationSchema = z.discriminatedUnion('kind', [
  call,
  query,
  action,
  appeared,
  serverLog,
  log,
  pageError,
  screen,
  message,
  artifact,
  note,
]);

export type Observation = z.output<typeof observationSchema>;
export type ObservationOf<Kind extends Observation['kind']> = Extract<Observation, { kind: Kind }>;
export type Call = ObservationOf<'call'>;

/** One entry of a web or mobile result's `calls`: the page's own requests and its navigations, without assets. */
export type CallSummary = Pick<
  Call,
  'method' | 'url' | 'operation' | 'status' | 'failure' | 'rpcError' | 'stubbed' | 'durationMs'
> & {
  path: string;
};
