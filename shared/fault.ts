/** What can be done to a hand-off on purpose. A `fault:` on a step and a resilience trial both speak this. */
import * as z from 'zod';
import { FAULT_KINDS, type FaultKind } from './fault-kinds.ts';
import { durationField, jsonField } from './fields.ts';

export const DELAY_MS = 1000;
export const TIMEOUT_MS = 3000;

export const faultSchema = z.strictObject({
  kind: z.enum(FAULT_KINDS),
  call: z
    .string()
    .regex(/^[A-Z]+ (?:\/|https?:\/\/)\S*(?: \S+)?$/, 'must name a call, such as "POST /api/pay"')
    .optional()
    .describe("Which call; by default the step's first"),
  proxy: z.string().optional().describe("One of the config's proxies, for a call between services"),
  field: z.string().optional().describe('For field-changed and field-missing: a path, such as lines[0].price'),
  for: durationField.optional().describe('How long a delay or a timeout lasts'),
  body: jsonField.optional().describe('For stale: the earlier answer'),
});

export type Fault = z.output<typeof faultSchema>;

/** The mark on a call that a fault was done to. The call is recorded as its caller saw it. */
export const injectionSchema = z.object({
  kind: z.enum(FAULT_KINDS),
  /** What the server really answered, where it saw the request. */
  status: z.number().optional(),
  field: z.string().optional(),
  /** What the field became. */
  value: jsonField.optional(),
});

export type Injection = z.output<typeof injectionSchema>;

/** The answer looks sound, and says something else than the server did. */
export function corrupts(kind: FaultKind): boolean {
  return kind === 'field-changed' || kind === 'field-missing' || kind === 'stale';
}
