/** From a failure to the earliest departure that it depends on. */
import { textOf } from '../../../shared/json.ts';
import type { Departure } from '../../baseline/departure.ts';
import { failedChecks, type StepLog } from '../../log/run-log.ts';
import {
  bearingOf,
  type Complaint,
  isNewKindOfRow,
  isOpen,
  isOpenEnded,
  mayHaveHidden,
  mayHaveSpoiled,
} from './bearing.ts';
import { cluesOf } from './clues.ts';
import { leftOutOfSum, takenAway, whoLeftThem } from './contradictions/records.ts';
import { repeatedFor, whoSentThem } from './contradictions/messages.ts';
import { behindRead } from './contradictions/misattached.ts';
import { whereItChanged } from './contradictions/values.ts';
import { departuresIn } from './departures.ts';
import type { FailedRun } from './failed-run.ts';
import type { Clue, Hypothesis, Trace } from './hypothesis.ts';
import { withAllThatLeadsTo } from './leads-to.ts';
import { type Bearing, saidAfterAction } from './page.ts';
import { ranked, rootOf } from './root.ts';
import { isNamedIn, mayBeDrift } from './ties.ts';

/** Each is set against each, so this limit keeps the time in proportion to the log. */
const MOST_DEPARTURES = 300;

export function trace(symptom: Hypothesis, noticed: StepLog, failedRun: FailedRun): Trace | undefined {
  const { graph, comparison } = failedRun;
  const clues = symptom.clues ?? cluesOf(noticed, graph);
  const end = graph.endOf(noticed);
  const all = departuresIn(failedRun).filter(({ order }) => order < end);
  const departures =
    all.length > MOST_DEPARTURES ? [...all.slice(0, MOST_DEPARTURES / 2), ...all.slice(-MOST_DEPARTURES / 2)] : all;
  const bearings = departures.map((one) => bearingOf(one, { symptom, clues, noticed }, failedRun));
  const bearing = (wanted: Bearing): Departure[] => departures.filter((_, at) => bearings[at] === wanted);
  const followed = (isOpen(symptom) ? contradictionsFor(symptom, clues, noticed, failedRun) : []).map((one) =>
    behindRead(one, graph),
  );
  const isSeen = bearing('direct').some(({ by, source }) => by === 'run' && source !== undefined);
  const contradictions = followed
    .filter(
      // Where a wrong value was last seen gives way to where the right one is seen to be lost.
      (one) => !isSeen || one.stage !== 'stored' || one.source !== undefined,
    )
    .filter(
      // What passing runs have too is not the cause, however odd it looks.
      (one) =>
        !comparison?.usualStep(one.step) ||
        one.stage === 'shown' ||
        (one.stage === 'answered' && !one.node) ||
        isUnsettled(one, failedRun),
    );

  const direct = withAllThatLeadsTo([...bearing('direct'), ...contradictions], departures, graph);
  let root = rootOf(direct, clues);
  let reached = direct;
  // A value that was last seen in a row, and a later write that did nothing: that write was to change it.
  const idle = departures.findLast((one) => one.by === 'run' && one.unsteady && one.sort === 'missing');
  if (idle && root?.by === 'run' && root.stage === 'stored' && !root.source && root.order < idle.order) root = idle;
  const earlier = departures.filter(({ order }) => order < (root?.order ?? end));
  const upstream =
    symptom.symptom && (!root || isOpenEnded(root))
      ? likeliestUpstream(earlier, { symptom, clues, noticed }, failedRun, root)
      : earlier.filter((one) => root?.stage !== 'stored' && mayHaveHidden(one, root?.source));
  if (upstream.length > 0) root = rootOf((reached = withAllThatLeadsTo(upstream, departures, graph)), clues);
  if (!root) root = rootOf((reached = withAllThatLeadsTo(likeliest(bearing('loose')), departures, graph)), clues);
  if (!root) return undefined;
  const others = [...new Set([...reached, ...direct])].filter((one) => one !== root);
  const along = ranked(others, clues).sort((a, b) => a.order - b.order);
  return { root, along, symptom, clues, loose: !direct.includes(root) };
}

