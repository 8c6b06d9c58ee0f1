/** How an agent tells of a look at a watched system. It stands apart so that the report's script needs no validator. */
import * as z from 'zod';
import { objectField } from './fields.ts';

export const rowSchema = z.object({
  table: z.string(),
  change: z.enum(['inserted', 'updated', 'deleted']),
  /** The row's primary key. Empty in a table that has none, where an update shows as a delete and an insert. */
  key: objectField,
  before: objectField.optional(),
  after: objectField.optional(),
  /** Of an update: the columns that changed. */
  columns: z.array(z.string()).optional(),
});

/** A column that holds the key of a row in another table. */
export const linkSchema = z.object({
  table: z.string(),
  column: z.string(),
  to: z.string(),
  /** It does so only in rows where this other column has this value, as `owner_type` says what `owner_id` is of. */
  when: z.tuple([z.string(), z.string()]).optional(),
});

export const unseenSchema = z.object({
  /** Absent where the whole database could not be read. */
  table: z.string().optional(),
  /** A sentence. */
  reason: z.string(),
  /** It is known to have changed, though not how. */
  changed: z.boolean().optional(),
});

const turn = {
  /** Of the agent's choosing, and another for each look. */
  id: z.string(),
  /** The look before it, if any. What it brings counts only if that is the last one that the hub received. */
  since: z.string().optional(),
};

/** What an agent answers when it is asked to look at a system that sends messages: those since its last look for that run. */
export const heardSchema = z.object({
  ...turn,
  messages: z.array(z.object({ at: z.number(), content: objectField })),
  /** Runs of another process were listening too. */
  shared: z.boolean().optional(),
});

/** What an agent answers when it is asked to look at a database: all that changed since its last look for that run. */
export const lookSchema = z.object({
  ...turn,
  /** Those that are watched. */
  tables: z.array(z.string()),
  rows: z.array(rowSchema),
  /** The foreign keys of the tables in `rows`. */
  links: z.array(linkSchema).default([]),
  /** For those tables, the columns in which no two rows are alike. */
  unique: z.record(z.string(), z.array(z.string())).default({}),
  unseen: z.array(unseenSchema).default([]),
  /** Tables and `table.column`s that the config leaves out. */
  ignored: z.array(z.string()).default([]),
});
