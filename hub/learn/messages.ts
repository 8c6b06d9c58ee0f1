/** Steps that receive the messages which came in every run; and checks on the frames that carry what a page was given. */
import { groupBy } from '../../shared/group-by.ts';
import { isObject, type Json, type JsonObject, type Path, scalarsOf, textOf, valueAt } from '../../shared/json.ts';
import { marksIn } from '../../shared/masking/marks.ts';
import { isMail, type Message, topicOf } from '../../shared/message.ts';
import { unused } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { partnersAmong, traitsOf } from '../baseline/baseline.ts';
import { isOperatorKey, resolvePattern } from '../language/pattern.ts';
import type { MessageNode } from '../log/graph.ts';
import { missesOf, soughtBy } from '../log/sought.ts';
import { isDistinctive, isSameName, nameAt, numberOf, wordsOf } from '../log/values.ts';
import type { Material } from './material.ts';
import type { Pass } from './passes.ts';
import { isPassing } from './passing-values.ts';
import type { Place } from './places.ts';

/** `after` is the id of the step that it is to follow. */
export interface NewStep {
  after: string;
  step: JsonObject & { id: string };
}

/** One message, as each run had it. The latest is first. */
type Likes = [[MessageNode, Pass], ...[MessageNode, Pass][]];

/** A value, or an expression that gives it. `own`: it differs from run to run, and so tells one's from another's. */
interface Leaf {
  path: Path;
  written: Json;
  own: boolean;
}

const MOST_OF_A_TOPIC = 3;
const MOST_LEAVES = 12;
/** Long enough for a second copy that is sent at once, as `wrote` waits for a second row. */
const HOLDS = '200ms';

export function learnMessageSteps(material: Material, taken: Set<string>, doubted: ReadonlySet<string>): NewStep[] {
  const { passes } = material;
  const heard = (pass: Pass): MessageNode[] =>
    pass.graph.nodes.filter(
      (node): node is MessageNode =>
        node.kind === 'message' && node.message.system !== undefined && node.step.phase === 'steps',
    );
  const ids = new Set(taken);
  const patterns = new Set<string>();
  return likesAmong(material, heard).flatMap((likes): NewStep[] => {
    const [[node, latest]] = likes;
    const { system = '', content } = node.message;
    const isReceived = latest.graph.steps.some(
      (step) =>
        step.system === system && step.receives !== undefined && missesOf(soughtBy(step) ?? {}, content).length === 0,
    );
    // It may come a step later in one run than in another.
    const last = likes
      .map(([{ step }]) => step)
      .reduce((a, b) => (indexOf(b.id, latest) > indexOf(a.id, latest) ? b : a));
    if (isReceived || last.effect === 'read') return [];
    const leaves = leavesOf(likes, indexOf(last.id, latest), material);
    const named = leaves.filter(
      ({ path }) => ['topic', 'to', 'subject'].includes(String(path[0])) || isKind(path, content),
    );
    const mark = named.some(({ own }) => own) ? [] : leaves.filter(({ own }) => own).slice(0, 1);
    // An empty pattern would count any other message too.
    if (named.length + mark.length === 0) return [];
    const receive = patternOf([...named, ...mark]);
    const counts = passes.map((pass) => {
      const due = heard(pass).filter(
        ({ step, message }) => message.system === system && indexOf(step.id, pass) <= indexOf(last.id, pass),
      );
      return tried(
        () =>
          due.filter(({ message }) => missesOf(resolvePattern(receive, pass.scope), message.content).length === 0)
            .length,
      ).value;
    });
    const key = `${last.id} ${system} ${textOf(receive)}`;
    if (!counts[0] || new Set(counts).size > 1 || patterns.has(key)) return [];
    patterns.add(key);
    const id = unused(`${last.id.replace(/\W.*/, '')}_${isMail(content) ? 'mail' : wordOf(node)}`, ids);
    const rest = patternOf(
      leaves.filter((leaf) => !named.includes(leaf) && !mark.includes(leaf)).slice(0, MOST_LEAVES),
    );
    const within: JsonObject =
      Object.keys(rest).length === 0 ? {} : counts[0] === 1 ? { message: rest } : { messages: { $contains: rest } };
    const step = { id, system, message: { receive }, holds: HOLDS, expect: { count: counts[0], ...within } };
    return doubted.has(id) ? [] : [{ after: last.id, step }];
  });
}

/** A page step's `expect`. Other frames, such as heartbeats, come or not as timers happen to fall. */
export function learnFrames(id: string, material: Material): JsonObject | undefined {
  const typed = material.typed.map(textOf).filter(isDistinctive);
  const framesOf = (pass: Pass): MessageNode[] => {
    const step = pass.step(id);
    const last = step && pass.graph.nodesOf(step, 'action').at(-1);
    // One that came after the last action was not waited for.
    const isSure = ({ message, action }: MessageNode): boolean => message.sent === true || action !== last;
    return step
      ? pass.graph.nodesOf(step, 'message').filter((node) => node.message.system === undefined && isSure(node))
      : [];
  };
  const patterns = likesAmong(material, framesOf)
    .filter(([[{ message }]]) => typed.some((text) => textOf(message.content).includes(text)))
    .flatMap((likes): Json[] => {
      const leaves = leavesOf(likes, -1, material).filter(({ path }) => path[0] === 'body');
      const sent = likes[0][0].message.sent ?? false;
      return leaves.length > 0 ? [{ sent, ...patternOf(leaves.slice(0, MOST_LEAVES)) }] : [];
    });
  return patterns.length > 0 ? { frames: { $contains: patterns } } : undefined;
}

