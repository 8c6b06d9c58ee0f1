/** Reads a number or an amount of money as a page, an API or a database writes it. */
import { isNumberText, isNumeric, isObject, type Json } from '../../shared/json.ts';
import { show } from '../../shared/text.ts';
import { codesFor, currencyIn, minorDigits } from './currency.ts';
import { EvaluationError } from './evaluation-error.ts';
import { Decimal, decimalOf } from './numbers.ts';

/** Digits, with marks between them. A space or an apostrophe only ever groups thousands. */
const FIGURE = /[.,]?\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))*/g;

export function readMoney(value: Json, locale?: string): { amount: Decimal; currency?: string } {
  if (isObject(value)) {
    const amount = value.amount ?? value.value;
    const currency = value.currency ?? value.currencyCode ?? value.currency_code;
    if (amount !== undefined && typeof currency === 'string') {
      return { amount: readNumber(amount, locale), currency: currency.toUpperCase() };
    }
  }
  const currency = typeof value === 'string' ? currencyIn(value) : undefined;
  const whole = currency !== undefined && minorDigits(codesFor(currency)[0] ?? '') === 0;
  return { amount: readNumber(value, locale, whole), currency };
}

export function readNumber(value: Json, locale?: string, whole = false): Decimal {
  if (isNumeric(value)) return decimalOf(value);
  if (typeof value !== 'string') throw new EvaluationError(`${show(value)} is not a number.`);
  const text = value
    .replace(/[\u00a0\u202f\u2009]/g, ' ')
    .replace(/[\u200e\u200f]/g, '')
    .replace(/[−–]/g, '-')
    .trim();
  if (isNumberText(text) && /e/i.test(text)) return new Decimal(text);
  const [figure, ...others] = text.matchAll(FIGURE);
  if (!figure) throw new EvaluationError(`${show(value)} holds no number.`);
  if (others.length > 0) throw new EvaluationError(`${show(value)} holds several numbers; pick one with extract().`);
  // The full stop of an abbreviation, as in "Rs.500", is no decimal point.
  const abbreviated = /^[.,]/.test(figure[0]) && /\p{L}$/u.test(text.slice(0, figure.index));
  const digits = plainDigits(figure[0].slice(abbreviated ? 1 : 0), value, locale, whole);
  const negative = isNegative(text.slice(0, figure.index), text.slice(figure.index + figure[0].length));
  return new Decimal(negative ? `-${digits}` : digits);
}

/** `-€5`, `€ -5`, `5-` as SAP writes it, or `(5.00)` as accountants do; not the dash of `Total - 5` or `5,-`. */
function isNegative(before: string, after: string): boolean {
  const currency = String.raw`(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|kr)`;
  if (new RegExp(String.raw`(?:^|[\s:]|${currency})-(?:${currency} ?)?$|^- (?:${currency} ?)?$`, 'u').test(before))
    return true;
  return /^-(\s|$)/.test(after) || (/^\((?:\S{1,3} ?)?$/.test(before) && after.endsWith(')'));
}

function plainDigits(figure: string, original: string, locale: string | undefined, whole: boolean): string {
  const point = decimalMark(figure, original, locale, whole);
  const [integer = '', fraction, extra] = point === undefined ? [figure] : figure.split(point);
  const grouped = /^\d*$|^[1-9]\d{0,2}([.,'’ ])(?:\d{2,3}\1)*\d{3}$/.test(integer);
  if (!grouped || extra !== undefined || /\D/.test(fraction ?? '')) {
    throw new EvaluationError(`${show(original)} cannot be read as a number.`);
  }
  return `${integer.replace(/\D/g, '') || '0'}${fraction === undefined ? '' : `.${fraction}`}`;
}

function decimalMark(figure: string, original: string, locale: string | undefined, whole: boolean): string | undefined {
  const marks = figure.replace(/[^.,]/g, '');
  const last = marks.at(-1);
  if (marks.length > 1) return marks[0] === last ? undefined : last;
  if (!/^[1-9]\d{0,2}[.,]\d{3}$/.test(figure)) return last;
  if (locale !== undefined) return new Intl.NumberFormat(locale).format(1.5).includes(last ?? '') ? last : undefined;
  if (whole) return undefined;
  const readings = `${figure.replace(/\D/, '')} or ${figure.replace(',', '.')}`;
  throw new EvaluationError(
    `${show(original)} could be ${readings}. Add a \`locale\` to the fact, such as en-US or de-DE.`,
  );
}
