/** The calls that the config's proxies see: whose each one is, and the fault that is to be done to it. */
import { callMatches } from '../../shared/call-pattern.ts';
import type { ArmedFault } from '../../shared/fault.ts';
import type { Weakness } from '../../shared/finding.ts';
import type { Call } from '../../shared/observation.ts';
import { listOf } from '../../shared/text.ts';
import { begunSteps, pendingFault, reorderingsAt } from './faults.ts';
import { publishWeaknesses } from './findings.ts';
import { LIMITS } from './limits.ts';
import type { Leaf, RunState } from './state.ts';
import type { Transition } from './transition.ts';

/** A request that has reached a proxy. */
export interface Arrival {
  id: string;
  call: Call & { proxy: string };
  /** The base URL of the service behind the proxy. */
  to: string;
  /** The config names who calls through the proxy, so that is not a guess. */
  declared: boolean;
}

export interface ProxyTurn {
  /** The step that the call is put down to. */
  step: string;
  by: 'page' | 'service';
  /** Its id, if it counts in the result of the attempt at hand. */
  sent?: string;
  fault?: ArmedFault;
  /** The races that it may be a call of, whichever step it is put down to. */
  reorderings?: ArmedFault[];
}

const holds = ({ work }: Leaf): boolean => work.lease !== undefined;

function appSteps(state: RunState, proxy: string): Leaf[] {
  return begunSteps(state).filter(({ step }) => step.proxies?.includes(proxy));
}

/** The steps under way whose app calls through this proxy. */
export function callersOf(state: RunState, proxy: string): string[] {
  return appSteps(state, proxy)
    .filter(holds)
    .map(({ id }) => id);
}

export function takeTurn(transition: Transition, arrival: Arrival): ProxyTurn | undefined {
  const turn = turnOf(transition, arrival);
  const reorderings = reorderingsAt(transition.state, arrival.call.proxy);
  return turn && reorderings.length > 0 ? { ...turn, reorderings } : turn;
}

/** A service may call another long after the write that set it off, so a proxy's fault outlasts its step. */
function turnOf(transition: Transition, { id, call, to, declared }: Arrival): ProxyTurn | undefined {
  const { state } = transition;
  const steps = begunSteps(state).filter(({ phase }) => phase === state.phase);
  const armed = steps.find((node) => pendingFault(state, node)?.proxy === call.proxy);
  const fault = armed && pendingFault(state, armed);
  const apps = appSteps(state, call.proxy);
  const [caller, ...rivals] = apps.filter(holds);
  const isWanted = fault && armed !== caller && (fault.call === undefined || callMatches(fault.call, call, to));
  if (caller && rivals.length === 0 && !isWanted) return ownTurn(transition, caller, id, call);
  const app = declared ? apps.at(-1) : undefined;
  const node = armed ?? app ?? steps.findLast(({ step }) => step.effect !== 'read') ?? steps.at(-1);
  return node && { step: node.id, by: app ? 'page' : 'service', fault };
}

function ownTurn(transition: Transition, node: Leaf, id: string, call: Call): ProxyTurn | undefined {
  if (Math.max(node.work.observations, node.work.lease?.calls.size ?? 0) >= LIMITS.observationsPerStep) {
    const message = `The app's calls past the step's first ${LIMITS.observationsPerStep} observations were not seen.`;
    publishWeaknesses(transition, node.id, [{ message, fix: 'Split the step.' }]);
    return undefined;
  }
  transition.emit({ type: 'call-sent', step: node.id, id, call: { ...call, by: 'page' } });
  const fault = pendingFault(transition.state, node);
  return {
    step: node.id,
    by: 'page',
    sent: id,
    fault: (fault?.proxy ?? call.proxy) === call.proxy ? fault : undefined,
  };
}

export function addProxiedCall(transition: Transition, { step, sent }: ProxyTurn, call: Call): void {
  const work = transition.state.nodes.get(step)?.work;
  const isAwaited = sent !== undefined && work?.lease?.calls.has(sent);
  // One that outlasted its step is on the record as pending. That a fault was done to it must still be known.
  if (sent !== undefined && !isAwaited && !call.injected) return;
  if (isAwaited || (work?.observations ?? Infinity) < LIMITS.observationsPerStep)
    transition.emit({ type: 'observed', step, observation: call, sent });
}

/** An attempt's calls, in the order in which they began, with what an agent needs of them. */
export function callsSoFar({ work }: Leaf): Call[] {
  return [...(work.lease?.calls.values() ?? [])].map(briefOf);
}

export function briefOf(call: Call): Call {
  const { kind, by, proxy, method, url, operation, startedAt, durationMs, status, failure, rpcError, violations } =
    call;
  return { kind, by, proxy, method, url, operation, startedAt, durationMs, status, failure, rpcError, violations };
}

/** An attempt is ending: what has had no answer goes on the record so. */
export function recordOpenCalls(transition: Transition, { id: step, work }: Leaf): void {
  for (const [sent, call] of work.lease?.calls ?? []) {
    if (call.status !== undefined || call.failure) continue;
    const durationMs = Math.max(0, transition.now - call.startedAt);
    transition.emit({ type: 'observed', step, observation: { ...call, failure: 'pending', durationMs }, sent });
  }
}

/** That an app made no such call proves nothing, if it was never pointed at the proxy. */
export function unusedProxies(state: RunState, { step }: Leaf): Weakness[] {
  if (!step.proxies || !step.calls || begunSteps(state).some(({ work }) => work.proxied)) return [];
  const names = listOf(
    step.proxies.map((name) => `\`${name}\``),
    'or',
  );
  const message = `\`calls\` held, but no call of the app has come through ${names} in this run.`;
  return [{ message, fix: "Point the app at the proxy's port, and check a call that it does make." }];
}
