/** The door between a run's real values and its log. */
import type { LoggedEvent } from '../../shared/events.ts';
import { isObject, type Json } from '../../shared/json.ts';
import { credentialsIn } from '../../shared/masking/credentials.ts';
import type { Masker } from '../../shared/masking/masker.ts';
import { learnConfig } from '../../shared/masking/own-errors.ts';
import { credentialsInRow, withSecretsAsText } from '../../shared/masking/rows.ts';
import type { SessionEntries } from '../../shared/session.ts';
import { settingsOf } from '../run/conceal.ts';
import type { CoreEvent } from '../run/state.ts';

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

/**
 * Fields whose values are our own words, or the names that a journey and its config give to things. Diagnosis and
 * reports go by them, so they must survive a secret that happens to be "api", "passed" or a system's name.
 */
const NAMES = words(
  `type step parent id ref kind outcome layer label phase effect from level reason skipped failure as severity risk
  actor system proxy by device mediaType method action hash lease traceId environment file currency table column change to lateIn way`,
);
/** The same, for lists; and for a `name` in these. */
const LISTS_OF_NAMES = words('tags uses columns dropped generated');
const NAMED = words('sites fact agent');
/** Fields that hold the journey's or the system's own data, in which a key may be a secret too. */
const DATA = words(
  `before after key result input inputs value expected actual data details params storage requestHeaders responseHeaders vitals body
  requestFields requestOutline responseOutline targets content`,
);

/** Teaches the masker the secrets and credentials that an event holds. */
export function learn(masker: Masker, event: CoreEvent, actor: string | undefined): void {
  const { hidden, ...visible } = event;
  // A system's own credentials belong to no actor.
  if (hidden?.request) learnConfig(masker, hidden.request.secrets, settingsOf(hidden.request));
  for (const [value, name] of hidden?.derived ?? []) masker.add(value, { kind: 'secret', name });
  for (const { value, ...mark } of hidden?.request?.credentials ?? []) masker.add(value, mark);
  const add = (source: unknown, owner?: string): void => {
    for (const { value, kind, name } of credentialsIn(source as Json)) masker.add(value, { kind, name, actor: owner });
  };
  const addSession = (entries: SessionEntries = {}, owner?: string): void => {
    for (const [entry, value] of Object.entries(entries))
      add({ [(JSON.parse(entry) as string[]).at(-1) ?? '']: value }, owner);
  };
  for (const [owner, entries] of Object.entries(hidden?.request?.sessions ?? {})) addSession(entries, owner);
  addSession(hidden?.session, actor);
  add(visible, actor);
  for (const row of event.type === 'footprint-taken' ? event.footprint.rows : [])
    for (const { value, kind, name } of credentialsInRow(row)) masker.add(value, { kind, name });
}

/** Returns the event itself where it holds no rows, and nothing to hide. */
export function maskEvent(masker: Masker, event: CoreEvent): LoggedEvent {
  const shown =
    event.type === 'footprint-taken' && event.footprint.rows.length > 0
      ? { ...event, footprint: { ...event.footprint, rows: event.footprint.rows.map(withSecretsAsText) } }
      : event;
  const { hidden, ...visible } = shown;
  return maskFields(masker, (hidden ? visible : shown) as unknown as Json) as unknown as LoggedEvent;
}

function maskFields(masker: Masker, value: Json, within?: string): Json {
  if (typeof value === 'string') return masker.text(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => maskFields(masker, item, within));
    return items.every((item, at) => item === value[at]) ? value : items;
  }
  if (!isObject(value)) return value;
  let copy = value;
  for (const [key, field] of Object.entries(value)) {
    const isName = typeof field === 'string' && (NAMES.has(key) || (key === 'name' && NAMED.has(within ?? '')));
    if (isName || LISTS_OF_NAMES.has(key)) continue;
    const isData = DATA.has(key) || (within === undefined && (key === 'values' || key === 'source'));
    const masked = isData ? masker.json(field) : maskFields(masker, field, key);
    if (masked !== field) copy = { ...copy, [key]: masked };
  }
  return copy;
}
