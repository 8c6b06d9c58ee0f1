import type { CallNode, Graph } from '../log/graph.ts';
import type { StepLog } from '../log/run-log.ts';

/** The call that wrote most of a step's rows; or, where it left none, its last write. */
export function writerOf(step: StepLog, graph: Graph): CallNode | undefined {
  const calls = graph.nodesOf(step, 'call').filter(({ ours, call }) => ours && call.by !== 'asset');
  const worth = ({ rows, writes, values, action, call }: CallNode): number[] => [
    rows.length,
    Number(writes),
    action?.order ?? 0,
    Number((call.status ?? 500) < 400),
    values.length,
  ];
  return calls.toSorted(
    (a, b) =>
      worth(b)
        .map((one, at) => one - (worth(a)[at] ?? 0))
        .find(Boolean) ?? 0,
  )[0];
}

/** The call that should have left what a step lacks. Where its last action's writes all failed, the rows that it has are an earlier action's. */
export function defaulterOf(step: StepLog, graph: Graph): CallNode | undefined {
  const trigger = graph.triggerOf(step);
  const last = graph.nodesOf(step, 'call').filter(({ ours, writes, action }) => ours && writes && action === trigger);
  const failed = last.every(({ call }) => (call.status ?? 500) >= 400) ? last[0] : undefined;
  return failed ?? writerOf(step, graph);
}
