/** OData's JSON as plain rows: no annotations, numbers as numbers, dates as ISO text. */
import { isObject, type Json, type JsonObject } from '../../../shared/json.ts';
import { decimalIn } from '../posting.ts';
import type { Shape } from './metadata.ts';

export const NUMBER_TYPES = new Set(['Decimal', 'Double', 'Single', 'Int64', 'Int32', 'Int16', 'Byte', 'SByte']);

const V2_DATE = /^\/Date\((-?\d{1,15})(?:([+-])(\d{1,4}))?\)\/$/;

export function plainRow(row: JsonObject, shape?: Shape): JsonObject {
  const fields = Object.entries(row).filter(
    ([name, value]) => name !== '__metadata' && !name.includes('@') && !(isObject(value) && '__deferred' in value),
  );
  return Object.fromEntries(fields.map(([name, value]) => [name, plainValue(value, shape?.get(name))]));
}

function plainValue(value: Json, type: string | Shape | undefined): Json {
  if (Array.isArray(value)) return value.map((item) => plainValue(item, type));
  if (isObject(value)) {
    if (Array.isArray(value.results)) return plainValue(value.results, type);
    return plainRow(value, type instanceof Map ? type : undefined);
  }
  if (typeof value !== 'string') return value;
  return (typeof type === 'string' && NUMBER_TYPES.has(type) ? decimalIn(value) : dateIn(value)) ?? value;
}

/** V2 has no type for a date alone: it sends midnight, with no offset. An offset counts minutes. */
function dateIn(text: string): string | undefined {
  const [, ms, sign, minutes = 0] = V2_DATE.exec(text) ?? [];
  if (ms === undefined) return undefined;
  const iso = new Date(Number(ms) - Number(`${sign ?? ''}${minutes}`) * 60_000).toISOString();
  return sign ? iso : iso.replace('T00:00:00.000Z', '');
}
