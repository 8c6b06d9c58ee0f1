/** Puts a proposal into a journey's text. The text is spliced, not printed anew, so that all else in it stays. */
import { isMap, isNode, isScalar, isSeq, type Node, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import { isObject, type Json, type JsonObject, stringifyJson } from '../../shared/json.ts';
import type { Proposal } from './proposal.ts';

const WIDTH = 120;
const INDENT = '  ';
const PLAIN = /^[a-z_$][\w$./*-]*(?: [\w./*-]+)*$/i;
const KEYWORD = /^(?:true|false|null)$/i;

interface Insertion {
  at: number;
  text: string;
}

/** A step that is only an alias has no text of its own, and is left as it is. */
export function spliced(text: string, { steps, added, agree }: Proposal, isJson: boolean): string {
  const document = parseDocument(text, { uniqueKeys: false });
  const facts = document.get('agree', true);
  const additions: [unknown, JsonObject][] = steps.map(({ path, checks }) => [document.getIn(path, true), checks]);
  const own: typeof additions =
    Object.keys(agree).length === 0 ? [] : [facts ? [facts, agree] : [document.contents, { agree }]];
  const list = document.get('steps', true);
  const items = isSeq(list)
    ? added.map(({ path, step }) => insertionAfter(list, Number(path[1]), step, text, isJson))
    : [];
  const into = (some: typeof additions): Insertion[] =>
    some.flatMap(([map, keys]) => (isMap(map) ? insertionInto(map, keys, text, isJson) : []));
  // All three may go to the end of the last step: its own keys first, then the steps after it, then the journey's keys.
  return [...into(additions), ...items, ...into(own)]
    .toSorted((a, b) => a.at - b.at)
    .reduceRight((rest, { at, text: more }) => rest.slice(0, at) + more + rest.slice(at), text);
}

/** As it would stand in a list of steps. */
export function yamlOfStep(step: JsonObject, margin = ''): string {
  return `${margin}- ${yamlOf(step, margin + INDENT).trimStart()}`;
}

function insertionAfter(list: YAMLSeq, index: number, step: JsonObject, text: string, isJson: boolean): Insertion {
  const item = list.items[index] as Node;
  const marginAt = (at: number): string => /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', at - 1) + 1))?.[0] ?? '';
  if (list.flow) {
    const margin = marginAt(item.range?.[0] ?? 0);
    return { at: endOf(item), text: `,\n${margin}${isJson ? stringifyJson(step, INDENT, margin) : flowOf(step)}` };
  }
  const gap = /\n\s*\n\s*- /.test(text.slice(list.range?.[0], endOf(list))) ? '\n' : '';
  return { at: lineEndAfter(item, text), text: `\n${gap}${yamlOfStep(step, marginAt(list.range?.[0] ?? 0))}` };
}

/** After a block's last line, with that line's comment, and before any comment on what follows. */
function lineEndAfter(node: unknown, text: string): number {
  const lineEnd = text.indexOf('\n', text.slice(0, endOf(node)).trimEnd().length);
  return lineEnd < 0 ? text.length : lineEnd;
}

/** As it would stand in a file. */
export function yamlOf(keys: JsonObject, margin = ''): string {
  return Object.entries(keys)
    .map(([key, value]) => linesOf(`${margin}${scalarOf(key)}:`, value, margin))
    .join('\n');
}

function insertionInto(map: YAMLMap, keys: JsonObject, text: string, isJson: boolean): Insertion {
  const firstKey = map.items[0]?.key;
  const start = (isNode(firstKey) ? firstKey.range?.[0] : map.range?.[0]) ?? 0;
  const before = text.slice(text.lastIndexOf('\n', start - 1) + 1, start);
  const margin = ' '.repeat(before.length);
  if (map.flow) {
    const last = map.items.at(-1);
    const isLined = before.trim() === '';
    const pairs = Object.entries(keys).map(([key, value]) =>
      isJson
        ? `${JSON.stringify(key)}: ${stringifyJson(value, isLined ? INDENT : '', margin)}`
        : `${scalarOf(key)}: ${flowOf(value)}`,
    );
    const comma = isLined ? `,\n${margin}` : ', ';
    const at = last ? endOf(last.value ?? last.key) : start + 1;
    return { at, text: (last ? comma : '') + pairs.join(comma) };
  }
  const gap = margin === '' && /\n\n\S/.test(text) ? '\n' : '';
  return { at: lineEndAfter(map, text), text: `\n${gap}${yamlOf(keys, margin)}` };
}

/** A block's own range takes in the comments that follow it. */
function endOf(node: unknown): number {
  if (isMap(node) && !node.flow) return endOf(node.items.at(-1)?.value ?? node.items.at(-1)?.key);
  if (isSeq(node) && !node.flow) return endOf(node.items.at(-1));
  return (isScalar(node) || isNode(node) ? (node as Node).range?.[1] : 0) ?? 0;
}

/** On one line if that fits; a row of plain values as a wrapped line; and anything else as a block. */
function linesOf(head: string, value: Json, margin: string): string {
  const line = `${head} ${flowOf(value)}`;
  const inner = margin + INDENT;
  if (line.length <= WIDTH || !(isObject(value) || Array.isArray(value))) return line;
  if (Array.isArray(value)) return [head, ...value.map((item) => itemOf(item, inner))].join('\n');
  return `${head}\n${yamlOf(value, inner)}`;
}

function itemOf(item: Json, margin: string): string {
  const line = `${margin}- ${flowOf(item)}`;
  if (line.length <= WIDTH || !isObject(item)) return line;
  const lines = [`${margin}- {`];
  for (const [key, value] of Object.entries(item)) {
    const pair = ` ${scalarOf(key)}: ${flowOf(value)},`;
    const last = lines.at(-1) as string;
    if (last.length + pair.length < WIDTH || last.endsWith('- {')) lines[lines.length - 1] += pair;
    else lines.push(`${margin}   ${pair}`);
  }
  return `${lines.join('\n').slice(0, -1)} }`;
}

function flowOf(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(flowOf).join(', ')}]`;
  if (!isObject(value)) return typeof value === 'string' ? scalarOf(value) : stringifyJson(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${scalarOf(key)}: ${flowOf(inner)}`);
  return pairs.length === 0 ? '{}' : `{ ${pairs.join(', ')} }`;
}

function scalarOf(text: string): string {
  return PLAIN.test(text) && !KEYWORD.test(text) ? text : JSON.stringify(text);
}
