/** An `agree` fact that is not the same everywhere: follow it from hop to hop, to the hand-off where it changed. */
import type { EventOf, Fact, FactValue } from '../../../shared/events.ts';
import { type Json, valueAt } from '../../../shared/json.ts';
import { plural, show } from '../../../shared/text.ts';
import { sameCurrency, sameFactValue } from '../../language/agreement.ts';
import { boundaryOf } from '../call-lead.ts';
import { isWrite, nameOf } from '../calls.ts';
import { type Change, changeBetween } from '../change.ts';
import type { Inquiry } from '../inquiry.ts';
import type { Lead, Trail } from '../lead.ts';
import { countOf } from '../mismatches.ts';
import { firstSent, outdated, type Pair } from '../provenance.ts';
import { canonical, keyOf } from '../sightings.ts';
import { judgedAt, resultOf, type StepStory } from '../story.ts';
import { amountOf, sentence, placeOf } from '../words.ts';
import { absentValue } from './missing-reference.ts';

/** A fact's value at one step; a value that the journey gives has none. */
interface Hop extends FactValue {
  step?: StepStory;
  /** The currency that the step itself gives, where `currency` may be taken over from another. */
  stated?: string;
}

export function changedFact({ fact, seq }: EventOf<'fact-judged'>, inquiry: Inquiry): Trail[] {
  if (fact.outcome === 'agreed') return [];
  const all = hopsOf(fact, inquiry);
  const hops = all.filter(
    ({ normal, value, step }) => (normal !== undefined || value === null) && !step?.ended?.afterSkip,
  );
  const empty = all.find(({ step }) => step && countOf(step) === 0 && !step.ended?.afterSkip);
  const unread = empty ?? (fact.outcome === 'unchecked' ? all.find(({ problem }) => problem) : undefined);
  if (unread) return [{ lead: unreadable(fact, unread, seq, inquiry), noticed: unread.step }];

  if (all.length < 2) {
    const message = `The ${fact.name} could not be compared: an \`if\` left it with ${plural(all.length, 'value')}.`;
    return [{ lead: absentValue([], message, { inquiry, step: undefined, seq }), noticed: undefined }];
  }

  const same = (a: Hop, b: Hop): boolean => sameFactValue(a, b, fact.as);
  const [first, second] = hops;
  if (!first || !second) return [];
  const alone = hops.length > 2 && !same(first, second) && hops.slice(2).every((hop) => same(hop, second));
  if (alone && first.step && isVouchedFor(second, first, fact, inquiry))
    return [{ lead: changed({ fact, seq, right: second, wrong: first, sure: false }, inquiry), noticed: first.step }];
  return hops.flatMap((wrong, at) => {
    const right = hops[at - 1];
    // A wrong value that is handed on, or that turns up again, is still one fault.
    if (!right || !same(right, first) || hops.slice(0, at).some((earlier) => same(earlier, wrong))) return [];
    const source = sameCurrency(right.currency, wrong.currency)
      ? right
      : hops.slice(0, at).findLast(({ stated }) => stated);
    const sure = !right.step || (hops.length > 2 && !alone);
    return { lead: changed({ fact, seq, right: source ?? right, wrong, sure }, inquiry), noticed: wrong.step };
  });
}

function hopsOf({ values }: Fact, inquiry: Inquiry): Hop[] {
  const position = ({ step }: Hop): number => (step ? inquiry.positionOf(step.id) : -1);
  const hops = values
    .map((value): Hop => {
      const latest = value.uses.toSorted((a, b) => inquiry.positionOf(b.step) - inquiry.positionOf(a.step))[0];
      return { ...value, step: inquiry.story.byId.get(latest?.step ?? '') };
    })
    .sort((a, b) => position(a) - position(b));
  // A hop that states no currency is taken to have the last one stated, or it would agree with two that differ.
  let currency = hops.find((hop) => hop.currency)?.currency;
  return hops.map((hop) => ({ ...hop, stated: hop.currency, currency: (currency = hop.currency ?? currency) }));
}

