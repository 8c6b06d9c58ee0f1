/** Sets a race against the same two calls made one after the other. What those runs show too is no race. */
import { bothAnswers } from '../../../shared/fault.ts';
import type { RowChange } from '../../../shared/footprint.ts';
import { type Baseline, baselineOf } from '../../baseline/baseline.ts';
import { othersOf } from '../../log/footprints.ts';
import { Raced, type RacedCall } from '../../log/raced.ts';
import { complaintOf, type RunLog, type StepLog } from '../../log/run-log.ts';
import { sentence } from '../../verdict/phrases.ts';
import { checkFor, describe, type Judgement, unfinished } from '../classify.ts';
import type { Controls } from '../controls.ts';
import { graphOfResults, Results } from '../results.ts';
import { RaceRows } from './harm.ts';
import { type Found, pinFor } from './pin.ts';

export interface Race {
  calls: [RacedCall, RacedCall];
  /** The rows that show it, and the same table's when the calls were made one after the other. */
  rows: RowChange[];
  serialRows: RowChange[];
  serialRuns: string[];
  /** What to give the step, to make a test of it. */
  pin: string;
}

const ROWS_KEPT = 20;

/** Why a run made in turn is no measure for a race, if it is none. */
export function unfitness(serial: RunLog): string | undefined {
  const raced = Raced.in(serial);
  if (!raced) return whyUnmet(serial);
  const isAccepted = raced.statuses.some((status = 500) => status < 400);
  return isAccepted ? undefined : 'even one after the other, the server refused both calls';
}

function whyUnmet({ header, steps }: RunLog): string {
  const { step: id, fault } = header.trial ?? {};
  const failed = steps.find(({ ended, group }) => !group && ended?.outcome === 'failed');
  if (failed && failed.id !== id && !fault?.with) return `the step ${failed.id} failed without it`;
  if (fault?.with) return 'the other call did not come while one was held, so one may only follow from the other';
  if (fault?.kind === 'rivals') return `the two runs did not both make the call. The rival is the run ${header.rival}`;
  return 'the call was not made';
}

export function judgeRace(trial: RunLog, serialRuns: RunLog[], controls: Controls): Judgement {
  const raced = Raced.in(trial);
  const lost = unfinished(trial);
  if (lost) return lost;
  if (!raced) return { outcome: 'not-fired', message: `The fault never fired: ${whyUnmet(trial)}.`, evidence: [] };
  const serial = serialRuns.flatMap((one) => Raced.in(one) ?? []);
  const logs = serial.map(({ runLog }) => runLog);
  const bothAccepted = wereBothAccepted(raced, serial);
  const plain = controls.runs.map(({ runLog }) => runLog);
  const rows = new RaceRows({ step: raced.step.id, trial, serial: logs, controls: plain, bothAccepted });
  const evidence = [raced.own.call.seq, ...raced.step.footprints.slice(0, 5).map(({ seq }) => seq)];
  const failed = trial.steps.find(
    ({ phase, group, ended }) => phase === 'steps' && !group && ended?.outcome === 'failed',
  );
  const passed = !failed && trial.facts.every(({ fact }) => fact.outcome === 'agreed');
  // A check on a total fails whenever there are two writes, and the second buyer of the last item is always refused.
  const isAsInTurn = failed && logs.some(({ byId }) => byId.get(failed.id)?.ended?.outcome === 'failed');
  const won = bothAccepted ? bothWon(raced, serial) : undefined;
  const judged = (outcome: Judgement['outcome'], harm: Found): Judgement => {
    const { name, words, rows: found, serialRows } = { ...rows.all, ...harm };
    const { pin, fix } = pinFor(raced, harm, { bothWon: won !== undefined, passed, serial });
    const race = {
      calls: raced.calls,
      rows: found.slice(0, ROWS_KEPT),
      serialRows: serialRows.slice(0, ROWS_KEPT),
      serialRuns: logs.map(({ header }) => header.id),
      pin,
    };
    return { outcome, kind: 'race', message: sentence(`${name}: ${words}`), race, fix, evidence };
  };

  const harm = rows.harm() ?? moreRead(raced, logs, controls);
  const shown = harm ?? won ?? (bothAccepted ? failedRead(raced, serial) : undefined);
  if (shown) return judged('unsafe', shown);
  const other = passed && bothAccepted && raced.fault.with ? rows.otherState() : undefined;
  if (other) return judged('unnoticed', { ...other, words: `${other.words}, and the journey still passed` });

  const isSeen = raced.step.footprints.some(({ footprint }) => !footprint.shared && !footprint.unseen?.[0]?.reason);
  // Where others write too, the run's own rows say nothing of those that do not show whose they are, such as stock.
  const isBlind = (!isSeen && rows.all.rows.length === 0) || othersOf(raced.step).some(({ untold }) => untold > 0);
  const unverified = (isBlind && readsAfter(raced).length === 0) || undefined;
  const answers = `The two calls were answered ${bothAnswers(raced.own)}`;
  const finding = unverified ? 'neither a read nor a footprint could tell all that they left' : 'no harm was found';
  const stop = failed ? ` The step ${failed.id} failed${isAsInTurn ? ', as it does one after the other' : ''}.` : '';
  const message = `${answers}, and ${finding}.${stop}`;
  return { outcome: passed || isAsInTurn ? 'recovered' : 'stopped-safely', message, unverified, evidence };
}

