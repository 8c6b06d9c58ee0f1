/** The keys of a system that both the browser and the phone read. */
import * as z from 'zod';
import { durationField } from '../../../shared/fields.ts';

export const DEFAULT_WAIT_MS = 5000;

/** A first page load is often far slower than anything that follows it. */
export const NAVIGATION_WAIT_MS = 30_000;

export const pageKeys = {
  wait: durationField.optional().describe('How long each web or mobile action may wait (default 5s)'),
  locale: z.string().optional().describe("The browser's language, such as de-DE"),
  timezone: z.string().optional().describe("The browser's time zone, such as Europe/Berlin"),
  testIdAttribute: z
    .string()
    .regex(/^[A-Za-z][\w-]*$/, 'must be the name of an attribute')
    .optional()
    .describe('The attribute that testId reads (default data-testid)'),
};

export type PageSettings = z.output<z.ZodObject<typeof pageKeys>>;
