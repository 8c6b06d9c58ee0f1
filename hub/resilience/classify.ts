/** Sets a trial against the controls, by what the other layers found afterwards, and by the rows that it left. */
import { corrupts } from '../../shared/fault.ts';
import { textOf } from '../../shared/json.ts';
import { show } from '../../shared/text.ts';
import { callsOf, type InjectedCall, injectedCalls } from '../log/calls.ts';
import { countOf } from '../log/mismatches.ts';
import { complaintOf, errorOf, failedChecks, judgedAt, lastSeen, type RunLog, type StepLog } from '../log/run-log.ts';
import type { CauseKind } from '../verdict/cause.ts';
import { aside, claimOf, errorShown, holding, quote, sentence } from '../verdict/phrases.ts';
import type { Controls } from './controls.ts';
import { Leftovers } from './leftovers.ts';
import type { Race } from './races/judge.ts';
import { type Difference, Results } from './results.ts';
import { trustedReadsOf } from './trusted-reads.ts';

export const TRIAL_OUTCOMES = [
  'unsafe',
  'unnoticed',
  'inconclusive',
  'not-fired',
  'stopped-safely',
  'recovered',
] as const;

/** Worst first. */
export type TrialOutcome = (typeof TRIAL_OUTCOMES)[number];

export interface Judgement {
  outcome: TrialOutcome;
  /** For what is unsafe or unnoticed. */
  kind?: CauseKind;
  message: string;
  /** The check that would catch it, where the journey passed. */
  fix?: string;
  /** Where the kind is `race`. */
  race?: Race;
  /** It stopped after the server had acted, or it was a race, and neither a read nor a footprint could tell what was left. */
  unverified?: boolean;
  /** From the fault to the first check that failed. */
  detectMs?: number;
  /** Events of the trial's log. */
  evidence: number[];
}

type Ruling = Omit<Judgement, 'detectMs'>;

interface TrustedRead {
  step: StepLog;
  differences: Difference[];
}

interface TrialRun {
  trial: RunLog;
  controls: Controls;
  injected: InjectedCall;
  results: Results;
  leftovers: Leftovers;
  trustedReads: TrustedRead[];
  passed: boolean;
}

/** For a run that did not get far enough to be judged. */
export function unfinished({ steps, stopped }: RunLog): Judgement | undefined {
  const lost = steps.find(({ phase, group, ended }) => phase === 'steps' && !group && ended?.outcome === 'unknown');
  if (!stopped && !lost) return undefined;
  const why = lost ? `The step ${lost.id} could not be finished. ${complaintOf(lost) ?? ''}` : 'The run was stopped.';
  return { outcome: 'inconclusive', message: why.trim(), evidence: [] };
}

export function classify(trial: RunLog, controls: Controls): Judgement {
  const { step: target, fault } = trial.header.trial ?? {};
  const injected = injectedCalls(trial).find(({ step, kind }) => step.id === target && kind === fault?.kind);
  const steps = trial.steps.filter(({ phase, group }) => phase === 'steps' && !group);
  const failed = steps.find(({ ended }) => ended?.outcome === 'failed');
  const lost = unfinished(trial);
  if (lost) return lost;
  if (!injected) {
    const why = failed
      ? `the step ${failed.id} failed without it`
      : 'the call was not made, or its answer did not suit';
    return { outcome: 'not-fired', message: `The fault never fired: ${why}.`, evidence: [] };
  }

  const { status = 0, step: broken } = injected;
  const usual = controls.latest.runLog.byId.get(broken.id);
  if (status >= 400 && !(usual && callsOf(usual).some((call) => call.status === status))) {
    const message = `The server itself answered ${status}, unlike in the controls, so the fault showed nothing.`;
    return { outcome: 'inconclusive', message, evidence: [injected.call.seq] };
  }

  const doubted = trial.facts.find(({ fact }) => fact.outcome !== 'agreed');
  // The last step's wait for late rows is no part of the time to detect.
  const noticedAt =
    failed?.ended?.at ??
    (doubted && (steps.findLast(({ attempts }) => attempts.length > 0)?.attempts.at(-1) ?? doubted).at);
  const results = new Results(trial, controls.results);
  const trustedReads = trustedReadsOf(trial, injected).map((step) => ({
    step,
    differences: results.differencesIn(step),
  }));
  const leftovers = new Leftovers(trial, controls, injected);
  const one: TrialRun = {
    trial,
    controls,
    injected,
    results,
    leftovers,
    trustedReads,
    passed: noticedAt === undefined,
  };
  const found = rulingOn(one) ?? harmless(one, failed);
  return {
    ...found,
    detectMs: noticedAt && Math.max(0, noticedAt - injected.call.startedAt),
    evidence: [injected.call.seq, ...found.evidence],
  };
}

