/** No rule recognises the failure, so the facts are listed and nothing is blamed. */
import { listOf } from '../../../shared/text.ts';
import { triggerOf } from '../bystanders.ts';
import { nameOf } from '../calls.ts';
import type { Lead } from '../lead.ts';
import { complaintOf, judgedAt, lastSeen, type StepStory } from '../story.ts';
import { sentence } from '../words.ts';

export function unexplained(step: StepStory): Lead {
  const trigger = triggerOf(step);
  const calls = lastSeen(step, 'call').filter(
    ({ by, startedAt }) => by !== 'asset' && startedAt >= (trigger?.startedAt ?? 0),
  );
  const answers = calls.map((call) => `${nameOf(call)} (${call.status ?? call.failure})`);
  const sent = `After \`${trigger?.action}\` on ${trigger?.target}, the page sent ${listOf(answers, 'and', 4) || 'nothing'}.`;
  const complaint = sentence(complaintOf(step) ?? 'no reason was given');
  return {
    kind: 'unexplained',
    source: 'product',
    step: step.id,
    confidence: 'unknown',
    message: `The step ${step.id} failed. ${complaint}${trigger ? ` ${sent}` : ''}`,
    evidence: [...[...calls.slice(0, 4), ...lastSeen(step, 'screen')].map(({ seq }) => seq), judgedAt(step)],
    symptom: true,
  };
}
