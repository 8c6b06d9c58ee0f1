/** From a run's story to its cause, and the sentence that sums it up. */
import { formatDuration } from '../../shared/duration.ts';
import { valueAt } from '../../shared/json.ts';
import { plural, show } from '../../shared/text.ts';
import type { Cause, Rule } from './cause.ts';
import { changedValue } from './rules/changed-value.ts';
import { failedCall } from './rules/failed-call.ts';
import { stepError } from './rules/step-error.ts';
import { wrongCount } from './rules/wrong-count.ts';
import { failedChecks, resultOf, type Story } from './story.ts';

const RULES: Rule[] = [failedCall, wrongCount, changedValue, stepError];

export function diagnose(story: Story): { cause?: Cause; summary: string } {
  const outcome = story.ended?.outcome;
  const passed = story.steps.filter((step) => !step.group && step.ended?.outcome === 'passed').length;
  if (outcome === undefined) return { summary: `Running: ${plural(passed, 'step')} passed so far.` };
  if (outcome === 'cancelled') return { summary: `Cancelled after ${plural(passed, 'step')} had passed.` };
  if (outcome === 'passed') {
    const facts = story.facts.length > 0 ? `, and ${plural(story.facts.length, 'fact')} agreed` : '';
    return { summary: `${plural(passed, 'step')} passed${facts}.` };
  }
  const [earliest] = RULES.flatMap((rule) => rule(story)).sort((a, b) => (a.evidence[0] ?? 0) - (b.evidence[0] ?? 0));
  const cause = earliest ?? lastResort(story);
  return { cause, summary: `${cause.message} ${aftermath(story, cause)}`.trim() };
}

/** What the reads after a failed write found in the world. */
function aftermath({ steps, byId }: Story, cause: Cause): string {
  const culprit = byId.get(cause.step ?? '');
  if (!culprit || culprit.effect === 'read') return '';
  const counted = steps
    .slice(steps.indexOf(culprit) + 1)
    .find((step) => typeof valueAt(resultOf(step), ['count']) === 'number');
  const count = counted && (valueAt(resultOf(counted), ['count']) as number);
  if (!counted || count === undefined) return '';
  const holds = `${counted.system} holds ${plural(count, `${counted.id} record`)}`;
  if (failedChecks(counted).length > 0) return `Afterwards ${holds}.`;
  return culprit.ended?.outcome === 'passed' || count === 0
    ? ''
    : `Yet the write went through: ${holds}, ${show(valueAt(resultOf(counted), ['row']))}.`;
}

function lastResort({ findings, stopped, startedAt, ended }: Story): Cause {
  const blocking = findings.find(({ finding }) => finding.severity === 'error');
  if (blocking) {
    const { finding, seq } = blocking;
    return {
      kind: finding.kind as Cause['kind'],
      source: 'product',
      step: finding.step,
      confidence: 'certain',
      message: finding.message,
      evidence: [...finding.evidence, seq],
    };
  }
  const base = { confidence: 'certain', evidence: [(stopped ?? ended)?.seq ?? 1] } satisfies Partial<Cause>;
  if (stopped?.reason === 'abandoned')
    return { ...base, kind: 'agent-lost', source: 'environment', message: 'The process that ran it went away.' };
  if (stopped)
    return {
      ...base,
      kind: 'over-budget',
      source: 'product',
      confidence: 'unknown',
      message: `The run reached its time limit after ${formatDuration(stopped.at - startedAt)}.`,
    };
  return {
    ...base,
    kind: 'journey-error',
    source: 'journey',
    message: 'Every step was skipped, so nothing was checked.',
  };
}
