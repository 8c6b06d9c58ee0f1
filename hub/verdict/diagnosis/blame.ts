/** What a traced failure comes to: its kind, its step, and how sure that is. */
import type { Departure } from '../../baseline/departure.ts';
import { isScript } from '../../log/fields.ts';
import type { CallNode } from '../../log/graph.ts';
import { judgedAt, lastSeen, type StepLog } from '../../log/run-log.ts';
import { canonical, isDistinctive, isSameValue } from '../../log/values.ts';
import type { Cause, CauseKind } from '../cause.ts';
import { isNewKindOfRow } from './bearing.ts';
import { changeBetween } from './change.ts';
import { asksToSignIn } from './contradictions/exchanges.ts';
import type { FailedRun } from './failed-run.ts';
import type { Hypothesis, Trace } from './hypothesis.ts';
import { isOfTheBusiness } from './page.ts';
import { isNamedIn } from './ties.ts';
import { troubleOf } from './trouble.ts';

/** The far side of a page's own requests. */
const BEHIND_THE_PAGE = 'api';

export function blame(found: Trace, noticed: StepLog, failedRun: FailedRun): Hypothesis {
  const { root, along, symptom } = found;
  const { step, call, usual, now, aspect } = root;
  // A step's own request that failed has been told, with whose fault that is.
  const isTold = call?.call === symptom.call && step === noticed && symptom.location?.table === undefined;
  if (aspect === 'status' && isTold) return { ...symptom, trace: found };
  const kind = kindOf(found);
  const isValue =
    kind === 'value-mismatch' &&
    (aspect === 'field' || aspect === 'by') &&
    (usual ?? null) !== null &&
    (now ?? null) !== null;
  // A value is stale only where it is read.
  const shown = symptom.pattern === 'stale' && step !== noticed ? undefined : symptom.pattern;
  const pattern =
    kind === 'value-mismatch'
      ? (shown ?? (isValue ? changeBetween(canonical(usual ?? null), canonical(now ?? null))?.pattern : undefined))
      : undefined;
  const cited = [root.source?.node, root.call, root.node, ...along.slice(0, 5).map(({ node }) => node)].flatMap(
    (node) => node?.seq ?? [],
  );
  const isOutage = aspect === 'status' && (call?.call.failure === 'unreachable' || kind === 'rate-limited');
  return {
    ...symptom,
    kind,
    pattern,
    source: isOutage
      ? 'environment'
      : symptom.source === 'journey' && failedRun.edited && root.by === 'run' && step === noticed
        ? 'journey'
        : 'product',
    step: step.id,
    boundary: boundaryOf(root, noticed, symptom),
    confidence: confidenceOf(found, noticed, failedRun),
    evidence: [
      ...cited,
      ...(cited.length > 0 ? [] : [judgedAt(step)]),
      ...lastSeen(step, 'screen').map(({ seq }) => seq),
      ...symptom.evidence,
    ],
    call: call?.call,
    symptom:
      step === noticed &&
      root.stage !== 'sent' &&
      root.stage !== 'stored' &&
      root.about !== 'error' &&
      (aspect !== 'status' || kind === 'rejected') &&
      symptom.symptom,
    trace: found,
  };
}

function kindOf({ root, along, symptom }: Trace): CauseKind {
  const { sort, about, aspect, call, node, now, usual, stage, usualCount, source } = root;
  if (node?.kind === 'error') return node.seen.kind === 'server-log' ? 'server-error' : 'script-error';
  if (call && about === 'call' && isScript(call.call)) return 'script-error';
  if (sort === 'missing') return 'missing-effect';
  if (sort === 'extra') return usualCount === 0 ? 'unexpected-effect' : 'duplicate-effect';
  if (aspect === 'cookie' || aspect === 'sets' || (aspect === 'redirect' && call && asksToSignIn(call))) return 'auth';
  const refused = [root, ...along].find((one) => one.aspect === 'status' && one.call === call)?.call;
  if (now === 'late') return 'slow-call';
  const trouble = about === 'call' && refused && troubleOf(refused.call);
  if (trouble) return trouble.kind;
  if (aspect === 'status' || aspect === 'redirect')
    return call && asksToSignIn(call) ? 'auth' : symptom.kind === 'insecure' ? 'insecure' : 'rejected';
  if (aspect === 'type' || aspect === 'header') return 'contract';
  if (aspect === 'length' || (aspect === 'object' && (source || typeof root.path?.at(-1) === 'number')))
    return Number(now ?? 0) > Number(usual ?? 1) ? 'duplicate-effect' : 'missing-effect';
  if ((stage === 'answered' || stage === 'published') && node && now === undefined && root.path?.[0] !== 'text')
    return 'contract';
  if ((stage === 'shown' && now === undefined) || (stage === 'read' && symptom.count !== undefined))
    return symptom.kind;
  if (stage === 'stored' && !node && !root.table) return 'missing-effect';
  return symptom.kind === 'unbalanced' || (symptom.kind === 'contract' && stage === 'answered')
    ? symptom.kind
    : 'value-mismatch';
}

