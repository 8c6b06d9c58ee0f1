/** Whether one departure could have brought another about. */
import type { Departure } from '../../baseline/departure.ts';
import type { CallNode, Graph } from '../../log/graph.ts';
import { mayFollow } from './messages.ts';
import { cluesIn, isTied, mayBeDrift } from './ties.ts';

export function withAllThatLeadsTo(start: Departure[], all: Departure[], graph: Graph): Departure[] {
  const reached = new Set(start);
  // The loop also meets what it adds.
  for (const later of reached)
    for (const earlier of all)
      if (earlier.order <= later.order && !reached.has(earlier) && leadsTo(earlier, later, graph)) reached.add(earlier);
  return [...reached];
}

function chainOf(call: CallNode | undefined): CallNode[] {
  return call ? [...chainOf(call.from), call] : [];
}

function leadsTo(earlier: Departure, later: Departure, graph: Graph): boolean {
  const { stage, aspect, about, sort, by } = earlier;
  if (aspect === 'before' || aspect === 'version') return false;
  if (aspect === 'sets') return later.aspect === 'cookie' && later.path?.[0] === earlier.path?.[0];
  const carriesOn = stage !== 'read' && (stage !== 'sent' || earlier.call?.writes || earlier.step === later.step);
  if (
    carriesOn &&
    earlier.order < later.order &&
    (earlier.sort === 'differs' || later.sort === 'differs') &&
    isTied(earlier, cluesIn(later))
  )
    return true;
  if (
    earlier.restless ||
    (earlier.unsteady && about !== 'message' && earlier.step !== later.step) ||
    (by === 'sample' && sort === 'differs' && aspect === 'field' && earlier.now !== undefined)
  )
    return false;
  if (mayBeDrift(earlier) && later.sort !== 'differs') return false;
  // The layer before it had the right value, so nothing earlier is to blame.
  if (later.source && later.now !== undefined && later.aspect !== 'cookie') return false;
  if (about === 'message') return mayFollow(earlier, later);
  // What was never stored is not announced.
  if (about === 'row' && later.about === 'message')
    return (
      earlier.step === later.step &&
      by !== 'run' &&
      sort === later.sort &&
      (sort === 'missing' || Boolean(earlier.usualCount))
    );
  if (about === 'row') {
    const isNew = sort === 'extra' && !earlier.usualCount && earlier.change === 'inserted';
    return (
      later.about === 'row' &&
      later.by !== 'run' &&
      by !== 'run' &&
      !isNew &&
      !(later.sort === 'extra' && !later.usualCount && earlier.step !== later.step)
    );
  }
  if (earlier.step !== later.step) return false;
  if (earlier.node?.kind === 'error') {
    const { seen, action } = earlier.node;
    const isUnsent =
      later.about === 'call' &&
      (later.sort === 'missing' || (later.call?.call.by === 'document' && later.call.writes && !later.usualNode));
    return seen.kind === 'page-error' && isUnsent && (by !== 'run' || action === graph.triggerOf(later.step));
  }
  if (about !== 'call') return false;
  const isOfAnswer = aspect === 'status' || aspect === 'type' || aspect === 'redirect';
  if (earlier.call?.call.by === 'asset') return isOfAnswer && earlier.call.ours && later.stage !== 'typed';
  if (later.about === 'row' || (later.about === 'message' && later.call))
    return sort === 'missing'
      ? earlier.usualNode?.writes === true && !earlier.usualNode.incidental && later.sort !== 'extra'
      : earlier.call?.writes === true &&
          (later.call === earlier.call || later.call?.group === earlier.call.group) &&
          (sort === 'extra'
            ? later.sort !== 'missing'
            : stage === 'sent'
              ? aspect === 'field' || later.sort === 'missing'
              : isOfAnswer && later.sort !== 'extra');
  if (later.sort === 'missing' || later.about === 'error')
    return isOfAnswer && (earlier.usualNode !== undefined || earlier.call?.call.by === 'document');
  const isSameExchange = earlier.call !== undefined && chainOf(later.call).includes(earlier.call);
  const isOfRequest = aspect === 'field' || later.aspect === 'status' || later.aspect === 'redirect';
  return (
    isSameExchange && later.stage !== 'sent' && sort === 'differs' && (stage === 'sent' ? isOfRequest : isOfAnswer)
  );
}
