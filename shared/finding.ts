import * as z from 'zod';

export const RISKS = ['info', 'low', 'medium', 'high', 'critical'] as const;

/** Something that a reader should know about a run. One of severity `error` fails it. */
export const findingSchema = z.object({
  kind: z.string(),
  severity: z.enum(['info', 'warning', 'error']).default('warning'),
  message: z.string(),
  step: z.string().optional(),
  /** The `seq` of each event that shows it. */
  evidence: z.array(z.number()).default([]),
  rule: z.string().optional(),
  risk: z.enum(RISKS).optional(),
  cwe: z.string().optional(),
  fix: z.string().optional(),
  /** The reason for which someone accepted it. */
  waived: z.string().optional(),
});

export type Finding = z.output<typeof findingSchema>;
