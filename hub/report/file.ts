import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Verdict } from '../verdict/verdict.ts';
import type { Reporter } from './reporter.ts';

/** A reporter that writes one file from all the verdicts. */
export function fileReporter(file: string, render: (verdicts: Verdict[]) => string): Reporter {
  return {
    async end(runs) {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, render(runs.map(({ verdict }) => verdict)));
    },
  };
}
