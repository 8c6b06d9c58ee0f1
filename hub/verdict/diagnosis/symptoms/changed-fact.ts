/** An `agree` fact that is not the same everywhere: follow it from hop to hop, to the hand-off where it changed. */
import type { EventOf, Fact, FactValue } from '../../../../shared/events.ts';
import { type Json, valueAt } from '../../../../shared/json.ts';
import { plural, show } from '../../../../shared/text.ts';
import { sameFactValue } from '../../../language/agreement.ts';
import { sameCurrency } from '../../../language/currency.ts';
import { unseenDifference } from '../../../language/unseen-difference.ts';
import { countOf, sqlOf } from '../../../log/mismatches.ts';
import { judgedAt, resultOf, type StepLog } from '../../../log/run-log.ts';
import { canonical, keyOf, numberOf } from '../../../log/values.ts';
import { amountOf, placeOf, sentence } from '../../phrases.ts';
import { type Change, changeBetween } from '../change.ts';
import type { FailedRun } from '../failed-run.ts';
import type { Clue, Failure, Hypothesis } from '../hypothesis.ts';
import { outdated, type Pair, sightingsOf } from '../outdated.ts';
import { absentValue } from './missing-reference.ts';

const FOOTPRINTS_LAYER = 'data';

/** A fact's value at one step; a value that the journey gives has none. */
interface Reading extends FactValue {
  step?: StepLog;
  /** The currency that the step itself gives, where `currency` may be taken over from another. */
  stated?: string;
}

export function changedFact({ fact, seq }: EventOf<'fact-judged'>, failedRun: FailedRun): Failure[] {
  if (fact.outcome === 'agreed') return [];
  const all = readingsOf(fact, failedRun);
  const readings = all.filter(
    ({ normal, value, step }) => (normal !== undefined || value === null) && !step?.ended?.afterSkip,
  );
  const empty = all.find(({ step }) => step && countOf(step) === 0 && !step.ended?.afterSkip);
  const unread = empty ?? (fact.outcome === 'unchecked' ? all.find(({ problem }) => problem) : undefined);
  if (unread) return [{ hypothesis: unreadable(fact, unread, seq, failedRun), noticed: unread.step }];

  if (all.length < 2) {
    const message = `The ${fact.name} could not be compared: an \`if\` left it with ${plural(all.length, 'value')}.`;
    return [{ hypothesis: absentValue([], message, { failedRun, step: undefined, seq }), noticed: undefined }];
  }

  const same = (a: Reading, b: Reading): boolean => sameFactValue(a, b, fact.as);
  const [first, second] = readings;
  if (!first || !second) return [];
  const alone =
    readings.length > 2 && !same(first, second) && readings.slice(2).every((reading) => same(reading, second));
  if (alone && first.step && isVouchedFor(second, first, fact, failedRun))
    return [
      { hypothesis: changed({ fact, seq, right: second, wrong: first, sure: false }, failedRun), noticed: first.step },
    ];
  return readings.flatMap((wrong, at) => {
    const right = readings[at - 1];
    // A wrong value that is handed on, or that turns up again, is still one fault.
    if (!right || !same(right, first) || readings.slice(0, at).some((earlier) => same(earlier, wrong))) return [];
    const source = sameCurrency(right.currency, wrong.currency)
      ? right
      : readings.slice(0, at).findLast(({ stated }) => stated);
    const sure = !right.step || (readings.length > 2 && !alone);
    return { hypothesis: changed({ fact, seq, right: source ?? right, wrong, sure }, failedRun), noticed: wrong.step };
  });
}

function readingsOf({ values }: Fact, failedRun: FailedRun): Reading[] {
  const position = ({ step }: Reading): number => (step ? failedRun.positionOf(step.id) : -1);
  const readings = values
    .map((value): Reading => {
      const latest = value.uses.toSorted((a, b) => failedRun.positionOf(b.step) - failedRun.positionOf(a.step))[0];
      return { ...value, step: failedRun.runLog.byId.get(latest?.step ?? '') };
    })
    .sort((a, b) => position(a) - position(b));
  // A hop that states no currency is taken to have the last one stated, or it would agree with two that differ.
  let currency = readings.find((reading) => reading.currency)?.currency;
  return readings.map((reading) => ({
    ...reading,
    stated: reading.currency,
    currency: (currency = reading.currency ?? currency),
  }));
}

/** The first hop stands alone. It is the wrong one if the others' value was there before it, or in the last pass. */
function isVouchedFor(others: Reading, first: Reading, fact: Fact, failedRun: FailedRun): boolean {
  const firstAt = (reading: Reading): number =>
    sightingsOf(spellingOf(reading, fact), undefined, failedRun)[0]?.order ?? Infinity;
  const passing = failedRun.lastPass?.facts.find((judged) => judged.fact.name === fact.name)?.fact.values ?? [];
  const passed = (reading: Reading): boolean =>
    passing.length > 0 && passing.every((one) => sameFactValue(one, reading, fact.as));
  if (passed(first) || passed(others)) return passed(others);
  // 4990 in a field of minor units does not vouch for an amount of 4990.
  const earliest = sightingsOf(spellingOf(others, fact), undefined, failedRun).find(
    ({ place }) => !/cents|pence|minor/i.test(place),
  );
  const outdatedFirst = first.step && outdated(pairOf(others, first, fact), first.step, failedRun)?.updatedElsewhere;
  // What a page got in answer to its own write came after what it showed.
  const prior =
    earliest &&
    earliest.order < firstAt(first) &&
    !(
      earliest.node.step === first.step &&
      (earliest.node.kind === 'row' || (earliest.node.kind === 'call' && earliest.node.writes))
    );
  return prior === true || outdatedFirst === true;
}

