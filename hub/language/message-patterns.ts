/** In a pattern for messages, one address stands for any recipient; and case matters in no address, and no header's name. */
import { isObject, type Json, valueAt } from '../../shared/json.ts';
import { messagesIn } from '../../shared/message.ts';
import { isOperatorKey } from './pattern.ts';

const ADDRESS = /^[^@\s]+@[^@\s]+$/;

/** `pattern` is for one message, or for the whole `result` that holds them. */
export function forMessages(pattern: Json, result: Json): Json {
  const known = new Set(
    messagesIn(valueAt(result, ['messages'])).flatMap(({ from = [], to = [] }) => [from, to].flat()),
  );
  const asSent = (wanted: Json): Json => {
    if (Array.isArray(wanted)) return wanted.map(asSent);
    if (isObject(wanted)) return mapEntries(wanted, (key, inner) => (key === '$exact' ? inner : asSent(inner)));
    if (typeof wanted !== 'string') return wanted;
    const spellings = [...known].filter((one) => typeof one === 'string' && one.toLowerCase() === wanted.toLowerCase());
    return spellings.length > 1 ? { $oneOf: spellings } : (spellings[0] ?? wanted);
  };
  const within = (part: Json): Json => {
    if (Array.isArray(part)) return part.map(within);
    return mapEntries(part, (key, inner) => {
      if (key === 'headers' && isObject(inner))
        return Object.fromEntries(
          Object.entries(inner).map(([name, one]) => [isOperatorKey(name) ? name : name.toLowerCase(), one]),
        );
      if (key === 'from') return asSent(inner);
      if (key === 'to') return asSent(anyRecipient(inner));
      return /^messages?$/.test(key) || (isOperatorKey(key) && !/^\$(?:exact|schema)$/.test(key))
        ? within(inner)
        : inner;
    });
  };
  return within(pattern);
}

function anyRecipient(wanted: Json): Json {
  if (typeof wanted === 'string') return { $contains: wanted };
  if (!isObject(wanted)) return wanted;
  const { $contains: part, $matches } = wanted;
  if ($matches !== undefined || (typeof part === 'string' && !ADDRESS.test(part))) return { $contains: wanted };
  return mapEntries(wanted, (key, inner) => {
    if (key === '$oneOf' && Array.isArray(inner)) return inner.map(anyRecipient);
    return key === '$ne' ? anyRecipient(inner) : inner;
  });
}

function mapEntries(value: Json, change: (key: string, inner: Json) => Json): Json {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, change(key, inner)]));
}
