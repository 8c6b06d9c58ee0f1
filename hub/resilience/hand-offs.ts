/** The calls that the control runs made, and the trials that can be made of them. */
import { jsonIn } from '../../shared/call-bodies.ts';
import { FAULT_KINDS, type FaultKind, isRace } from '../../shared/fault-kinds.ts';
import type { Fault } from '../../shared/fault.ts';
import { groupBy } from '../../shared/group-by.ts';
import { formatPath, isNumberText, type Json, type Path, type Scalar, scalarsOf, textOf } from '../../shared/json.ts';
import { marksIn } from '../../shared/masking/marks.ts';
import { callsOf, isWrite, type SeenCall } from '../log/calls.ts';
import { signsIn } from '../log/credentials.ts';
import type { CallNode } from '../log/graph.ts';
import type { RunLog, StepLog } from '../log/run-log.ts';
import { troubleOf } from '../verdict/diagnosis/trouble.ts';
import type { Controls } from './controls.ts';
import { reorderings } from './races/pairs.ts';

export interface HandOff {
  step: string;
  /** As a fault's `call` takes it: `PUT /api/carts/*`. */
  call: string;
  proxy?: string;
  writes: boolean;
}

export interface PlannedTrial {
  handOff: HandOff;
  /** For `reordered`. */
  with?: HandOff;
  fault: Fault;
  /** It is no trial, but what a race's trials are set against. */
  inTurn?: boolean;
}

export interface Narrowing {
  step?: string[];
  /** Any part of a call's name, a proxy's name, or both: `ledger: POST /entries`. */
  call?: string[];
  fault?: FaultKind[];
  /** The field for the faults that need one, in place of the likeliest. */
  field?: string;
}

const MONEY = /total|amount|price|cents|balance|debit|credit/i;
const AFTER_ACTING = new Set<FaultKind>(['503-after', 'timeout-after', 'reset-after', 'duplicate']);

/** The most telling come first: writes that the server has acted on, the last write before the first. */
export function planTrials(controls: Controls, { step, call, fault, field }: Narrowing = {}): PlannedTrial[] {
  const all = handOffsIn(controls);
  // A whole name means that call alone, or `POST /pay` could not be had without `POST /payouts`.
  const isWhole = (text: string): boolean => all.some(({ handOff }) => namesOf(handOff).includes(text));
  const isChosen = (handOff: HandOff): boolean => {
    const named = call?.some((text) => (isWhole(text) ? namesOf(handOff) : handOff.call).includes(text));
    return (step?.includes(handOff.step) ?? true) && (named ?? true);
  };
  const seen = all.filter(({ handOff }) => isChosen(handOff));
  const pairs = (fault?.includes('reordered') ?? true) ? reorderings(handOffsIn(controls, mayHaveWritten)) : [];
  const trials = FAULT_KINDS.filter((kind) => fault?.includes(kind) ?? true).flatMap((kind) =>
    seen.toReversed().flatMap((one) => {
      const { handOff } = one;
      const detail = detailFor(kind, one, controls, field);
      return detail ? { handOff, fault: { kind, call: handOff.call, proxy: handOff.proxy, ...detail } } : [];
    }),
  );
  const rank = ({ handOff, fault: { kind } }: PlannedTrial): number => {
    if (AFTER_ACTING.has(kind)) return handOff.writes ? 0 : 5;
    if (isRace(kind)) return kind === 'rivals' ? 3 : 1;
    return kind === 'field-changed' ? 2 : handOff.writes ? 4 : 5;
  };
  const chosenPairs = pairs.filter((pair) => isChosen(pair.handOff) || (pair.with && isChosen(pair.with)));
  return [...trials, ...chosenPairs].sort((a, b) => rank(a) - rank(b));
}

/** What `--call` takes for this hand-off alone, within its step. */
export function fullNameOf({ call, proxy }: HandOff): string {
  return proxy === undefined ? call : `${proxy}: ${call}`;
}

function namesOf(handOff: HandOff): string[] {
  return [handOff.call, handOff.proxy ?? [], fullNameOf(handOff)].flat();
}

export interface HandOffCall {
  handOff: HandOff;
  /** Of its kind in the step, the one with the fullest answer: a poll's first are empty. */
  call: SeenCall;
  calls: SeenCall[];
}

/** In the journey's order. Clean-up is left alone, since it has to work. */
export function handOffsIn(
  { runs: [other], latest }: Controls,
  counts: (node: CallNode, step: StepLog) => boolean = handsOff,
): HandOffCall[] {
  return latest.steps
    .filter(({ phase }) => phase === 'steps')
    .flatMap((step) => {
      const twin = other.runLog.byId.get(step.id);
      const own = latest.nodesOf(step, 'call').filter((node) => counts(node, step));
      const groups = new Set(own.map(({ group }) => group));
      const others = twin ? other.nodesOf(twin, 'call').filter((node) => counts(node, twin)) : [];
      const [shared, unpaired] = [
        new Set(others.map(({ group }) => group)),
        others.filter(({ group }) => !groups.has(group)),
      ];
      const patterns = groupBy(
        own,
        (node) => `${node.call.proxy} ${patternFor(node, shared.has(node.group) ? [] : unpaired)}`,
      );
      return [...patterns].map(([key, alike]) => {
        const fullest = alike.sort((a, b) => (a.call.responseBody?.length ?? 0) - (b.call.responseBody?.length ?? 0));
        const { call, writes } = fullest.at(-1) as CallNode;
        const handOff = {
          step: step.id,
          call: key.slice(`${call.proxy} `.length),
          proxy: call.by === 'service' ? call.proxy : undefined,
          writes: writes && (call.by !== 'step' || step.effect !== 'read'),
        };
        return { handOff, call, calls: alike.map((node) => node.call) };
      });
    });
}

