/** The format of `NAME.baseline.json`. */
import * as z from 'zod';

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** A scalar stands for a value that every run had. See `Norm` for the keys of the long form. */
const normSchema = z.union([
  scalar,
  z.object({
    sample: z.union([scalar, z.strictObject({ $num: z.string() })]),
    constant: z.union([z.literal(true), z.string()]).optional(),
    sometimes: z.literal(true).optional(),
    anyType: z.literal(true).optional(),
    path: z.array(z.union([z.string(), z.number()])).optional(),
    relative: z.string().optional(),
    frame: z.string().optional(),
    same: z.array(z.string()).optional(),
    sum: z.array(z.tuple([z.literal([1, -1]), z.string()])).optional(),
  }),
]);

const nodeSchema = z.object({
  name: z.string().optional(),
  runs: z.number().optional(),
  action: z.number().optional(),
  writes: z.boolean().optional(),
  durationMs: z.number().optional(),
  script: z.boolean().optional(),
  incidental: z.boolean().optional(),
  system: z.string().optional(),
  parents: z.array(z.string()).optional(),
  norms: z.record(z.string(), normSchema),
});

const watched = z.enum(['none', 'own', 'all']);

const stepSchema = z.object({
  /** The step's fingerprint when it was learned. */
  written: z.string(),
  rows: watched,
  listened: z.record(z.string(), watched).optional(),
  groups: z.record(
    z.string(),
    z.object({
      kind: z.enum(['call', 'row', 'message', 'result', 'error']),
      counts: z.array(z.number()),
      ofTimes: z.boolean().optional(),
      nodes: z.array(nodeSchema),
    }),
  ),
  lines: z.array(z.string()),
});

export const savedSchema = z.object({
  format: z.literal(1),
  /** The journey's fingerprint when it was learned. */
  written: z.string(),
  runs: z.number(),
  inputs: z.string(),
  steps: z.record(z.string(), stepSchema),
});

export type SavedNorm = z.output<typeof normSchema>;
export type SavedNode = z.output<typeof nodeSchema>;
export type SavedStep = z.output<typeof stepSchema>;
/** `edited`: the journey is no longer what was learned. */
export type SavedBaseline = z.output<typeof savedSchema> & { edited?: boolean };
