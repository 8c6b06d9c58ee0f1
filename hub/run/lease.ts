import { isLeaf, type Leaf, type RunState } from './state.ts';

/** The step that this lease is for, while it lasts. Everything that an agent does to a run passes through here. */
export function holderOf(state: RunState, lease: string): Leaf | undefined {
  for (const node of state.active) if (isLeaf(node) && node.work.lease?.token === lease) return node;
  return undefined;
}