function handsOff({ call: { by, failure, method, proxy }, ours, writes }: CallNode): boolean {
  if (!ours || by === 'asset' || failure || method === 'OPTIONS') return false;
  return by === 'step' || by === 'page' || proxy !== undefined || writes;
}

/** A browser that returns from a provider may write by loading a page. One that a redirect led to cannot be held. */
function mayHaveWritten(node: CallNode, step: StepLog): boolean {
  const { call, ours, rows, writes } = node;
  if (call.by === 'step') return handsOff(node) && step.effect !== 'read' && !call.chain?.hop;
  if (writes || call.by !== 'document') return writes && handsOff(node);
  const writesByLoading = step.effect !== 'read' && !callsOf(step).some((one) => one.by !== 'service' && isWrite(one));
  return ours && !call.chain?.hop && (rows.length > 0 || writesByLoading);
}

/**
 * A call's group, as a fault's `call` takes it. An id of letters alone gives each run another group, so the pattern
 * is widened to fit the nearest of the other control's calls that have no partner either.
 */
function patternFor({ group, call }: CallNode, unpaired: CallNode[]): string {
  const own = group.split('/');
  const misses = (other: string[]): number => own.filter((segment, at) => segment !== other[at]).length;
  const [nearest = own] = unpaired
    .filter(
      ({ call: { method, operation, by } }) => method === call.method && operation === call.operation && by === call.by,
    )
    .map((node) => node.group.split('/'))
    .filter((other) => other.length === own.length && misses(other) <= (own.length - 1) / 2)
    .sort((a, b) => misses(a) - misses(b));
  const widened = own.map((segment, at) => (segment === nearest[at] ? segment : segment.replace(/^\S+/, '*')));
  return widened.join('/').replaceAll('{id}', '*');
}

/** What else the fault needs; undefined where it does not apply to the call. */
function detailFor(
  kind: FaultKind,
  seen: HandOffCall,
  controls: Controls,
  chosen?: string,
): Partial<Fault> | undefined {
  const { handOff, call } = seen;
  const body = jsonIn(call.responseBody);
  switch (kind) {
    case 'duplicate':
      return handOff.writes ? {} : undefined;
    case 'simultaneous':
      return handOff.writes && !signsIn(call) ? {} : undefined;
    case 'rivals':
      return handOff.writes && !signsIn(call) && call.proxy === undefined ? {} : undefined;
    case 'reordered':
      return undefined;
    case 'truncated':
      return /^\s*[[{]/.test(call.responseBody ?? '') ? {} : undefined;
    case 'field-changed':
    case 'field-missing': {
      const field = chosen ?? likeliestField(body, controls.latest.runLog, handOff.step);
      return field === undefined ? undefined : { field };
    }
    case 'stale': {
      const earlier = handOff.writes ? undefined : earlierAnswer(call, controls);
      return earlier === undefined ? undefined : { body: earlier };
    }
    default:
      return {};
  }
}

/** An amount if there is one, else a value that a later step takes, else any number. Never a credential. */
function likeliestField(body: Json | undefined, control: RunLog, step: string): string | undefined {
  const used = control.steps.flatMap(({ uses }) =>
    uses.filter((use) => use.step === step).map(({ path }) => path.at(-1)),
  );
  const isNumber = (value: Scalar): boolean => isNumberText(textOf(value));
  const fields = [...scalarsOf(body)].filter(([value]) => value !== null && marksIn(textOf(value)).length === 0);
  const preferences: ((value: Scalar, path: Path) => boolean)[] = [
    // An amount may be wrapped, as in `price.value`.
    (value, path) => isNumber(value) && Number(textOf(value)) !== 0 && MONEY.test(path.slice(-2).join()),
    (_value, path) => used.includes(path.at(-1)),
    (value, path) => isNumber(value) && path.at(-1) !== 'id',
  ];
  const [, path] = preferences.flatMap((fits) => fields.filter(([value, at]) => fits(value, at)))[0] ?? [];
  return path && formatPath(path);
}

/** What a cache could have kept: another answer to the very same request. */
function earlierAnswer(call: SeenCall, controls: Controls): Json | undefined {
  const earlier = controls.runs
    .flatMap(({ runLog }) => runLog.steps.flatMap(callsOf))
    .filter(
      ({ url, requestBody, startedAt }) =>
        url === call.url && requestBody === call.requestBody && startedAt < call.startedAt,
    )
    .findLast((one) => one.responseBody !== call.responseBody && !troubleOf(one));
  return earlier?.responseBody && marksIn(earlier.responseBody).length === 0 ? jsonIn(earlier.responseBody) : undefined;
}
