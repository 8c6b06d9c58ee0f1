/** The result of `resilience`: hand-offs by faults, the figures, and what needs a look. */
import type { VNode } from 'preact';
import { formatRate } from '../../../shared/statistics.ts';
import { answerText } from '../../log/raced.ts';
import type { TrialOutcome } from '../../resilience/classify.ts';
import type { Race } from '../../resilience/races/judge.ts';
import type { Resilience } from '../../resilience/report.ts';
import { cellText, figuresOf, handOffName, LEGEND, trialName, troublesOf } from '../../resilience/words.ts';
import { Code, Pairs, Section, Table, Tag } from './parts.tsx';
import { linkWith } from './route.ts';
import { Rows } from './run/rows.tsx';
import './resilience.css';

const TONES: Record<TrialOutcome, string> = {
  unsafe: 'failed',
  unnoticed: 'inconclusive',
  inconclusive: 'skipped',
  'not-fired': 'skipped',
  'stopped-safely': 'running',
  recovered: 'passed',
};

export function ResilienceView({ report }: { report: Resilience }): VNode {
  const { journey, outcome, summary, faults, matrix } = report;
  return (
    <Section title={`Resilience of ${journey}`}>
      <div class="resilience">
        <p class={`notice ${outcome}`}>{summary}</p>
        <Pairs of={Object.fromEntries(figuresOf(report))} />
        <div class="card">
          <Table label="Hand-offs by faults" heads={['Hand-off', ...faults]}>
            {matrix.map((row) => (
              <tr>
                <td>
                  <code>{handOffName(row)}</code>
                </td>
                {faults.map((fault) => {
                  const cell = row.cells[fault];
                  if (!cell) return <td>{cellText(cell)}</td>;
                  return (
                    <td>
                      <a
                        href={linkWith({ run: cell.runId })}
                        title={`Open the trial of ${fault} on ${handOffName(row)}`}
                      >
                        <Tag tone={TONES[cell.outcome]}>{cellText(cell)}</Tag>
                      </a>
                    </td>
                  );
                })}
              </tr>
            ))}
          </Table>
        </div>
        <p class="quiet">A cell opens its trial. {LEGEND}</p>
        {troublesOf(report).map((trial) => (
          <article class="card padded">
            <h3 class="line">
              <Tag tone={TONES[trial.outcome]}>{trial.outcome}</Tag>
              {trial.fault} on {trialName(trial)}
            </h3>
            <p>
              {trial.message} <a href={linkWith({ run: trial.runId })}>See the run</a>
            </p>
            <Pairs
              of={{
                Kind: trial.kind,
                'How often': trial.cell.rate.of > 1 && formatRate(trial.cell.rate),
                'To catch it': trial.fix,
              }}
            />
            {trial.race && <RaceView race={trial.race} step={trial.step} />}
            <Code title="Repeat it" value={trial.command} />
          </article>
        ))}
      </div>
    </Section>
  );
}

function RaceView({ race, step }: { race: Race; step: string }): VNode {
  const { calls, rows, serialRows, serialRuns, pin } = race;
  // Its link to a step leads nowhere outside a run.
  const footprint = (own: Race['rows']): { rows: Race['rows'] } => ({
    rows: own.map((row) => ({ ...row, lateIn: undefined })),
  });
  return (
    <>
      <ul class="calls" aria-label="The two calls">
        {calls.map((one) => (
          <li>
            <code>{one.call}</code> <Tag>{answerText(one)}</Tag> <span class="quiet">from {one.from}</span>
          </li>
        ))}
      </ul>
      {rows.length + serialRows.length > 0 && (
        <div class="sides">
          <div>
            <h4>In the race</h4>
            <Rows footprint={footprint(rows)} />
          </div>
          <div>
            <h4>
              <a href={linkWith({ run: serialRuns[0] })}>One after the other</a>
            </h4>
            <Rows footprint={footprint(serialRows)} />
          </div>
        </div>
      )}
      <Code title={`Pin it, on the step ${step}`} value={pin} />
    </>
  );
}
