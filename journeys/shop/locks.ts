const queues = new Map<string, Promise<unknown>>();

/** Work under one name is done in turn. */
export function locked<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const turn = (queues.get(name) ?? Promise.resolve()).then(work, work);
  queues.set(name, turn);
  return turn.finally(() => queues.get(name) === turn && queues.delete(name));
}
