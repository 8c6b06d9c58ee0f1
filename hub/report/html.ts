/** `report.html`: one file that opens offline. Each run is packed apart, and unpacked only when it is opened. */
import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import { type FinishedRun, wholeVerdict } from '../engine/finished-run.ts';
import { TRIAL_OUTCOMES, type TrialOutcome } from '../resilience/classify.ts';
import type { Trial } from '../resilience/report.ts';
import { trialName } from '../resilience/words.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { describeRetries } from './excerpt.ts';
import { artifactsIn, isPicture, type ReportExtras, type ReportIndex, type RunData, type RunRow } from './page-data.ts';
import { pageOf } from './page.ts';
import { firstsOf, sharedCauses, titleOf } from './shared-causes.ts';
import { sharedWarnings } from './shared-warnings.ts';
import { isExcused, markOf } from './standing.ts';

/** Screenshots beyond this are left out, so that the file can still be opened and sent. */
const PICTURE_BYTES = 50 * 1024 * 1024;

export async function writeReport(
  file: string,
  runs: FinishedRun[],
  extras: ReportExtras = {},
  gaps: string[] = [],
): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await pipeline(partsOf(runs, extras, gaps), createWriteStream(file));
}

async function* partsOf(runs: FinishedRun[], extras: ReportExtras, gaps: string[]): AsyncGenerator<string> {
  const { head, tail } = await pageOf('report', 'img-src data:');
  // A trial fails on purpose, and its cause is the fault that was done to it.
  const compared = extras.resilience ? [] : runs.map(({ verdict }) => verdict);
  const trials = new Map(extras.resilience?.trials.map((trial) => [trial.runId, trial]));
  const firsts = firstsOf(compared);
  // What needs a look comes first: in the list, and in the claim on room for screenshots. Each cause does so once.
  const rank = ({ verdict }: FinishedRun): number => {
    const trial = trials.get(verdict.id);
    if (extras.resilience) return trial ? TRIAL_OUTCOMES.indexOf(trial.outcome) : TRIAL_OUTCOMES.length;
    if (verdict.outcome === 'passed') return verdict.flaky ? 1 : 4;
    return firsts.has(verdict) ? 3 : 2 * Number(isExcused(verdict));
  };
  const ordered = runs.toSorted((a, b) => rank(a) - rank(b));
  yield head;
  const causes = sharedCauses(compared).map((alike) => ({
    title: titleOf(alike),
    message: alike[0].cause?.message ?? '',
    runs: alike.map(({ id }) => id),
  }));
  const warnings = sharedWarnings(compared).map(({ finding, runs: alike }) => ({
    title: 'Security:',
    message: finding.message,
    runs: alike.map(({ id }) => id),
  }));
  yield packed('index', {
    ...extras,
    causes,
    warnings,
    gaps,
    runs: ordered.map(({ verdict }) => ({ ...rowOf(verdict, firsts.get(verdict)), ...asJudged(verdict, trials) })),
  });
  // The script comes before the runs, so the list can be used while a large file is still being read.
  yield tail;
  let room = PICTURE_BYTES;
  for (const run of ordered.flatMap((one) => [one, ...(one.earlier ?? [])])) {
    const [verdict, log] = [await wholeVerdict(run), await run.readLog()];
    const files = new Map<string, string>();
    for (const seen of artifactsIn(log).filter(({ mediaType }) => isPicture(mediaType))) {
      const bytes = await run.readArtifact(seen.id);
      if (!bytes || bytes.length > room) continue;
      room -= bytes.length;
      files.set(seen.id, `data:${seen.mediaType};base64,${bytes.toString('base64')}`);
    }
    yield packed(`run-${encodeURIComponent(verdict.id)}`, { verdict, log, files: Object.fromEntries(files) });
  }
}

/** As base64, nothing that a system said can be taken for markup. */
function packed(id: string, data: ReportIndex | RunData): string {
  return `<script type="application/gzip" id="${id}">${gzipSync(JSON.stringify(data)).toString('base64')}</script>\n`;
}

/** `first` is an earlier run with the same cause. */
function rowOf(verdict: Verdict, first?: Verdict): RunRow {
  const { id, journey, environment, build, outcome, summary, tags, durationMs } = verdict;
  const startedAt = Date.parse(verdict.startedAt);
  const note = verdict.flaky ? describeRetries(verdict) : first && `The same cause as ${first.journey}.`;
  const shown = { mark: markOf(verdict), note, startedAt, endedAt: startedAt + durationMs };
  return { id, journey, environment, build, outcome, summary, tags, ...shown };
}

const SHOWN_AS: Partial<Record<TrialOutcome, RunRow['outcome']>> = {
  unsafe: 'failed',
  'stopped-safely': 'passed',
  recovered: 'passed',
};

/** A trial whose journey passed may be unsafe, and one whose journey failed may be safe. Its row shows the judgement. */
function asJudged({ id, trial: part, outcome }: Verdict, trials: Map<string, Trial>): Partial<RunRow> {
  const trial = trials.get(id);
  if (!trial)
    return part ? { role: part.role, note: outcome === 'passed' || part.calls ? part.message : undefined } : {};
  const note = `${trial.outcome}: ${trial.fault} on ${trialName(trial)}`;
  return { role: 'trial', outcome: SHOWN_AS[trial.outcome] ?? 'inconclusive', summary: note, note };
}
