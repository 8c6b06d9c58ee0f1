/** Exact arithmetic and equality. */
import { Decimal as DecimalBase } from 'decimal.js';
import { digitsOf, isNumeric, isObject, type Json, type Numeric, valueAt } from '../../shared/json.ts';

/** Sums and products of real amounts never reach this precision; it only ends a division that would not. */
export const Decimal = DecimalBase.clone({ precision: 80, toExpNeg: -100, toExpPos: 100 });
export type Decimal = DecimalBase;

export function decimalOf(value: Numeric): Decimal {
  return new Decimal(digitsOf(value));
}

/** Deep equality in which numbers match by value (`20.00` is `20`), and never match text. */
export function sameValue(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isNumeric(a)) return isNumeric(b) && decimalOf(a).eq(decimalOf(b));
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => sameValue(item, b[at]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameValue(a[key], valueAt(b, [key])));
}