/** A call that lost by a lock, a unique key or a deadlock was told so, and owes no effect. */
function wereBothAccepted(raced: Raced, serial: Raced[]): boolean {
  const { fault, statuses, own, passed } = raced;
  if (!passed[0] || statuses.some((status = 500) => status >= 400)) return false;
  if (fault.with) return serial.some((one) => one.statuses.join() === statuses.join());
  // A redirect may lead to the news of a conflict as well, which only the rival's own checks would find.
  const isTold = fault.kind === 'rivals' ? passed[1] === true : (own.status ?? 0) < 300;
  return isTold && own.other?.alike === true;
}

/** Only one can have a seat, whatever the rows say. Both may be told that what they deleted is gone. */
function bothWon({ fault, step, own }: Raced, serial: Raced[]): Found | undefined {
  const refusesSecond = (one: Raced): boolean =>
    one.own.other?.alike === false &&
    one.passed.join() === (one.fault.release === 'first' ? 'true,false' : 'false,true');
  const isWon = fault.kind === 'rivals' && own.call.method !== 'DELETE';
  if (!isWon || serial.length === 0 || !serial.every(refusesSecond)) return undefined;
  return {
    name: 'Both won',
    words: `the step ${step.id} passed in both runs, and one after the other the second is refused`,
  };
}

function readsAfter({ runLog: { steps }, step }: Raced): StepLog[] {
  return steps
    .slice(steps.indexOf(step) + 1)
    .filter(({ group, phase, effect, claim }) => !group && phase === 'steps' && effect === 'read' && !claim)
    .filter(({ ended }) => !ended?.afterSkip && (ended?.outcome === 'passed' || ended?.outcome === 'failed'));
}

function moreRead(raced: Raced, serial: RunLog[], controls: Controls): Found | undefined {
  const inTurn = serial.slice(1).map((one) => baselineOf([one, serial[0] as RunLog].map(graphOfResults)) as Baseline);
  const results = [controls.results, ...inTurn].map((baseline) => new Results(raced.runLog, baseline));
  for (const step of readsAfter(raced)) {
    const [found = [], ...others] = results.map((one) => one.differencesIn(step).filter(({ kind }) => kind === 'more'));
    const more = found.find(({ path }) => others.every((all) => all.some((other) => other.path === path)));
    if (more)
      return {
        name: 'It was done twice',
        words: describe(step, more, 'one after the other it is'),
        fix: checkFor(step, more),
      };
  }
  return undefined;
}

/** The journey's own check, which holds in any order of the two. */
function failedRead(raced: Raced, serial: Raced[]): Found | undefined {
  const won = serial.filter(({ passed }) => passed[0]);
  const holdsInTurn = ({ id }: StepLog): boolean =>
    won.length > 0 && won.every(({ runLog }) => runLog.byId.get(id)?.ended?.outcome === 'passed');
  const step = readsAfter(raced).find((one) => one.ended?.outcome === 'failed' && holdsInTurn(one));
  return step && { name: `Both calls went through, yet the step ${step.id} failed`, words: complaintOf(step) ?? '' };
}
