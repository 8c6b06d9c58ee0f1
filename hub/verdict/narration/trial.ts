/** A run that `resilience` made may pass and still be unsafe, so its verdict says what it was. */
import { Raced, type RacedCall } from '../../log/raced.ts';
import type { RunLog } from '../../log/run-log.ts';

export interface TrialPart {
  role: 'control' | 'in turn' | 'trial' | 'rival';
  message: string;
  /** Where two calls were made to meet. */
  calls?: [RacedCall, RacedCall];
}

export function partInTrials(runLog: RunLog): TrialPart | undefined {
  const { trial, rival } = runLog.header;
  if (!trial) return undefined;
  if (!trial.fault) return { role: 'control', message: 'A control run of `resilience`, with no fault.' };
  const fault = `the fault ${trial.fault.kind} on the step ${trial.step}`;
  if (trial.isRival) return { role: 'rival', message: `The rival of the run ${rival}, for ${fault}.` };
  const calls = Raced.in(runLog)?.calls;
  if (trial.inTurn)
    return { role: 'in turn', message: `The two calls of ${fault}, made one after the other for comparison.`, calls };
  const message = `A trial of ${fault}. Its outcome is that of the journey's own checks; \`resilience\` judges whether it was safe.`;
  return { role: 'trial', message, calls };
}
