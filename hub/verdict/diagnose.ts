/**
 * The correlator. Each failure gets a lead from the first rule that recognises it; a lead that is only a symptom is
 * followed back to an earlier fault; and leads that an earlier one explains fold into it. What is left are the faults.
 */
import { formatDuration } from '../../shared/duration.ts';
import type { Finding } from '../../shared/finding.ts';
import { plural } from '../../shared/text.ts';
import { lookBehind } from './behind.ts';
import { type Cause, CAUSE_KINDS } from './cause.ts';
import { consequenceOf } from './consequence.ts';
import { type Fault, fold } from './fold.ts';
import { followBack } from './follow-back.ts';
import { type History, historyOf, type Past } from './history.ts';
import { injectionFindings } from './injected.ts';
import { Inquiry } from './inquiry.ts';
import type { Lead, Rule, Trail } from './lead.ts';
import { changedFact } from './rules/changed-fact.ts';
import { failedCall } from './rules/failed-call.ts';
import { missingElement } from './rules/missing-element.ts';
import { missingReference } from './rules/missing-reference.ts';
import { overBudget } from './rules/over-budget.ts';
import { pageTrouble } from './rules/page-trouble.ts';
import { signedOut } from './rules/signed-out.ts';
import { ownError, systemError } from './rules/step-error.ts';
import { unbalanced } from './rules/unbalanced.ts';
import { unexplained } from './rules/unexplained.ts';
import { wrongCalls } from './rules/wrong-calls.ts';
import { wrongCount } from './rules/wrong-count.ts';
import { wrongValue } from './rules/wrong-value.ts';
import { errorOf, type StepStory, type Story, storyOf } from './story.ts';

export interface Diagnosis {
  summary: string;
  cause?: Cause;
  /** Faults that the cause does not explain. */
  others?: Finding[];
  history?: History;
}

/** Those that show why a step failed come before those that only restate how. */
const RULES: Rule[] = [
  ownError,
  failedCall,
  signedOut,
  pageTrouble,
  systemError,
  missingReference,
  wrongCalls,
  wrongCount,
  unbalanced,
  wrongValue,
  missingElement,
  overBudget,
];

/** Looking into one failure may read the whole log, so this limit keeps the time in proportion to the log. */
const MOST_FAILURES = 20;

export function diagnose(story: Story, past?: Past): Diagnosis {
  const outcome = story.ended?.outcome;
  const passed = story.steps.filter((step) => !step.group && step.ended?.outcome === 'passed').length;
  if (outcome === undefined) return { summary: `Running: ${plural(passed, 'step')} passed so far.` };
  if (outcome === 'cancelled') return { summary: `Cancelled after ${plural(passed, 'step')} had passed.` };
  if (outcome === 'passed') {
    const facts = story.facts.length > 0 ? `, and ${plural(story.facts.length, 'fact')} agreed` : '';
    return { summary: `${plural(passed, 'step')} passed${facts}.` };
  }

  const inquiry = new Inquiry(story, past?.lastPass && storyOf(past.lastPass));
  const faults = fold(trailsOf(inquiry), inquiry);
  // What could not be checked does not explain why a run failed.
  const decisive = faults.find(({ noticed }) => outcome !== 'failed' || noticed?.ended?.outcome !== 'unknown');
  const first = decisive ?? { lead: lastResort(story), noticed: undefined, symptoms: [] };
  const { cause, summary } = withInjections(tell(first, inquiry), story);
  const others = faults.filter((fault) => fault !== first).map((fault) => findingOf(tell(fault, inquiry)));
  return { cause, summary, others, history: historyOf(first.lead, inquiry, past?.runs ?? []) };
}

function trailsOf(inquiry: Inquiry): Trail[] {
  const { steps, reviews, facts, stopped } = inquiry.story;
  const failures = steps.filter(isFailure).slice(0, MOST_FAILURES);
  const failed = failures.map((step): Trail => ({ lead: leadFor(step, inquiry), noticed: step }));
  const differing = facts
    .filter(({ fact }) => fact.outcome === 'differs' || (fact.outcome === 'unchecked' && !failed[0] && !stopped))
    .slice(0, MOST_FAILURES)
    .flatMap((fact) => changedFact(fact, inquiry));
  // Within one step, a fact that shows how a value changed says more than a check that shows that it is wrong.
  const telling = differing.filter(
    ({ lead, noticed }) =>
      lead.pattern && failed.some((trail) => trail.noticed === noticed && trail.lead.kind === 'value-mismatch'),
  );
  const trails = [...new Set([...telling, ...failed, ...differing])].map(({ lead, noticed }) => ({
    lead: noticed ? followBack(lead, noticed, inquiry) : lead,
    noticed,
  }));
  const lostReview = reviews.find(isFailure);
  if (trails.length > 0 || stopped || !lostReview) return trails;
  return [{ lead: leadFor(lostReview, inquiry), noticed: lostReview }];
}

