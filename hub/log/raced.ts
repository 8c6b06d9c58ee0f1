/** The two calls of a race that a trial made. */
import type { Fault } from '../../shared/fault.ts';
import { type InjectedCall, injectedCalls, nameOf } from './calls.ts';
import type { RunLog, StepLog } from './run-log.ts';

export interface RacedCall {
  /** As it was sent: `POST /api/payments/P-7001/return`. */
  call: string;
  /** The step that sent it; or the proxy that it came through. */
  from: string;
  /** Absent if no answer came. */
  status?: number;
  runId: string;
}

export function answerText({ status }: RacedCall): string {
  return status === undefined ? 'no answer' : String(status);
}

export function racedCallText(one: RacedCall): string {
  return `${one.call} → ${answerText(one)} (${one.from})`;
}

/** A run in which the two calls met. */
export class Raced {
  readonly runLog: RunLog;
  readonly fault: Fault;
  readonly step: StepLog;
  readonly own: InjectedCall;
  readonly #other: InjectedCall | undefined;

  private constructor(runLog: RunLog, fault: Fault, step: StepLog, own: InjectedCall, other?: InjectedCall) {
    this.runLog = runLog;
    this.fault = fault;
    this.step = step;
    this.own = own;
    this.#other = other;
  }

  static in(runLog: RunLog): Raced | undefined {
    const { step: id = '', fault } = runLog.header.trial ?? {};
    const calls = injectedCalls(runLog).filter(({ kind }) => kind === fault?.kind);
    const isOwn = ({ call, released }: InjectedCall): boolean =>
      !fault?.with || (call.proxy === fault.proxy && released === fault.release);
    const [step, own] = [runLog.byId.get(id), calls.find(isOwn)];
    const other = calls.find((one) => one !== own);
    return fault && step && own && new Raced(runLog, fault, step, own, other);
  }

  get statuses(): (number | undefined)[] {
    return [this.own.status, this.own.other?.status];
  }

  /** Of this run's step, and of its rival's. */
  get passed(): boolean[] {
    return [this.step.attempts.at(-1)?.passed === true, this.runLog.rivalPassed === true];
  }

  get calls(): [RacedCall, RacedCall] {
    const { id, rival } = this.runLog.header;
    const told = ({ call, step, status }: InjectedCall): RacedCall => {
      return { call: nameOf(call), from: call.by === 'service' ? (call.proxy ?? '') : step.id, status, runId: id };
    };
    const own = told(this.own);
    if (this.#other) return [own, told(this.#other)];
    const twin = { ...own, status: this.own.other?.status };
    if (this.fault.kind !== 'rivals' || rival === undefined) return [own, twin];
    return [own, { ...twin, call: this.fault.call ?? own.call, from: `${own.from}, in the rival`, runId: rival }];
  }
}
