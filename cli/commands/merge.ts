import { readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { FinishedRun } from '../../hub/engine/finished-run.ts';
import { readShard, SHARD_FILE, type ShardResults } from '../../hub/report/shard-file.ts';
import { isCounted } from '../../hub/report/standing.ts';
import { shortPath } from '../../hub/report/terminal-text.ts';
import { overallOutcome } from '../../hub/verdict/verdict.ts';
import { Refusal } from '../../shared/refusal.ts';
import { listOf } from '../../shared/text.ts';
import { exitCodeOf } from '../terminal/exit-codes.ts';
import type { DataFlags, ReportFlags } from '../terminal/options.ts';
import { createReporter, outFolder } from '../terminal/reporters.ts';

export async function merge(paths: string[], flags: DataFlags & ReportFlags): Promise<number> {
  const files = new Set((paths.length > 0 ? paths : [outFolder(flags)]).flatMap((path) => shardsAt(resolve(path))));
  const shards: ShardResults[] = [];
  for (const file of files) shards.push(await readShard(file));
  shards.sort((a, b) => a.index - b.index);
  const missing = missingFrom(shards);
  const runs = shards.flatMap((shard) => shard.runs).sort(inOrder);
  let unreported = false;
  const reporter = await createReporter(flags, [], () => (unreported = true));
  // What is missing may have failed.
  const outcome = overallOutcome([...shards, ...missing.map(() => ({ outcome: 'inconclusive' }) as const)]);
  reporter.begin(runs.filter(({ verdict }) => isCounted(verdict)).length);
  for (const run of runs) await reporter.runEnded(run);
  await reporter.end(runs, {
    outcome,
    gaps: [
      ...missing.map((name) => `The results of shard ${name} are missing.`),
      ...shards.flatMap(({ index, total, gaps }) => gaps.map((gap) => `Shard ${index}/${total}: ${gap}`)),
    ],
    durationMs: Math.max(...shards.map(({ durationMs = 0 }) => durationMs)),
  });
  return exitCodeOf(outcome, unreported);
}

function shardsAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile()) return [path];
  const names = stats ? readdirSync(path, { recursive: true, encoding: 'utf8' }) : [];
  const found = names.filter((name) => SHARD_FILE.test(basename(name))).map((name) => join(path, name));
  if (found.length > 0) return found.sort();
  throw new Refusal(
    'no-shards',
    `There is no shard-I-of-N.jsonl at ${shortPath(path)}.`,
    'Each `run --shard I/N` writes one to its report folder. Gather them, and name their folder.',
  );
}

/** Refuses shards that do not belong together. */
function missingFrom(shards: ShardResults[]): string[] {
  const [first] = shards as [ShardResults];
  const both = (...pair: ShardResults[]): string => listOf(pair.map(({ file }) => shortPath(file)));
  for (const shard of shards) {
    const unlike = Object.keys({ ...first.flags, ...shard.flags }).filter(
      (flag) => shard.flags[flag] !== first.flags[flag],
    );
    if (shard.total !== first.total || shard.suite !== first.suite || unlike.length > 0)
      throw new Refusal(
        'mixed-shards',
        `${both(first, shard)} are not parts of one suite${unlike.length > 0 ? `: they differ in ${listOf(unlike)}` : ''}.`,
        'Run every shard on the same journeys, with the same flags, and remove the files of earlier runs.',
      );
    const twin = shards.find(({ index }) => index === shard.index) as ShardResults;
    if (twin !== shard)
      throw new Refusal(
        'duplicate-shard',
        `${both(twin, shard)} are both shard ${shard.index}/${shard.total}.`,
        'Keep the one that should count.',
      );
  }
  return Array.from({ length: first.total }, (_, at) => at + 1)
    .filter((index) => !shards.some((shard) => shard.index === index))
    .map((index) => `${index}/${first.total}`);
}

const { compare } = new Intl.Collator('en', { numeric: true });

function inOrder({ verdict: a }: FinishedRun, { verdict: b }: FinishedRun): number {
  return Number(!a.setup) - Number(!b.setup) || compare(a.file ?? '', b.file ?? '') || compare(a.journey, b.journey);
}
