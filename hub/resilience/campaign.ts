/** Makes a journey's trials, one after the other. */
import { isRace } from '../../shared/fault-kinds.ts';
import type { JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { FinishedRun } from '../engine/finished-run.ts';
import { layerStepsOf, type Plan } from '../journey/plan.ts';
import { runLogOf } from '../log/run-log.ts';
import { classify } from './classify.ts';
import { controlsFrom } from './controls.ts';
import { handOffsIn, type Narrowing, type PlannedTrial, planTrials } from './hand-offs.ts';
import { whyNoTrials } from './no-trials.ts';
import { type Judged, type MakeRun, RaceTrials } from './races/trials.ts';
import { type Resilience, resilienceOf, type Thresholds, type Trial } from './report.ts';
import { withoutStragglers } from './stragglers.ts';
import { handOffName } from './words.ts';

/** A race need not show at every try. */
const RACE_TRIES = 3;

export interface CampaignSettings extends Narrowing, Thresholds {
  repeat?: number;
  maxTrials: number;
  /** In milliseconds. */
  maxTime: number;
}

export interface Campaign {
  settings: CampaignSettings;
  signal: AbortSignal;
  /** Runs the journey as a trial, or as a control. */
  run: (planned?: PlannedTrial) => Promise<FinishedRun>;
  /** The command line that repeats a trial, given the run's inputs as its log has them. */
  commandFor: (planned: PlannedTrial, inputs: JsonObject) => string;
  onPlanned: (counts: { handOffs: number; writes: number; trials: number; races: number }) => void;
  onTrial: (trial: Trial, number: number, of: number) => void;
}

/** Trials make real writes, with nobody there to approve them. */
export function refuseUnfit({ protected: guarded, environment, body }: Plan): void {
  if (guarded) {
    const message = `The environment \`${environment}\` is protected, and trials make real writes, some of them twice.`;
    throw new Refusal('protected', message, 'Choose a test environment with --env.');
  }
  const waiting = layerStepsOf([...body.steps, ...body.finally]).find(({ needsApproval }) => needsApproval);
  if (waiting) {
    const message = `The step ${waiting.id} needs approval, which every trial would wait for.`;
    throw new Refusal('needs-approval', message, 'Pin a `fault` on a step, and use `run`.');
  }
}

/** Two control runs, and then a trial for each fault on each hand-off, until the budget is spent. */
export async function runCampaign(campaign: Campaign): Promise<{ report: Resilience; kept: FinishedRun[] }> {
  const kept: FinishedRun[] = [];
  return { report: await reportOf(campaign, kept), kept };
}

/** `kept` gets the controls and the trials, for the report to open. */
async function reportOf({ settings, signal, run, ...campaign }: Campaign, kept: FinishedRun[]): Promise<Resilience> {
  const deadline = Date.now() + settings.maxTime;
  const first = await run();
  const second = first.verdict.outcome === 'passed' ? await run() : undefined;
  kept.push(first, ...(second ? [second] : []));
  const base = { journey: first.verdict.journey, controls: kept.map(({ verdict }) => verdict.id) };
  if (second?.verdict.outcome !== 'passed') {
    const unfit = (second ?? first).verdict;
    const summary = `No trial ran, because the control run ${unfit.id} did not pass. ${unfit.summary}`;
    return { ...resilienceOf({ ...base, handOffs: [], trials: [], notRun: 0, cancelled: signal.aborted }), summary };
  }

  const controls = controlsFrom(runLogOf(await first.readLog()), runLogOf(await second.readLog()));
  const handOffs = handOffsIn(controls).map(({ handOff }) => handOff);
  const once = planTrials(controls, settings);
  if (once.length === 0) throw whyNoTrials(controls, settings);
  const triesOf = ({ fault }: PlannedTrial): number => settings.repeat ?? (isRace(fault.kind) ? RACE_TRIES : 1);
  const rounds = Array.from({ length: Math.max(...once.map(triesOf)) }, (_, round) => round);
  let left = rounds.flatMap((round) => once.filter((one) => round < triesOf(one)));
  const trials: Trial[] = [];
  const total = (): number => Math.min(settings.maxTrials, trials.length + left.length);
  const writes = handOffs.filter((handOff) => handOff.writes).length;
  const races = once.slice(0, settings.maxTrials).filter(({ fault }) => isRace(fault.kind)).length;
  campaign.onPlanned({ handOffs: handOffs.length, writes, trials: total(), races });

  let previous = controls.latest.runLog;
  const make: MakeRun = async (one) => {
    const finished = signal.aborted ? undefined : await run(one);
    if (!finished || finished.verdict.outcome === 'cancelled') return undefined;
    kept.push(finished);
    return (previous = withoutStragglers(runLogOf(await finished.readLog()), previous));
  };
  const raceTrials = new RaceTrials(controls, make);
  const judge = async (one: PlannedTrial): Promise<Judged | undefined> => {
    if (isRace(one.fault.kind)) return raceTrials.make(one);
    const runLog = await make(one);
    return runLog && { runLog, judgement: classify(runLog, controls) };
  };
  for (let one; (one = left[0]) && trials.length < settings.maxTrials && Date.now() < deadline;) {
    const judged = await judge(one);
    if (!judged) break;
    left = left.slice(1).filter((next) => !raceTrials.isUnfit(next));
    const trial: Trial = {
      ...one.handOff,
      fault: one.fault.kind,
      field: one.fault.field,
      with: one.with,
      release: one.fault.release,
      ...judged.judgement,
      runId: judged.runLog.header.id,
      command: campaign.commandFor(one, controls.runs[0].runLog.header.inputs),
    };
    campaign.onTrial(trial, trials.push(trial), total());
  }
  // A page load is a hand-off only as one of a pair.
  const rows = new Map([...handOffs, ...once.map(({ handOff }) => handOff)].map((one) => [handOffName(one), one]));
  return resilienceOf(
    { ...base, handOffs: [...rows.values()], trials, notRun: left.length, cancelled: signal.aborted },
    settings,
  );
}