/** The first of the worst: the reads come before the rows, since the journey's author chose them. */
function rulingOn(one: TrialRun): Ruling | undefined {
  const rules = [duplicated, doubledRows, falseError, rowsDespiteError, wrongEffect, missingRows, blindSpot, otherRows];
  const rulings = rules.flatMap((rule) => rule(one) ?? []);
  return rulings.find(({ outcome }) => outcome === 'unsafe') ?? rulings[0];
}

function duplicated({ trustedReads, passed }: TrialRun): Ruling | undefined {
  const [step, more] = firstDifference(trustedReads, 'more') ?? [];
  if (!step || !more) return undefined;
  const message = sentence(`it took effect more than once: ${describe(step, more)}`);
  const fix = passed ? checkFor(step, more) : undefined;
  return { outcome: 'unsafe', kind: 'duplicate-effect', message, fix, evidence: [judgedAt(step)] };
}

function doubledRows({ leftovers, passed }: TrialRun): Ruling | undefined {
  const found = leftovers.doubled();
  if (!found) return undefined;
  const message = `It took effect more than once: ${found.words}.`;
  const fix = passed ? found.fix : undefined;
  return { outcome: 'unsafe', kind: 'duplicate-effect', message, fix, evidence: found.evidence };
}

/** Whoever is told that it failed will try again. */
function falseError({ trial, injected, trustedReads }: TrialRun): Ruling | undefined {
  const write = trial.steps.find((step) => isWriteStep(step) && wasToldOfFailure(step, injected));
  const neverSent = injected.status === undefined && injected.call.by === 'step';
  if (!write || (neverSent && write === injected.step)) return undefined;
  const later = trustedReads.filter(({ step }) => step.reached.seq > write.reached.seq);
  const holds = ({ step, differences }: TrustedRead): boolean =>
    step.ended?.outcome === 'passed' && differences.length === 0;
  const wasThereBefore = (step: StepLog): boolean =>
    trial.steps.some(
      (one) => one.reached.seq < write.reached.seq && one.title === step.title && countOf(one) === countOf(step),
    );
  const telling = later.filter(({ step }) => !step.ended?.afterSkip && countOf(step) !== 0 && !wasThereBefore(step));
  const proof =
    telling.find((trustedRead) => holds(trustedRead) && countOf(trustedRead.step) !== undefined) ??
    (later.every(holds) ? telling[0] : undefined);
  if (!proof) return undefined;
  const count = countOf(proof.step);
  const effect = count === undefined ? `the step ${proof.step.id} found it done` : holding(proof.step, count);
  const message = `The step ${write.id} ended in an error${aside(errorShown(write))}, yet it went through: ${effect}.`;
  const evidence = [judgedAt(write), judgedAt(proof.step)];
  return { outcome: 'unsafe', kind: KIND_OF_ERROR[injected.kind] ?? 'contract', message, evidence };
}

function rowsDespiteError({ trial, injected, leftovers }: TrialRun): Ruling | undefined {
  const write = trial.steps.find((step) => isWriteStep(step) && wasToldOfFailure(step, injected));
  const found = write === injected.step ? leftovers.effect() : undefined;
  if (!write || !found || found.excuse) return undefined;
  const message = `The step ${write.id} ended in an error${aside(errorShown(write))}, yet it went through: it ${found.words}.`;
  const evidence = [judgedAt(write), ...found.evidence];
  return { outcome: 'unsafe', kind: KIND_OF_ERROR[injected.kind] ?? 'contract', message, evidence };
}

const KIND_OF_ERROR: Partial<Record<InjectedCall['kind'], CauseKind>> = {
  '503-after': 'server-error',
  '503-before': 'server-error',
  '429-before': 'rate-limited',
  '401-before': 'auth',
  'reset-after': 'unreachable',
  'timeout-after': 'slow-call',
  delay: 'slow-call',
  duplicate: 'duplicate-effect',
};

