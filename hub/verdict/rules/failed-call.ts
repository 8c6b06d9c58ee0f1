/** The request that a step made itself went wrong. */
import { marksIn } from '../../../shared/masking.ts';
import { isExpected } from '../bystanders.ts';
import { callLead } from '../call-lead.ts';
import { type SeenCall, troubleOf } from '../calls.ts';
import type { Inquiry } from '../inquiry.ts';
import type { Lead, Rule } from '../lead.ts';
import { errorOf, failedChecks, judgedAt, lastSeen, type StepStory } from '../story.ts';
import { aside, sentence } from '../words.ts';

export const failedCall: Rule = (step, inquiry) => {
  const call = lastSeen(step, 'call').findLast(({ by }) => by === 'step');
  const trouble = call && troubleOf(call);
  if (!trouble || isExpected(call, step)) return undefined;
  if (!errorOf(step) && failedChecks(step).every(({ from }) => from === 'under')) return undefined;
  const lead = callLead(step, call, trouble, 'certain');
  lead.evidence.push(judgedAt(step));
  const write = inquiry.writeBehind(step);
  if (write && asksForRecord(step, call, inquiry)) {
    const message = `what the step ${write.id} should have left is not there: ${step.title} answered ${call.status}`;
    const boundary = { from: write.layer, to: step.layer };
    const absent = { kind: 'missing-effect', confidence: 'likely', count: 0, boundary } satisfies Partial<Lead>;
    return { ...lead, ...absent, message: sentence(message + aside(trouble.said)) };
  }
  if (trouble.kind === 'auth' && !wasAdmitted(step, inquiry)) return { ...lead, source: 'environment' };
  const hasPassed = inquiry.lastPass !== undefined && !inquiry.edited;
  if (call.status === 401 && !hasPassed && isAnonymous(call)) {
    const message = `${lead.message} It sent no cookie or token: \`session\` hands one on from the sign-in.`;
    return { ...lead, source: 'journey', confidence: 'likely', message };
  }
  if (trouble.kind === 'rejected' && inquiry.edited) return { ...lead, source: 'journey', confidence: 'likely' };
  // Until the journey has passed once, a path that is not there may as well be mistyped.
  return !hasPassed && (call.status === 404 || call.status === 405) ? { ...lead, confidence: 'likely' } : lead;
};

/** A 404 for something that the run itself named means a missing record, unless it speaks of a missing route. */
function asksForRecord(step: StepStory, call: SeenCall, { story }: Inquiry): boolean {
  const named = step.uses.length > 0 || call.url.includes(story.header.ref);
  const noRoute = /endpoint|\broute\b|Cannot GET/i.test(call.responseBody ?? '');
  return step.effect === 'read' && call.status === 404 && named && !noRoute;
}

function isAnonymous({ url, requestHeaders, requestBody = '' }: SeenCall): boolean {
  if (!requestHeaders || Object.keys(requestHeaders).some((name) => /^(?:x-|cookie$)|auth/i.test(name))) return false;
  return marksIn([url, requestBody, ...Object.values(requestHeaders)].join(' ')).length === 0;
}

/** Credentials that never worked are the environment's; a session that stops working is the product's. */
function wasAdmitted(step: StepStory, inquiry: Inquiry): boolean {
  return inquiry
    .writesBefore(step)
    .some(({ system, actor, ended }) => system === step.system && actor === step.actor && ended?.outcome === 'passed');
}