function isFailure(step: StepStory): boolean {
  const { ended } = step;
  if (!ended || ended.afterSkip || errorOf(step)?.kind === 'cancelled' || (step.group && !ended.error)) return false;
  return ended.outcome === 'failed' || ended.outcome === 'unknown';
}

function leadFor(step: StepStory, inquiry: Inquiry): Lead {
  for (const rule of RULES) {
    const lead = rule(step, inquiry);
    if (lead) return lead;
  }
  return unexplained(step);
}

function tell(fault: Fault, inquiry: Inquiry): { cause: Cause; summary: string } {
  const { kind, pattern, source, step, boundary, confidence, message, behind, ...lead } = lookBehind(
    fault.lead,
    inquiry,
  );
  const consequence = consequenceOf(fault, inquiry);
  const symptoms = fault.symptoms.flatMap((symptom) => symptom.lead.evidence.slice(-1));
  const evidence = [...new Set([...lead.evidence, ...(consequence?.evidence ?? []), ...symptoms])].sort(
    (a, b) => a - b,
  );
  return {
    cause: { kind, pattern, source, step, boundary, confidence, message, evidence, behind },
    summary: consequence ? `${message} ${consequence.words}` : message,
  };
}

function withInjections(told: ReturnType<typeof tell>, story: Story): ReturnType<typeof tell> {
  const injections = injectionFindings(story);
  const injected = injections.some(({ evidence }) => evidence.some((seq) => told.cause.evidence.includes(seq)));
  return {
    cause: { ...told.cause, ...(injected && { injected }) },
    summary: [told.summary, ...injections.slice(0, 3).map(({ message }) => message)].join(' '),
  };
}

function findingOf({ cause: { kind, step, evidence }, summary }: { cause: Cause; summary: string }): Finding {
  return { kind, severity: kind === 'agent-lost' ? 'warning' : 'error', step, message: summary, evidence };
}

/** No step and no fact is to blame: an observer failed the run, or it never got to check anything. */
function lastResort({ findings, facts, stopped, startedAt, ended, steps }: Story): Lead {
  const blocking = findings.find(({ finding }) => finding.severity === 'error');
  if (blocking) {
    const { kind, step, message, evidence } = blocking.finding;
    const known = kind === 'latency-regression' ? 'over-budget' : CAUSE_KINDS.find((one) => one === kind);
    return {
      kind: known ?? 'unexplained',
      source: known === 'journey-error' ? 'journey' : 'product',
      step: step ?? steps.find(({ id }) => id === blocking.step)?.id,
      confidence: known ? 'certain' : 'unknown',
      message,
      evidence: [...evidence, blocking.seq],
    };
  }
  const base = { confidence: 'certain', evidence: [(stopped ?? ended)?.seq ?? 1] } satisfies Partial<Lead>;
  if (stopped?.reason === 'abandoned')
    return { ...base, kind: 'agent-lost', source: 'environment', message: 'The process that ran it went away.' };
  if (!stopped && steps.some((step) => step.ended?.outcome !== 'skipped')) {
    const fact = facts.find((judged) => judged.fact.outcome !== 'agreed');
    const message = fact ? `The values of ${fact.fact.name} do not agree.` : 'No step or fact shows why.';
    const evidence = fact ? [fact.seq] : base.evidence;
    return { kind: 'unexplained', source: 'product', confidence: 'unknown', message, evidence };
  }
  if (!stopped)
    return {
      ...base,
      kind: 'journey-error',
      source: 'journey',
      message: 'Every step was skipped, so nothing was checked.',
    };
  const last = steps.findLast(({ group, reached }) => !group && reached.seq < stopped.seq);
  const [step, limit] = [last?.id, `The run reached its time limit after ${formatDuration(stopped.at - startedAt)}`];
  if (last && last.agent === undefined) {
    const message = `${limit}, while the step ${step} still waited for an agent or an approval.`;
    return { ...base, kind: 'agent-lost', source: 'environment', step, confidence: 'likely', message };
  }
  const message = `${limit}, in the step ${step}.`;
  return { ...base, kind: 'over-budget', source: 'product', step, confidence: 'likely', message };
}