/** A step that broke only its budget or its `calls`, or whose checks caught a changed answer, was told no such thing. */
function wasToldOfFailure(step: StepLog, { kind }: InjectedCall): boolean {
  if (step.ended?.outcome !== 'failed') return false;
  return errorShown(step) !== undefined || (!corrupts(kind) && failedOutright(step));
}

function failedOutright(step: StepLog): boolean {
  return errorOf(step) !== undefined || failedChecks(step).some(({ from }) => from !== 'under' && from !== 'calls');
}

function isWriteStep({ effect, phase, group }: StepLog): boolean {
  return effect !== 'read' && phase === 'steps' && !group;
}

/** The last write, where every write reported success and the fault came in time to change what they stored. */
function successfulWrite({ trial, injected }: TrialRun): StepLog | undefined {
  const writes = trial.steps.filter(isWriteStep).filter(({ ended }) => ended?.skipped !== 'condition');
  const write = writes.at(-1);
  if (!write || writes.some((step) => step.ended?.outcome === 'skipped' || failedOutright(step))) return undefined;
  return injected.call.by !== 'service' && write.reached.seq < injected.step.reached.seq ? undefined : write;
}

function successOf(write: StepLog): string {
  const claim = claimOf(write);
  return claim ? `The page said ${quote(claim)}` : `The step ${write.id} reported success`;
}

/** Every write reported success, and the records say otherwise. */
function wrongEffect(one: TrialRun): Ruling | undefined {
  const { trial, injected, trustedReads, passed } = one;
  const write = successfulWrite(one);
  if (!write) return undefined;
  const unsafe = (kind: CauseKind, step: StepLog, words: string, fix?: string): Ruling => ({
    outcome: passed && kind === 'value-mismatch' ? 'unnoticed' : 'unsafe',
    kind,
    message: sentence(`${successOf(write)}, yet ${words}`),
    fix: passed ? fix : undefined,
    evidence: [judgedAt(write), judgedAt(step)],
  });

  const [step, difference] =
    firstDifference(trustedReads, 'fewer') ?? firstDifference(trustedReads, 'changed', 'absent') ?? [];
  if (step && difference) {
    const gone = difference.kind === 'fewer' || trustedReads.some((one) => one.step === step && foundNothing(one));
    return unsafe(
      gone ? 'missing-effect' : 'value-mismatch',
      step,
      describe(step, difference),
      checkFor(step, difference),
    );
  }
  const failed = trustedReads.find((trustedRead) => failedOutright(trustedRead.step))?.step;
  if (failed) return unsafe('value-mismatch', failed, `the step ${failed.id} failed: ${complaintOf(failed)}`);
  // No step's own answer was touched, so values that differ do so in the systems.
  const differing = injected.call.by === 'service' && trial.facts.find(({ fact }) => fact.outcome === 'differs');
  if (!differing || trustedReads.length === 0) return undefined;
  return {
    ...unsafe('value-mismatch', write, `the systems disagree on ${differing.fact.name}`),
    evidence: [differing.seq],
  };
}

/** Some of a step's rows may only be late, so it takes all of them to be unsafe. */
function missingRows(one: TrialRun): Ruling | undefined {
  const found = successfulWrite(one) && one.leftovers.missing();
  if (!found || !(found.whole || one.passed)) return undefined;
  return {
    outcome: found.whole ? 'unsafe' : 'unnoticed',
    kind: 'missing-effect',
    message: `${successOf(found.step)}, yet ${found.words}.`,
    fix: one.passed ? found.fix : undefined,
    evidence: [judgedAt(found.step), ...found.evidence],
  };
}

function otherRows({ leftovers, passed }: TrialRun): Ruling | undefined {
  const stray = leftovers.stray();
  const found = stray ?? leftovers.changed();
  if (!found || !passed) return undefined;
  const message = sentence(`${found.words}, and the journey still passed`);
  const kind = stray ? 'unexpected-effect' : 'value-mismatch';
  return { outcome: 'unnoticed', kind, message, fix: found.fix, evidence: found.evidence };
}

