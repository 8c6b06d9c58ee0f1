/** Sets what the customer was told against what the systems hold, and says what that means for the business. */
import type { Call } from '../../shared/observation.ts';
import { callsOf, isWrite, troubleOf, urlOf } from './calls.ts';
import type { Fault } from './fold.ts';
import type { Inquiry } from './inquiry.ts';
import { countOf } from './mismatches.ts';
import { errorOf, judgedAt, lastSeen, type StepStory } from './story.ts';
import { amountOf, aside, claimOf, errorShown, holding, quote, sentence, tableOf } from './words.ts';

export interface Consequence {
  words: string;
  evidence: number[];
}

/** What a record does to a customer's money, by the name of its table or of the step that reads it. */
const MONEY_VERBS: [RegExp, string][] = [
  [/refund/i, 'refunded'],
  [/charge|payment|capture/i, 'charged'],
  [/invoice|bill/i, 'billed'],
];

interface Witness {
  step: StepStory;
  count: number;
  verb: string | undefined;
}

export function consequenceOf(fault: Fault, inquiry: Inquiry): Consequence | undefined {
  const { lead, noticed } = fault;
  const step = inquiry.story.byId.get(lead.step ?? '');
  if (!step || lead.source === 'journey' || lead.kind === 'over-budget') return undefined;
  if (lead.kind === 'duplicate-effect' && lead.count !== undefined && noticed)
    return doneTwice(witnessOf(noticed, lead.count), step, inquiry);
  if (lead.kind === 'missing-effect' && step.effect === 'read') return brokenPromise(step, inquiry);
  if (lead.kind === 'value-mismatch' && step.effect === 'read') return wrongAmount(fault, step, inquiry);
  if (lead.kind === 'value-mismatch' && lead.pattern) return undefined;

  const witness = step.effect === 'read' ? undefined : bestWitness(step, inquiry);
  const evidence = witness ? [judgedAt(witness.step)] : [];
  const holds = witness && holding(witness.step, witness.count);
  if (step.ended?.outcome === 'passed') {
    if (!lead.call) return undefined;
    const claim = claimOf(step);
    const told = claim ? `the page still said ${quote(claim)}` : `the step ${step.id} still passed`;
    if (witness?.count === 0) return { words: sentence(`${told}, but nothing was stored: ${holds}`), evidence };
    return { words: `${sentence(told)} The failure showed only in the step ${noticed?.id}.`, evidence: [] };
  }

  const alert = errorShown(step);
  const sawError = alert && `${personOf(step)} saw an error${lead.message.includes(alert) ? '' : aside(alert)}`;
  // A step that failed only a check of the journey's was not told that its write had failed.
  const leftInDoubt = alert !== undefined || lead.call !== undefined || errorOf(step) !== undefined;
  if (!witness || !leftInDoubt) return sawError ? { words: sentence(sawError), evidence } : undefined;
  if (witness.count === 0)
    return { words: sentence(`${sawError ? `${sawError}, and ` : ''}nothing was stored: ${holds}`), evidence };
  const paid = moneyMoved(witness, inquiry);
  const unseen = lastSeen(step, 'screen').length > 0 ? `${personOf(step)} saw no confirmation` : undefined;
  const told = sawError ?? unseen;
  const outcome = paid ? `${told ? '' : `${personOf(step)} `}${paid}` : 'it went through';
  return { words: sentence(`${told ? `${told}, ` : ''}yet ${outcome}: ${holds}`), evidence };
}

function personOf({ actor }: StepStory): string {
  return actor === 'user' ? 'the customer' : actor;
}

function witnessOf(step: StepStory, count: number): Witness {
  const name = `${tableOf(step) ?? ''} ${step.id}`;
  return { step, count, verb: MONEY_VERBS.find(([pattern]) => pattern.test(name))?.[1] };
}

/** The later read that best shows what became of a write: one about money, if there is one. */
function bestWitness(write: StepStory, inquiry: Inquiry): Witness | undefined {
  const earlier = new Map(inquiry.before(write).map((step) => [step.title, countOf(step)]));
  const witnesses = inquiry.after(write).flatMap((step) => {
    const count = countOf(step);
    if (count === undefined || step.effect !== 'read' || step.ended?.afterSkip) return [];
    // Records that were there before the write, or that no value of this run picks out, say nothing about it.
    const picked = step.uses.length > 0 || step.checked;
    const older = count > 0 && (earlier.get(step.title) === count || count <= madeBefore(write, step, inquiry));
    return picked && !older ? witnessOf(step, count) : [];
  });
  const stored = witnesses.filter(({ count }) => count > 0);
  const pool = stored.length > 0 ? stored : witnesses;
  return pool.find(({ verb }) => verb) ?? pool[0];
}

/** How many of the records that `read` finds an earlier write made: a row in `bookings` for each `POST /bookings`. */
function madeBefore(write: StepStory, read: StepStory, inquiry: Inquiry): number {
  const stem = (name = ''): string => name.toLowerCase().replace(/^.*[./]|[_-]|s$/g, '');
  const [table, concerns] = [stem(tableOf(read)), inquiry.concernOf(read)];
  const makes = (call: Call): boolean =>
    isWrite(call) && !troubleOf(call) && stem(urlOf(call).pathname) === table && concerns(call);
  return table === '' ? 0 : inquiry.writesBefore(write).flatMap(callsOf).filter(makes).length;
}

/** "was charged 49.90 EUR twice". */
function moneyMoved({ step, count, verb }: Witness, { story }: Inquiry): string | undefined {
  const amount = story.facts
    .flatMap(({ fact }) => (fact.as === 'money' ? fact.values : []))
    .find(
      ({ normal, uses }) => normal !== undefined && uses.some((use) => use.step === step.id && use.path[0] === 'row'),
    );
  const times = count === 1 ? '' : count === 2 ? 'twice' : `${count} times`;
  return verb && ['was', verb, amount && amountOf(amount), times].filter(Boolean).join(' ');
}

function doneTwice(witness: Witness, culprit: StepStory, inquiry: Inquiry): Consequence | undefined {
  const paid = moneyMoved(witness, inquiry);
  const parts = [
    paid && `${personOf(culprit)} ${paid}`,
    // The cause says this already where it lies in the read itself.
    culprit !== witness.step && holding(witness.step, witness.count),
  ].filter(Boolean);
  return parts.length > 0 ? { words: sentence(parts.join(': ')), evidence: [] } : undefined;
}

function wrongAmount({ lead }: Fault, read: StepStory, inquiry: Inquiry): Consequence | undefined {
  const aboutMoney = inquiry.story.facts.some(({ fact, seq }) => fact.as === 'money' && lead.evidence.at(-1) === seq);
  const paid = aboutMoney && countOf(read) === 1 && moneyMoved(witnessOf(read, 1), inquiry);
  return paid ? { words: sentence(`${personOf(read)} ${paid}`), evidence: [] } : undefined;
}

function brokenPromise(read: StepStory, inquiry: Inquiry): Consequence | undefined {
  const write = inquiry.writeBehind(read);
  if (!write) return undefined;
  const claim = claimOf(write);
  const told = claim ? `the page said ${quote(claim)}` : `the step ${write.id} reported success`;
  const witness = bestWitness(write, inquiry);
  const paid = witness && witness.count > 0 && witness.step !== read && moneyMoved(witness, inquiry);
  return {
    words: sentence(`yet ${told}${paid ? `, and ${personOf(write)} ${paid}` : ''}`),
    evidence: [judgedAt(write), ...(paid ? [judgedAt(witness.step)] : [])],
  };
}
