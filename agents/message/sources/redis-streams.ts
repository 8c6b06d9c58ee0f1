/** The streams that fit some topics. They are read in no consumer group, which takes nothing and leaves nothing. */
import { setTimeout as sleep } from 'node:timers/promises';
import { heldKey, type Json, stringifyJson } from '../../../shared/json.ts';
import { parseBody } from '../../drivers/wire/content.ts';
import { StepFailure } from '../../kit/failure.ts';
import type { Listener } from '../source.ts';

export type Ask = (...words: string[]) => Promise<unknown>;

type Entry = [id: string, fields: string[]];
type Read = [key: string, entries: Entry[]][] | null;

const WAIT_MS = 500;
const WILDCARD = /[*?[]/;

export class Streams {
  readonly #topics: string[];
  readonly #ask: Ask;
  readonly #listener: Listener;
  /** The id of the last entry that each stream had, or that has been heard. */
  readonly #last = new Map<string, string>();

  constructor(topics: string[], ask: Ask, listener: Listener) {
    this.#topics = topics;
    this.#ask = ask;
    this.#listener = listener;
  }

  async begin(): Promise<void> {
    for (const key of await this.#keys()) {
      const type = await this.#ask('TYPE', key);
      if (type === 'list')
        throw new StepFailure('setup', `${key} is a list, whose items can be heard only by taking them.`, {
          hint: 'Listen to a stream or a channel. BullMQ, for one, tells of its jobs in the stream bull:NAME:events.',
        });
      const [newest] =
        type === 'stream' ? ((await this.#ask('XREVRANGE', key, '+', '-', 'COUNT', '1')) as Entry[]) : [];
      // A channel may have the name of some other key.
      if (type === 'stream' || type === 'none') this.#last.set(key, newest?.[0] ?? '0-0');
    }
  }

  /** A consumer may delete an entry as soon as it has it, so one connection always waits for the next. Ends with that. */
  async follow(waiter: Ask): Promise<void> {
    const mayGrow = this.#topics.some((topic) => WILDCARD.test(topic));
    while (this.#last.size > 0 || mayGrow) {
      if (this.#last.size > 0) await this.#read(waiter, 'BLOCK', String(mayGrow ? WAIT_MS : 0));
      else await waiter('PING').then(() => sleep(WAIT_MS, undefined, { ref: false }));
    }
  }

  async catchUp(): Promise<void> {
    for (const key of await this.#matching()) if (!this.#last.has(key)) this.#last.set(key, '0-0');
    if (this.#last.size > 0) await this.#read(this.#ask);
  }

  async #read(ask: Ask, ...options: string[]): Promise<void> {
    const read = (await ask('XREAD', ...options, 'STREAMS', ...this.#last.keys(), ...this.#last.values())) as Read;
    for (const [topic, entries] of read ?? []) {
      for (const [id, fields] of entries) {
        if (!isAfter(id, this.#last.get(topic) ?? '0-0')) continue;
        this.#last.set(topic, id);
        const body = bodyOf(fields);
        this.#listener.hear({ topic, headers: { id }, body, text: stringifyJson(body) });
      }
    }
  }

  async #keys(): Promise<string[]> {
    return [...this.#topics.filter((topic) => !WILDCARD.test(topic)), ...(await this.#matching())];
  }

  async #matching(): Promise<string[]> {
    const keys: string[] = [];
    for (const topic of this.#topics.filter((one) => WILDCARD.test(one))) {
      let cursor = '0';
      do {
        const page = await this.#ask('SCAN', cursor, 'MATCH', topic, 'COUNT', '1000', 'TYPE', 'stream');
        const [next, found] = page as [string, string[]];
        keys.push(...found);
        cursor = next;
      } while (cursor !== '0');
    }
    return keys;
  }
}

function isAfter(id: string, other: string): boolean {
  const [[time = 0n, turn = 0n], [otherTime = 0n, otherTurn = 0n]] = [id, other].map((one) =>
    one.split('-').map(BigInt),
  ) as [bigint[], bigint[]];
  return time > otherTime || (time === otherTime && turn > otherTurn);
}

/** A field's value is text, or data where that text is a JSON object or list. */
function bodyOf(fields: string[]): Json {
  const names = fields.filter((_, at) => at % 2 === 0);
  return Object.fromEntries(names.map((name, at) => [heldKey(name), parseBody(fields[at * 2 + 1] ?? '').body ?? '']));
}
