/** Schemas for the kinds of value that journeys, configs and layers' inputs have in common. */
import * as z from 'zod';
import { DURATION, parseDuration } from './duration.ts';
import { isNumeric, type Json, type JsonObject, textOf } from './json.ts';

/** Any value. It is not walked: whatever reaches a schema was parsed from JSON or YAML. */
export const jsonField = z.unknown() as z.ZodType<Json, Json>;

export const objectField = z.record(z.string(), jsonField) as z.ZodType<JsonObject, JsonObject>;

/** Text, where people also write an unquoted number or boolean: `value: 4242`. It arrives as typed. */
export const textField = z.preprocess(
  (value: string | number | boolean) => (isNumeric(value) || typeof value === 'boolean' ? textOf(value) : value),
  z.string(),
);

const DURATION_HINT = 'must be a time with its unit, such as 500ms, 5s or 2m';

/** A time with its unit; it arrives in milliseconds. */
export const durationField = z
  .string({ error: DURATION_HINT })
  .regex(DURATION, { error: DURATION_HINT })
  .transform((text) => parseDuration(text) ?? 0);

export const urlField = z
  .string()
  .refine(
    (text) => /^https?:\/\//i.test(text) && URL.canParse(text),
    'must be a URL that starts with http:// or https://',
  );
