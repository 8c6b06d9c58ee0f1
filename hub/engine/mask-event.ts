/** The door between a run's real values and its log. */
import { credentialsIn } from '../../shared/credentials.ts';
import type { LoggedEvent } from '../../shared/events.ts';
import { isObject, type Json } from '../../shared/json.ts';
import type { Masker } from '../../shared/masking.ts';
import type { CoreEvent } from '../run/state.ts';

/** Fields whose values are ours, and must survive a secret that happens to be "api" or "passed". */
const STRUCTURE = new Set(
  'type step parent id ref kind outcome layer phase effect from level reason skipped failure as severity risk actor system mediaType method action hash lease traceId requestId'.split(
    ' ',
  ),
);
/** Fields that hold the journey's or the system's own data, in which no key means anything to us. */
const DATA = new Set(
  'result input inputs value expected actual data details params storage requestHeaders responseHeaders'.split(' '),
);

/** Teaches the masker the secrets and credentials that an event holds. */
export function learn(masker: Masker, event: CoreEvent, actor: string | undefined): void {
  const { hidden, ...visible } = event;
  for (const [name, value] of Object.entries(hidden?.request?.secrets ?? {}))
    masker.add(value, { kind: 'secret', name });
  const add = (source: unknown, owner?: string): void => {
    for (const { value, kind, name } of credentialsIn(source as Json)) masker.add(value, { kind, name, actor: owner });
  };
  // A system's own credentials belong to no actor.
  if (hidden?.request) add([hidden.request.systems, hidden.request.env]);
  for (const [entry, value] of Object.entries(hidden?.session ?? {}))
    add({ [(JSON.parse(entry) as string[]).at(-1) ?? '']: value }, actor);
  add(visible, actor);
}

/** Returns the event itself where it holds nothing to hide. */
export function maskEvent(masker: Masker, event: CoreEvent): LoggedEvent {
  const { hidden, ...visible } = event;
  return maskFields(masker, (hidden ? visible : event) as unknown as Json, true) as unknown as LoggedEvent;
}

function maskFields(masker: Masker, value: Json, top = false): Json {
  if (typeof value === 'string') return masker.text(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => maskFields(masker, item));
    return items.every((item, at) => item === value[at]) ? value : items;
  }
  if (!isObject(value)) return value;
  let copy = value;
  for (const [key, field] of Object.entries(value)) {
    if (STRUCTURE.has(key) && typeof field === 'string') continue;
    const isData = DATA.has(key) || (top && (key === 'values' || key === 'source'));
    const masked = isData ? masker.json(field) : maskFields(masker, field);
    if (masked !== field) copy = { ...copy, [key]: masked };
  }
  return copy;
}
