/** One web or mobile step: its actions in order, then the evidence, whatever happened. */
import { formatDuration } from '../../../shared/duration.ts';
import { type JsonObject, toJson } from '../../../shared/json.ts';
import { type Call, OBSERVED_TEXT_LIMIT } from '../../../shared/observation.ts';
import { listOf, messageOf, truncate } from '../../../shared/text.ts';
import { assertReachable } from '../../kit/confinement.ts';
import { StepFailure } from '../../kit/failure.ts';
import { contractFailure } from '../http/contract.ts';
import { type Action, type ActionName, onlyLooks } from './actions.ts';
import { Appearances } from './appearances.ts';
import { AwaitedCalls } from './awaited-calls.ts';
import { candidatesFor, matchesFor } from './candidates.ts';
import { baseUrlOf, commands, type Scene } from './commands.ts';
import { Doubts } from './doubts.ts';
import type { Driver, Look, PageStep, StepTraffic } from './driver.ts';
import { ABSENT } from './elements.ts';
import type { Entry } from './entries.ts';
import { codeIn } from './own-code.ts';
import { ProxiedTraffic } from './proxied-traffic.ts';
import { DEFAULT_WAIT_MS, NAVIGATION_WAIT_MS, type PageSettings } from './settings.ts';
import { observedSnapshot } from './snapshot.ts';
import { describeTarget, isTarget, type Target } from './target.ts';
import { Wait, within } from './waiting.ts';
import { isUnsettled, summaryOf } from './watch/calls.ts';
import { tidy } from './words.ts';

const SLOW_ACTIONS: ReadonlySet<ActionName> = new Set(['goto', 'back', 'forward', 'reload', 'app']);

/** They come before the page that they are for. */
const PREPARING: ReadonlySet<ActionName> = new Set(['stub', 'clock']);

/** What `optional` forgives. A broken journey or a lost browser still ends the step. */
const FORGIVEN = ['element-missing', 'expectation'];

/** For each piece of evidence; a stopped step has only a few seconds for all of them. */
const EVIDENCE_MS = 10_000;
const HURRIED_EVIDENCE_MS = 1000;

export class Performance {
  /** The page gave no answer at the end, so it is of no use to a later step. */
  frozen = false;
  readonly #driver: Driver;
  readonly #step: PageStep;
  readonly #secrets: string[];
  readonly #doubts: Doubts;
  readonly #appearances: Appearances;
  readonly #traffic: StepTraffic | undefined;
  readonly #awaited: AwaitedCalls;
  readonly #waitMs: number;
  readonly #values: JsonObject = {};
  readonly #startedAt = Date.now();
  readonly #done = new Set<Action>();
  #current: Action | undefined;

  /** `secrets` are those of every step on this driver so far, since an earlier one may still be on the screen. */
  constructor(driver: Driver, step: PageStep, settings: PageSettings, secrets: string[]) {
    this.#driver = driver;
    this.#step = step;
    this.#secrets = secrets;
    this.#doubts = new Doubts(driver, step);
    this.#appearances = new Appearances(driver, step, secrets);
    this.#traffic = driver.watch?.traffic ?? (step.proxies && new ProxiedTraffic(step));
    this.#awaited = new AwaitedCalls(baseUrlOf(step));
    this.#waitMs = settings.wait ?? DEFAULT_WAIT_MS;
  }

