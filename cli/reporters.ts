import { join } from 'node:path';
import type { Problem } from '../hub/journey/problem.ts';
import { combineReporters, type Reporter } from '../hub/report/reporter.ts';
import { colorsFor } from '../hub/report/terminal-text.ts';
import { messageOf } from '../shared/text.ts';
import type { DataFlags, ReporterName, ReportFlags } from './options.ts';
import { reserveStdout } from './process.ts';

type Flags = ReportFlags & DataFlags;

const MAKERS: Record<ReporterName, (flags: Flags) => Promise<Reporter>> = {
  list: async ({ data, reporter }) =>
    (await import('../hub/report/list.ts')).listReporter({
      out: reporter?.includes('json') ? process.stderr : process.stdout,
      artifacts: join(data, 'artifacts'),
    }),
  json: async () => (await import('../hub/report/json.ts')).jsonReporter((text) => reserveStdout().write(text)),
};

/** The terminal is told unless `json` is asked for, which has standard output to itself. */
export async function createReporter(flags: Flags): Promise<Required<Reporter>> {
  const asked = flags.reporter ?? [];
  if (asked.includes('json')) reserveStdout();
  const names = new Set<ReporterName>(asked.includes('json') ? asked : ['list', ...asked]);
  const reporters = await Promise.all([...names].map((name) => MAKERS[name](flags)));
  return combineReporters(reporters, (error) => console.error(`A reporter failed: ${messageOf(error)}`));
}

export async function printProblems(problems: Problem[], out: NodeJS.WriteStream): Promise<void> {
  if (problems.length === 0) return;
  const { formatProblem } = await import('../hub/report/problems.ts');
  out.write(`${problems.map((problem) => formatProblem(problem, colorsFor(out))).join('\n')}\n`);
}
