/** Tryton's JSON tags what JSON has no type for: `{ "__class__": "Decimal", "decimal": "1.50" }`. */
import { isExact, isObject, type Json, type JsonObject, mapScalars, textOf } from '../../../shared/json.ts';
import { decimalIn } from '../posting.ts';

export function fromTryton(value: Json): Json {
  if (Array.isArray(value)) return value.map(fromTryton);
  if (!isObject(value)) return value;
  if (typeof value.__class__ === 'string') return untagged(value) ?? value;
  // What `account.code` asks for arrives under the key `account.`, and takes the place of the bare id.
  const fields = Object.entries(value).filter(([name]) => !(`${name}.` in value));
  return Object.fromEntries(fields.map(([name, field]) => [name.replace(/\.$/, ''), fromTryton(field)]));
}

function untagged(value: JsonObject): Json | undefined {
  const part = (name: string, width = 2): string => textOf(value[name] ?? 0).padStart(width, '0');
  const date = `${part('year', 4)}-${part('month')}-${part('day')}`;
  const time = `${part('hour')}:${part('minute')}:${part('second')}.${part('microsecond', 6)}`;
  const forms: Record<string, Json | undefined> = {
    Decimal: decimalIn(part('decimal', 0)),
    date,
    time,
    datetime: `${date}T${time}Z`,
    timedelta: value.seconds,
    bytes: value.base64,
  };
  return forms[textOf(value.__class__ ?? '')];
}

/** A number with a fraction goes as a Decimal, since Tryton refuses a float for an amount. */
export function toTryton(value: Json): Json {
  return mapScalars(value, (scalar) => {
    const isDecimal = (typeof scalar === 'number' || isExact(scalar)) && textOf(scalar).includes('.');
    return isDecimal ? { __class__: 'Decimal', decimal: textOf(scalar) } : scalar;
  });
}
