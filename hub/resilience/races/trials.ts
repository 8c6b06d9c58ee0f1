/** Makes a race's trial, and the runs that it is judged against: the same two calls, held alike and released in turn. */
import type { Fault, Release } from '../../../shared/fault.ts';
import type { RunLog } from '../../log/run-log.ts';
import { type Judgement, unfinished } from '../classify.ts';
import type { Controls } from '../controls.ts';
import type { PlannedTrial } from '../hand-offs.ts';
import { judgeRace, unfitness } from './judge.ts';

/** Undefined if the run was cancelled. */
export type MakeRun = (planned: PlannedTrial) => Promise<RunLog | undefined>;

export interface Judged {
  runLog: RunLog;
  judgement: Judgement;
}

export class RaceTrials {
  readonly #controls: Controls;
  readonly #run: MakeRun;
  /** By race and order. */
  readonly #serial = new Map<string, RunLog[]>();
  readonly #unfit = new Set<string>();
  readonly #confirmed = new Set<PlannedTrial>();

  constructor(controls: Controls, run: MakeRun) {
    this.#controls = controls;
    this.#run = run;
  }

  /** Its calls could not be made to meet, which another try would only show again. */
  isUnfit(planned: PlannedTrial): boolean {
    return this.#unfit.has(keyOf(planned));
  }

  /** Undefined if it was cancelled. */
  async make(planned: PlannedTrial): Promise<Judged | undefined> {
    const orders = ordersFor(planned.fault);
    for (const [at, release] of orders.entries()) {
      const nth = orders.slice(0, at).filter((one) => one === release).length;
      const runLog = this.#made(planned, release)[nth] ?? (await this.#inTurn(planned, release));
      if (!runLog) return undefined;
      const judgement = unfinished(runLog) ?? notFired(unfitness(runLog));
      if (!judgement) continue;
      this.#unfit.add(keyOf(planned));
      return { runLog, judgement };
    }
    const runLog = await this.#run(planned);
    if (!runLog) return undefined;
    const known = (): RunLog[] => [...new Set(orders)].flatMap((release) => this.#made(planned, release));
    const judgement = judgeRace(runLog, known(), this.#controls);
    if (!judgement.race || this.#confirmed.has(planned)) return { runLog, judgement };
    // The system may have changed since, as when stock runs low. Then a run made in turn now shows the same.
    if (!(await this.#inTurn(planned, orders[0]))) return undefined;
    const again = judgeRace(runLog, known(), this.#controls);
    if (again.race) this.#confirmed.add(planned);
    return { runLog, judgement: again };
  }

  #made(planned: PlannedTrial, release: Release): RunLog[] {
    return this.#serial.get(keyOf(planned, release)) ?? [];
  }

  async #inTurn(planned: PlannedTrial, release: Release): Promise<RunLog | undefined> {
    const runLog = await this.#run({ ...planned, fault: { ...planned.fault, release }, inTurn: true });
    if (runLog) this.#serial.set(keyOf(planned, release), [...this.#made(planned, release), runLog]);
    return runLog;
  }
}

function keyOf({ handOff, fault }: PlannedTrial, release?: Release): string {
  return JSON.stringify([handOff.step, { ...fault, release }]);
}

/** Two calls that were swapped are set against their usual order; any others, against both orders. */
function ordersFor({ kind, release = 'together' }: Fault): [Release, Release] {
  if (kind === 'simultaneous' || release === 'last') return ['first', 'first'];
  return release === 'first' ? ['last', 'last'] : ['first', 'last'];
}

function notFired(why: string | undefined): Judgement | undefined {
  return why === undefined ? undefined : { outcome: 'not-fired', message: `No race was tried: ${why}.`, evidence: [] };
}
