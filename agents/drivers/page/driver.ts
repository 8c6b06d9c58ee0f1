/** The primitives of a browser or a device. A driver does not wait or judge: that is done once, above it. */
import { formatDuration } from '../../../shared/duration.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { Call, ObservationOf } from '../../../shared/observation.ts';
import type { Step } from '../../kit/agent.ts';
import { StepFailure } from '../../kit/failure.ts';
import type { Action, Arguments, Direction } from './actions.ts';
import type { Dialogs } from './dialogs.ts';
import type { SnapshotLine } from './snapshot.ts';
import type { Target } from './target.ts';
import { relayProblemOf } from './tls/problems.ts';
import type { Watch } from './watch/watch.ts';

export type PageStep = Step<Action[]>;

export interface ElementState {
  visible: boolean;
  /** Why a person could not see it although it takes up room. It ends a sentence: `has an opacity of 0`. */
  unseen?: string | null;
  enabled: boolean;
  text: string;
  /** Only on a field. */
  value?: string | null;
  checked?: boolean | null;
  /** On a page's field: its `name`, and what a form would send for it. */
  field?: { name: string | null; holds: string | string[] | null } | null;
  /** It is marked as a field for a password or a card. */
  secret?: boolean;
  isFrame?: boolean;
  /** The attribute that was asked for. */
  attribute?: string | null;
}

export interface Found<Handle = unknown> extends ElementState {
  handle: Handle;
}

export type Gesture<Handle = unknown> =
  | { kind: 'click' | 'doubleClick' | 'rightClick' | 'longPress' | 'hover' | 'scroll' }
  | { kind: 'fill' | 'type'; value: string }
  | { kind: 'select'; values: string[] }
  | { kind: 'upload'; files: string[] }
  | { kind: 'drag'; to: Handle };

export type Move = 'back' | 'forward' | 'reload';

/** Something that a target could name. */
export interface Landmark {
  role?: string;
  name: string;
  testId?: string;
  id?: string;
  /** It is a field, so `label` finds it. */
  field?: boolean;
}

/** The visible text. */
export interface Reading {
  text: string;
  /** Differs from one loaded document to the next. */
  document?: number;
}

export type Look = Omit<ObservationOf<'screen'>, 'kind' | 'device' | 'at' | 'snapshot' | 'targets'> & Reading;

/** Why anything at all would be absent from the screen. */
export interface Emptiness {
  /** `the page was blank` */
  reason: string;
  /** The system's own page for an error, which a journey may be about. */
  errorPage?: boolean;
}

/** What a driver can tell of the screen. */
export interface Eyes {
  /** Vitals are given for a page that loaded after `since`. */
  look(since: number): Promise<Look>;
  /** Present where the text alone can be had quickly. */
  read?(): Promise<Reading>;
  landmarks(): Promise<Landmark[]>;
  emptiness(): Promise<Emptiness | undefined>;
  /** What the screen shows, a line each, without secrets or what was typed into secret fields. */
  snapshot(secrets: string[]): Promise<SnapshotLine[]>;
  /** For each match that is shown, a target that finds it alone. Empty where that cannot be told. */
  matches?(target: Target, secrets: string[]): Promise<Target[]>;
  /** A PNG with secrets blanked; undefined where they show and cannot be blanked. */
  screenshot(secrets: string[]): Promise<Uint8Array | undefined>;
}

/** The calls of the step at hand: a page's as its browser tells them, or an app's as a proxy sees them. */
export interface StepTraffic {
  /** Those so far, the unanswered ones too. A call stays the same object. */
  calls(): Promise<readonly Call[]>;
  /** Waits until no call that `matters` awaits its answer, but no longer than `limitMs`. */
  quiet(limitMs: number, signal: AbortSignal, matters?: (call: Call) => boolean): Promise<void>;
  /** Gives the calls that the last action set off their chance; a write to a configured system has `writeMs`. */
  settle(step: PageStep, writeMs: number): Promise<void>;
  /** Ends what is still open as pending, and returns the calls in the order in which they began. */
  finish(): Promise<Call[]>;
}