function spellingOf({ normal, value = null }: Reading, { as }: Fact): string {
  return as === 'exact' || normal === undefined ? canonical(value) : normal;
}

function pairOf(right: Reading, wrong: Reading, fact: Fact): Pair {
  return { right: spellingOf(right, fact), wrong: spellingOf(wrong, fact), key: keyOf(wrong.uses[0]?.path ?? []) };
}

interface HandOff {
  fact: Fact;
  seq: number;
  right: Reading;
  wrong: Reading;
  /** Other hops bear out which of the two is right. */
  sure: boolean;
}

function changed({ fact, seq, right, wrong, sure }: HandOff, failedRun: FailedRun): Hypothesis {
  const pair = pairOf(right, wrong, fact);
  const old = wrong.step && outdated(pair, wrong.step, failedRun);
  const change: Change | undefined = sameCurrency(right.currency, wrong.currency)
    ? (old?.change ?? changeBetween(spellingOf(right, fact), spellingOf(wrong, fact)))
    : { pattern: 'currency', words: 'given another currency' };
  const held = (reading: Reading): string => {
    const value =
      fact.as === 'money' && reading.normal !== undefined
        ? amountOf({ ...reading, currency: reading.stated })
        : show(reading.value, 60);
    if (!reading.step) return `${value} in the journey`;
    const table = tableRead(reading);
    return `${value} ${table === undefined ? placeOf(reading.step) : `in ${table} (step ${reading.step.id})`}`;
  };
  const how = wrong.value === null ? 'was lost' : change ? `was ${change.words}` : 'changed on the way';
  const forward = right.step && wrong.step && right.step.reached.seq < wrong.step.reached.seq;
  const isStoredThere = right.step === wrong.step && tableRead(wrong) !== undefined;
  const [from, to] = (forward || isStoredThere ? [right, wrong] : [wrong, right]).map((reading) =>
    tableRead(reading) === undefined ? reading.step?.layer : FOOTPRINTS_LAYER,
  );
  const unseen = /exact|text/.test(fact.as) ? unseenDifference(right.value, wrong.value) : undefined;
  return {
    kind: 'value-mismatch',
    pattern: change?.pattern,
    source: 'product',
    step: wrong.step?.id,
    boundary: from && to ? { from, to } : undefined,
    // That a value was wrong when it was read does not show that the read made it so.
    confidence: sure && change && wrong.step && sqlOf(wrong.step) !== '' ? 'certain' : 'likely',
    message: `The ${fact.name} ${how}: it is ${held(right)}, but ${held(wrong)}${unseen ? `; ${unseen}` : ''}.`,
    evidence: [
      ...(old?.evidence ?? []),
      ...[right.step, wrong.step].flatMap((step) => (step ? judgedAt(step) : [])),
      seq,
    ],
    symptom: change === undefined || change.pattern === 'stale',
    clues: cluesOf(right, wrong, fact),
    wrong: canonical(rawOf(wrong) ?? null),
  };
}

/** The table, where the value is one that its step's footprint gave. */
function tableRead({ step, uses }: Reading): string | undefined {
  const [key, table] = uses.find((use) => use.step === step?.id)?.path ?? [];
  return key === 'wrote' && table !== undefined ? String(table) : undefined;
}

/** The values as the fact compared them, and as their steps gave them. */
function cluesOf(right: Reading, wrong: Reading, fact: Fact): Clue[] {
  const path = wrong.uses[0]?.path ?? [];
  if (!sameCurrency(right.currency, wrong.currency))
    return [{ path: wrong.uses.at(-1)?.path ?? [], wanted: right.stated, found: wrong.stated }];
  const raw = rawOf(wrong) ?? null;
  // The fact may have taken its value out of a longer text.
  const isWithin = typeof raw === 'string' && (raw.length > 40 || (raw !== wrong.value && !numberOf(canonical(raw))));
  const found = isWithin ? spellingOf(wrong, fact) : canonical(raw);
  const [value, whole] = [numberOf(spellingOf(wrong, fact)), numberOf(found)];
  // A step that keeps cents should have had the right value in cents.
  const scaled =
    value && whole && !value.isZero()
      ? numberOf(spellingOf(right, fact))?.times(whole.div(value)).toString()
      : undefined;
  return [{ path, wanted: scaled ?? canonical(right.value ?? null), found }];
}

/** The value as its step returned it, before the fact's expression worked on it. */
function rawOf({ step, uses, value }: Reading): Json | undefined {
  return (step && uses[0] && valueAt(resultOf(step), uses[0].path)) ?? value;
}

function unreadable(fact: Fact, reading: Reading, seq: number, failedRun: FailedRun): Hypothesis {
  const complaint = `The ${fact.name} could not be compared.${reading.problem ? ` ${sentence(reading.problem)}` : ''}`;
  const uses = reading.step && countOf(reading.step) === 0 ? [{ step: reading.step.id, path: ['row'] }] : reading.uses;
  const hypothesis = absentValue(uses, complaint, { failedRun, step: reading.step?.id, seq });
  // No choice of locale makes a value of these.
  const nonsense = typeof reading.value === 'string' && /NaN|undefined|null|Invalid Date|\[object /.test(reading.value);
  return nonsense ? { ...hypothesis, kind: 'value-mismatch', source: 'product' } : hypothesis;
}
