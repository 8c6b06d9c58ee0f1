/** A cause in at most three sentences: the departure, what bears it out, and how it showed. */
import { listOf, show } from '../../../shared/text.ts';
import { watchedIn } from '../../baseline/baseline.ts';
import type { Departure } from '../../baseline/departure.ts';
import { unseenDifference } from '../../language/unseen-difference.ts';
import type { CallNode, Graph } from '../../log/graph.ts';
import { errorOf, failedChecks, lastSeen, type StepLog } from '../../log/run-log.ts';
import { canonical, isDistinctive } from '../../log/values.ts';
import type { ChainLink, Location } from '../cause.ts';
import { arithmeticOf, fieldName, nameOfValue } from '../diagnosis/arithmetic.ts';
import { isNewKindOfRow } from '../diagnosis/bearing.ts';
import { changeBetween } from '../diagnosis/change.ts';
import type { FailedRun } from '../diagnosis/failed-run.ts';
import type { Hypothesis, Trace } from '../diagnosis/hypothesis.ts';
import { pageOf, saidAfterAction } from '../diagnosis/page.ts';
import { departuresIn } from '../diagnosis/departures.ts';
import { troubleOf } from '../diagnosis/trouble.ts';
import { errorShown, quote, sentence } from '../phrases.ts';
import { callName, errorWords, locationOf, wordsFor } from './departure.ts';
import { messageAsides } from './messages.ts';
import { columnsOf } from './rows.ts';
import { mayBeDrift } from '../diagnosis/ties.ts';

export interface Account {
  /** The fault. */
  message: string;
  /** How it showed, where that was elsewhere. */
  showed?: string;
  location?: Location;
  chain?: ChainLink[];
}

const MOST_LINKS = 6;

export function accountOf(hypothesis: Hypothesis, noticed: StepLog | undefined, failedRun: FailedRun): Account {
  const { trace, message, detail, location } = hypothesis;
  if (
    !noticed ||
    hypothesis.source === 'throughline' ||
    hypothesis.kind === 'denied' ||
    hypothesis.kind === 'agent-lost' ||
    hypothesis.kind === 'journey-error'
  )
    return { message, location };
  const { graph } = failedRun;
  if (!trace) return untraced(hypothesis, noticed, failedRun);
  const { root, symptom } = trace;
  const isAsTold =
    (root.stage === 'read' && symptom.count !== undefined) ||
    (root.aspect === 'status' &&
      root.call?.call === symptom.call &&
      (symptom.kind === 'missing-effect' || symptom.source === 'journey'));
  const first = isAsTold ? message : sentence(wordsFor(root, graph));
  const more = [
    // A fact that differs says how it changed itself.
    ...(symptom.clues && symptom.pattern ? [] : numberWords(root, hypothesis, graph)),
    ...asides(root, noticed, failedRun),
    ...messageAsides(root, symptom, noticed, failedRun),
    ...companions(trace, failedRun),
    ...(root.source === undefined &&
    ['answered', 'shown', 'read'].includes(root.stage) &&
    root.aspect !== 'status' &&
    root.step === noticed
      ? rowsAsUsual(noticed, failedRun)
      : []),
  ];
  const second = detail ?? (more.length > 0 ? sentence(more.slice(0, 2).join('; ')) : undefined);
  const isOfItsRows =
    root.about === 'row' &&
    root.step === noticed &&
    failedChecks(noticed).every(({ from }) => from === 'wrote') &&
    !errorOf(noticed) &&
    !symptom.clues;
  const isRetold =
    root.step === noticed &&
    root.stage !== 'sent' &&
    root.stage !== 'stored' &&
    (root.call?.call.by === 'step' || root.about === 'screen' || root.about === 'result');
  const found = { ...location, ...defined(locationOf(root, graph)) };
  const script = scriptChangedIn(root, failedRun);
  return {
    message: [first, second].filter(Boolean).join(' '),
    showed:
      isRetold || isOfItsRows || (second?.includes('screen then said') && !symptom.clues)
        ? undefined
        : symptom.message.replace(/: it was [^:]*$/, '.'),
    location: defined({ ...found, script: found.script ?? script?.call.url.replace(/^\w+:\/\/[^/]*/, '') }),
    chain: chainOf(trace, graph),
  };
}

function defined(location: Location): Location {
  return Object.fromEntries(Object.entries(location).filter(([, text]) => text));
}