/** The first hop stands alone. It is the wrong one if the others' value was there before it, or in the last pass. */
function isVouchedFor(others: Hop, first: Hop, fact: Fact, inquiry: Inquiry): boolean {
  const firstAt = (hop: Hop): number => inquiry.sightings.of(spellingOf(hop, fact))[0]?.seq ?? Infinity;
  const passing = inquiry.lastPass?.facts.find((judged) => judged.fact.name === fact.name)?.fact.values ?? [];
  const passed = (hop: Hop): boolean => passing.length > 0 && passing.every((one) => sameFactValue(one, hop, fact.as));
  if (passed(first) || passed(others)) return passed(others);
  // 4990 in a field of minor units does not vouch for an amount of 4990.
  const earliest = inquiry.sightings
    .of(spellingOf(others, fact))
    .find(({ key = '' }) => !/cents|pence|minor/i.test(key));
  const outdatedFirst = first.step && outdated(pairOf(others, first, fact), first.step, inquiry)?.updatedElsewhere;
  // What a page got in answer to its own write came after what it showed.
  const prior =
    earliest &&
    earliest.seq < firstAt(first) &&
    !(earliest.step === first.step && earliest.call && isWrite(earliest.call));
  return prior === true || outdatedFirst === true;
}

function spellingOf({ normal, value = null }: Hop, { as }: Fact): string {
  return as === 'exact' || normal === undefined ? canonical(value) : normal;
}

function pairOf(right: Hop, wrong: Hop, fact: Fact): Pair {
  return { right: spellingOf(right, fact), wrong: spellingOf(wrong, fact), key: keyOf(wrong.uses[0]?.path ?? []) };
}

interface HandOff {
  fact: Fact;
  seq: number;
  right: Hop;
  wrong: Hop;
  /** Other hops bear out which of the two is right. */
  sure: boolean;
}

function changed({ fact, seq, right, wrong, sure }: HandOff, inquiry: Inquiry): Lead {
  const pair = pairOf(right, wrong, fact);
  const old = wrong.step && outdated(pair, wrong.step, inquiry);
  const change: Change | undefined = sameCurrency(right.currency, wrong.currency)
    ? (old?.change ?? changeBetween(spellingOf(right, fact), spellingOf(wrong, fact)))
    : { pattern: 'currency', words: 'given another currency' };
  // 4990 on the wire may be 49.90 in minor units, so a scaled value in a request proves nothing.
  const sent = wrong.step && !old && change?.pattern !== 'scale' ? firstSent(pair, wrong.step, inquiry) : undefined;
  const held = (hop: Hop): string => {
    const value =
      fact.as === 'money' && hop.normal !== undefined
        ? amountOf({ ...hop, currency: hop.stated })
        : show(hop.value, 60);
    return hop.step ? `${value} ${placeOf(hop.step)}` : `${value} in the journey`;
  };
  const how = wrong.value === null ? 'was lost' : change ? `was ${change.words}` : 'changed on the way';
  const culprit = sent?.call ? ` The page already sent it so, in ${nameOf(sent.call)}.` : '';
  const forward = right.step && wrong.step && right.step.reached.seq < wrong.step.reached.seq;
  const [from, to] = forward ? [right.step, wrong.step] : [wrong.step, right.step];
  return {
    kind: 'value-mismatch',
    pattern: change?.pattern,
    source: 'product',
    step: (sent?.step ?? wrong.step)?.id,
    boundary: sent?.call ? boundaryOf(sent.step, sent.call) : from && to && { from: from.layer, to: to.layer },
    confidence: sure && change ? 'certain' : 'likely',
    message: `The ${fact.name} ${how}: it is ${held(right)}, but ${held(wrong)}.${culprit}`,
    evidence: [
      ...(old?.evidence ?? []),
      ...[right.step, wrong.step].flatMap((step) => (step ? judgedAt(step) : [])),
      ...(sent ? [sent.seq] : []),
      seq,
    ],
    symptom: change === undefined || change.pattern === 'stale',
    wrong: canonical(rawOf(wrong) ?? null),
  };
}

/** The value as its step returned it, before the fact's expression worked on it. */
function rawOf({ step, uses, value }: Hop): Json | undefined {
  return (step && uses[0] && valueAt(resultOf(step), uses[0].path)) ?? value;
}

function unreadable(fact: Fact, hop: Hop, seq: number, inquiry: Inquiry): Lead {
  const complaint = `The ${fact.name} could not be compared.${hop.problem ? ` ${sentence(hop.problem)}` : ''}`;
  const uses = hop.step && countOf(hop.step) === 0 ? [{ step: hop.step.id, path: ['row'] }] : hop.uses;
  const lead = absentValue(uses, complaint, { inquiry, step: hop.step?.id, seq });
  // No choice of locale makes a value of these.
  const nonsense = typeof hop.value === 'string' && /NaN|undefined|null|Invalid Date|\[object /.test(hop.value);
  return nonsense ? { ...lead, kind: 'value-mismatch', source: 'product' } : lead;
}
