/** What a reader should know about a run whatever its outcome. */
import type { Finding } from '../../../shared/finding.ts';
import { listOf } from '../../../shared/text.ts';
import { Graph } from '../../log/graph.ts';
import { complaintOf, failedChecks, type RunLog, type StepLog } from '../../log/run-log.ts';
import { Verification } from '../../log/verification.ts';
import { injectionFindings } from './injected.ts';
import { passedSignedOut } from './shared-session.ts';
import { stubFindings } from './stubs.ts';

export function cautions(runLog: RunLog): Finding[] {
  return [
    ...injectionFindings(runLog),
    ...stubFindings(runLog),
    ...passedSignedOut(runLog),
    ...unverifiedWrites(runLog),
    ...runLog.steps.flatMap(stepCautions),
    ...runLog.reviews.flatMap(lostReview),
    ...ownFault(runLog),
  ];
}

function unverifiedWrites(runLog: RunLog): Finding[] {
  const mayWrite = runLog.steps.some(({ effect, claim }) => claim || effect !== 'read');
  // What a setup wrote is confirmed by the runs that start from it.
  if (runLog.ended?.outcome !== 'passed' || !mayWrite || runLog.header.setup) return [];
  const { unverified } = new Verification(new Graph(runLog));
  const [first] = unverified;
  if (!first) return [];
  const ids = unverified.map(({ id }) => id);
  return [
    {
      kind: 'unverified',
      severity: 'warning',
      step: first.id,
      message: `Nothing confirmed what ${listOf(ids, 'and', 5)} wrote.`,
      evidence: unverified.slice(0, 20).flatMap((step) => step.ended?.seq ?? []),
      fix: 'Follow it with a check of a value that it sent or was given, in the database or on a page; or give it `wrote`.',
    },
  ];
}

function stepCautions(step: StepLog): Finding[] {
  const { ended, id } = step;
  const last = step.attempts.at(-1);
  const caution = (kind: string, message: string): Finding[] => [
    { kind, severity: 'warning', step: id, message, evidence: ended ? [ended.seq] : [] },
  ];
  if (step.phase === 'finally' && ended?.skipped === 'reference')
    return caution('cleanup-skipped', `The clean-up step ${id} was skipped. ${ended.error?.message}`);
  if (!last?.conclusion || last.error || !ended) return [];
  const held = failedChecks(step).length === 0;
  if (held === (last.conclusion.outcome === 'passed') || (held && last.checks.length === 0)) return [];
  const message = `The agent concluded that ${id} ${last.conclusion.outcome}, but its expectations ${held ? 'held' : 'did not hold'}: ${complaintOf(step)}`;
  return caution('conflicting-conclusions', message);
}

function lostReview(review: StepLog): Finding[] {
  if (!review.ended || review.ended.outcome === 'passed') return [];
  const message = `The ${review.layer} observer did not review this run. ${complaintOf(review) ?? ''}`.trim();
  return [{ kind: 'not-reviewed', severity: 'warning', message, evidence: [review.ended.seq] }];
}

/** In a run that failed, the cause is about the failure, and would not mention this. */
function ownFault({ stopped, ended }: RunLog): Finding[] {
  if (stopped?.reason !== 'internal' || ended?.outcome !== 'failed') return [];
  const message = `Throughline itself failed, and stopped the run early. ${stopped.message}`;
  return [{ kind: 'internal', severity: 'warning', message, evidence: [stopped.seq] }];
}
