/** What a departure in a step's messages has to do with a failure. */
import { type Path, scalarsOf, startsWith, textOf, valueAt } from '../../../shared/json.ts';
import { tried } from '../../../shared/tried.ts';
import type { Departure } from '../../baseline/departure.ts';
import { sampleFor } from '../../baseline/norms.ts';
import { fits } from '../../language/pattern.ts';
import type { Graph } from '../../log/graph.ts';
import { missesOf, soughtBy } from '../../log/sought.ts';
import { errorOf, type StepLog } from '../../log/run-log.ts';
import type { Clue, Hypothesis } from './hypothesis.ts';
import type { Bearing } from './page.ts';
import { mayBeDrift } from './ties.ts';

/** Undefined for a page's frame. */
export function systemOf({ node, usualNode, sought }: Departure): string | undefined {
  return node?.kind === 'message' ? node.message.system : (usualNode ?? sought)?.system;
}

export function isOfMail({ node, usualNode }: Departure): boolean {
  return (
    (node ?? usualNode) !== undefined &&
    !(node?.values ?? Object.values(usualNode?.norms ?? {})).some(({ path }) => path[0] === 'topic')
  );
}

export function bearingOfMessage(
  departure: Departure,
  symptom: Hypothesis,
  clues: Clue[],
  noticed: StepLog,
  graph: Graph,
): Bearing {
  const { sort, path = [], step, restless, usualCount } = departure;
  const system = systemOf(departure);
  if (system === undefined) {
    if (step !== noticed || restless || (sort === 'extra' && !usualCount)) return undefined;
    if (clues.some((clue) => clue.path[0] === 'frames')) return 'direct';
    return errorOf(step) && (sort !== 'differs' || departure.now === undefined)
      ? sort === 'missing'
        ? 'direct'
        : 'loose'
      : undefined;
  }
  const pattern = soughtBy(noticed);
  if (pattern === undefined || noticed.system !== system || !isSought(departure, noticed, graph)) return undefined;
  if (sort !== 'differs')
    return (sort === 'extra') === /^(?:duplicate|unexpected)-effect$/.test(symptom.kind) ? 'direct' : undefined;
  const checked = [...[...scalarsOf(pattern)].map(([, at]) => at), ...clues.map((clue) => withinMessage(clue.path))];
  const plain = (at: Path): Path => at.filter((key) => typeof key === 'string' && !key.startsWith('$'));
  const overlaps = (at: Path): boolean => at.length > 0 && (startsWith(plain(path), at) || startsWith(at, plain(path)));
  return checked.map(plain).some(overlaps) ? 'direct' : undefined;
}

/** Whether the step picks this message in passing runs; or, where they have none like it, picked it in this one. */
function isSought({ node, usualNode, sort }: Departure, noticed: StepLog, graph: Graph): boolean {
  const pattern = soughtBy(noticed) ?? {};
  if (node?.kind === 'message' && sort === 'extra') return missesOf(pattern, node.message.content).length === 0;
  return Object.values(usualNode?.norms ?? {}).every((norm) => {
    const wanted =
      norm.constant !== undefined && norm.aspect === 'field' && norm.path[0] !== 'text'
        ? valueAt(pattern, norm.path)
        : undefined;
    const [key = '', usual] = [norm.path[0], sampleFor(norm, graph)];
    if (wanted === undefined) return true;
    if (key !== 'to' && key !== 'from') return tried(() => fits(wanted, usual)).value !== false;
    return missesOf({ [key]: wanted }, { [key]: key === 'to' ? textOf(usual).split(', ') : usual }).length === 0;
  });
}

function withinMessage([first, ...rest]: Path): Path {
  return first === 'message' ? rest : first === 'messages' ? rest.slice(1) : [];
}

/** Some consumer acts on it, which no mail has. */
export function mayHaveMisled(departure: Departure, { kind }: Hypothesis): boolean {
  const { sort, by, restless, usualCount } = departure;
  if (restless || systemOf(departure) === undefined || isOfMail(departure)) return false;
  if (sort === 'missing') return kind !== 'duplicate-effect';
  if (sort === 'extra')
    return Boolean(usualCount) && (kind === 'duplicate-effect' || (by !== 'run' && kind !== 'missing-effect'));
  return by === 'baseline' && !mayBeDrift(departure);
}

/** Whether what its consumer did, or what the other end answered, may follow from it. */
export function mayFollow(message: Departure, later: Departure): boolean {
  const isFrame = systemOf(message) === undefined;
  if (isOfMail(message) || (later.about !== 'row' && later.about !== 'message') || later.order <= message.order)
    return false;
  if (isFrame && later.step !== message.step) return false;
  if (message.sort === 'extra') return Boolean(message.usualCount) && later.sort !== 'missing';
  return later.sort !== 'extra' && (message.sort === 'missing' || message.by === 'baseline');
}
