/**
 * One shard's results, as a file for `merge`: a line of JSON for the shard, then one for each run. A run's evidence is
 * packed within its line, and read only when a report asks for it.
 */
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod';
import type { LoggedEvent } from '../../shared/events.ts';
import { Refusal } from '../../shared/refusal.ts';
import { tried } from '../../shared/tried.ts';
import { type FinishedRun, wholeVerdict } from '../engine/finished-run.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { artifactsIn, isPicture } from './page-data.ts';
import type { SuiteResult } from './suite-result.ts';

export const SHARD_FILE = /^shard-\d+-of-\d+\.jsonl$/;

const headSchema = z.object({
  shardFormat: z.literal(1),
  index: z.int(),
  total: z.int(),
  /** The same for the shards of one suite. */
  suite: z.string(),
  /** By flag: what it was given, for those that bear on a result without changing which runs there are. */
  flags: z.record(z.string(), z.string()).default({}),
  lines: z.int(),
  outcome: z.enum(['passed', 'failed', 'inconclusive', 'cancelled']),
  gaps: z.array(z.string()),
  durationMs: z.number().optional(),
});

export type ShardName = Pick<z.output<typeof headSchema>, 'index' | 'total' | 'suite' | 'flags'>;

export interface ShardResults extends ShardName, SuiteResult {
  file: string;
  runs: FinishedRun[];
}

interface Line {
  verdict: Verdict;
  evidence: string;
}

interface Evidence {
  verdict: Verdict;
  log: LoggedEvent[];
  pictures: Record<string, string>;
}

export function shardFileName({ index, total }: ShardName): string {
  return `shard-${index}-of-${total}.jsonl`;
}

export async function writeShard(
  file: string,
  shard: ShardName,
  runs: FinishedRun[],
  result: SuiteResult,
): Promise<void> {
  // A run that was retried comes just before the one that took its place.
  const all = runs.flatMap((run) => [...(run.earlier ?? []), run]);
  async function* lines(): AsyncGenerator<string> {
    yield `${JSON.stringify({ shardFormat: 1, ...shard, lines: all.length, ...result })}\n`;
    for (const run of all) yield `${JSON.stringify(await lineOf(run))}\n`;
  }
  await mkdir(dirname(file), { recursive: true });
  await pipeline(lines(), createWriteStream(file));
}

async function lineOf(run: FinishedRun): Promise<Line> {
  const log = await run.readLog();
  const pictures: Evidence['pictures'] = {};
  for (const { id } of artifactsIn(log).filter(({ mediaType }) => isPicture(mediaType))) {
    const bytes = await run.readArtifact(id);
    if (bytes) pictures[id] = bytes.toString('base64');
  }
  const evidence: Evidence = { verdict: withFiles(await wholeVerdict(run), portable), log, pictures };
  return { verdict: withFiles(run.verdict, portable), evidence: gzipSync(JSON.stringify(evidence)).toString('base64') };
}

export async function readShard(file: string): Promise<ShardResults> {
  let head: z.output<typeof headSchema> | undefined;
  let [start, count] = [0, 0];
  const runs: FinishedRun[] = [];
  for await (const line of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
    const { value } = tried(() => JSON.parse(line) as Partial<Line> | null);
    const end = start + Buffer.byteLength(line);
    if (!head) head = headSchema.safeParse(value).data;
    else if (value?.verdict && value.evidence) {
      const verdict = withFiles(value.verdict, resolve);
      const earlier = runs.splice(runs.length - (verdict.retried?.length ?? 0));
      runs.push({ ...runAt(file, start, end), verdict, earlier });
      count++;
    }
    if (!head) break;
    start = end + 1;
  }
  if (!head)
    throw new Refusal(
      'bad-shard',
      `${file} is not the results of a shard, as this release writes them.`,
      'Give the shard-I-of-N.jsonl that `run --shard` wrote to its report folder.',
    );
  if (count !== head.lines)
    throw new Refusal('bad-shard', `${file} holds ${count} of its ${head.lines} runs.`, 'Copy it again, whole.');
  return { ...head, file, runs };
}

/** A report asks for one run's verdict, log and pictures in a row, so the last one stays unpacked. */
let unpacked: { key: string; evidence: Promise<Evidence> } | undefined;

function runAt(file: string, start: number, end: number): Omit<FinishedRun, 'verdict'> {
  const read = async (): Promise<Evidence> => {
    const { evidence } = JSON.parse(await text(createReadStream(file, { start, end }))) as Line;
    return JSON.parse(gunzipSync(Buffer.from(evidence, 'base64')).toString()) as Evidence;
  };
  const evidence = (): Promise<Evidence> => {
    const key = `${start} ${file}`;
    if (unpacked?.key !== key) unpacked = { key, evidence: read() };
    return unpacked.evidence;
  };
  return {
    readVerdict: async () => withFiles((await evidence()).verdict, resolve),
    readLog: async () => (await evidence()).log,
    async readArtifact(id) {
      const picture = (await evidence()).pictures[id];
      return picture === undefined ? undefined : Buffer.from(picture, 'base64');
    },
  };
}

/** The machine that merges has the project in another place. */
function portable(file: string): string {
  const short = relative(process.cwd(), file);
  return isAbsolute(short) ? file : short.replaceAll(sep, '/');
}

function withFiles(verdict: Verdict, moved: (file: string) => string): Verdict {
  const placed = <Item extends Pick<Verdict['facts'][number], 'place'>>(item: Item): Item =>
    item.place ? { ...item, place: { ...item.place, file: moved(item.place.file) } } : item;
  const { file, steps, facts, findings } = verdict;
  return {
    ...verdict,
    file: file && moved(file),
    steps: steps.map(placed),
    facts: facts.map(placed),
    findings: findings.map(placed),
  };
}
