/** Why steps that worked while exploring might not work again. */
import { isSafeMethod } from '../../../shared/call-pattern.ts';
import { tableWord, valuesOf } from '../../../shared/footprint.ts';
import { formatPath, type Json, parseJson, scalarsOf, textOf, valueAt } from '../../../shared/json.ts';
import { listOf, show } from '../../../shared/text.ts';
import { tried } from '../../../shared/tried.ts';
import { rowsOf } from '../../log/footprints.ts';
import { lastSeen, resultOf, type RunLog, type StepLog } from '../../log/run-log.ts';
import { countRows } from '../../report/row-text.ts';
import type { Explored } from './explored.ts';
import { type Given, mapTemplate, valuesGiven } from './given.ts';
import type { Kept } from './keeping.ts';

export interface Doubt {
  /** The kept step that it is about, by its id in the run. */
  step: string;
  code: 'literal-id' | 'not-unique' | 'dropped-step' | 'cut-step';
  message: string;
  hint: string;
}

/** A value that a system made up during the run. */
interface Made {
  value: string;
  by: Explored;
  /** The names that it goes by: columns, and keys of an answer. */
  names: string[];
  table?: string;
  /** An expression that gives it. */
  from: string;
}

const ID_NAME =
  /(?:^|[_\W])(?:ids?|uuid|guid|key|no|number)$|[a-z](?:Ids?|IDs?|ids|Key|No|Number)$|(?:page|rev|user|old|cur)id$/;
/** Columns and fields by which people tell one record from another. */
const IDENTIFYING =
  /(?:^|[\W_])(?:title|(?:user|file|host)?name|login|e?mail|slug|identifier|handle|code|sku|key|reference|number)\W*$/i;
const PERSONAL = /(?:first|last|given|family|full|display)[\W_]?name/i;
/** A value this long is not met by chance. */
const DISTINCT = 6;

export function replayDoubts(run: RunLog, explored: Explored[], kept: Kept[], watched: boolean): Doubt[] {
  const made = madeIn(explored, run.header.ref);
  return kept.flatMap((step, at) => [
    ...cutFrom(step),
    ...literalIds(step, made, explored, run.header.ref),
    ...fixedValues(step, kept.slice(0, at + 1), explored, watched),
    ...leaningOn(step, kept.slice(0, at), explored, kept),
  ]);
}

function cutFrom({ id, cut }: Kept): Doubt[] {
  if (!cut) return [];
  const message = `It failed, and was saved without ${cut}.`;
  return [{ step: id, code: 'cut-step', message, hint: 'Leave it out of `steps` if nothing needs it.' }];
}

/** What the step spells out, without its expressions. */
function literalsOf({ source: { id: _id, ...source } }: Pick<Kept, 'source'>): Given[] {
  return valuesGiven(source).map(({ text, name }) => ({ name, text: mapTemplate(text, { expression: () => '' }) }));
}

function madeIn(explored: Explored[], ref: string): Made[] {
  const known = new Set<string>();
  let written = false;
  return explored.flatMap((by) => {
    const writes = by.leaves.some(({ effect }) => effect !== 'read');
    written ||= writes;
    const given = new Set(literalsOf(by).flatMap(({ text }) => [text, ...text.split(/[/?&=]/)]));
    const answered = idsIn(by, (holder) => writes || (written && JSON.stringify(holder).includes(ref)));
    const fresh = answered.filter(({ value, names }) => !given.has(value) && !known.has(`${names[0]} ${value}`));
    for (const { value, names } of idsIn(by, () => true)) known.add(`${names[0]} ${value}`);
    const stored = keysInserted(by).filter(({ value }) => /^\d+$/.test(value) || !given.has(value));
    return [...fresh, ...stored].filter(({ value }) => !value.toLowerCase().includes(ref.toLowerCase()));
  });
}

