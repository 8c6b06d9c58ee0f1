/** Starts a run's rival, and tells each of the two when the other has come to the point that it waits at. */
import type { RivalPoint } from '../../shared/events.ts';
import type { RunRequest } from '../journey/plan.ts';
import { cancel, hearOfRival } from '../run/commands.ts';
import { faultOf } from '../run/faults.ts';
import type { RunState } from '../run/state.ts';
import type { Runs } from './runs.ts';

export interface RivalsOptions {
  runs: Runs;
  start: (request: RunRequest) => Promise<string>;
  /** Looks until there is something to find, or the hub closes. */
  waitFor: <Found>(runId: string, look: () => Promise<Found | undefined>) => Promise<Found | undefined>;
}

/** If this hub goes away meanwhile, both runs end by their time limits. */
export async function attendRivals(lead: RunRequest, rival: RunRequest, options: RivalsOptions): Promise<void> {
  const { runs, start, waitFor } = options;
  const [leadId, rivalId] = [lead.header.id, rival.header.id];
  /** Undefined if the run has ended without. */
  const until = async <Found>(id: string, find: (state: RunState) => Found | undefined): Promise<Found | undefined> => {
    const answer = await waitFor(id, async () => {
      const looked = await runs.change(id, ({ state }) => ({ found: find(state) }));
      return looked && looked.found === undefined ? undefined : { ...looked };
    });
    return answer?.found;
  };
  const tell = (id: string, point: RivalPoint, passed?: boolean): Promise<unknown> =>
    runs.change(id, (transition) => hearOfRival(transition, point, passed));

  const trial = await until(leadId, (state) => {
    const node = state.nodes.get(state.rivalry.step ?? '');
    return node && { step: node.id, fault: faultOf(state, node), isRival: true };
  });
  if (!trial) return;

  const follow = async (): Promise<void> => {
    const isDone = ({ rivalry, phase }: RunState): boolean => rivalry.awaited.has('end') || phase !== 'steps';
    await until(rivalId, (state) => state.rivalry.awaited.has('before') || isDone(state) || undefined);
    await tell(leadId, 'before');
    await until(leadId, ({ nodes }) => nodes.get(trial.step)?.status !== 'waiting' || undefined);
    await tell(rivalId, 'before');
    const passed = await until(rivalId, (state) =>
      isDone(state) ? state.nodes.get(trial.step)?.outcome === 'passed' : undefined,
    );
    await tell(leadId, 'after', passed);
  };
  const dismiss = async (): Promise<void> => {
    await until(leadId, ({ rivalry, stop }) => rivalry.awaited.has('end') || stop !== undefined || undefined);
    await runs.change(rivalId, (transition) => cancel(transition));
    await until(rivalId, () => undefined);
  };
  try {
    await start({
      ...rival,
      // The lead holds them for both.
      plan: { ...rival.plan, locks: undefined },
      header: { ...rival.header, trial, rival: leadId, debug: undefined },
      setupRuns: lead.setupRuns,
    });
    await Promise.all([follow(), dismiss()]);
  } finally {
    for (const point of ['before', 'after', 'end'] as const) await tell(leadId, point);
  }
}