/** Nothing was found behind the failure, so it is told as it showed, with where that was. */
function untraced(hypothesis: Hypothesis, noticed: StepLog, failedRun: FailedRun): Account {
  const { message, detail, location, call, symptom, kind } = hypothesis;
  const { graph } = failedRun;
  const own = graph
    .nodesOf(noticed, 'call')
    .findLast((node) => (call ? node.call.seq === call.seq : node.call.by === 'step'));
  const node = own ?? (symptom ? pageOf(noticed, graph) : undefined);
  const name = node && callName(node, graph);
  const others = symptom
    ? departuresIn(failedRun).filter(
        (one) =>
          one.order < graph.endOf(noticed) &&
          !one.restless &&
          one.by !== 'sample' &&
          (one.by === 'baseline' || one.aspect === 'status') &&
          (one.about === 'row' || one.call?.writes),
      )
    : [];
  const more = [
    name !== undefined &&
      !message.includes(name) &&
      kind !== 'missing-effect' &&
      kind !== 'unbalanced' &&
      `it came from ${name}`,
    screenWords(noticed, failedRun, undefined, message),
    others[0] && `nothing ties it to this, but ${wordsFor(others[0], graph)}`,
    node && cacheWords(node),
    ...messageAsides(undefined, hypothesis, noticed, failedRun),
    ...(symptom ? rowsAsUsual(noticed, failedRun) : []),
  ].filter((words) => typeof words === 'string');
  return {
    message: [message, detail ?? (more.length > 0 && sentence(more.join('; ')))].filter(Boolean).join(' '),
    location: defined({ call: name, ...location }),
  };
}

/** This tells a fault in the reading from one in the writing. */
function rowsAsUsual(noticed: StepLog, failedRun: FailedRun): string[] {
  const { comparison, graph, proven } = failedRun;
  const writes = failedRun.writesBefore(noticed);
  const isKnown = (step: StepLog): boolean =>
    watchedIn(step) !== 'none' && (comparison?.usualStep(step)?.rows ?? 'none') !== 'none';
  const departs = departuresIn(failedRun).some(
    ({ about, order, restless, aspect }) =>
      about === 'row' && order < graph.endOf(noticed) && !restless && aspect !== 'before',
  );
  const hasRead = noticed.effect === 'read' || graph.nodesOf(noticed, 'call').every((call) => !call.writes);
  return proven && hasRead && writes.length > 0 && writes.every(isKnown) && !departs
    ? ['yet every earlier step stored its rows as in passing runs']
    : [];
}

/** Only a cache gives an answer an age. */
function cacheWords({ call }: CallNode): string | undefined {
  const age = Number(call.responseHeaders?.age);
  return age > 0 ? `the answer came from a cache, and was ${age} s old` : undefined;
}

function numberWords(root: Departure, { pattern }: Hypothesis, graph: Graph): string[] {
  const { usual = null, now = null, aspect, by } = root;
  if (aspect === 'by' && by === 'run') return ['the check is off by just that'];
  const change =
    pattern && usual !== null && now !== null ? changeBetween(canonical(usual), canonical(now)) : undefined;
  const unseen = unseenDifference(usual, now);
  if (change ?? unseen) return [unseen ?? `it was ${change?.words}`];
  const { gap, factor, equals, sum } = arithmeticOf(root, graph) ?? {};
  if (!gap) return [];
  const formula = sum?.map(([sign, column], at) => `${sign < 0 ? '− ' : at > 0 ? '+ ' : ''}${column}`).join(' ');
  const times = ['', '', 'twice ', 'three times '];
  const difference = `the difference, ${gap.abs().toString()},`;
  const same = equals && `${difference} is ${times[equals.times]}${equals.name}`;
  const plain =
    isDistinctive(canonical(now)) && `that is ${gap.abs().toString()} too ${gap.isNegative() ? 'little' : 'much'}`;
  const words = [factor && `that is ${times[factor]}as much`, same].filter(Boolean).join(', and ') || plain;
  if (!words) return [];
  return [`${words}${formula ? ` (the right value is ${formula})` : ''}`];
}

/** What else is wrong in the same place, and what came of a request that was wrong. */
function companions({ root, along }: Trace, failedRun: FailedRun): string[] {
  const { graph } = failedRun;
  const isKey = ({ node, path = [] }: Departure): boolean => node?.kind === 'row' && String(path[0]) in node.row.key;
  const near = along.filter((one) => one.step === root.step && !one.restless && !isKey(one));
  const nameOf = (one: Departure): string[] => {
    if (one.about !== 'row')
      return one.about === 'call' &&
        one.by !== 'run' &&
        one.call === root.call &&
        one.stage === root.stage &&
        one.aspect === 'field'
        ? [fieldName(one.path ?? [])]
        : [];
    const columns = one.sort === 'differs' ? (one.path?.slice(0, 1) ?? []) : columnsOf(one).slice(0, 2);
    return one.table === undefined || (one.by === 'run' && !one.node)
      ? []
      : columns.length > 0
        ? columns.map((column) => `${one.table}.${column}`)
        : [one.table];
  };
  const named = new Map(near.toReversed().flatMap((one) => nameOf(one).map((name) => [name, one] as const)));
  const names = [...new Set(near.flatMap(nameOf))]
    .filter((name) => !nameOf(root).includes(name) && name !== root.table)
    .map((name) => name + figuresOf(named.get(name) as Departure));
  const isAnswer = ({ aspect }: Departure): boolean => aspect === 'status' || aspect === 'redirect';
  const outcome = (root.stage === 'sent' || root.aspect === 'sets') && (near.find(isAnswer) ?? along.find(isAnswer));
  if (outcome) return [`then ${wordsFor(outcome, graph)}`];
  if (root.aspect === 'status') return [];
  const added = departuresIn(failedRun).filter(
    (one) =>
      one.step === root.step && one.by === 'baseline' && isNewKindOfRow(one) && !one.restless && !near.includes(one),
  );
  const tables = [...new Set(added.flatMap(({ table }) => (table === root.table ? [] : (table ?? []))))];
  return [
    names.length > 0 && `with it, ${listOf(names, 'and', 4)} went wrong`,
    tables.length > 0 && `unlike passing runs, it inserted rows into ${listOf(tables, 'and', 4)}`,
  ].filter((words) => typeof words === 'string');
}