function boundaryOf({ step, call, stage, about }: Departure, noticed: StepLog, symptom: Hypothesis): Cause['boundary'] {
  if (about === 'message' && step !== noticed) return { from: step.layer, to: noticed.layer };
  if (about === 'call' && call) return boundaryOfCall(call) ?? symptom.boundary;
  return stage === 'stored' && step !== noticed ? { from: step.layer, to: noticed.layer } : symptom.boundary;
}

export function boundaryOfCall({ step, call }: Pick<CallNode, 'step' | 'call'>): Cause['boundary'] {
  if (call.by === 'service') return { from: step.system ?? step.layer, to: call.proxy ?? '' };
  return call.by === 'step' ? undefined : { from: step.layer, to: BEHIND_THE_PAGE };
}

function confidenceOf(
  { root, along, loose, symptom, clues }: Trace,
  noticed: StepLog,
  failedRun: FailedRun,
): Cause['confidence'] {
  const { aspect, call, by, source, step, stage, now } = root;
  const { graph } = failedRun;
  if (aspect === 'status' && call && now !== 'late' && troubleOf(call.call)) {
    const rivals = graph
      .nodesOf(step, 'call')
      .filter(
        (other) => other.group !== call.group && other.action === call.action && other.writes && troubleOf(other.call),
      );
    const isAlone = !rivals.some((other) => isOfTheBusiness(other, failedRun) || !isOfTheBusiness(call, failedRun));
    const isShown =
      step === noticed &&
      call.action === graph.triggerOf(step) &&
      (lastSeen(step, 'screen').at(-1)?.alerts.length ?? 0) > 0;
    const isMissed = step !== noticed && symptom.count === 0 && failedRun.concernOf(noticed)(call);
    return call.writes && isAlone && (isShown || isMissed) ? 'certain' : 'likely';
  }
  // It was handed the right value, passing runs kept it, and this very value is what the check missed.
  if (
    by === 'baseline' &&
    !loose &&
    source?.node.step === step &&
    isSameValue(source.spelling, canonical(root.usual ?? null).replace(/^-/, '')) &&
    (stage === 'stored' || stage === 'sent' || stage === 'published') &&
    along.every((other) => other.order >= root.order)
  )
    return 'certain';
  // A first run does things that later ones need not, and a cache's rows come and go.
  if (
    loose &&
    root.about === 'row' &&
    (by === 'sample' || root.unsteady || isNewKindOfRow(root)) &&
    step !== noticed &&
    !isNamedIn(root, clues)
  )
    return 'unknown';
  return by === 'run' && isGuess(root, noticed, failedRun) ? 'unknown' : 'likely';
}

/** Without a baseline, and with no layer before it that had the right value, it is only where the wrong one was last seen. */
function isGuess(
  { stage, source, node, now, step, order, sort, call, uncounted, aspect }: Departure,
  noticed: StepLog,
  failedRun: FailedRun,
): boolean {
  const { graph, comparison } = failedRun;
  // Its pattern, or where the application sends, may be what is wrong.
  if (stage === 'published') return sort === 'missing' && !failedRun.proven;
  if (stage === 'shown' || stage === 'answered')
    return (node ? now === 0 && source !== undefined : now === undefined) && !comparison?.usualStep(noticed);
  if (stage === 'stored' && aspect === 'by') return true;
  if (stage !== 'stored' || uncounted || source?.node.step === step || (sort === 'extra' && node)) return false;
  if (!node && call && step.footprints.length > 0 && graph.nodesOf(step, 'row').length === 0) return false;
  const isInherited =
    now !== undefined &&
    now !== null &&
    isDistinctive(canonical(now)) &&
    graph.carrying(canonical(now)).some((value) => value.order < order && value.node.step !== step);
  const writes = failedRun
    .writesBefore(noticed)
    .filter((write) => node || graph.nodesOf(write, 'call').some(failedRun.concernOf(noticed)));
  return (
    isInherited ||
    (source === undefined &&
      writes.length > 1 &&
      (node ? writes[0] !== step : writes.length > 2 || step.footprints.length > 0))
  );
}
