const BURST_SECONDS = 2;
const MOST_TRACKED = 10_000;

/** A token bucket for each caller. */
export class RateLimit {
  readonly #perSecond: number;
  readonly #buckets = new Map<string, { left: number; at: number }>();

  constructor(perSecond: number) {
    this.#perSecond = perSecond;
  }

  allows(caller: string, cost: number, now: number = Date.now()): boolean {
    const full = this.#perSecond * BURST_SECONDS;
    const { left, at } = this.#buckets.get(caller) ?? { left: full, at: now };
    const available = Math.min(full, left + ((now - at) / 1000) * this.#perSecond);
    if (this.#buckets.size >= MOST_TRACKED) this.#buckets.clear();
    this.#buckets.set(caller, { left: available >= cost ? available - cost : available, at: now });
    return available >= cost;
  }
}
