/** The resilience matrix in the terminal. */
import type { RowChange } from '../../shared/footprint.ts';
import { formatRate } from '../../shared/statistics.ts';
import { plain, truncate } from '../../shared/text.ts';
import { isTime } from '../baseline/upkeep.ts';
import { racedCallText } from '../log/raced.ts';
import type { TrialOutcome } from '../resilience/classify.ts';
import type { Race } from '../resilience/races/judge.ts';
import type { Resilience, Trial } from '../resilience/report.ts';
import { cellText, figuresOf, handOffName, LEGEND, trialName, troublesOf } from '../resilience/words.ts';
import { describeRow } from './row-text.ts';
import type { Colors } from './terminal-text.ts';

const COLOR_OF = {
  unsafe: 'red',
  unnoticed: 'yellow',
  inconclusive: 'magenta',
  'not-fired': 'dim',
  'stopped-safely': 'cyan',
  recovered: 'green',
} as const satisfies Record<TrialOutcome, keyof Colors>;

export function trialLine(trial: Trial, colors: Colors): string {
  const { outcome, fault } = trial;
  return `${colors[COLOR_OF[outcome]](outcome.replace('-', ' ').padEnd(14))} ${fault.padEnd(13)} ${plain(trialName(trial))}`;
}

export function resilienceText(report: Resilience, colors: Colors): string {
  const troubles = troublesOf(report).flatMap((trial) => [
    trialLine(trial, colors),
    `  ${plain([trial.kind, trial.message].filter(Boolean).join(': '))}`,
    ...(trial.cell.rate.of > 1 ? [`  How often: ${formatRate(trial.cell.rate)}`] : []),
    ...(trial.race ? raceLines(trial.race, trial.step) : []),
    ...(trial.fix === undefined ? [] : [`  To catch it: ${plain(trial.fix)}`]),
    colors.dim(`  Repeat:   ${plain(trial.command)}`),
    colors.dim(`  Evidence: throughline show ${trial.runId}`),
    '',
  ]);
  const figures = figuresOf(report).map(([name, value]) => `${name.padEnd(18)} ${value}`);
  const verdict = `${colors.bold(report.outcome.toUpperCase())}  ${plain(report.journey)}: ${plain(report.summary)}`;
  const body =
    report.trials.length > 0
      ? [...matrixLines(report, colors), colors.dim(LEGEND), '', ...troubles, ...figures, '']
      : [];
  return ['', ...body, verdict, ''].join('\n');
}

const ROWS_SHOWN = 4;

/** They would take up the line, and show nothing of the race. */
function withoutTimes(row: RowChange): RowChange {
  const isTold = (column: string): boolean => !isTime(row.after?.[column]);
  const after = row.after && Object.fromEntries(Object.entries(row.after).filter(([column]) => isTold(column)));
  return { ...row, after, columns: row.columns?.filter(isTold) };
}

function raceLines({ calls, rows, serialRows, pin }: Race, step: string): string[] {
  const under = (label: string, lines: string[]): string[] =>
    lines.map((line, at) => `  ${(at === 0 ? `${label}:` : '').padEnd(9)} ${plain(line)}`);
  const some = (all: RowChange[]): string[] => [
    ...all.slice(0, ROWS_SHOWN).map((row) => truncate(describeRow(withoutTimes(row)), 200)),
    ...(all.length > ROWS_SHOWN ? ['…'] : []),
  ];
  return [
    ...under('Calls', calls.map(racedCallText)),
    ...under('Rows', some(rows)),
    ...under('In turn', some(serialRows)),
    ...under('Pin it', [`on the step ${step}`, ...pin.split('\n')]),
  ];
}

/** Rows are numbered, and named below, so that the columns fit a terminal. */
function matrixLines({ faults, matrix }: Resilience, colors: Colors): string[] {
  const columns = faults.map((fault) => {
    const head = fault === 'simultaneous' ? ['simul-', 'taneous'] : fault.split('-');
    const texts = [...head, ...matrix.map(({ cells }) => cellText(cells[fault]))];
    return { fault, head, width: Math.max(...texts.map(({ length }) => length)) };
  });
  const margin = String(matrix.length).length;
  const line = (label: string, cells: string[]): string => [label.padStart(margin), ...cells].join('  ').trimEnd();
  return [
    ...[0, 1].map((part) =>
      colors.bold(
        line(
          '',
          columns.map(({ head, width }) => (head[part] ?? '').padEnd(width)),
        ),
      ),
    ),
    ...matrix.map(({ cells }, index) =>
      line(
        String(index + 1),
        columns.map(({ fault, width }) =>
          colors[COLOR_OF[cells[fault]?.outcome ?? 'not-fired']](cellText(cells[fault]).padEnd(width)),
        ),
      ),
    ),
    '',
    ...matrix.map((row, index) => line(String(index + 1), [plain(handOffName(row))])),
    '',
  ];
}
