/** The `footprint` of a database, or of a system that sends messages. */
import * as z from 'zod';
import { durationField } from '../../shared/fields.ts';
import type { JsonObject } from '../../shared/json.ts';

const names = z.array(z.string().min(1));

const terms = z.strictObject({
  tables: names.min(1).optional().describe('Watch only these; * stands for any text'),
  ignore: names.optional().describe('Tables, table.columns or topics to leave out; * stands for any text'),
  shared: z.boolean().optional().describe('Others write to it during runs'),
  wait: durationField.optional().describe('How long `wrote` waits for late writes; 2s by default'),
});

export const footprintField = z
  .union([z.boolean(), terms])
  .describe('Record the rows that each step changes, or the messages that it causes');

/** Undefined if it is off. Until its `${…}` are filled in, it counts as on. */
export function footprintOf({ footprint = false }: JsonObject): z.output<typeof terms> | undefined {
  return footprint === false ? undefined : (terms.safeParse(footprint).data ?? {});
}

/** Fits any of these names, in which `*` stands for any text. */
export function anyOf(patterns: string[], flags = 'is'): RegExp {
  const sources = patterns.map((pattern) => pattern.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', '.*'));
  return new RegExp(`^(?:${sources.join('|') || '(?!)'})$`, flags);
}
