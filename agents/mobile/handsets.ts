/** Handsets between runs. Starting one takes several times as long as giving one a new browser context. */
import type { AppiumServer } from './appium-server.ts';
import type { PhoneDriver } from './driver.ts';
import { type Emulation, Handset } from './handset.ts';

/** One that no run has asked for in this time is closed. */
const IDLE_MS = 30_000;

export class Handsets {
  readonly #server: () => Promise<AppiumServer>;
  readonly #idle = new Map<Handset, { key: string; expiry: NodeJS.Timeout }>();

  constructor(server: () => Promise<AppiumServer>) {
    this.#server = server;
  }

  /** Takes the handset that was idle last, so that any beyond the need expire. One that has died is replaced. */
  async phone(emulation: Emulation): Promise<PhoneDriver> {
    const key = JSON.stringify(emulation);
    const phoneOn = (handset: Handset): Promise<PhoneDriver> => handset.phone(() => this.#keep(handset, key));
    const [idle] = [...this.#idle].findLast(([, kept]) => kept.key === key) ?? [];
    const phone = idle && (await phoneOn(this.#take(idle)).catch(() => undefined));
    return phone ?? phoneOn(await Handset.start(this.#server, emulation));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#idle.keys()].map((handset) => this.#take(handset).close()));
  }

  #keep(handset: Handset, key: string): void {
    const expire = (): Promise<void> => this.#take(handset).close();
    this.#idle.set(handset, { key, expiry: setTimeout(() => void expire().catch(() => {}), IDLE_MS).unref() });
  }

  #take(handset: Handset): Handset {
    clearTimeout(this.#idle.get(handset)?.expiry);
    this.#idle.delete(handset);
    return handset;
  }
}
