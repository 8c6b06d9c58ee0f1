/** A run's log, sorted by step, for rules and reports to read. */
import type { Check, EventOf, LoggedEvent, RunHeader, StepInfo } from '../../shared/events.ts';
import type { Json } from '../../shared/json.ts';
import type { Observation, ObservationOf } from '../../shared/observation.ts';
import type { StepError } from '../../shared/step.ts';

export type Seen<Kind extends Observation['kind'] = Observation['kind']> = ObservationOf<Kind> & {
  seq: number;
  attempt: number;
};

export interface StepLog extends StepInfo {
  id: string;
  reached: EventOf<'step-reached'>;
  input?: Json;
  /** The inputs of a `use`, or the items of an `each`. */
  given?: Json;
  agent?: string;
  attempts: EventOf<'attempt-ended'>[];
  observations: Seen[];
  /** See `footprints.ts`. */
  footprints: EventOf<'footprint-taken'>[];
  /** Absent while it is under way. */
  ended?: EventOf<'step-ended'>;
  awaitsApproval?: boolean;
  /** Where it needed approval: the request, and the answer if one came. */
  approval?: { asked: EventOf<'approval-requested'>; given?: EventOf<'approval-given'> };
}

export interface RunLog {
  header: RunHeader;
  /** For a run with locks, when it had them. */
  startedAt: number;
  awaitsLocks?: EventOf<'locks-awaited'>;
  /** A setup's wait between its steps and its `finally`, which has no `to` while it lasts. */
  held?: { from: number; to?: number };
  steps: StepLog[];
  /** Observers' reviews, which are not steps of the journey. */
  reviews: StepLog[];
  byId: Map<string, StepLog>;
  facts: EventOf<'fact-judged'>[];
  findings: EventOf<'finding-published'>[];
  spans: EventOf<'span-received'>[];
  /** Under the fault `rivals`: whether the raced step passed in the other run. */
  rivalPassed?: boolean;
  /** For each system that sends messages: until when it was listened to, and whether some may not be in the log. */
  listened: Map<string, { until: number; untold: boolean; broken: boolean }>;
  /** It waits for a person. */
  paused?: EventOf<'run-paused'>;
  /** A person has helped it past a failure. */
  mended?: boolean;
  stopped?: EventOf<'run-stopped'>;
  ended?: EventOf<'run-ended'>;
  lastAt: number;
}

export function runLogOf(log: readonly LoggedEvent[]): RunLog {
  const [first] = log;
  if (first?.type !== 'run-started') throw new Error('A run log starts with run-started.');
  const runLog: RunLog = {
    header: first.run,
    startedAt: first.at,
    steps: [],
    reviews: [],
    byId: new Map(),
    facts: [],
    findings: [],
    spans: [],
    listened: new Map(),
    lastAt: first.at,
  };
  for (const event of log) extendRunLog(runLog, event);
  return runLog;
}

export function extendRunLog(runLog: RunLog, event: LoggedEvent): void {
  runLog.lastAt = event.at;
  if (event.type === 'step-reached') {
    const step: StepLog = {
      ...event.info,
      id: event.step,
      reached: event,
      attempts: [],
      observations: [],
      footprints: [],
    };
    runLog.byId.set(step.id, step);
    (step.phase === 'review' ? runLog.reviews : runLog.steps).push(step);
  } else if (event.type === 'fact-judged') runLog.facts.push(event);
  else if (event.type === 'finding-published') runLog.findings.push(event);
  else if (event.type === 'span-received') runLog.spans.push(event);
  else if (event.type === 'look-ended') noteListened(runLog, event);
  else if (event.type === 'locks-awaited') runLog.awaitsLocks = event;
  else if (event.type === 'locks-taken') {
    runLog.awaitsLocks = undefined;
    if (runLog.held) runLog.held.to = event.at;
    else runLog.startedAt = event.at;
  } else if (event.type === 'run-held') runLog.held ??= { from: event.at };
  else if (event.type === 'phase-started' && runLog.held) runLog.held.to ??= event.at;
  else if (event.type === 'rival-heard') runLog.rivalPassed ??= event.passed;
  else if (event.type === 'run-paused') runLog.paused = event;
  else if (event.type === 'run-resumed') noteResumed(runLog, event);
  else if (event.type === 'run-stopped') Object.assign(runLog, { stopped: runLog.stopped ?? event, paused: undefined });
  else if (event.type === 'run-ended') runLog.ended = event;
  else if ('step' in event) {
    const step = runLog.byId.get(event.step);
    if (step) extendStep(step, event);
  }
}

