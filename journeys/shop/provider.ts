/** A payment provider, as the shop sees one: it takes the customer's money, and tells the shop a moment later. */
import { setTimeout as sleep } from 'node:timers/promises';
import { CREDENTIALS } from './credentials.ts';
import type { Hooks } from './hooks.ts';

const ROUND_TRIP_MS = 40;

export class Provider {
  constructor(
    private readonly hooks: Hooks,
    /** The base URL at which it reaches the shop. */
    private readonly webhooks: string,
    private readonly closing: AbortSignal,
  ) {}

  collect(payment: string): void {
    // The returning browser completes the order too, so a webhook that is lost does no harm.
    this.tellLater(payment).catch(() => {});
  }

  /** Neither a browser nor a webhook is taken at its word, so the shop asks. */
  async confirm(): Promise<void> {
    await sleep(ROUND_TRIP_MS);
  }

  private async tellLater(payment: string): Promise<void> {
    await sleep(this.hooks.webhookDelayMs, undefined, { signal: this.closing });
    const answer = await fetch(`${this.webhooks}/api/webhooks/payment`, {
      method: 'POST',
      headers: { authorization: `Bearer ${CREDENTIALS.WEBHOOK_TOKEN}`, 'content-type': 'application/json' },
      body: JSON.stringify({ payment }),
      signal: this.closing,
    });
    await answer.arrayBuffer();
  }
}
