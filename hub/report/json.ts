import { stringifyJson } from '../../shared/json.ts';
import type { Problem } from '../journey/problem.ts';
import { overallOutcome } from '../verdict/verdict.ts';
import type { Reporter } from './reporter.ts';

const REPORT_FORMAT = 1;

export function jsonReporter(write: (text: string) => void): Reporter {
  return {
    end(finished) {
      const runs = finished.map(({ verdict }) => verdict);
      write(`${stringifyJson({ format: REPORT_FORMAT, outcome: overallOutcome(runs), runs }, '  ')}\n`);
    },
  };
}

/** What stands in for the verdict when nothing ran. */
export function invalidReport(found: Problem[]): string {
  const problems = found.map(({ text: _text, ...problem }) => problem);
  return `${stringifyJson({ format: REPORT_FORMAT, outcome: 'invalid', runs: [], problems }, '  ')}\n`;
}
