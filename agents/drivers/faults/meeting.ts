/**
 * Where the two calls of a race wait for each other. Pages, steps and proxies meet in this process's memory, since
 * nothing that crosses a network could release two calls in one tick.
 */
import { type Fault, HOLD_MS, type Injection, type Release } from '../../../shared/fault.ts';
import type { Exchange } from '../wire/exchange.ts';
import { areAlike } from './answers.ts';

export type Send = () => Promise<Exchange>;

/** The fault's own call, and the one that it meets. */
export type Seat = 0 | 1;

export interface Met {
  exchange: Exchange;
  /** Absent if the other call never came. */
  injected?: Injection;
}

/** One that is over is remembered for as long as a run may last, so that a retry is not held again. */
const REMEMBERED_MS = 3_600_000;

const meetings = new Map<string, Meeting>();

export function meetingOf(id: string, fault: Fault): Meeting {
  const known = meetings.get(id);
  if (known) return known;
  const meeting = new Meeting(fault);
  meetings.set(id, meeting);
  setTimeout(() => meetings.delete(id), REMEMBERED_MS).unref();
  return meeting;
}

export class Meeting {
  readonly #fault: Fault;
  readonly #taken = new Set<Seat>();
  #waiting: { send: Send; answer: (met: Promise<Met>) => void } | undefined;
  #isOver = false;

  constructor(fault: Fault) {
    this.#fault = fault;
  }

  /** Whether the seat was free. If so, its call must `join`. */
  takes(seat: Seat): boolean {
    if (this.#isOver || this.#taken.has(seat)) return false;
    this.#taken.add(seat);
    return true;
  }

  /** Every call is sent in the end: with the other, or alone once the time is up or `letGo` aborts. */
  async join(seat: Seat, send: Send, letGo?: AbortSignal): Promise<Met> {
    if (this.#isOver) return { exchange: await send() };
    if (!this.#waiting) return this.#wait(send, letGo);
    const other = this.#waiting;
    this.#isOver = true;
    const { kind, release = kind !== 'reordered' ? 'together' : seat === 0 ? 'first' : 'last' } = this.#fault;
    const both = race(kind, release, seat === 0 ? [send, other.send] : [other.send, send]);
    other.answer(both.then((met) => met[seat === 0 ? 1 : 0]));
    return (await both)[seat];
  }

  #wait(send: Send, letGo: AbortSignal | undefined): Promise<Met> {
    return new Promise((resolve) => {
      const answer = (met: Promise<Met>): void => {
        clearTimeout(timer);
        letGo?.removeEventListener('abort', giveUp);
        this.#waiting = undefined;
        resolve(met);
      };
      const giveUp = (): void => {
        this.#isOver = true;
        answer(send().then((exchange) => ({ exchange })));
      };
      const timer = setTimeout(giveUp, this.#fault.for ?? HOLD_MS);
      this.#waiting = { send, answer };
      if (letGo?.aborted) giveUp();
      else letGo?.addEventListener('abort', giveUp);
    });
  }
}

/** Neither caller is answered before both calls have been, so whatever follows finds the effects of both. */
export async function race(kind: Fault['kind'], release: Release, [own, other]: [Send, Send]): Promise<[Met, Met]> {
  const inTurn = async (first: Send, second: Send): Promise<Exchange[]> => [await first(), await second()];
  const [ours, theirs] = (
    release === 'together'
      ? await Promise.all([own(), other()])
      : release === 'first'
        ? await inTurn(own, other)
        : (await inTurn(other, own)).reverse()
  ) as [Exchange, Exchange];
  const alike = areAlike(ours, theirs);
  const met = (exchange: Exchange, { status }: Exchange, released: Release): Met => ({
    exchange,
    injected: { kind, status: exchange.status, released, other: { status, alike } },
  });
  const opposite = { together: 'together', first: 'last', last: 'first' } as const;
  return [met(ours, theirs, release), met(theirs, ours, opposite[release])];
}
