/** The one verdict of a run: a pure function of its log, and of the runs before it. Every report is a view of it. */
import type { Check, Fact, LoggedEvent, RunHeader, SkipReason, StepInfo } from '../../shared/events.ts';
import type { Finding } from '../../shared/finding.ts';
import type { RowChange } from '../../shared/footprint.ts';
import type { Json } from '../../shared/json.ts';
import type { Message } from '../../shared/message.ts';
import type { RunOutcome, StepError, StepOutcome } from '../../shared/step.ts';
import { truncate } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { rowsOf } from '../log/footprints.ts';
import { framesOf, messagesOf } from '../log/messages.ts';
import {
  complaintOf,
  durationOf,
  errorOf,
  failedChecks,
  lastSeen,
  resultOf,
  type RunLog,
  runLogOf,
  type StepLog,
} from '../log/run-log.ts';
import type { Cause } from './cause.ts';
import { diagnose } from './diagnosis/diagnose.ts';
import { FailedRun } from './diagnosis/failed-run.ts';
import { cautions } from './narration/cautions.ts';
import { curlFor } from './narration/curl.ts';
import { unexpectedEffects } from './narration/effects.ts';
import type { History, Past } from './narration/history.ts';
import { narrateFailure, narrateOwnFault, narrateProgress, type Narration } from './narration/narrate.ts';
import { partInTrials, type TrialPart } from './narration/trial.ts';

export interface StepVerdict extends Pick<
  StepInfo,
  'layer' | 'label' | 'title' | 'group' | 'parent' | 'actor' | 'system' | 'owner' | 'place'
> {
  id: string;
  outcome: StepOutcome | 'running' | 'awaiting-approval';
  finally?: boolean;
  skipped?: SkipReason;
  /** It ran after a write was skipped: evidence, never a cause. */
  afterSkip?: boolean;
  agent?: string;
  attempts: number;
  durationMs: number;
  result?: Json;
  /** Why it did not pass. */
  message?: string;
  error?: StepError;
  failures?: Check[];
  /** The rows that it changed, where a database has `footprint`. */
  footprint?: RowChange[];
  /** The messages that it caused, each with its `system`; and its page's WebSocket frames, which have none. */
  messages?: Message[];
  curl?: string;
  artifacts?: { id: string; name: string; mediaType: string }[];
}

export interface Verdict extends Pick<
  RunHeader,
  'id' | 'ref' | 'journey' | 'intent' | 'tags' | 'owner' | 'file' | 'environment' | 'build' | 'quarantine' | 'setup'
> {
  outcome: RunOutcome | 'running';
  summary: string;
  cause?: Cause;
  /** What earlier runs of the journey say about this failure. */
  history?: History;
  /** Under `--retries`: the runs whose place it took, first one first. Each has a stored verdict of its own. */
  retried?: Pick<Verdict, 'id' | 'outcome' | 'summary' | 'cause'>[];
  /** It passed, and those did not. */
  flaky?: boolean;
  /** For a run that `resilience` made. */
  trial?: TrialPart;
  findings: Finding[];
  facts: Fact[];
  steps: StepVerdict[];
  startedAt: string;
  durationMs: number;
}

/** They may quote a system, and are shown everywhere. The log has the whole text. */
const LONGEST_SENTENCES = 1000;

export function verdictOf(log: readonly LoggedEvent[], past?: Past): Verdict {
  const runLog = runLogOf(log);
  const { id, ref, journey, intent, tags, owner, file, environment, build, quarantine, setup } = runLog.header;
  const { cause, summary, others = [], history, warnings } = accountOf(runLog, past);
  const published = runLog.findings.map(({ finding, step, seq }) => ({
    ...finding,
    step: finding.step ?? (runLog.byId.get(step ?? '')?.phase === 'review' ? undefined : step),
    evidence: finding.evidence.length > 0 ? finding.evidence : [seq],
  }));
  return {
    id,
    journey,
    outcome: runLog.ended?.outcome ?? 'running',
    summary: truncate(summary, LONGEST_SENTENCES),
    cause: cause && { ...cause, message: truncate(cause.message, LONGEST_SENTENCES) },
    history,
    trial: partInTrials(runLog),
    findings: [...others, ...published, ...warnings],
    facts: runLog.facts.map(({ fact }) => fact),
    steps: runLog.steps.map((step) => stepVerdict(step, runLog.lastAt)),
    startedAt: new Date(runLog.startedAt).toISOString(),
    durationMs: durationOf(runLog),
    ref,
    intent,
    tags,
    owner,
    file,
    environment,
    build,
    quarantine,
    setup,
  };
}

