/** One fault has many symptoms. Of a run's hypotheses, keeps those that no earlier one explains. */
import type { StepLog } from '../../log/run-log.ts';
import type { FailedRun } from './failed-run.ts';
import type { Failure, Hypothesis } from './hypothesis.ts';

/** A fault, with everything that followed from it. */
export interface RootCause extends Failure {
  symptoms: Failure[];
}

/** These are wrong in themselves, and leave the world as it should be. */
const HARMLESS: Hypothesis['kind'][] = ['over-budget', 'insecure'];
/** A system that is down, or shuts its door, does so for every step. */
const OUTAGES: Hypothesis['kind'][] = [
  'unreachable',
  'auth',
  'rate-limited',
  'denied',
  'agent-lost',
  'server-error',
  'slow-call',
];

export function fold(failures: Failure[], failedRun: FailedRun): RootCause[] {
  const position = ({ hypothesis, noticed }: Failure): number =>
    Math.min(
      failedRun.positionOf(isSolid(hypothesis) ? hypothesis.step : (noticed?.id ?? hypothesis.step)),
      Number.MAX_SAFE_INTEGER,
    );
  const rootCauses: RootCause[] = [];
  for (const failure of failures.toSorted((a, b) => position(a) - position(b))) {
    const root = rootCauses.find((rootCause) => explains(rootCause, failure, failedRun));
    if (root) root.symptoms.push(failure);
    else rootCauses.push({ ...failure, symptoms: [] });
  }
  return rootCauses;
}

/** Its place rests on more than that a value or a row was last seen there, so it can explain a failure that showed first. */
function isSolid({ trace }: Hypothesis): boolean {
  if (!trace) return false;
  const { by, source, step, about, node, uncounted } = trace.root;
  return by !== 'run' || uncounted === true || about === 'call' || (node !== undefined && source?.node.step === step);
}

function explains(rootCause: RootCause, { hypothesis, noticed }: Failure, { runLog }: FailedRun): boolean {
  const root = rootCause.hypothesis;
  if (hypothesis.call !== undefined && hypothesis.call.seq === root.call?.seq) return true;
  const found = hypothesis.trace?.root;
  if (found && root.trace && (found.step === root.trace.root.step || root.trace.along.includes(found))) return true;
  if (HARMLESS.includes(root.kind)) return false;
  const touched = [rootCause, ...rootCause.symptoms].flatMap((failure) => failure.noticed ?? []);
  if (root.kind === 'value-mismatch' && hypothesis.kind === root.kind && isSameChange(root, hypothesis)) return true;
  if (root.kind === 'unbalanced' && noticed === rootCause.noticed) return true;
  if (
    OUTAGES.includes(hypothesis.kind) &&
    hypothesis.kind === root.kind &&
    noticed?.system === rootCause.noticed?.system
  )
    return true;
  // What was traced to the rows is as much a symptom as it was when it showed.
  const { symptom } =
    (found?.about === 'row' || found?.about === 'message') && hypothesis.trace ? hypothesis.trace.symptom : hypothesis;
  if (!symptom) return false;
  if (!noticed || noticed.phase === 'finally' || noticed.ended?.outcome === 'skipped') return true;
  if (touched.includes(noticed)) return true;
  // A wrong value does not make records come or go, unless it is the value by which they are looked up.
  if (root.kind === 'value-mismatch' && !['stored', 'sent', 'published'].includes(root.trace?.root.stage ?? ''))
    return hypothesis.count === undefined && dependsOn(noticed, touched);
  const spoiledWorld = runLog.byId.get(root.step ?? '')?.effect !== 'read' || root.kind === 'missing-effect';
  if (spoiledWorld && root.kind !== 'duplicate-effect')
    return root.kind !== 'missing-effect' || hypothesis.kind !== 'duplicate-effect';
  if (root.kind === 'duplicate-effect') return hypothesis.kind !== 'missing-effect';
  return hypothesis.count === undefined && dependsOn(noticed, touched);
}

function isSameChange(a: Hypothesis, b: Hypothesis): boolean {
  return (a.pattern !== undefined && a.pattern === b.pattern) || (a.wrong !== undefined && a.wrong === b.wrong);
}

function dependsOn(step: StepLog, others: StepLog[]): boolean {
  return step.uses.some((use) => others.some(({ id }) => id === use.step));
}
