/** From a symptom back to an earlier step that passed, although the fault was already there to see. */
import { actionBehind, isBackground, isExpected, isUsual, recoveredIn } from './bystanders.ts';
import { boundaryOf, callLead, senderOf } from './call-lead.ts';
import { callsOf, isWrite, nameOf, type SeenCall, troubleOf } from './calls.ts';
import { groupBy } from './group-by.ts';
import type { Inquiry } from './inquiry.ts';
import type { Lead } from './lead.ts';
import { lastSeen, type StepStory } from './story.ts';
import { sentence } from './words.ts';

/** A fault further back than this many writes would have shown by now. */
const FURTHEST = 20;

export function followBack(lead: Lead, noticed: StepStory, inquiry: Inquiry): Lead {
  if (!lead.symptom) return lead;
  const writes = inquiry.writesBefore(noticed).slice(0, FURTHEST);
  const concerns = inquiry.concernOf(noticed);
  const found =
    lead.kind === 'duplicate-effect'
      ? writes.flatMap((step) => repeatedWrite(step, lead, inquiry) ?? [])
      : writes.toReversed().flatMap((step) => hiddenFailure(step, inquiry));
  const tied = found.find(({ call }) => call && concerns(call));
  const root = tied ?? found[0];
  if (!root) return lead;
  const sure = tied && lead.count !== undefined && found.length === 1;
  return {
    ...root,
    confidence: sure ? 'certain' : 'likely',
    evidence: [...root.evidence, ...lead.evidence],
    symptom: false,
  };
}

/** The writes of a step that carry its business, as against a page's chatter. */
function businessWrites(step: StepStory, inquiry: Inquiry): SeenCall[] {
  return callsOf(step)
    .filter((call) => call.by === 'step' || call.by === 'service' || (inquiry.isOurs(call.url) && !isBackground(call)))
    .filter(isWrite)
    .sort((a, b) => a.startedAt - b.startedAt);
}

/** A write that failed in a step that passed, because the page, or the journey, took no notice. */
function hiddenFailure(step: StepStory, inquiry: Inquiry): Lead[] {
  if (step.ended?.outcome !== 'passed') return [];
  const writes = businessWrites(step, inquiry);
  const recovered = recoveredIn(step);
  const actions = lastSeen(step, 'action');
  return [...groupBy(writes, (call) => call.proxy ?? actionBehind(call, actions))].flatMap(([occasion, together]) => {
    const opening = typeof occasion === 'object' && occasion.action === 'goto';
    // Opening a page is no business write; and where another write for the same tap worked, that was the business.
    if (opening || together.some((call) => !call.failure && !troubleOf(call))) return [];
    const call = together.find((one) => !recovered.has(one) && !isExpected(one, step) && !isUsual(one, inquiry));
    const trouble = call && troubleOf(call);
    if (!trouble) return [];
    const lead = callLead(step, call, trouble, 'likely');
    return { ...lead, evidence: [call.seq, ...lastSeen(step, 'screen').map(({ seq }) => seq)] };
  });
}

/** The same write, sent more than once. */
function repeatedWrite(step: StepStory, duplicate: Lead, inquiry: Inquiry): Lead | undefined {
  const alike = groupBy(businessWrites(step, inquiry), (call) => `${nameOf(call)} ${withoutKeys(call.requestBody)}`);
  const calls = [...alike.values()].findLast(
    ([call, ...again]) => call && again.length > 0 && inquiry.inLastPass(call).length <= again.length,
  );
  const [first, second] = calls ?? [];
  if (!calls || !first || !second) return undefined;
  const trouble = troubleOf(first);
  const times = calls.length === 2 ? 'twice' : `${calls.length} times`;
  const happened = trouble ? `${trouble.words} and retried it` : `sent ${nameOf(first)} ${times}`;
  const [key, nextKey] = [first, second].map(idempotencyKeyOf);
  const guard =
    key === undefined
      ? 'with no idempotency key'
      : key === nextKey
        ? 'and the system ignored the idempotency key'
        : 'with a new idempotency key';
  return {
    ...duplicate,
    step: step.id,
    boundary: boundaryOf(step, first),
    message: sentence(`${senderOf(step, first)} ${happened}, ${guard}`),
    evidence: calls.map(({ seq }) => seq),
    call: first,
  };
}

const IDEMPOTENCY_FIELD = /"\w*(?:idempoten|request_?id|nonce)\w*"\s*:\s*"([^"]*)"/i;

function withoutKeys(body = ''): string {
  return body.replace(IDEMPOTENCY_FIELD, '');
}

function idempotencyKeyOf({ requestHeaders = {}, requestBody = '' }: SeenCall): string | undefined {
  const header = Object.entries(requestHeaders).find(([name]) => name.includes('idempoten'));
  return header?.[1] ?? IDEMPOTENCY_FIELD.exec(requestBody)?.[1];
}
