/** A whole process tree's wall time, CPU and peak memory. It reads /proc, so it needs Linux. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { quantile } from '../../shared/statistics.ts';

export interface Cost {
  wallMs: number;
  cpuMs: number;
  /** The resident memory of all its processes together, in which shared pages count more than once. */
  memoryMb: number;
}

export interface Command {
  /** For Node. */
  args: string[];
  cwd: string;
  env?: Record<string, string | undefined>;
}

const SAMPLE_MS = 200;
const TICK_MS = 10;
const PAGE_BYTES = 4096;

/** The whole machine's, since a browser's helpers come and go between samples. Nothing else should be running. */
function busyMs(): number {
  const [user = 0, nice = 0, system = 0] = (/^cpu +(.*)/.exec(readFileSync('/proc/stat', 'utf8'))?.[1] ?? '')
    .split(' ')
    .map(Number);
  const own = process.cpuUsage();
  return (user + nice + system) * TICK_MS - (own.user + own.system) / 1000;
}

function residentBytes(pid: string): number {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    const own = Number(readFileSync(`/proc/${pid}/statm`, 'utf8').split(' ')[1]) * PAGE_BYTES;
    return children.reduce((sum, child) => sum + residentBytes(child), own);
  } catch {
    return 0;
  }
}

/** Throws if the command fails: a quick failure is no result. */
export async function measure({ args, cwd, env }: Command): Promise<Cost> {
  const [started, busy] = [performance.now(), busyMs()];
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += String(chunk)));
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, residentBytes(String(child.pid)))), SAMPLE_MS);
  const [code] = (await once(child, 'close')) as [number];
  const wallMs = performance.now() - started;
  clearInterval(timer);
  if (code !== 0) throw new Error(`node ${args.join(' ')} failed:\n${output}`);
  return { wallMs, cpuMs: busyMs() - busy, memoryMb: peak / 1e6 };
}

/** The median cost of each, taken turn about after a round that only warms caches. */
export async function race<Name extends string>(
  rounds: number,
  commands: Record<Name, Command>,
): Promise<Record<Name, Cost>> {
  const costs = Object.entries<Command>(commands).map(([name, command]) => ({ name, command, taken: [] as Cost[] }));
  for (let round = 0; round <= rounds; round++)
    for (const { command, taken } of costs) taken.push(await measure(command));
  const medians = costs.map(({ name, taken }) => {
    const of = (key: keyof Cost): number =>
      quantile(
        taken.slice(1).map((cost) => cost[key]),
        0.5,
      );
    return [name, { wallMs: of('wallMs'), cpuMs: of('cpuMs'), memoryMb: of('memoryMb') }];
  });
  return Object.fromEntries(medians) as Record<Name, Cost>;
}
