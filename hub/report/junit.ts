/** JUnit XML: a suite for each journey file, and a test case for each run. */
import picocolors from 'picocolors';
import { groupBy } from '../../shared/group-by.ts';
import { truncate } from '../../shared/text.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { oneLine } from './excerpt.ts';
import { firstsOf } from './shared-causes.ts';
import { withWarningsOnce } from './shared-warnings.ts';
import { isCounted, isExcused } from './standing.ts';
import { resultOfSuite, type SuiteResult } from './suite-result.ts';
import { shortPath } from './terminal-text.ts';
import { formatEcho, formatVerdict } from './verdict-text.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };
/** An inconclusive run, like one that is missing, is an error, never a skip: a CI server shows a skipped test as harmless. */
const ELEMENTS = {
  failed: 'failure',
  inconclusive: 'error',
  cancelled: 'error',
  running: 'error',
  passed: 'system-out',
} as const;
const LONGEST_DETAIL = 50_000;

export function junitXml(all: readonly Verdict[], { gaps }: SuiteResult = resultOfSuite(all)): string {
  const verdicts = withWarningsOnce(all.filter(isCounted));
  const firsts = firstsOf(verdicts);
  const suites = [
    ...groupBy(verdicts, ({ file, journey }) => (file === undefined ? journey : shortPath(file))),
  ].flatMap(([name, runs]) => [
    `  <testsuite${attributes({ name, ...totals(runs), skipped: runs.filter(isExcused).length, timestamp: runs[0]?.startedAt.slice(0, 19) })}>`,
    ...runs.map((run) => testCase(run, name, firsts.get(run))),
    '  </testsuite>',
  ]);
  const root = `<testsuites${attributes({ name: 'Throughline', ...totals(verdicts, gaps) })}>`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', root, ...suites, ...gapSuite(gaps), '</testsuites>', ''].join('\n');
}

function gapSuite(gaps: string[]): string[] {
  if (gaps.length === 0) return [];
  const name = 'Not run';
  return [
    `  <testsuite${attributes({ name, ...totals([], gaps), skipped: 0 })}>`,
    ...gaps.map(
      (gap) =>
        `    <testcase${attributes({ name: gap, classname: name })}><error${attributes({ message: gap, type: 'not-run' })}/></testcase>`,
    ),
    '  </testsuite>',
  ];
}

function elementOf(run: Verdict): string {
  return isExcused(run) ? 'skipped' : ELEMENTS[run.outcome];
}

function totals(runs: readonly Verdict[], gaps: string[] = []): Record<string, number | string> {
  const count = (element: string): number => runs.filter((run) => elementOf(run) === element).length;
  const ms = runs.reduce((sum, { durationMs }) => sum + durationMs, 0);
  return {
    tests: runs.length + gaps.length,
    failures: count('failure'),
    errors: count('error') + gaps.length,
    time: seconds(ms),
  };
}

/** `first` is an earlier run, whose test case tells the cause that this one has too. */
function testCase(run: Verdict, classname: string, first?: Verdict): string {
  const element = elementOf(run);
  const colors = picocolors.createColors(false);
  const why = isExcused(run) ? attributes({ message: `Quarantined: ${run.quarantine}` }) : reasonOf(run);
  const detail = truncate(first ? formatEcho(run, colors, first.journey) : formatVerdict(run, colors), LONGEST_DETAIL);
  // These are Maven Surefire's elements for a test that passed when it was run again.
  const flakes = (run.flaky ? (run.retried ?? []) : []).map(
    (earlier) => `      <${earlier.outcome === 'failed' ? 'flakyFailure' : 'flakyError'}${reasonOf(earlier)}/>`,
  );
  return [
    `    <testcase${attributes({ name: run.journey, classname, time: seconds(run.durationMs) })}>`,
    ...flakes,
    `      <${element}${why}>${escape(detail)}</${element}>`,
    '    </testcase>',
  ].join('\n');
}

function reasonOf({ outcome, summary, cause }: Pick<Verdict, 'outcome' | 'summary' | 'cause'>): string {
  return outcome === 'passed' ? '' : attributes({ message: summary, type: cause?.kind ?? outcome });
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .map(([name, value = '']) => ` ${name}="${escape(oneLine(String(value)))}"`)
    .join('');
}

/** XML cannot hold most control characters, or half a surrogate pair, in any form. */
function escape(text: string): string {
  return text
    .replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char)
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD');
}