/** If this part breaks, the outcome and the steps still stand, and the verdict says whose fault it is. */
function accountOf(runLog: RunLog, past?: Past): Narration & { warnings: Finding[] } {
  const { value, problem } = tried(() => ({ ...narrationOf(runLog, past), warnings: cautions(runLog) }));
  return value ?? { ...narrateOwnFault(runLog, problem), warnings: [] };
}

function narrationOf(runLog: RunLog, past?: Past): Narration {
  const outcome = runLog.ended?.outcome;
  const passes = past?.passes?.map(runLogOf) ?? [];
  if (outcome === 'passed')
    return { ...narrateProgress(runLog), others: unexpectedEffects(runLog, passes, past?.saved) };
  const isWhole = runLog.steps.every(({ ended }) => ended?.outcome === 'passed' || ended?.skipped === 'condition');
  if (
    outcome === 'inconclusive' &&
    runLog.mended &&
    isWhole &&
    runLog.facts.every(({ fact }) => fact.outcome === 'agreed')
  )
    return { summary: 'Every step passed in the end, with help in the debugger. Run it again for a verdict.' };
  if (outcome !== 'failed' && outcome !== 'inconclusive') return narrateProgress(runLog);
  const failedRun = new FailedRun(runLog, passes, past?.saved);
  return narrateFailure(diagnose(failedRun), failedRun, past);
}

function stepVerdict(step: StepLog, lastAt: number): StepVerdict {
  const { id, layer, label, title, group, parent, actor, system, owner, place, agent, ended } = step;
  const failures = failedChecks(step);
  const messages = [...framesOf(step), ...messagesOf(step)].map(({ system, sent, content }): Message => ({
    ...(system !== undefined && { system }),
    ...(sent && { sent }),
    ...content,
  }));
  const artifacts = lastSeen(step, 'artifact').map(({ id: artifact, name, mediaType }) => ({
    id: artifact,
    name,
    mediaType,
  }));
  const request = ended?.outcome === 'failed' ? lastSeen(step, 'call').findLast(({ by }) => by === 'step') : undefined;
  return {
    id,
    layer,
    outcome: ended?.outcome ?? (step.awaitsApproval ? 'awaiting-approval' : 'running'),
    agent,
    attempts: step.attempts.length,
    durationMs: (ended?.at ?? lastAt) - step.reached.at,
    result: resultOf(step),
    title,
    label,
    group,
    parent,
    finally: step.phase === 'finally' || undefined,
    actor,
    system,
    owner,
    place: step.attempts.at(-1)?.conclusion?.place ?? place,
    skipped: ended?.skipped,
    afterSkip: ended?.afterSkip,
    message: complaintOf(step),
    error: errorOf(step),
    failures: failures.length > 0 ? failures : undefined,
    footprint: step.footprints.length > 0 ? rowsOf(step).map(({ seq: _seq, ...row }) => row) : undefined,
    messages: messages.length > 0 ? messages : undefined,
    curl: request && curlFor(request),
    artifacts: artifacts.length > 0 ? artifacts : undefined,
  };
}

const PRECEDENCE: RunOutcome[] = ['failed', 'inconclusive', 'cancelled'];

/** The outcome of several runs together. */
export function overallOutcome(verdicts: readonly Pick<Verdict, 'outcome'>[]): RunOutcome {
  const found = PRECEDENCE.find((outcome) => verdicts.some((verdict) => verdict.outcome === outcome));
  return (
    found ?? (verdicts.length > 0 && verdicts.every(({ outcome }) => outcome === 'passed') ? 'passed' : 'inconclusive')
  );
}
