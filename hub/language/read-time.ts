/** Reads a date or an instant as a page, an API or a database writes it. */
import { digitsOf, isNumeric, type Json } from '../../shared/json.ts';
import { show } from '../../shared/text.ts';
import { EvaluationError } from './evaluation-error.ts';

export interface TimeOptions {
  locale?: string;
  zone?: string;
}

interface Written {
  /** The date and time on the clock that the text shows, as if that were UTC. */
  wall: number;
  /** The smallest unit stated, in milliseconds. Absent where there is no time of day. */
  precision?: number;
  offset?: number;
}

type Ymd = [year: number, month: number, day: number];

const TIME =
  /(?:T|\b)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?:\s?([ap])\.?m\b\.?)?\s?(Z\b|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT)?/i;

/** `2026-12-25`. With a `zone`, an instant falls on the day that it is there; without, on the day written. */
export function readDate(value: Json, options: TimeOptions): string {
  const { wall, offset } = readWritten(value, options.locale);
  const moved = offset !== undefined && options.zone !== undefined;
  return new Date(moved ? wallClock(wall - offset, options.zone ?? '') : wall).toISOString().slice(0, 10);
}

export function readInstant(value: Json, { locale, zone }: TimeOptions): { ms: number; precision: number } {
  const { wall, precision, offset } = readWritten(value, locale);
  if (precision === undefined) throw new EvaluationError(`${show(value)} has no time of day; compare it \`as: date\`.`);
  if (offset !== undefined) return { ms: wall - offset, precision };
  if (zone === undefined) {
    throw new EvaluationError(
      `${show(value)} names no time zone. Add a \`zone\` to the fact, such as UTC or Europe/Berlin.`,
    );
  }
  // The first guess uses the offset of a nearby instant; the second corrects it across a change of clocks.
  const guess = wall - (wallClock(wall, zone) - wall);
  return { ms: wall - (wallClock(guess, zone) - guess), precision };
}

function wallClock(ms: number, timeZone: string): number {
  const name = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }).format(ms);
  return ms + readOffset(name.slice(name.indexOf('GMT')));
}

function readOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d?)(?::?(\d\d))?/.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

function readWritten(value: Json, locale: string | undefined): Written {
  const text = isNumeric(value) ? digitsOf(value) : value;
  if (typeof text !== 'string') throw new EvaluationError(`${show(value)} is not a date.`);
  const epoch = /^\/Date\((-?\d+)(?:[+-]\d{4})?\)\/$|^(\d{12,13})$/.exec(text);
  if (epoch) return { wall: Number(epoch[1] ?? epoch[2]), precision: 1, offset: 0 };
  if (/^\d{9,10}(\.\d+)?$/.test(text)) {
    return { wall: Math.round(Number(text) * 1000), precision: text.includes('.') ? 1 : 1000, offset: 0 };
  }
  const spaced = text.replace(/\s+/g, ' ');
  const time = TIME.exec(spaced);
  const [year, month, day] = readDay(time ? spaced.replace(time[0], ' ') : spaced, value, locale);
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1) throw new EvaluationError(`${show(value)} is not a real date.`);
  if (!time) return { wall: midnight.getTime() };
  const [, hours, minutes, seconds, fraction, half, offset] = time;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const ms = Number((fraction ?? '').padEnd(3, '0').slice(0, 3));
  return {
    wall: midnight.getTime() + ((hour * 60 + Number(minutes)) * 60 + Number(seconds ?? 0)) * 1000 + ms,
    precision: fraction ? 1 : seconds ? 1000 : 60_000,
    offset: offset === undefined ? undefined : readOffset(offset),
  };
}

function readDay(text: string, value: Json, locale: string | undefined): Ymd {
  const yearFirst =
    /(?<!\d)(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text.trim());
  if (yearFirst) return yearFirst.slice(1).map(Number) as Ymd;

  const yearLast = /(?<!\d)(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)/.exec(text);
  if (yearLast) {
    const [first, second, short] = yearLast.slice(1).map(Number) as Ymd;
    const year = short < 100 ? 2000 + short : short;
    if (locale === undefined && first <= 12 && second <= 12 && first !== second) {
      throw new EvaluationError(
        `${show(value)} could be day first or month first. Add a \`locale\` to the fact, such as en-GB or en-US.`,
      );
    }
    const monthFirst = second > 12 || (first <= 12 && writesMonthFirst(locale ?? 'en-GB'));
    return monthFirst ? [year, first, second] : [year, second, first];
  }

  const month = monthNamedIn(text, locale);
  const year = /(?<!\d)\d{4}(?!\d)/.exec(text);
  const [day, ...others] = text.match(/(?<!\d)\d\d?(?!\d)/g) ?? [];
  if (month && year && day && others.length === 0) return [Number(year[0]), month, Number(day)];
  throw new EvaluationError(
    `${show(value)} cannot be read as a date${locale ? '' : '; if it is not in English, add a `locale`'}.`,
  );
}

function writesMonthFirst(locale: string): boolean {
  const order = new Intl.DateTimeFormat(locale).formatToParts(0).map(({ type }) => type);
  return order.indexOf('month') < order.indexOf('day');
}

function monthNamedIn(text: string, locale: string | undefined): number | undefined {
  // From the end, since a weekday comes first and may look like a month: "mar. 5 janv."
  const words = (text.toLowerCase().match(/\p{L}{3,}/gu) ?? []).reverse();
  for (const language of locale ? [locale, 'en'] : ['en']) {
    const formats = (['long', 'short'] as const).map(
      (month) => new Intl.DateTimeFormat(language, { month, day: 'numeric', timeZone: 'UTC' }),
    );
    const names = Array.from({ length: 12 }, (_, month) =>
      formats.flatMap(
        (format) =>
          format
            .format(Date.UTC(2000, month, 1))
            .toLowerCase()
            .match(/\p{L}{3,}/gu) ?? [],
      ),
    );
    for (const word of words) {
      const month = names.findIndex((forms) => forms.includes(word === 'sept' && language === 'en' ? 'sep' : word));
      if (month >= 0) return month + 1;
    }
  }
  return undefined;
}
