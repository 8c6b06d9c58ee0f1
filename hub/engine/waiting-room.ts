/** Agents that wait for work. An offer wakes one of them, not all. */
export class WaitingRoom {
  readonly #byQueue = new Map<string, Set<() => void>>();

  /**
   * Joins the queues before the caller looks for work, so that an offer made during the look is not missed.
   * `woken` settles on a wake-up, at the timeout or on abort; `leave` must always be called.
   */
  enter(
    queues: readonly string[],
    timeoutMs: number,
    signal?: AbortSignal,
  ): { woken: Promise<void>; leave: () => void } {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => (wake = resolve));
    // The time may be up already, and Node 24 prints a warning for a negative delay.
    const timer = setTimeout(wake, Math.max(0, timeoutMs));
    const leave = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', leave);
      for (const queue of queues) {
        const waiting = this.#byQueue.get(queue);
        if (waiting?.delete(leave) && waiting.size === 0) this.#byQueue.delete(queue);
      }
      wake();
    };
    signal?.addEventListener('abort', leave);
    for (const queue of queues) this.#byQueue.set(queue, (this.#byQueue.get(queue) ?? new Set()).add(leave));
    return { woken, leave };
  }

  wakeOne(queue: string): void {
    const [longestWaiting] = this.#byQueue.get(queue) ?? [];
    longestWaiting?.();
  }

  wakeAll(): void {
    for (const waiting of this.#byQueue.values()) for (const wake of waiting) wake();
  }
}
