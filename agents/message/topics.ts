import { type JsonObject, textOf } from '../../shared/json.ts';
import { anyOf } from '../kit/footprint-settings.ts';
import { textsAt } from './settings.ts';

/** Whether one of a broker's `topics` takes this one in. A `*` is read loosely, as any text. */
export function isAmongTopics(topic: string, settings: JsonObject): boolean {
  const topics = textsAt(settings, 'topics');
  const isRedis = textOf(settings.queue ?? '').startsWith('redis');
  const whole = isRedis ? [] : topics.filter((one) => !one.includes('/')).map((one) => `${one}/*`);
  const patterns = isRedis ? topics : topics.map((one) => one.replaceAll(/\.#$|#\.?/g, '*'));
  return anyOf([...patterns, ...whole], '').test(topic);
}
