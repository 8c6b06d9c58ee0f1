/** Small things that must outlive a restart, by key. */
import type { Driver } from './driver.ts';

export class NoteStore {
  readonly #driver: Driver;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  async get(key: string): Promise<string | undefined> {
    return (await this.#driver.query<{ value: string }>('select value from notes where key = ?', [key]))[0]?.value;
  }

  async set(key: string, value: string): Promise<void> {
    await this.#driver.query(
      'insert into notes (key, value) values (?, ?) on conflict (key) do update set value = excluded.value',
      [key, value],
    );
  }

  /** Takes or renews a lock that lapses by itself. False if someone else has it. */
  async hold(key: string, holder: string, now: number, until: number): Promise<boolean> {
    const held = await this.#driver.query(
      `insert into notes (key, value, held_until) values (?, ?, ?)
       on conflict (key) do update set value = excluded.value, held_until = excluded.held_until
       where notes.value = excluded.value or notes.held_until <= ? returning key`,
      [key, holder, until, now],
    );
    return held.length > 0;
  }
}