  async run(): Promise<JsonObject> {
    const driver = this.#driver;
    const step = this.#step;
    const failed = await this.#act().then(() => undefined, asFailure);
    await this.#traffic?.settle(step, failed ? 0 : this.#waitMs);
    const look = await this.#observeScreen(failed !== undefined);
    const calls = (await this.#traffic?.finish()) ?? [];
    const frames = driver.watch?.frames.take(step);
    const unended = await this.#evidence(() => driver.end(step).then(() => undefined, asFailure));
    const result = toJson({
      frames,
      ...this.#values,
      url: look?.url ?? '',
      title: look?.title ?? '',
      calls: calls.filter(({ by }) => by !== 'asset').map(summaryOf),
    }) as JsonObject;
    const violations = calls.flatMap((call) => call.violations ?? []);
    const broken = violations.length > 0 ? contractFailure(violations, result) : undefined;
    const failure = failed ? await this.#explained(failed, calls, look) : (unended ?? broken);
    if (!failure) {
      this.#doubts.report(baseUrlOf(step));
      return result;
    }
    const { kind, message, ...rest } = failure.error;
    const unsettled = rest.unsettled || calls.some(isUnsettled) || (!driver.watch && step.effect !== 'read');
    throw new StepFailure(kind, message, { ...rest, ...(unsettled && { unsettled }), result });
  }

  async #act(): Promise<void> {
    const actions = this.#step.input;
    const { dialogs } = this.#driver;
    if (this.#step.confinement) refuseCode(actions);
    dialogs.reset();
    await this.#scene(NAVIGATION_WAIT_MS).wait.once(() => this.#driver.begin(this.#step));
    const ordered = inOrderOfWaiting(actions);
    const first = ordered.find(({ name }) => !PREPARING.has(name));
    for (const action of ordered) {
      if (action === first) await this.#openPage(actions.find(({ name }) => !PREPARING.has(name)));
      // A dialog may be announced just before the action that opens it, or just after.
      const index = actions.indexOf(action);
      const next = actions.findIndex(({ name }, at) => at > index && name !== 'dialog');
      for (const near of actions.slice(0, next < 0 ? undefined : next)) {
        if (near.name === 'dialog' && !this.#done.has(near)) dialogs.expect(near.args);
      }
      await this.#perform(action, index);
    }
  }

  async #openPage(first: Action | undefined): Promise<void> {
    if (first?.name !== 'goto' && baseUrlOf(this.#step)) {
      const opening = this.#scene(NAVIGATION_WAIT_MS);
      const url = await opening.wait.once(() => this.#driver.url());
      if (url === 'about:blank') await commands.goto(opening, '');
    }
    if (this.#step.options.pick) this.#values.picked = toJson((await this.#driver.pick?.(this.#secrets)) ?? null);
  }

  async #perform<Name extends ActionName>(action: Action<Name>, index: number): Promise<void> {
    const { name, args, optional, timeoutMs } = action;
    const startedAt = Date.now();
    const slow = SLOW_ACTIONS.has(name) || (name === 'scroll' && this.#driver.reveal);
    const limitMs = timeoutMs ?? Math.max(this.#waitMs, slow ? NAVIGATION_WAIT_MS : 0);
    this.#current = action as Action;
    this.#doubts.before(name);
    const entry: Entry = {};
    const scene: Scene = {
      ...this.#scene(limitMs),
      aboutToChange: async () => {
        await this.#appearances.before(index, name);
        this.#awaited.beforeAction((await this.#driver.watch?.traffic.calls()) ?? []);
      },
      entered: (given) => Object.assign(entry, given),
    };
    const failure = await Promise.resolve()
      .then(() => commands[name](scene, args))
      .then(() => undefined, asFailure);
    this.#done.add(this.#current);
    const skipped = failure && optional && FORGIVEN.includes(failure.error.kind);
    this.#step.observe({
      kind: 'action',
      index,
      action: name,
      target: subjectOf(this.#current),
      ...entry,
      outcome: skipped ? 'skipped' : failure ? 'failed' : 'done',
      startedAt,
      durationMs: Date.now() - startedAt,
    });
    if (failure && !skipped) throw failure;
    if (!failure) this.#doubts.done(this.#current, startedAt);
  }

  #scene(limitMs: number): Scene {
    return {
      driver: this.#driver,
      step: this.#step,
      values: this.#values,
      doubts: this.#doubts,
      wait: new Wait(this.#driver, limitMs, this.#step.signal),
      traffic: this.#traffic,
      awaited: this.#awaited,
      aboutToChange: async () => {},
      entered: () => {},
      capture: (name) => this.#capture(name),
    };
  }

  async #capture(name: string): Promise<void> {
    const png = await this.#driver.eyes.screenshot(this.#secrets);
    if (png) await this.#step.attach(`${name.replace(/\.png$/, '')}.png`, 'image/png', png);
    else
      this.#step.observe({ kind: 'note', text: 'No screenshot was kept: the screen shows a secret or a card number.' });
  }

  async #observeScreen(failed: boolean): Promise<Look | undefined> {
    const { eyes, device, dialogs } = this.#driver;
    const look = await this.#evidence(() => eyes.look(this.#startedAt).catch(() => null));
    // A device can be this slow and still be well, and starting it again would lose the app's state.
    this.frozen = look === undefined && this.#driver.watch !== undefined;
    if (!look) return undefined;
    this.#appearances.close(look);
    const { document: _document, ...seen } = look;
    const exploring = this.#step.options.snapshots === true;
    const lines = failed || exploring ? await this.#evidence(() => eyes.snapshot(this.#secrets)) : undefined;
    this.#step.observe({
      kind: 'screen',
      device,
      ...seen,
      text: truncate(look.text, OBSERVED_TEXT_LIMIT),
      alerts: [...new Set([...dialogs.shown, ...look.alerts])],
      ...(lines && observedSnapshot(lines, exploring)),
      at: Date.now(),
    });
    if (failed) await this.#evidence(() => this.#capture('failure'));
    return look;
  }