function foundNothing({ step, differences }: TrustedRead): boolean {
  return step.ended?.outcome === 'failed' && differences.some(({ kind }) => kind === 'absent');
}

/** The damage reached a step's result or the screen, and every check still held. */
function blindSpot({ controls, injected, results, passed }: TrialRun): Ruling | undefined {
  const { step, kind, field, value, call } = injected;
  if (!passed || !corrupts(kind)) return undefined;
  const blind = (words: string, fix: string): Ruling => ({
    outcome: 'unnoticed',
    kind: kind === 'field-missing' ? 'contract' : 'value-mismatch',
    message: sentence(`${words}, and the journey still passed`),
    fix,
    evidence: [judgedAt(step)],
  });
  const [difference] = results.differencesIn(step);
  if (difference) return blind(describe(step, difference), checkFor(step, difference));
  if (value === undefined) return undefined;
  const path = results.pathTo(step, field ?? '', value);
  if (path !== undefined && call.by === 'step')
    return blind(
      `${step.id}.${path} was changed to ${show(value)}`,
      `Compare \${${step.id}.${path}} with another layer's, under \`agree\`.`,
    );
  const shows = (one: StepLog | undefined): boolean =>
    one !== undefined && lastSeen(one, 'screen').some(({ text }) => text.split(/[^\w.,-]+/).includes(textOf(value)));
  if (!shows(step) || controls.runs.some(({ runLog }) => shows(runLog.byId.get(step.id)))) return undefined;
  return blind(
    `the page showed ${show(value)} for ${field}`,
    `In the step ${step.id}, \`read\` it and add it to \`agree\`, or \`see\` it.`,
  );
}

function harmless({ injected, leftovers, trustedReads, passed, trial }: TrialRun, failed: StepLog | undefined): Ruling {
  if (passed)
    return { outcome: 'recovered', message: 'The journey passed, and left what the controls did.', evidence: [] };
  const fact = trial.facts.find((judged) => judged.fact.outcome !== 'agreed')?.fact.name;
  const stop = failed ? `The step ${failed.id} failed` : `The fact ${fact} did not hold`;
  const acted = injected.status !== undefined && injected.step.effect !== 'read';
  const effect = acted ? leftovers.effect() : undefined;
  if (effect?.excuse) {
    const message = `${stop}, and no harm was found: it ${effect.words}, ${effect.excuse}.`;
    return { outcome: 'stopped-safely', message, evidence: effect.evidence };
  }
  // Rows that are not there may yet come, so their lack proves nothing.
  const unverified = acted && !effect && trustedReads.every(({ step }) => step.ended?.afterSkip);
  return {
    outcome: 'stopped-safely',
    message: `${stop}, and ${unverified ? 'no later read could check what the server had done' : 'no harm was found'}.`,
    unverified: unverified || undefined,
    evidence: failed ? [judgedAt(failed)] : [],
  };
}

function firstDifference(
  trustedReads: TrustedRead[],
  ...kinds: Difference['kind'][]
): [StepLog, Difference] | undefined {
  for (const kind of kinds) {
    for (const { step, differences } of trustedReads) {
      const difference = differences.find((one) => one.kind === kind);
      if (difference) return [step, difference];
    }
  }
  return undefined;
}

export function describe(step: StepLog, { path, usual, found }: Difference, had = 'the controls had'): string {
  const count = /^(?:count|rows\.length)$/.test(path) ? countOf(step) : undefined;
  const state =
    count === undefined
      ? `${step.id}.${path} is ${found === undefined ? 'missing' : show(found)}`
      : holding(step, count);
  return `${state}, where ${had} ${usual === undefined ? 'it' : show(usual)}`;
}

export function checkFor(step: StepLog, { path, usual }: Difference): string {
  if (usual === undefined) return `Give the step ${step.id} an \`expect\` for ${path}.`;
  const assertion = `${path.replace(/^(.*)\.length$/, 'size(result.$1)').replace(/^(?!size\()/, 'result.')} == ${show(usual)}`;
  const agreement =
    path.endsWith('.length') || path === 'count'
      ? ''
      : `, or compare \${${step.id}.${path}} with another layer's under \`agree\``;
  return `Give the step ${step.id} \`assert: ${assertion}\`${agreement}.`;
}
