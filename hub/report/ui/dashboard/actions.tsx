/** What an operator can do to a run. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../../shared/text.ts';
import type { WaitingStep } from '../../../engine/approvals.ts';
import { Problem, Sign } from '../parts.tsx';
import { linkTo } from '../route.ts';
import { ask, runPath } from './hub-client.ts';

/** Something that is done once: `taken` stays set unless it fails. */
export function useAction(): { taken: boolean; problem?: string; take: (action: () => Promise<unknown>) => void } {
  const [state, setState] = useState<{ taken: boolean; problem?: string }>({ taken: false });
  const take = (action: () => Promise<unknown>): void => {
    setState({ taken: true });
    action().catch((error: unknown) => setState({ taken: false, problem: messageOf(error) }));
  };
  return { ...state, take };
}

export function Cancel({ id }: { id: string }): VNode {
  const { taken, problem, take } = useAction();
  return (
    <div class="line">
      <button disabled={taken} onClick={() => take(() => ask(`${runPath(id)}/cancel`, {}))}>
        {taken ? 'Cancelling…' : 'Cancel run'}
      </button>
      <Problem text={problem} />
    </div>
  );
}

export function Approvals({ waiting, allowed }: { waiting: WaitingStep[]; allowed: boolean }): VNode {
  return (
    <>
      {waiting.map((one) => (
        <Approval key={`${one.runId} ${one.step}`} waiting={one} allowed={allowed} />
      ))}
    </>
  );
}

function Approval({ waiting, allowed }: { waiting: WaitingStep; allowed: boolean }): VNode {
  const { runId, journey, environment, startedBy, step, title } = waiting;
  const { taken, problem, take } = useAction();
  const answer = (granted: boolean) => () => take(() => ask(`${runPath(runId)}/approve`, { step, granted }));
  return (
    <div class="approval awaiting-approval line" role="group" aria-label={`Approval of ${step}`}>
      <Sign outcome="awaiting-approval" />
      <p class="grows">
        <b>{step}</b> waits for approval: <code>{title}</code>
        <br />
        <a href={linkTo({ run: runId, step })}>{journey}</a>
        {environment && ` in ${environment}`}
        {startedBy && `, started by ${startedBy}`}
      </p>
      {allowed ? (
        <div class="line">
          <button disabled={taken} onClick={answer(false)}>
            Deny
          </button>
          <button class="primary" disabled={taken} onClick={answer(true)}>
            Approve
          </button>
        </div>
      ) : (
        <span>Your token cannot approve.</span>
      )}
      <Problem text={problem} />
    </div>
  );
}