function figuresOf({ now, usual, sort, aspect, path = [] }: Departure): string {
  const areFigures =
    sort === 'differs' &&
    aspect === 'field' &&
    path.length === 1 &&
    typeof now === 'number' &&
    typeof usual === 'number';
  return areFigures ? ` (${now}, not ${usual})` : '';
}

/** What the server, the screen and the page's scripts add. */
function asides(root: Departure, noticed: StepLog, failedRun: FailedRun): string[] {
  const { graph } = failedRun;
  const all = departuresIn(failedRun).filter((one) => one.step === root.step && one !== root);
  const logged = all.find(({ node }) => node?.kind === 'error' && node.seen.kind === 'server-log')?.node;
  const failed = all.find(
    ({ aspect, call }) =>
      aspect === 'status' &&
      call?.writes &&
      call.group !== root.call?.group &&
      call.action === root.call?.action &&
      troubleOf(call.call),
  );
  const script = scriptChangedIn(root, failedRun);
  const error = root.step !== noticed && root.about === 'row' && errorShown(root.step);
  const drift =
    root.about === 'row' && all.find((one) => one.stage === 'sent' && one.call === root.call && mayBeDrift(one));
  const said =
    root.step === noticed && (root.stage !== 'shown' || root.now === undefined)
      ? screenWords(noticed, failedRun, root.call && troubleOf(root.call.call)?.said)
      : undefined;
  return [
    logged?.kind === 'error' && errorWords(logged),
    said,
    error && `the screen said ${quote(error)}`,
    root.call && root.stage !== 'stored' && cacheWords(root.call),
    script && `the script ${script.call.url.replace(/^\w+:\/\/[^/]*|\?.*/g, '')} is not as in passing runs`,
    drift && `it was sent ${fieldName(drift.path ?? [])} = ${show(drift.now)}, not ${show(drift.usual)}`,
    failed && `in the same step, ${wordsFor(failed, graph)}`,
  ].filter((words) => typeof words === 'string');
}

function scriptChangedIn({ step, stage, about, order }: Departure, failedRun: FailedRun): CallNode | undefined {
  if (stage !== 'shown' && (stage !== 'sent' || about !== 'call')) return undefined;
  const changed = departuresIn(failedRun).filter((one) => one.aspect === 'version' && one.order < order);
  return (changed.findLast((one) => one.step === step) ?? changed.at(-1))?.call;
}

function screenWords(step: StepLog, failedRun: FailedRun, already?: string, message = ''): string | undefined {
  const said = lastSeen(step, 'action').at(-1)?.outcome === 'failed' ? saidAfterAction(step, failedRun) : undefined;
  return said === undefined || said === already || message.includes(quote(said))
    ? undefined
    : `the screen then said ${quote(said)}`;
}

/** The way from where the value was last right to the check, a line for each stage. */
function chainOf({ root, along }: Trace, graph: Graph): ChainLink[] | undefined {
  const { source } = root;
  const links: ChainLink[] = source
    ? [
        {
          step: source.node.step.id,
          stage: source.stage,
          text: `${nameOfValue(source) || 'the value'} = ${quote(source.spelling)}`,
          right: true,
        },
      ]
    : [];
  const seen = new Set<string>();
  for (const one of [root, ...along]) {
    const place = `${one.step.id} ${one.stage}`;
    if (!seen.has(place) && !one.restless)
      links.push({
        step: one.step.id,
        stage: one.stage,
        text: wordsFor({ ...one, source: one.node ? undefined : one.source }, graph).replace(
          /(?:;|, where) passing runs.*/s,
          '',
        ),
      });
    seen.add(place);
  }
  return links.length > 1 ? links.slice(0, MOST_LINKS) : undefined;
}
