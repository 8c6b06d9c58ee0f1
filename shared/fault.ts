/** What can be done to a hand-off on purpose. A `fault:` on a step and a resilience trial both speak this. */
import * as z from 'zod';
import { FAULT_KINDS, type FaultKind } from './fault-kinds.ts';
import { durationField, jsonField } from './fields.ts';

export const DELAY_MS = 1000;
export const TIMEOUT_MS = 3000;
/** How long a call of a race waits for the other. */
export const HOLD_MS = 10_000;

const callField = z
  .string()
  .regex(/^[A-Z]+ (?:\/|https?:\/\/)\S*(?: \S+)?$/, 'must name a call, such as "POST /api/pay"');

/** When a race's own call is sent: with the other, before it, or once the other has been answered. */
const releaseField = z.enum(['together', 'first', 'last']);

export type Release = z.output<typeof releaseField>;

export const faultSchema = z.strictObject({
  kind: z.enum(FAULT_KINDS),
  call: callField.optional().describe("Which call; by default the step's first"),
  proxy: z.string().optional().describe("One of the config's proxies, for a call between services"),
  field: z.string().optional().describe('For field-changed and field-missing: a path, such as lines[0].price'),
  for: durationField.optional().describe('How long a delay or a timeout lasts, or a race waits for its other call'),
  body: jsonField.optional().describe('For stale: the earlier answer'),
  with: z
    .strictObject({ call: callField, proxy: z.string().optional() })
    .optional()
    .describe('For reordered: the other call, and the proxy that it goes through'),
  release: releaseField
    .optional()
    .describe('For a race: whether this call goes together with the other, first or last'),
  refusal: z
    .enum(['required', 'allowed'])
    .optional()
    .describe('For a race: one of the two calls must be refused; or one may be, and `wrote` is then not checked'),
});

export type Fault = z.output<typeof faultSchema>;

/** A fault as it is handed out. The two calls of a race find each other by `meeting`. */
export type ArmedFault = Fault & { meeting?: string; isRival?: boolean };

/** The mark on a call that a fault was done to. The call is recorded as its caller saw it. */
export const injectionSchema = z.object({
  kind: z.enum(FAULT_KINDS),
  /** What the server really answered, where it saw the request. */
  status: z.number().optional(),
  field: z.string().optional(),
  /** What the field became. */
  value: jsonField.optional(),
  /** In a race: when this call was sent, and how the other was answered. `alike`: as this one, but for ids and figures. */
  released: releaseField.optional(),
  other: z.object({ status: z.number().optional(), alike: z.boolean() }).optional(),
});

export type Injection = z.output<typeof injectionSchema>;

/** A call that lost by a lock, a unique key or a deadlock was told so: by its status, or in other words than its twin. */
export function wasOneRefused({ kind, status = 500, other }: Injection): boolean {
  return status >= 400 || (other?.status ?? 500) >= 400 || (kind !== 'reordered' && !other?.alike);
}

/** As in "answered 201 and 409". */
export function bothAnswers({ status, other }: Injection): string {
  return [status, other?.status].map((one) => one ?? 'not at all').join(' and ');
}

/** The answer looks sound, and says something else than the server did. */
export function corrupts(kind: FaultKind): boolean {
  return kind === 'field-changed' || kind === 'field-missing' || kind === 'stale';
}
