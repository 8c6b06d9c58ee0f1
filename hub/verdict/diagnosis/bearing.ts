/** What a departure has to do with a failed check. */
import { isAnswerKey } from '../../../shared/call-bodies.ts';
import { startsWith } from '../../../shared/json.ts';
import { watchedIn } from '../../baseline/baseline.ts';
import type { Departure } from '../../baseline/departure.ts';
import type { Value } from '../../log/graph.ts';
import { sqlOf, tablesIn } from '../../log/mismatches.ts';
import { errorOf, failedChecks, type StepLog } from '../../log/run-log.ts';
import { isUnprompted } from '../../log/unprompted.ts';
import { canonical } from '../../log/values.ts';
import { holds } from './contradictions/hand-offs.ts';
import type { FailedRun } from './failed-run.ts';
import type { Clue, Hypothesis } from './hypothesis.ts';
import { bearingOfMessage, mayHaveMisled } from './messages.ts';
import { type Bearing, bearingOnPage, didItsJob, isOfTheBusiness } from './page.ts';
import { isTied } from './ties.ts';

export interface Complaint {
  symptom: Hypothesis;
  clues: Clue[];
  noticed: StepLog;
}

export function bearingOf(departure: Departure, { symptom, clues, noticed }: Complaint, failedRun: FailedRun): Bearing {
  const { step, about, table, sort, aspect, stage, path = [], by, call } = departure;
  if (aspect === 'before') return undefined;
  const isSame = (isOpen(symptom) || step === noticed) && isTied(departure, clues);
  if (isSame && !(stage === 'sent' && sort === 'differs' && !call?.writes && step !== noticed)) return 'direct';
  if (about === 'message') return bearingOfMessage(departure, symptom, clues, noticed, failedRun.graph);
  if (by === 'sample' && sort === 'differs' && (aspect === 'field' || aspect === 'by') && departure.now !== undefined)
    return undefined;
  if (by === 'run' && about === 'row' && sort === 'differs') return undefined;
  if (about === 'row' && table !== undefined) {
    const wrote =
      step === noticed &&
      failedChecks(step).some(
        (check) => check.from === 'wrote' && check.path.some((key) => String(key).endsWith(table)),
      );
    const query = sqlOf(noticed).toLowerCase();
    const isQueried =
      tablesIn(query).includes(table.toLowerCase()) &&
      (sort !== 'differs' || query.includes(String(path[0]).toLowerCase()));
    return wrote || (isQueried && !departure.restless) ? 'direct' : undefined;
  }
  if (step !== noticed || symptom.clues) return undefined;
  if (failedRun.graph.nodesOf(step, 'screen').length + failedRun.graph.nodesOf(step, 'action').length > 0) {
    const isOfPage = errorOf(step) !== undefined || failedChecks(step).some(({ from }) => from === 'calls');
    return isOfPage || (aspect === 'status' && call?.writes) ? bearingOnPage(departure, step, failedRun) : undefined;
  }
  if (about === 'error') return 'loose';
  if (about !== 'call' || call?.call.by !== 'step' || sort !== 'differs') return undefined;
  if (aspect === 'status' || aspect === 'redirect' || aspect === 'type') return 'direct';
  const isChecked = clues.some(
    (clue) =>
      isAnswerKey(clue.path[0]) && (startsWith(clue.path.slice(1), path) || startsWith(path, clue.path.slice(1))),
  );
  return (stage === 'answered' && aspect !== 'sets' && isChecked) || (stage === 'sent' && aspect === 'field')
    ? 'direct'
    : undefined;
}

/** Nothing in it says why it is so: a read that gave something else, a refusal, or a guess. */
export function isOpenEnded(departure: Departure): boolean {
  const { stage, source, aspect, call, about, node, by, now, sort } = departure;
  if (about === 'error' || about === 'message') return false;
  if (stage === 'stored')
    return by === 'run' && node === undefined && sort !== 'differs' && departure.count === undefined;
  if (stage === 'sent') return false;
  if (aspect === 'status' && call)
    return now !== 'late' && !call.call.failure && (call.call.status ?? 0) < 500 && call.call.status !== 429;
  if (stage === 'shown') return true;
  return aspect !== 'type' && (source === undefined || (now ?? '') === '' || aspect === 'length');
}

/** It changed what the system holds, which any later step may depend on. */
export function mayHaveSpoiled(departure: Departure, { symptom, noticed }: Complaint, failedRun: FailedRun): boolean {
  const { about, sort, aspect, by, restless, call, usualNode, usualCount, step, stage, node } = departure;
  const wantsFewer = symptom.kind === 'duplicate-effect';
  if (about === 'message') return mayHaveMisled(departure, symptom);
  if (about === 'row') {
    if (restless || aspect === 'before' || (by === 'sample' && sort === 'differs' && departure.now !== undefined))
      return false;
    if (isNewKindOfRow(departure)) return node?.kind === 'row' && wantsFewer;
    if (by !== 'run') return true;
    if (departure.unsteady) return false;
    if (sort === 'extra') return wantsFewer;
    if (sort === 'missing') return !wantsFewer;
    // A value may be taken apart to be stored.
    const held = node?.kind === 'row' ? node.row.after?.[String(departure.path?.[0])] : departure.now;
    return typeof held !== 'string' || held === '' || !holds(canonical(departure.usual ?? null), held);
  }
  if (node?.kind === 'error')
    return node.seen.kind === 'server-log' && step !== noticed && step.effect !== 'read' && by === 'run' && !wantsFewer;
  if (about !== 'call' || (step === noticed && call?.call.by === 'step')) return false;
  if (sort === 'missing') return usualNode?.writes === true && !usualNode.incidental && !wantsFewer;
  if (
    !call?.writes ||
    call.action?.action.action === 'goto' ||
    (by === 'run' && step !== noticed && isUnprompted(call, failedRun.graph)) ||
    !(usualNode !== undefined || isOfTheBusiness(call, failedRun) || (call.ours && !didItsJob(call, failedRun.graph)))
  )
    return false;
  if (sort === 'extra') return Boolean(usualCount) && (wantsFewer || symptom.kind === 'value-mismatch' || by !== 'run');
  if (aspect === 'status' || aspect === 'type' || aspect === 'redirect')
    return !wantsFewer && (step !== noticed || by !== 'run');
  return (
    stage === 'sent' &&
    aspect === 'field' &&
    by !== 'sample' &&
    (by !== 'run' || departure.now !== undefined || watchedIn(step) !== 'none')
  );
}

/** Even a value that shows how it was changed does not show where. */
export function isOpen({ symptom, kind }: Hypothesis): boolean {
  return symptom === true || kind === 'value-mismatch';
}

/** A row in a table of its own, such as a new audit trail, changes nothing that was there. */
export function isNewKindOfRow({ about, sort, usualCount, change }: Departure): boolean {
  return about === 'row' && sort === 'extra' && !usualCount && change === 'inserted';
}

/** The right value is in a row, and yet this could be why a read did not come upon it. */
export function mayHaveHidden(departure: Departure, source: Value | undefined): boolean {
  const { node, path = [], sort, by, restless } = departure;
  if (node?.kind !== 'row' || source?.node.kind !== 'row' || sort !== 'differs' || by !== 'baseline' || restless)
    return false;
  const { table } = source.node.row;
  const link = node.links.find(({ column }) => column === path[0]);
  return node === source.node || (link !== undefined && (link.to === table || node.row.table === table));
}