export interface Driver<Handle = unknown> {
  /** As a sentence would name it: `the browser`. */
  readonly device: string;
  readonly eyes: Eyes;
  readonly dialogs: Dialogs;
  /** Present where the traffic can be seen. */
  readonly watch?: Watch;
  /** Takes on the step's session. */
  begin(step: PageStep): Promise<void>;
  /** Hands over the session, and the evidence that the driver has gathered. */
  end(step: PageStep): Promise<void>;
  /** Undefined where there is no address, as in an app. */
  url(): Promise<string | undefined>;
  open(address: string, timeoutMs: number): Promise<void>;
  move(move: Move, timeoutMs: number): Promise<void>;
  /** Every match as it is now, hidden ones too. */
  find(target: Target, attribute?: string): Promise<Found<Handle>[]>;
  act(handle: Handle, gesture: Gesture<Handle>, timeoutMs: number): Promise<void>;
  press(key: string, handle: Handle | undefined, timeoutMs: number): Promise<void>;
  swipe(direction: Direction, handle: Handle | undefined): Promise<void>;
  switchTo(place: Arguments['switchTo']): Promise<void>;
  /** Gives what an expression comes to in the page, once its promise has settled. */
  evaluate<Value>(expression: string): Promise<Value>;
  /** For a driver that is not told of dialogs: answers the one that is open, if any. */
  answerDialog?(): Promise<void>;
  /** For a screen that holds only what is in view: scrolls on, to bring more into it. */
  readonly reveal?: (() => Promise<void>) | undefined;
  /** Waits for a person to point at an element. */
  pick?(secrets: string[]): Promise<Target>;
  hideKeyboard?(): Promise<void>;
  app?(command: Arguments['app']): Promise<void>;
  close(): Promise<void>;
}

/** It cannot be done yet, and nothing was done: it is safe to try again. The message ends a sentence: `is disabled`. */
export class NotReady extends Error {
  override readonly name = 'NotReady';
  /** What the message says, as data for the failure's `details`. */
  readonly facts: JsonObject;

  constructor(message: string, facts: JsonObject = {}) {
    super(message);
    this.facts = facts;
  }
}

export function unsupported(what: string, where: string, hint?: string): StepFailure {
  return new StepFailure('journey', `${what} cannot be used ${where}.`, { hint });
}

export function deviceLost(device: string, reason: string): StepFailure {
  return new StepFailure('lost', `Lost ${device}: ${reason}.`, {
    hint: 'Run it again. If it recurs, the machine may be short of memory.',
  });
}

export const CHALLENGED = /INVALID_AUTH_CREDENTIALS/;

/** What a browser's network error means for the step that opened `address`. */
export function navigationFailure(address: string, given: string): StepFailure {
  if (given.includes('Download is starting')) {
    return new StepFailure('journey', `${address} is a file to download, and no page.`, {
      hint: 'Use `download` on the link to it, or ask for it in an `api` step.',
    });
  }
  const reason = (/CONNECTION|EMPTY_RESPONSE|SOCKET/.test(given) && relayProblemOf(address)) || given;
  const kind = /TOO_MANY_REDIRECTS/.test(reason) || CHALLENGED.test(reason) ? 'system' : 'unreachable';
  const hint = hintFor(reason);
  return new StepFailure(kind, `Could not open ${address}: ${reason}.`, { hint, details: { url: address } });
}

function hintFor(reason: string): string {
  if (/cert|SSL/i.test(reason))
    return "Check the system's `tls`: `ca` for a private authority, `cert` and `key` for a client certificate, or `insecure: true`.";
  if (CHALLENGED.test(reason))
    return "It asks for a password: set the system's `auth.basic`, or its `auth.digest`, which needs any `proxy` to have no password.";
  return "Check that the system is running, and the system's `url`.";
}

export function loadTimeout(address: string, timeoutMs: number): StepFailure {
  return new StepFailure('timeout', `Loading ${address} took more than ${formatDuration(timeoutMs)}.`);
}

export function assertWebAddress(address: string): void {
  if (!/^https?:/i.test(address)) throw unsupported(address, 'as the address of a page', 'Use an http or https URL.');
}

/** How long a long press lasts. */
export const HOLD_MS = 1000;

export interface Point {
  x: number;
  y: number;
}

export interface Area extends Point {
  width: number;
  height: number;
}

export function middleOf({ x, y, width, height }: Area): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

/** A swipe crosses the middle of its area, clear of the edges, where a phone has gestures of its own. */
export function swipePath({ x, y, width, height }: Area, direction: Direction): [Point, Point] {
  const [dx, dy] = ({ up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const)[direction];
  const at = (reach: number): Point => ({
    x: Math.round(x + width * (0.5 + dx * reach)),
    y: Math.round(y + height * (0.5 + dy * reach)),
  });
  return [at(-0.3), at(0.3)];
}
