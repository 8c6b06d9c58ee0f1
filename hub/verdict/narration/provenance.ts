/** The clauses that set a value beside where it came from, and beside what passing runs had. */
import type { Json } from '../../../shared/json.ts';
import { show } from '../../../shared/text.ts';
import type { Departure } from '../../baseline/departure.ts';
import type { Value } from '../../log/graph.ts';
import { canonical, isSameValue } from '../../log/values.ts';
import { nameOfValue } from '../diagnosis/arithmetic.ts';
import { callerOf } from '../phrases.ts';

const LONGEST_SHOWN = 72;

/** Two long texts would both be cut before they differ, so their common start goes instead. */
export function whereTextsDiffer(departure: Departure): Departure {
  const { now, usual, source } = departure;
  if (typeof now !== 'string' || typeof usual !== 'string' || Math.max(now.length, usual.length) < LONGEST_SHOWN)
    return departure;
  let same = 0;
  while (same < now.length && now[same] === usual[same]) same += 1;
  const from = same - LONGEST_SHOWN / 3;
  if (from <= 1) return departure;
  const cut = (text: string): string => `…${text.slice(from)}`;
  const given = source?.value === usual ? { ...source, value: cut(usual), spelling: cut(usual) } : source;
  return { ...departure, now: cut(now), usual: cut(usual), source: given };
}

export function shown(value: Json | undefined): string {
  return show(value, LONGEST_SHOWN);
}

/** `verb` is what they did with the usual value. */
export function usually({ by, usual }: Departure, verb: string): string {
  return by === 'run' || usual === undefined ? '' : `; passing runs ${verb} ${shown(usual)}`;
}

export function sourceWords(source: Value | undefined, { step, usual, by, aspect, about }: Departure): string {
  if (!source)
    return by === 'run' && usual !== undefined && usual !== true ? `, where ${shown(usual)} is expected` : '';
  const { node, stage, value } = source;
  const where = node.step === step ? '' : ` in the step ${node.step.id}`;
  if (node.kind === 'action' && node.action.value === true) return `, though the ${node.action.target} was ticked`;
  if (node.kind === 'action')
    return `, though ${shown(node.action.value ?? value)} was entered in the ${node.action.target}`;
  const isPart =
    usual !== undefined && !isSameValue(source.spelling, canonical(usual)) && aspect === 'field' && by !== 'run';
  if (stage === 'sent')
    return `, ${isPart ? 'when' : 'though'} it was sent ${nameOfValue(source)} = ${shown(value)}${where}`;
  if (stage === 'answered' && about === 'message')
    return `, though its answer had ${nameOfValue(source)} = ${shown(value)}${where}`;
  if (stage === 'stored') return `, though ${nameOfValue(source)} was stored as ${shown(value)}${where}`;
  return `, though ${stage === 'shown' ? `${callerOf(node.step)} showed` : `${nameOfValue(source)} was`} ${shown(value)}${where}`;
}
