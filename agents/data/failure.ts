import type { System } from '../../shared/system.ts';
import { messageOf } from '../../shared/text.ts';
import { StepFailure } from '../kit/failure.ts';
import { DatabaseError, type Trouble } from './database.ts';
import { WRITE_HINT } from './permission.ts';

const HINTS: Partial<Record<Trouble, string>> = {
  'read-only': WRITE_HINT,
  'too-large': 'Narrow the query with `where` or `limit`, or let the database count and sum.',
  unreachable: "Start the database, or correct the system's `database`.",
  auth: "Check the user in the system's `database`, its password and its rights.",
};

/** The step's failure for what an engine threw. `writing`: a statement that may change data had been sent. */
export function failureFor(error: unknown, { name }: System, writing: boolean): StepFailure {
  if (error instanceof StepFailure) return error;
  if (!(error instanceof DatabaseError)) {
    // A driver throws like this when it cannot make sense of the address.
    return new StepFailure('setup', `The database \`${name}\` cannot be used: ${messageOf(error)}`, {
      hint: "Check the system's `database`. In a password, write characters such as # / ? in percent-encoded form.",
    });
  }
  const { trouble, code, hint = HINTS[trouble] } = error;
  const kind = trouble === 'read-only' || trouble === 'too-large' ? 'journey' : trouble;
  const lead = trouble === 'read-only' ? '`sql` is read-only' : `Database \`${name}\``;
  // An error with no code of the database's own leaves open what became of the statement.
  const unanswered = code === undefined || /^(?:E[A-Z]+|PROTOCOL_\w+)$/.test(code);
  return new StepFailure(kind, `${lead}: ${error.message}`, {
    hint,
    ...(writing && unanswered && { unsettled: true }),
    ...(code && { details: { code } }),
  });
}