/** Without a setup's hold, which is other runs' time. */
export function durationOf({ startedAt, lastAt, held }: RunLog, now = lastAt): number {
  return now - startedAt - (held ? (held.to ?? now) - held.from : 0);
}

function noteListened({ listened }: RunLog, { listened: look, problem, at }: EventOf<'look-ended'>): void {
  if (!look) return;
  const { untold = false, broken = false } = listened.get(look.system) ?? {};
  listened.set(look.system, {
    until: at,
    untold: untold || look.untold !== undefined,
    broken: broken || problem !== undefined,
  });
}

/** What is done again takes the place of what was done before. */
function noteResumed(runLog: RunLog, { way, dropped }: EventOf<'run-resumed'>): void {
  const atEnd = runLog.paused?.after === undefined;
  const isKept = ({ fact: { name } }: EventOf<'fact-judged'>): boolean =>
    name.includes('.') ? !dropped.some((id) => name.startsWith(`${id}.`)) : !atEnd;
  runLog.steps = runLog.steps.filter(({ id }) => !dropped.includes(id));
  runLog.findings = runLog.findings.filter(({ step }) => step === undefined || !dropped.includes(step));
  runLog.facts = runLog.facts.filter(isKept);
  for (const id of dropped) runLog.byId.delete(id);
  runLog.paused = undefined;
  runLog.mended ||= way !== 'finish';
}

function extendStep(step: StepLog, event: LoggedEvent): void {
  step.awaitsApproval = event.type === 'approval-requested' || undefined;
  if (event.type === 'step-offered' && event.input !== undefined) step.input = event.input;
  else if (event.type === 'group-opened') step.given = event.values;
  else if (event.type === 'approval-requested') step.approval = { asked: event };
  else if (event.type === 'approval-given' && step.approval) step.approval.given = event;
  else if (event.type === 'step-claimed') step.agent = event.agent.name;
  else if (event.type === 'observed')
    step.observations.push({ ...event.observation, seq: event.seq, attempt: step.attempts.length });
  else if (event.type === 'footprint-taken') step.footprints.push(event);
  else if (event.type === 'attempt-ended') step.attempts.push(event);
  else if (event.type === 'step-ended') step.ended = event;
}

/** What a step saw of one kind on its last attempt. A stubbed call shows nothing of the system, and is left out. */
export function lastSeen<Kind extends Observation['kind']>(step: StepLog, kind: Kind): Seen<Kind>[] {
  const last = step.attempts.length - 1;
  return step.observations.filter(
    (seen) => seen.kind === kind && seen.attempt >= last && !('stubbed' in seen && seen.stubbed),
  ) as unknown as Seen<Kind>[];
}

export function resultOf(step: StepLog): Json | undefined {
  return step.ended?.result === undefined ? step.attempts.at(-1)?.result : step.ended.result;
}

export function errorOf(step: StepLog): StepError | undefined {
  return step.ended?.error ?? step.attempts.at(-1)?.error;
}

export function checksOf({ attempts, ended }: StepLog): Check[] {
  return [...(attempts.at(-1)?.checks ?? []), ...(ended?.checks ?? [])];
}

export function failedChecks(step: StepLog): Check[] {
  return checksOf(step).filter(({ passed }) => !passed);
}

/** Why a step did not pass, in a sentence. */
export function complaintOf(step: StepLog): string | undefined {
  const conclusion = step.attempts.at(-1)?.conclusion;
  const concluded =
    conclusion?.outcome === 'failed' ? (conclusion.message ?? 'Its agent concluded that it failed.') : undefined;
  return errorOf(step)?.message ?? failedChecks(step)[0]?.message ?? concluded;
}

/** The event that holds a step's result and checks; for a step that was never sent, its end. */
export function judgedAt(step: StepLog): number {
  if (step.ended?.checks?.some(({ passed }) => !passed)) return step.ended.seq;
  return (step.attempts.at(-1) ?? step.ended ?? step.reached).seq;
}
