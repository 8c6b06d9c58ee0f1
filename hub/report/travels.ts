/** Where in a run a value travelled: typed, sent, stored, shown. */
import { isAnswerKey } from '../../shared/call-bodies.ts';
import { valuesOf } from '../../shared/footprint.ts';
import type { Path, Scalar } from '../../shared/json.ts';
import { messageName } from '../../shared/message.ts';
import type { ObservationOf } from '../../shared/observation.ts';
import { truncate } from '../../shared/text.ts';
import { nameOf as nameOfCall, urlOf } from '../log/calls.ts';
import { rowsOf } from '../log/footprints.ts';
import { judgedAt, resultOf, type RunLog, type Seen, type StepLog } from '../log/run-log.ts';
import { answeredFields, type Field, fieldsIn, sentFields } from './bodies.ts';
import { isSame, nameOf, placesIn, type Value, valueOf } from './values.ts';

const WAYS = [
  'typed',
  'sent',
  'stored',
  'replaced',
  'deleted',
  'published',
  'answered',
  'logged',
  'shown',
  'read',
] as const;

export interface Stop {
  step: string;
  way: (typeof WAYS)[number];
  /** A field, a call, a column or a line. */
  where: string;
  /** As it was written there. */
  text: string;
  seq: number;
}

/** Somewhere that a value may be: all of a scalar, or within its text. */
interface Spot extends Pick<Stop, 'way' | 'where' | 'seq'> {
  value: Scalar;
  path: Path;
}

const WHERE_LIMIT = 80;
/** Parts of a result that describe the exchange, or repeat the screen. */
const ENVELOPE = new Set<unknown>(['calls', 'headers', 'durationMs', 'bytes', 'text', 'url', 'title', 'snapshot']);

/** By step, and within a step in the order that a value goes. */
export function travelsOf({ steps }: RunLog, chosen: Value): Stop[] {
  const stops = new Map<string, Stop>();
  for (const step of steps) {
    for (const { value, path, ...spot } of spotsOf(step).sort((a, b) => WAYS.indexOf(a.way) - WAYS.indexOf(b.way))) {
      const text = foundIn(value, path, chosen);
      // A server names a value in line after line, and a list in item after item.
      const id = JSON.stringify([step.id, spot.way, spot.where.replace(/\[\d+\]/g, '')]);
      if (text !== undefined && !stops.has(id)) stops.set(id, { ...spot, step: step.id, text });
    }
  }
  return [...stops.values()];
}

/** What a field that was filled in goes by: its own name, or else its label. */
export function pathOfEntry({ field, target = '' }: ObservationOf<'action'>): Path {
  return [field?.name ?? /"(.*)"/.exec(target)?.[1] ?? target];
}

function foundIn(scalar: Scalar, path: Path, chosen: Value): string | undefined {
  const whole = valueOf(scalar, nameOf(path));
  if (whole && isSame(whole, chosen)) return whole.text;
  return typeof scalar === 'string' ? placesIn(scalar, chosen).find(({ value }) => value)?.text : undefined;
}

function spotsOf(step: StepLog): Spot[] {
  const stored = rowsOf(step).flatMap((row) => {
    const { table, change, before = {}, columns = [], seq } = row;
    const cell = (way: Spot['way'], { name, path, value }: Field): Spot => ({
      way,
      where: `${table}.${name}`,
      seq,
      value,
      path: [table, ...path],
    });
    const isTouched = ({ path: [column = ''] }: Field): boolean => columns.includes(String(column));
    const now = fieldsIn(valuesOf(row)).filter(
      (field) => change !== 'updated' || isTouched(field) || field.name in row.key,
    );
    return [
      ...now.map((field) => cell(change === 'deleted' ? 'deleted' : 'stored', field)),
      ...fieldsIn(before)
        .filter(isTouched)
        .map((field) => cell('replaced', field)),
    ];
  });
  // The result of a step's own request is that request's answer.
  const asked = step.observations.some((seen) => seen.kind === 'call' && seen.by === 'step');
  const read = fieldsIn(resultOf(step))
    .filter(
      ({ path: [first] }) =>
        !ENVELOPE.has(first) &&
        first !== 'row' &&
        !(first === 'messages' && step.receives !== undefined) &&
        !(asked && (isAnswerKey(first) || first === 'fault' || first === 'status')),
    )
    .map(({ name, path, value }): Spot => ({ way: 'read', where: name, seq: judgedAt(step), value, path }));
  return [...step.observations.flatMap(spotsIn), ...stored, ...read];
}

function spotsIn(seen: Seen): Spot[] {
  const { seq } = seen;
  const lines = (all: string[]): Spot[] =>
    all.map((line) => ({ way: 'shown', where: truncate(line.trim(), WHERE_LIMIT), seq, value: line, path: [] }));
  switch (seen.kind) {
    case 'action':
      return [seen.value, seen.field?.value]
        .flat()
        .flatMap((value) =>
          value === undefined
            ? []
            : { way: 'typed', where: seen.target ?? seen.action, seq, value, path: pathOfEntry(seen) },
        );
    case 'call': {
      if (seen.by === 'asset') return [];
      const call = nameOfCall(seen);
      // The `id` in an answer from /orders is an order's.
      const subject =
        urlOf(seen)
          .pathname.split(/[/.]/)
          .findLast((part) => /^\D+$/.test(part) && part !== 'json') ?? '';
      const within = (way: Spot['way'], fields: Field[]): Spot[] =>
        fields.map(({ name, path, value }) => ({
          way,
          where: `${name} in ${call}`,
          seq,
          value,
          path: [subject, ...path],
        }));
      const query = URL.canParse(seen.url) ? Object.fromEntries(new URL(seen.url).searchParams) : {};
      return [
        { way: 'sent', where: call, seq, value: urlOf(seen).pathname, path: [] },
        ...within('sent', [...fieldsIn(query), ...sentFields(seen)]),
        ...within('answered', answeredFields(seen)),
      ];
    }
    case 'message': {
      const { headers: _headers, ...content } = seen.content;
      const way = seen.system === undefined ? (seen.sent ? 'sent' : 'answered') : 'published';
      const where = messageName(content);
      return fieldsIn(content).map(({ name, path, value }) => ({
        way,
        where: `${name} in ${where}`,
        seq,
        value,
        path,
      }));
    }
    case 'appeared':
      return lines(seen.lines);
    case 'screen':
      return lines(seen.text.split('\n'));
    case 'server-log':
      return [{ way: 'logged', where: `by ${seen.source}`, seq, value: seen.text, path: [] }];
    default:
      return [];
  }
}