/** The ids in a step's result, and in the address that it ended on. */
function idsIn(by: Explored, isNew: (holder: Json) => boolean): Made[] {
  const result = resultOf(by.log);
  const isScreen = lastSeen(by.log, 'screen').length > 0;
  return [...scalarsOf(result)].flatMap(([scalar, path]): Made[] => {
    const [value, name] = [textOf(scalar), String(path.at(-1))];
    if (path[0] === 'calls' || !isNew(valueAt(result, path.slice(0, -1)) ?? null)) return [];
    const from = formatPath([by.id, ...path]);
    if (/^(url|location)$/i.test(name)) {
      const parts = [...value.matchAll(/(\w+[/=])(\d+|[\w-]*\d[\w-]{5,})(?=[/?&#.]|$)/g)];
      return parts.map(([, lead, id = '']) => ({
        value: id,
        by,
        names: [],
        from: `extract(${from}, '${lead}([^/?&#.]+)')`,
      }));
    }
    const isId = (ID_NAME.test(name) || (isScreen && name !== 'title')) && /^[\w-]*\d[\w-]*$/.test(value);
    return isId && path[0] !== 'headers' ? [{ value, by, names: [name], from }] : [];
  });
}

function keysInserted(by: Explored): Made[] {
  const inserted = rowsOf(by.log).filter(({ change }) => change === 'inserted');
  return inserted.flatMap((row) => {
    const [[column, key] = [], ...more] = Object.entries(row.key);
    if (column === undefined || more.length > 0) return [];
    const value = textOf(key ?? '');
    const alike = inserted.flatMap(({ after = {} }) => Object.keys(after).filter((name) => after[name] === key));
    const at = inserted.filter(({ table }) => table === row.table).indexOf(row);
    // 0 and 1 are in many a column that is no key.
    const names = value.length > 1 || Number(value) > 1 ? [column, ...alike] : [column];
    return [
      { value, by, names, table: row.table, from: formatPath([by.id, 'wrote', row.table, 'inserted', at, column]) },
    ];
  });
}

function literalIds(step: Kept, made: Made[], explored: Explored[], ref: string): Doubt[] {
  const until = step.explored ? explored.indexOf(step.explored) : Infinity;
  const earlier = made.filter(({ by }) => explored.indexOf(by) < until);
  const literals = literalsOf(step);
  const words = literals.map(({ name, text }) => `${name} ${text}`.toLowerCase()).join(' ');
  const doubts = new Map<string, Doubt>();
  for (const { text, name } of literals) {
    const found = earlier.filter((one) => standsIn(one, text, name));
    // Several tables may have made the same number, so the one that the step speaks of comes first.
    const fit = ({ names: [own = 'id'], table }: Made): number =>
      4 * Number(own !== 'id' && `${name} ${text}`.toLowerCase().includes(own.toLowerCase())) +
      2 * Number(own !== 'id' && words.includes(own.toLowerCase())) +
      Number(table !== undefined && words.replaceAll('_', '').includes(tableWord(table)));
    const [best, next] = found.toSorted((a, b) => fit(b) - fit(a));
    if (!best) continue;
    const rival = next && fit(next) === fit(best) ? `, or "\${${next.from}}" if that is meant` : '';
    const message = `${show(best.value)} was made during \`${best.by.id}\`, and will differ next time.`;
    doubts.set(best.value, { step: step.id, code: 'literal-id', message, hint: `Write "\${${best.from}}"${rival}.` });
  }
  if (literals.some(({ text }) => text.toLowerCase().includes(ref.toLowerCase()))) {
    const message = `${show(ref)} is this run's own ref, and will differ next time.`;
    doubts.set(ref, { step: step.id, code: 'literal-id', message, hint: 'Use `run.ref`; in SQL, through `params`.' });
  }
  return [...doubts.values()];
}

/** A short number is taken for an id only where an id would stand. */
function standsIn({ value, names }: Made, text: string, name: string): boolean {
  const isIdName = (word: string): boolean => ID_NAME.test(word) || names.includes(word);
  if (text === value) return value.length >= DISTINCT || isIdName(name);
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
    const [before, after] = [text.slice(Math.max(0, at - 80), at), text.slice(at + value.length)];
    if (/\w$|\d\.$/.test(before) || /^\w|^\.\d/.test(after)) continue;
    const compared = /(\w+)["'`]?\s*(?:==?|:|in\s*\()\s*["']?$/i.exec(before)?.[1];
    if (value.length >= DISTINCT || /[/#]$/.test(before) || isIdName(compared ?? '')) return true;
  }
  return false;
}

const folded = (text: string): string => text.toLowerCase().replaceAll('_', ' ').trim();

/** A record that is made under a fixed name will be there already next time. */
function fixedValues(step: Kept, soFar: Kept[], explored: Explored[], watched: boolean): Doubt[] {
  const leaves = step.explored?.leaves.filter(({ effect }) => effect !== 'read') ?? [];
  const texts = soFar.flatMap(({ source }) => valuesGiven(source)).map(({ text }) => text);
  const parts = texts.flatMap((text) => [text, ...(text.startsWith('/') ? text.split('/') : [])]);
  const fixed = parts.filter((text) => /\p{L}/u.test(text) && !text.includes('${'));
  const literals = new Map(fixed.map((text) => [folded(text), text]));
  const found = watched ? fixedInRows(leaves, literals, explored) : fixedInRequests(leaves, literals);
  return [...found].map(([text, where]) => ({
    step: step.id,
    code: 'not-unique',
    message: `It gives ${show(text)} as ${where} in every run. If that must be unique, the next run fails.`,
    hint: 'Put ${run.ref} in it, or remove the record in `finally`.',
  }));
}

function fixedInRows(leaves: StepLog[], literals: Map<string, string>, explored: Explored[]): Map<string, string> {
  // What was there before the run, such as the user who signs in, is only referred to.
  const all = explored.flatMap((one) => one.leaves.flatMap(rowsOf));
  for (const { before = {} } of all) for (const cell of Object.values(before)) literals.delete(folded(textOf(cell)));
  const found = new Map<string, string>();
  for (const row of leaves.flatMap(rowsOf).filter(({ change }) => change === 'inserted')) {
    const keys = Object.keys(row.key);
    for (const [column, cell] of Object.entries(valuesOf(row))) {
      const text = literals.get(folded(textOf(cell)));
      const tells = (keys.length === 1 && keys[0] === column) || (identifies(column) && !/\w_key$/.test(column));
      if (text !== undefined && tells && !found.has(text)) found.set(text, `${row.table}.${column}`);
    }
  }
  return found;
}

/** With no rows to go by, the names of the fields that were sent must do. */
function fixedInRequests(leaves: StepLog[], literals: Map<string, string>): Map<string, string> {
  const requests = leaves.flatMap((leaf): Given[][] => {
    const calls = lastSeen(leaf, 'call');
    if (calls.length === 0) return lastSeen(leaf, 'screen').length > 0 ? [] : [valuesGiven(leaf.input)];
    return calls
      .filter(({ method, status = 400 }) => method === 'POST' && status < 400)
      .map(({ url, requestFields, requestBody = '' }) =>
        valuesGiven([url, requestFields ?? tried(() => parseJson(requestBody)).value ?? null]),
      );
  });
  // Signing in takes one password, and makes nothing. A form for signing up takes it twice.
  const signsIn = (fields: Given[]): boolean =>
    fields.filter(({ name }) => /passw|pwd|retype/i.test(name)).length === 1;
  const sent = requests.filter((fields) => !signsIn(fields)).flat();
  return new Map(
    sent.flatMap(({ text, name }): [string, string][] => {
      const literal = literals.get(folded(text));
      return literal !== undefined && identifies(name) ? [[literal, `\`${name}\``]] : [];
    }),
  );
}

function identifies(name: string): boolean {
  return IDENTIFYING.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_')) && !PERSONAL.test(name);
}

/** It acts on whatever page was open. */
function goesOn({ leaves: [first] }: Explored): boolean {
  const opening = first && lastSeen(first, 'action')[0];
  return opening !== undefined && opening.action !== 'goto';
}

function leaningOn(step: Kept, before: Kept[], explored: Explored[], kept: Kept[]): Doubt[] {
  const own = step.explored;
  if (!own) return [];
  const earlier = explored.slice(0, explored.indexOf(own));
  const doubt = (message: string, id: string): Doubt => ({
    step: step.id,
    code: 'dropped-step',
    message,
    hint: `Put \`${id}\` before it in \`steps\`, unless it is not needed.`,
  });
  const acted = (one: Explored): boolean =>
    one.log.layer === own.log.layer &&
    one.log.actor === own.log.actor &&
    lastSeen(one.log, 'action').some(({ outcome, action }) => outcome === 'done' && !LOOKS.test(action));
  const opensPage = valueAt(step.source, [own.log.layer, 0, 'goto']) !== undefined;
  const page = goesOn(own) && !opensPage ? earlier.findLast(acted) : undefined;
  const lacksPage = page && before.findLast((one) => one.explored && acted(one.explored))?.explored !== page;
  // Each dropped write is named once, at the first kept step after it.
  const since = earlier.slice(earlier.findLastIndex((one) => kept.some(({ explored: ran }) => ran === one)) + 1);
  const writes = since.filter((one) => one !== page && changed(one));
  return [
    ...(lacksPage
      ? [doubt(`It goes on from the page that \`${page.id}\` left, which no longer comes before it.`, page.id)]
      : []),
    ...writes.map((one) => doubt(`It ran after \`${one.id}\`, which is left out, and ${changed(one)}.`, one.id)),
  ];
}

const LOOKS = /^(see|notSee|read|waitFor|screenshot|stub)$/;

/** What a step did that later ones may rest on. */
function changed({ leaves }: Explored): string | undefined {
  const writers = leaves.filter(({ effect }) => effect !== 'read');
  const rows = writers.flatMap(rowsOf);
  if (rows.length > 0) return `wrote ${countRows(rows.slice(0, 5))}`;
  const sent = writers
    .flatMap((leaf) => lastSeen(leaf, 'call'))
    .filter(({ method, status = 400 }) => !isSafeMethod(method) && status < 400)
    .map(({ method, url }) => `${method} ${url.replace(/^\w+:\/\/[^/]*|\?.*/g, '')}`);
  if (sent.length > 0) return `sent ${listOf([...new Set(sent)], 'and', 3)}`;
  const blind = writers.some((leaf) => leaf.ended?.outcome === 'passed' && lastSeen(leaf, 'screen').length === 0);
  return blind ? 'is a write' : undefined;
}