/** Those of which every run had as many. */
function likesAmong({ passes }: Material, nodesOf: (pass: Pass) => MessageNode[]): Likes[] {
  const [[model, latest], ...others] = passes.map(
    (pass) => [groupBy(nodesOf(pass), ({ group }) => group), pass] as const,
  ) as [readonly [Map<string, MessageNode[]>, Pass], ...(readonly [Map<string, MessageNode[]>, Pass])[]];
  return [...model].flatMap(([group, nodes]) => {
    if (others.some(([groups]) => groups.get(group)?.length !== nodes.length)) return [];
    const traits = nodes.map((node) => traitsOf(node, latest.graph));
    const partners = others.map(
      ([groups, pass]) => [partnersAmong(groups.get(group) ?? [], traits, pass.graph), pass] as const,
    );
    return nodes
      .slice(0, MOST_OF_A_TOPIC)
      .map((node, at): Likes => [
        [node, latest],
        ...partners.map(([its, pass]): Likes[number] => [its[at] as MessageNode, pass]),
      ]);
  });
}

function indexOf(id: string, { graph }: Pass): number {
  return graph.steps.findIndex((step) => step.id === id);
}

/** What can be written down of a message, with the results of the steps up to `reach` at hand. */
function leavesOf(likes: Likes, reach: number, material: Material): Leaf[] {
  const [[{ message }, latest]] = likes;
  const { content } = message;
  const places = material.places.filter(({ step }) => indexOf(step.id, latest) <= reach);
  const leafAt = (path: Path, values: Json[]): Leaf[] => {
    const [value = null] = values;
    if (marksIn(textOf(value)).length > 0 || path.some((key) => isOperatorKey(String(key)))) return [];
    const own = values.some((other) => textOf(other) !== textOf(value));
    const templates = values.map((one, at) => (typeof one === 'string' ? likes[at]?.[1].templateOf(one) : one));
    const [written] = templates;
    if (written !== undefined && templates.every((one) => textOf(one ?? null) === textOf(written)))
      return isPassing(value, undefined, latest, material.written) ? [] : [{ path, written, own }];
    const source = places
      .filter((place) =>
        likes.every(
          ([, pass], at) =>
            textOf([valueAt(pass.scope(place.step.id), place.path) ?? null]) === textOf([values[at] ?? null]),
        ),
      )
      .find((place) => (isDistinctive(textOf(value)) && !numberOf(textOf(value))) || isSameRecord(place, path));
    return source ? [{ path, written: `\${${source.expression}}`, own }] : [];
  };
  const at = (path: Path): Json[] => likes.map(([node]) => valueAt(node.message.content, path) ?? null);
  if (!isMail(content)) {
    const paths = [...scalarsOf({ topic: content.topic ?? '', body: content.body ?? null })].map(([, path]) => path);
    // A list's order, and so its items' places, is seldom promised.
    return paths
      .filter((path) => path.every((key) => typeof key === 'string'))
      .flatMap((path) => leafAt(path, at(path)))
      .filter((leaf) => worthOf(leaf, material) > 0)
      .sort((a, b) => worthOf(b, material) - worthOf(a, material));
  }
  const linesOf = ([node]: Likes[number]): Map<string, Json> =>
    new Map(node.values.filter(({ path }) => path[0] === 'text').map(({ place, value }) => [place, value]));
  const lines = likes.map(linesOf);
  const steady = [...(lines[0]?.keys() ?? [])].flatMap((place) =>
    leafAt(
      ['text'],
      lines.map((its) => its.get(place) ?? null),
    ),
  );
  const line = steady.find(({ written }) => /\d[.,]\d\d\b/.test(textOf(written))) ?? steady.find(({ own }) => own);
  return [
    ...leafAt(['to'], at(['to', 0])),
    ...leafAt(['subject'], at(['subject'])),
    ...leafAt(['from'], at(['from'])),
    ...(line ? [{ ...line, written: { $contains: line.written } }] : []),
  ];
}

/** Two counters may keep step for a while by chance, so a number is bound only to its namesake. */
function isSameRecord({ path, step }: Place, field: Path): boolean {
  // An answer's bare `id` is that of what its address ends in.
  const own = nameAt(path);
  return isSameName(own.length > 0 ? own : wordsOf(step.title.replace(/.*\//, '')), nameAt(field));
}

/** What the run put in comes first, and then figures, which are likelier to be wrong than labels are. */
function worthOf({ written, own }: Leaf, { typed }: Material): number {
  const text = textOf(written);
  if (/^https?:/.test(text) || text === '') return 0;
  if (text.includes('${run.') || (text.length > 3 && typed.includes(written))) return 4;
  return own ? 3 : numberOf(text)?.isZero() === false ? 2 : 1;
}

/** It is the field by which the body says what it is about. */
function isKind([first, ...rest]: Path, message: Message): boolean {
  const value = valueAt(message, [first ?? '', ...rest]);
  return (
    first === 'body' &&
    rest.length === 1 &&
    topicOf(message) === `${textOf(message.topic ?? '')} ${textOf(value ?? '')}`
  );
}

function patternOf(leaves: Leaf[]): JsonObject {
  const nested = (within: Json | undefined, [key, ...rest]: Path, leaf: Json): Json => {
    const own = isObject(within) ? within : {};
    return key === undefined ? leaf : { ...own, [key]: nested(valueAt(own, [key]), rest, leaf) };
  };
  return leaves.reduce((pattern: Json, { path, written }) => nested(pattern, path, written), {}) as JsonObject;
}

/** `placed`, for `orders/order.placed`. */
function wordOf({ group }: MessageNode): string {
  return (
    group
      .toLowerCase()
      .match(/[a-z]{2,}/g)
      ?.at(-1) ?? 'message'
  );
}