/** No value leads further back, so it is whatever changed the system's state: the more the check has to do with it, the better. */
function likeliestUpstream(
  earlier: Departure[],
  complaint: Complaint,
  failedRun: FailedRun,
  found?: Departure,
): Departure[] {
  const { symptom, clues, noticed } = complaint;
  const spoiling = earlier.filter((one) => mayHaveSpoiled(one, complaint, failedRun));
  // A suspicion does not displace a refusal's own words, or a write that is seen to have left nothing.
  const isOfReading =
    symptom.kind !== 'rejected' &&
    found?.stage !== 'stored' &&
    found?.aspect !== 'status' &&
    saidAfterAction(noticed, failedRun) === undefined;
  const suspected = isOfReading ? earlier.filter((one) => one.by === 'run' && one.unsteady) : [];
  const added = earlier.filter(
    (one) => isNewKindOfRow(one) && one.by === 'baseline' && !one.restless && one.step !== noticed,
  );
  const choices = [
    [...spoiling, ...suspected].filter((one) => isNamedIn(one, clues)),
    spoiling.filter((one) => !one.unsteady && !mayBeDrift(one)),
    spoiling,
    added.filter(({ step }) => step.actor === noticed.actor),
    added,
    suspected,
  ];
  return choices.find(({ length }) => length > 0) ?? [];
}

/** A call that failed comes before an error; and of errors, the last is nearest to what the page then lacked. */
function likeliest(loose: Departure[]): Departure[] {
  const isThrown = ({ node }: Departure): boolean => node?.kind === 'error' && node.seen.kind === 'page-error';
  const one =
    loose.find(({ aspect }) => aspect === 'status' || aspect === 'type') ??
    loose.findLast(isThrown) ??
    loose.find(({ about }) => about === 'call') ??
    loose.at(-1);
  return one ? [one] : [];
}

function contradictionsFor(symptom: Hypothesis, clues: Clue[], noticed: StepLog, failedRun: FailedRun): Departure[] {
  if (noticed.receives !== undefined && symptom.count !== undefined)
    return [whoSentThem(symptom, noticed, failedRun) ?? []].flat();
  const repeated = symptom.kind === 'duplicate-effect' && repeatedFor(noticed, failedRun);
  if (repeated) return [repeated];
  // Where a record is missing, only footprints can show that it was one of its values that went wrong.
  const values = clues
    .filter(({ path }) => path.join() !== 'status')
    .flatMap((clue) => whereItChanged(clue, noticed, failedRun) ?? [])
    .filter(({ step }) => symptom.count === undefined || step.footprints.length > 0)
    // An answer that is a refusal lacks every value.
    .filter(({ stage }) => stage !== 'answered' || (symptom.call?.status ?? 0) < 400)
    .filter(({ about }) => about === 'row' || !failedChecks(noticed).some(({ from }) => from === 'wrote'));
  const isOfRecords = symptom.kind === 'missing-effect' || symptom.kind === 'duplicate-effect';
  if (!isOfRecords && values.length === 0) {
    const uncounted = leftOutOfSum(clues, noticed, failedRun);
    if (uncounted) return [uncounted];
  }
  if (!isOfRecords && (values.length === 0 || values[0]?.stage === 'answered' || values[0]?.stage === 'shown')) {
    const stray = takenAway(clues, noticed, failedRun);
    if (stray) return [stray];
  }
  const records =
    isOfRecords &&
    !failedChecks(noticed).some(({ from }) => from === 'calls' || from === 'wrote') &&
    whoLeftThem(symptom, clues, noticed, failedRun);
  if (!records) return values.slice(0, 3);
  const removed = records.stage !== 'stored' && takenAway(clues, noticed, failedRun);
  if (removed) return [removed];
  const isGuess = records.node === undefined && records.source === undefined;
  return isGuess && values.length > 0
    ? values.slice(0, 3)
    : [
        records,
        ...values
          .filter(({ stage }) => stage !== 'answered' && stage !== 'shown' && symptom.kind === 'missing-effect')
          .slice(0, 2),
      ];
}

/** The value differs from one passing run to the next, so they cannot vouch for it. */
function isUnsettled({ node, path, stage }: Departure, { comparison }: FailedRun): boolean {
  const value = node?.values.find(
    (one) => one.aspect === 'field' && one.stage === stage && textOf([...one.path]) === textOf([...(path ?? [])]),
  );
  const norm = value && comparison?.normOf(value);
  return (
    norm !== undefined &&
    (norm.constant ?? norm.relative ?? norm.same) === undefined &&
    !node?.values.some(
      (one) => one.aspect === 'by' && one.place === value?.place && comparison?.normOf(one)?.constant !== undefined,
    )
  );
}