  /** Adds what the evidence says to an action's failure. */
  async #explained(failure: StepFailure, calls: Call[], look: Look | undefined): Promise<StepFailure> {
    const blocked = calls.find(({ by, failure: why }) => by === 'document' && why === 'blocked');
    try {
      if (blocked) assertReachable(this.#step, blocked.url);
    } catch (refusal) {
      return asFailure(refusal);
    }
    const action = this.#current;
    if (!action) return failure;
    const { kind, message, ...rest } = failure.error;
    const details: JsonObject = { ...rest.details, action: this.#step.input.indexOf(action) };
    const target = targetOf(action);
    if (target && look && details.reason === ABSENT) {
      const landmarks = (await this.#evidence(() => this.#driver.eyes.landmarks())) ?? [];
      const candidates = candidatesFor(target, landmarks, look.text);
      details.candidates = candidates;
      if (candidates.length > 0) rest.hint = `The nearest on the screen: ${listOf(candidates)}.`;
    }
    if (
      target &&
      details.target === describeTarget(target) &&
      kind === 'element-missing' &&
      Number(details.matches) > 1
    ) {
      const matching = await this.#evidence(() => matchesFor(this.#driver, target, this.#secrets));
      if (matching?.length) rest.hint = `Use one of these: ${matching.join('; ')}.`;
    }
    return new StepFailure(kind, message, { ...rest, details });
  }

  /** Evidence that cannot be had must not hide what the step found. */
  #evidence<Value>(gather: () => Promise<Value>): Promise<Value | undefined> {
    return within(gather(), this.#step.signal.aborted ? HURRIED_EVIDENCE_MS : EVIDENCE_MS).catch(() => undefined);
  }
}

/** A `dialog` written before a click can only be waited for after it. */
function inOrderOfWaiting(actions: Action[]): Action[] {
  const ordered: Action[] = [];
  let held: Action[] = [];
  for (const action of actions) {
    if (action.name === 'dialog') held.push(action);
    else {
      const opens = !onlyLooks(action.name) || action.name === 'goto' || action.name === 'reload';
      ordered.push(...(opens ? [action, ...held] : [...held, action]));
      held = [];
    }
  }
  return [...ordered, ...held];
}

/** An action may have come out of a `${…}`, which loading could not see into. */
function refuseCode(actions: Action[]): void {
  const [code] = actions.flatMap(({ name, args }) => codeIn(name, args) ?? []);
  if (code) throw new StepFailure('journey', `A journey from an MCP client cannot ${code.what}.`, { hint: code.hint });
}

function asFailure(error: unknown): StepFailure {
  return error instanceof StepFailure ? error : new StepFailure('other', messageOf(error));
}

function targetOf({ name, args }: Action): Target | undefined {
  if (name === 'dialog' || name === 'stub' || name === 'clock' || name === 'evaluate') return undefined;
  return typeof args === 'object' && isTarget(args) ? args : undefined;
}

/** What an action was aimed at, in words. Never the value that it typed. */
function subjectOf(action: Action): string | undefined {
  const target = targetOf(action);
  if (target) return describeTarget(target);
  if (action.name === 'waitFor') return action.args.url ?? action.args.call;
  if (action.name === 'stub') return action.args.call;
  if (action.name === 'clock') return action.args.at ?? `forward ${formatDuration(action.args.forward ?? 0)}`;
  if (action.name === 'evaluate') return truncate(tidy(action.args.script), 80);
  if (action.name === 'press') return action.args.key;
  return typeof action.args === 'string' ? action.args : undefined;
}
