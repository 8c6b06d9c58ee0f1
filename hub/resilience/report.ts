/** The result of `resilience`: every trial, the matrix that they make, and the figures. Each output is a view of it. */
import { formatDuration } from '../../shared/duration.ts';
import { FAULT_KINDS, type FaultKind, isRace } from '../../shared/fault-kinds.ts';
import type { Release } from '../../shared/fault.ts';
import { groupBy } from '../../shared/group-by.ts';
import { median, type Rate, rateOf } from '../../shared/statistics.ts';
import type { RunOutcome } from '../../shared/step.ts';
import { plural } from '../../shared/text.ts';
import { type Judgement, TRIAL_OUTCOMES, type TrialOutcome } from './classify.ts';
import type { HandOff } from './hand-offs.ts';

export interface Trial extends HandOff, Judgement {
  fault: FaultKind;
  field?: string;
  /** For `reordered`: the other hand-off, and when this one was sent. */
  with?: HandOff;
  release?: Release;
  runId: string;
  /** The command line that repeats it. */
  command: string;
}

/** The trials of one fault on one hand-off: several, with `--repeat` or for a race. */
export interface Cell {
  /** The worst. */
  outcome: TrialOutcome;
  /** How many of its trials ended so. */
  rate: Rate;
  /** The first of those. */
  runId?: string;
  unverified?: boolean;
}

export interface Thresholds {
  /** In percent. */
  minRecovery?: number;
  maxUnnoticed?: number;
  /** For the median, in milliseconds. */
  maxDetection?: number;
}

export interface Resilience {
  journey: string;
  outcome: RunOutcome;
  summary: string;
  /** The ids of the control runs. */
  controls: string[];
  faults: FaultKind[];
  matrix: (HandOff & { cells: Partial<Record<FaultKind, Cell>> })[];
  counts: Record<TrialOutcome, number>;
  /** Trials that the budget, or a Ctrl-C, left out. */
  notRun: number;
  /** Of the trials that were judged, but for races. */
  recovery: Rate;
  /** Of those on writes. */
  duplicateEffects: Rate;
  timeToDetect: { count: number; medianMs?: number; longestMs?: number };
  trials: Trial[];
}

export interface TrialsMade extends Pick<Resilience, 'journey' | 'controls' | 'trials' | 'notRun'> {
  /** In the journey's order. */
  handOffs: HandOff[];
  cancelled?: boolean;
}

export function resilienceOf({ handOffs, cancelled, ...made }: TrialsMade, thresholds: Thresholds = {}): Resilience {
  const { trials, notRun } = made;
  const count = (outcome: TrialOutcome): number => trials.filter((trial) => trial.outcome === outcome).length;
  const counts = Object.fromEntries(TRIAL_OUTCOMES.map((one) => [one, count(one)])) as Resilience['counts'];
  const judged = trials.filter(({ outcome }) => outcome !== 'not-fired' && outcome !== 'inconclusive');
  // The loser of a fair race is meant to stop, so races would only blur the figures.
  const broken = judged.filter((trial) => !isRace(trial.fault));
  const writes = broken.filter((trial) => trial.writes);
  const times = judged.flatMap(({ detectMs }) => detectMs ?? []);
  const figures = {
    counts,
    recovery: rateOf(broken.filter(({ outcome }) => outcome === 'recovered').length, broken.length),
    duplicateEffects: rateOf(writes.filter(({ kind }) => kind === 'duplicate-effect').length, writes.length),
    timeToDetect: {
      count: times.length,
      ...(times.length > 0 && { medianMs: median(times), longestMs: Math.max(...times) }),
    },
  };
  const breaches = breachesOf(figures, thresholds);
  const tally = TRIAL_OUTCOMES.flatMap((one) => (counts[one] > 0 ? `${counts[one]} ${one.replace('-', ' ')}` : []));
  const unsure = judged.length === 0 || counts.inconclusive > 0;
  const blind = trials.filter(({ outcome, unverified }) => outcome === 'recovered' && unverified).length;
  const fine = cancelled ? 'cancelled' : unsure ? 'inconclusive' : 'passed';
  return {
    outcome: counts.unsafe > 0 || breaches.length > 0 ? 'failed' : fine,
    summary: [
      `${plural(trials.length, 'trial')}${tally.length > 0 ? `: ${tally.join(', ')}` : ''}.`,
      ...(blind > 0 ? [`In ${blind} of those that recovered, nothing could tell all that was left.`] : []),
      ...(notRun > 0 ? [`${notRun} more did not run${cancelled ? '' : ': raise --max-trials or --max-time'}.`] : []),
      ...breaches,
    ].join(' '),
    faults: FAULT_KINDS.filter((kind) => trials.some(({ fault }) => fault === kind)),
    matrix: handOffs
      .map((handOff) => ({ ...handOff, cells: cellsOf(handOff, trials) }))
      .filter(({ cells }) => Object.keys(cells).length > 0),
    ...figures,
    ...made,
  };
}

function cellsOf({ step, call, proxy }: HandOff, trials: Trial[]): Partial<Record<FaultKind, Cell>> {
  const own = trials.filter((trial) => trial.step === step && trial.call === call && trial.proxy === proxy);
  const cells = [...groupBy(own, ({ fault }) => fault)].map(([fault, repeats]): [FaultKind, Cell] => {
    // A pair that cannot meet says nothing against one that did.
    const met = repeats.filter((trial) => !trial.with || trial.outcome !== 'not-fired');
    const outcome = TRIAL_OUTCOMES.find((one) => met.some((trial) => trial.outcome === one)) ?? 'not-fired';
    const first = repeats.find((trial) => trial.outcome === outcome) as Trial;
    const { runId, unverified } = first;
    // A hand-off may be reordered with several others, and in two ways. The count is of one of these.
    const tries = repeats.filter((trial) => trial.with === first.with && trial.release === first.release);
    const alike = tries.filter((trial) => trial.outcome === outcome);
    return [fault, { outcome, rate: rateOf(alike.length, tries.length), runId, unverified }];
  });
  return Object.fromEntries(cells);
}

function breachesOf(
  { counts, recovery, timeToDetect: { medianMs = 0 } }: Pick<Resilience, 'counts' | 'recovery' | 'timeToDetect'>,
  { minRecovery = 0, maxUnnoticed = Infinity, maxDetection = Infinity }: Thresholds,
): string[] {
  return [
    recovery.count * 100 < minRecovery * recovery.of && `Recovery is below ${minRecovery}%.`,
    counts.unnoticed > maxUnnoticed && `More than ${maxUnnoticed} went unnoticed.`,
    medianMs > maxDetection && `The median time to detect is over ${formatDuration(maxDetection)}.`,
  ].filter((breach) => breach !== false);
}
