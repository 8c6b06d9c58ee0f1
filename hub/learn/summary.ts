/** A lesson in words, for a person or a model. */
import { isObject, type JsonObject, valueAt } from '../../shared/json.ts';
import { listOf, plural, show } from '../../shared/text.ts';
import type { Lesson } from './lesson.ts';
import { isEmpty, type Proposal } from './proposal.ts';
import { yamlOf, yamlOfStep } from './splice.ts';

export function proposalText({ steps, added, agree }: Proposal): string {
  const parts = steps.map(({ id, checks }) => `# ${id}\n${yamlOf(checks)}`);
  const more = added.map(({ step }) => `# a new step\n${yamlOfStep(step)}`);
  return [...parts, ...more, ...(Object.keys(agree).length > 0 ? [yamlOf({ agree })] : [])].join('\n\n');
}

/** How many checks there are of each sort, and what was left out. */
export function summaryOf({ proposal, unwatched }: Lesson): string {
  const { steps, added, agree, restless, unstored } = proposal;
  const entries = (key: string): unknown[] =>
    steps.flatMap(({ checks }) => Object.values((checks[key] ?? {}) as JsonObject));
  const tables = entries('wrote').filter((changes) => isObject(changes) && Object.keys(changes).length > 0);
  const messages = added.length + entries('expect').flatMap((frames) => valueAt(frames, ['$contains'])).length;
  const counts = [
    plural(entries('calls').length, 'call'),
    plural(tables.length, "table's rows", "tables' rows"),
    ...(messages > 0 ? [plural(messages, 'message')] : []),
    plural(Object.keys(agree).length, 'fact'),
  ];
  return [
    isEmpty(proposal)
      ? 'Nothing new to check. A step that has `calls` or `wrote` keeps its own; delete one to have it learned anew.'
      : `Checks on ${listOf(counts)} held in every run.`,
    !isEmpty(proposal) &&
      restless.length > 0 &&
      `These tables change by themselves, and are let be: ${listOf(restless)}.`,
    unstored.length > 0 &&
      `No row that was written holds ${listOf(
        unstored.map((text) => show(text, 40)),
        'or',
      )}. If the application keeps a text ` +
        'only once, these checks rest on a row that an earlier run left: add ${run.ref} to the text, and learn its step anew.',
    unwatched && 'No rows were seen. For those, give the config a `database` with `footprint: true`.',
  ]
    .filter(Boolean)
    .join('\n');
}
