/** A call that failed during a step. */
import { formatDuration } from '../../../shared/duration.ts';
import type { Cause, CauseKind, Rule } from '../cause.ts';
import { failedChecks, lastSeen, type Seen, type StepStory } from '../story.ts';

export const failedCall: Rule = (story) =>
  story.steps.flatMap((step) => {
    if (step.ended?.afterSkip) return [];
    const origins = story.header.sites.map(({ origin }) => origin);
    const suspects = lastSeen(step, 'call').filter(
      (call) => kindOf(call) && origins.some((origin) => call.url.startsWith(origin)),
    );
    const call = suspects.find((one) =>
      one.by === 'step'
        ? isComplainedOf(step)
        : step.ended?.outcome === 'failed'
          ? one.by !== 'asset'
          : one.method !== 'GET' && (one.status ?? 0) >= 500,
    );
    return call ? causeOf(step, call) : [];
  });

function isComplainedOf(step: StepStory): boolean {
  return step.attempts.at(-1)?.error !== undefined || failedChecks(step).some(({ path }) => path[0] === 'status');
}

function kindOf({ status = 0, failure }: Seen<'call'>): CauseKind | undefined {
  if (failure === 'unreachable' || failure === 'reset') return 'unreachable';
  if (failure !== undefined && failure !== 'blocked') return 'slow-call';
  if (status === 401 || status === 403) return 'auth';
  if (status === 429) return 'rate-limited';
  return status >= 500 ? 'server-error' : status >= 400 ? 'rejected' : undefined;
}

function causeOf(step: StepStory, call: Seen<'call'>): Cause {
  const kind = kindOf(call) ?? 'unexplained';
  const [screen] = lastSeen(step, 'screen');
  const name = `${call.method} ${new URL(call.url).pathname}`;
  const who = screen?.device.replace(/^t/, 'T') ?? `The step ${step.id}`;
  const happened =
    kind === 'slow-call'
      ? `${who} gave up on ${name} after ${formatDuration(call.durationMs)}`
      : kind === 'unreachable'
        ? `${who} could not reach ${new URL(call.url).origin}`
        : `${who} got ${call.status} from ${name}`;
  const shown =
    step.ended?.outcome === 'passed'
      ? ', yet carried on as if it had worked'
      : screen?.alerts[0]
        ? ` and showed the error "${screen.alerts[0]}"`
        : '';
  return {
    kind,
    source: kind === 'unreachable' ? 'environment' : 'product',
    step: step.id,
    boundary: screen && { from: step.layer, to: 'api' },
    confidence: call.by === 'step' ? 'certain' : 'likely',
    message: `${happened}${shown}.`,
    evidence: [call.seq, ...(screen ? [screen.seq] : [])],
  };
}
