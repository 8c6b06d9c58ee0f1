/** The few lines of a verdict that formats with little room carry. They are plain text; each format escapes them. */
import type { Place } from '../../shared/events.ts';
import { plain, truncate } from '../../shared/text.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { isSameFault } from './shared-causes.ts';
import { isCounted, isExcused } from './standing.ts';

/** One line, with no control characters, of bounded length. */
export function oneLine(text: string, limit = 1000): string {
  return truncate(plain(truncate(text, limit)), limit);
}

/** `slow-call at step pay · mobile → api · in the product · likely` */
export function describeCause({ cause }: Pick<Verdict, 'cause'>): string | undefined {
  if (!cause) return undefined;
  const { kind, pattern, because, source, step, boundary, confidence } = cause;
  const detail = because ?? pattern;
  return [
    `${kind}${detail ? ` (${detail})` : ''}${step === undefined ? '' : ` at step ${step}`}`,
    ...(boundary ? [`${boundary.from} → ${boundary.to}`] : []),
    ...(confidence === 'unknown'
      ? ['unsure']
      : [source === 'throughline' ? 'in Throughline itself' : `in the ${source}`, confidence]),
  ].join(' · ');
}

/** `POST /api/pay · total · orders.total` */
export function describeLocation({ cause }: Verdict): string | undefined {
  const { call, message, field, table, column, script, element } = cause?.location ?? {};
  const stored = [table, column].filter(Boolean).join('.');
  return [call, message, field, stored, script, element].filter(Boolean).join(' · ') || undefined;
}

export function placeOfStep({ steps }: Verdict, id: string | undefined): Place | undefined {
  return steps.find((step) => step.id === id)?.place;
}

/** `3 passed, 1 flaky, 1 failed` */
export function countOutcomes(verdicts: readonly Verdict[]): string {
  const words = verdicts.filter(isCounted).map((verdict) => {
    if (isExcused(verdict)) return 'failed in quarantine';
    return verdict.flaky ? 'flaky' : verdict.outcome;
  });
  const counts = ['passed', 'flaky', 'failed', 'failed in quarantine', 'inconclusive', 'cancelled'].flatMap((word) => {
    const { length } = words.filter((one) => one === word);
    return length > 0 ? `${length} ${word}` : [];
  });
  return counts.join(', ') || 'none';
}

/** For a run that took the place of others: how the first of them failed. */
export function describeRetries(verdict: Verdict): string | undefined {
  const { retried = [], flaky, cause } = verdict;
  const [first] = retried;
  if (!first) return undefined;
  if (cause && retried.every((earlier) => earlier.cause && isSameFault(earlier.cause, cause)))
    return `It failed in this way on each of ${retried.length + 1} tries. The first was run ${first.id}.`;
  const opening = flaky
    ? `It passed on try ${retried.length + 1}. The first`
    : `It passed in none of ${retried.length + 1} tries. The first`;
  return `${opening}, run ${first.id}: ${first.summary}${first.cause ? ` Cause: ${describeCause(first)}.` : ''}`;
}

/** Findings of severity `info`, and waived ones, are for the fuller reports. */
export function notableFindings({ findings }: Pick<Verdict, 'findings'>): Verdict['findings'] {
  return findings.filter(({ severity, waived }) => severity !== 'info' && waived === undefined);
}
