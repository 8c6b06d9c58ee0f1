/** The time of a step, and what journeys do with one: move it along the calendar, and write it out. */
import type { Environment } from '@marcbachmann/cel-js';
import { listOf, show } from '../../shared/text.ts';
import { type Amount, wholeOf } from './cel-numbers.ts';
import { onClock, Timestamp } from './cel-time.ts';
import { EvaluationError } from './evaluation-error.ts';
import { momentFor } from './moment.ts';

const NANOS_IN_MS = 1_000_000n;
const FIXED_MS: Record<string, number> = { second: 1000, minute: 60_000, hour: 3_600_000 };
const CALENDAR: Record<string, [months: number, days: number]> = {
  day: [0, 1],
  week: [0, 7],
  month: [1, 0],
  year: [12, 0],
};

function timestampAt(ms: number): Timestamp {
  if (!Number.isFinite(ms)) throw new EvaluationError('A timestamp must lie in the years 1 to 9999.');
  return new Timestamp(BigInt(ms) * NANOS_IN_MS);
}

function msOf(time: Timestamp): number {
  return onClock(time).getTime();
}

function startedAt(step: string): Timestamp {
  const at = momentFor('startedAt').startOf?.(step);
  if (at === undefined)
    throw new EvaluationError(`startedAt() needs the id of a step that has begun, not ${show(step)}.`);
  return timestampAt(at);
}

/** A day later is the same time on the zone's clocks, and a month after 31 January is February's last day. */
function add(time: Timestamp, given: bigint | Amount, units: string, zone?: string): Timestamp {
  const count = wholeOf(given);
  if (count === undefined) throw new EvaluationError('add() counts in whole numbers; for a part, use a smaller unit.');
  const unit = units.replace(/s$/, '');
  if (Object.hasOwn(FIXED_MS, unit))
    return new Timestamp(time.nanos + count * BigInt(FIXED_MS[unit] ?? 0) * NANOS_IN_MS);
  if (!Object.hasOwn(CALENDAR, unit)) {
    const known = Object.keys({ ...FIXED_MS, ...CALENDAR }).map((name) => `'${name}s'`);
    throw new EvaluationError(`add() counts in ${listOf(known, 'or')}, not ${show(units)}.`);
  }
  const [months = 0, days = 0] = CALENDAR[unit]?.map((size) => size * Number(count)) ?? [];
  const shown = onClock(time, zone);
  const day = shown.getUTCDate();
  shown.setUTCMonth(shown.getUTCMonth() + months + 1, 0);
  shown.setUTCDate(Math.min(day, shown.getUTCDate()) + days);
  const offsetAt = (ms: number): number => onClock(timestampAt(ms), zone).getTime() - ms;
  return timestampAt(shown.getTime() - offsetAt(shown.getTime() - offsetAt(msOf(time))));
}

const padded = (number: number, width = 2): string => String(number).padStart(width, '0');
const named = (options: Intl.DateTimeFormatOptions) => (date: Date) =>
  date.toLocaleString('en-US', { ...options, timeZone: 'UTC' });

const TOKENS: Record<string, (shown: Date, offsetMinutes: number) => string | number> = {
  YYYY: (date) => padded(date.getUTCFullYear(), 4),
  YY: (date) => padded(date.getUTCFullYear() % 100),
  MMMM: named({ month: 'long' }),
  MMM: named({ month: 'short' }),
  MM: (date) => padded(date.getUTCMonth() + 1),
  M: (date) => date.getUTCMonth() + 1,
  DD: (date) => padded(date.getUTCDate()),
  D: (date) => date.getUTCDate(),
  dddd: named({ weekday: 'long' }),
  ddd: named({ weekday: 'short' }),
  HH: (date) => padded(date.getUTCHours()),
  H: (date) => date.getUTCHours(),
  hh: (date) => padded(date.getUTCHours() % 12 || 12),
  h: (date) => date.getUTCHours() % 12 || 12,
  A: (date) => (date.getUTCHours() < 12 ? 'AM' : 'PM'),
  mm: (date) => padded(date.getUTCMinutes()),
  ss: (date) => padded(date.getUTCSeconds()),
  SSS: (date) => padded(date.getUTCMilliseconds(), 3),
  Z: (_, offset) =>
    `${offset < 0 ? '-' : '+'}${padded(Math.trunc(Math.abs(offset) / 60))}:${padded(Math.abs(offset) % 60)}`,
  T: () => 'T',
};

function format(time: Timestamp, layout: string, zone?: string): string {
  const shown = onClock(time, zone);
  const offsetMinutes = Math.round((shown.getTime() - msOf(time)) / 60_000);
  return layout.replace(/\[([^\]]*)\]|([A-Za-z])\2*/g, (token, literal: string | undefined) => {
    const part = literal ?? TOKENS[token]?.(shown, offsetMinutes);
    if (part !== undefined) return String(part);
    throw new EvaluationError(
      `format() does not know \`${token}\`. Write a layout such as 'YYYY-MM-DD HH:mm:ss', with other letters in [brackets].`,
    );
  });
}

export function registerClock(environment: Environment): void {
  const time = 'cel.Timestamp';
  environment
    .registerFunction(`now(): ${time}`, () => timestampAt(momentFor('now').at))
    .registerFunction(`startedAt(string): ${time}`, startedAt)
    .registerFunction(`millis(${time}): int`, (value: Timestamp) => BigInt(msOf(value)));
  for (const zone of ['', ', string']) {
    for (const count of ['int', 'decimal'])
      environment.registerFunction(`${time}.add(${count}, string${zone}): ${time}`, add);
    environment.registerFunction(`${time}.format(string${zone}): string`, format);
  }
}
