/** Checks that held, but may not show what their author meant. Each becomes a warning, and changes no result. */
import { show } from '../../../shared/text.ts';
import type { Action, ActionName } from './actions.ts';
import { type Driver, type Found, NotReady, type PageStep } from './driver.ts';
import { regexOf } from './regex.ts';
import { describeTarget, locatorOf, type Target } from './target.ts';
import { type Deed, wasTurnedAway } from './turned-away.ts';
import { whyUnmatchable } from './unmatchable.ts';
import { Wait } from './waiting.ts';
import { isBlank, longerWord, tidy } from './words.ts';

/** A script may put a part in the page first, and fade it in a moment later. */
const APPEAR_MS = 1000;

/** After any other action, the screen may be another. */
const STAYING: ReadonlySet<ActionName> = new Set(['see', 'notSee', 'read', 'scroll', 'hover', 'screenshot', 'stub']);

const WHOLE_WORDS = 'Write the whole words that the screen must show, or add `exact: true`.';
const SEE_FIRST = 'Put a `see` before it, of something that only the right screen shows.';

export class Doubts {
  readonly #driver: Driver;
  readonly #step: PageStep;
  readonly #raised = new Map<string, string>();
  readonly #deeds: Deed[] = [];
  /** About an error page, which the journey may yet show that it expected. */
  #onErrorPage: string[] = [];
  /** The journey has found something on the screen at hand, so it knows which screen that is. */
  #recognised = false;

  constructor(driver: Driver, step: PageStep) {
    this.#driver = driver;
    this.#step = step;
  }

  before(action: ActionName): void {
    if (!STAYING.has(action)) this.#leaveScreen();
  }

  done(action: Action, startedAt: number): void {
    this.#deeds.push({ action, startedAt });
  }

  /** `found` made a `see` hold. One match that is beyond doubt is enough. */
  async seen(target: Target, found: Found[]): Promise<void> {
    this.#recognised = true;
    this.#onErrorPage = [];
    const wanted = target.exact || target.regex ? undefined : (target.text ?? target.name);
    const longer = found.map(({ text }) => wanted && longerWord(wanted, text));
    const whole = found.filter((_, index) => !longer[index]);
    if (target.regex) this.#fitsAnything(target);
    if (whole.length === 0) this.#raise(`${show(wanted)} was found only as a part of ${show(longer[0])}.`, WHOLE_WORDS);
    else if (whole.every(({ unseen }) => unseen)) await this.#unseen(target, wanted);
  }

  /** `found` gave a `read` its value. */
  async read(target: Target, found: Found[]): Promise<void> {
    if (found.every(({ unseen }) => unseen)) await this.#unseen(target);
  }

  /** Nothing that matches the target is shown. */
  async absent(target: Target): Promise<void> {
    const words = `The ${describeTarget(target)} was absent`;
    const emptiness = this.#recognised ? undefined : await this.#ask(() => this.#driver.eyes.emptiness());
    if (emptiness?.errorPage) this.#onErrorPage.push(`${words}, but ${emptiness.reason}.`);
    else if (emptiness) this.#raise(`${words}, but ${emptiness.reason}.`, SEE_FIRST);
    const unmatchable = whyUnmatchable(target);
    if (unmatchable) this.#raise(`${words}, but ${unmatchable.message}.`, unmatchable.fix);
    if (await this.#ask(() => this.#isOnScreen(target))) {
      this.#raise(
        `${words}, but the screen shows those words, in a frame or across several elements.`,
        'Name the frame with `in`, or use words that stand together in one element.',
      );
    }
    if (target.in && !emptiness) await this.#lookedIn(target.in, words);
  }

  /** A dialog that showed `shown` passed for one that says `wanted`. */
  dialog(wanted: string | undefined, shown: string): void {
    if (wanted === undefined) return;
    const longer = longerWord(wanted, shown);
    if (isBlank(wanted))
      this.#raise("A dialog's `text` is empty, so any dialog has it.", 'Give the words, or leave it out.');
    else if (longer) {
      this.#raise(`${show(wanted)} was found only as a part of ${show(longer)}.`, 'Write whole words of the dialog.');
    }
  }

  /** `waitFor` found the page at an address that fits `pattern`. */
  address(pattern: string): void {
    if (!/^(?:\/?\*\*)?$/.test(pattern.trim())) return;
    this.#raise(
      `\`waitFor\` has the \`url\` ${show(pattern)}, which names no page.`,
      'Give the path to wait for, such as /orders/*.',
    );
  }

  /** `base` is the system's `url`. */
  report(base: string | undefined): void {
    this.#leaveScreen();
    for (const diversion of this.#driver.watch?.traffic.diversions ?? []) {
      if (!wasTurnedAway(diversion, this.#deeds, base)) continue;
      const { write, landing, evidence } = diversion;
      const [from, to] = [write, landing].map(({ url }) => new URL(url).pathname);
      const wait = landing.by === 'document' ? `url: ${to}` : `call: ${landing.method} ${to}`;
      this.#raise(
        `${write.method} ${from} was redirected to ${to}, which ${evidence}, so it may have done nothing.`,
        `Sign the actor in first. If the redirect is meant, add \`waitFor: { ${wait} }\`.`,
      );
    }
    for (const [message, fix] of this.#raised) this.#step.warn(message, fix);
  }

  async #lookedIn(scope: Target, absence: string): Promise<void> {
    const parts = await this.#ask(() => this.#driver.find(scope));
    if (parts?.length === 0) {
      this.#raise(
        `${absence}, but so was the ${describeTarget(scope)}: there was nothing to look in.`,
        'Correct `in`; or, if that part should be gone, name it in the `notSee` itself.',
      );
    }
    const shown = parts?.filter(({ visible }) => visible) ?? [];
    if (shown.length > 1 && shown.some(({ isFrame }) => isFrame)) {
      this.#raise(
        `${absence}, but \`in\` has ${shown.length} matches, and only one frame is looked in.`,
        'Narrow `in` to one frame.',
      );
    }
  }

  /** Text is matched as the markup has it, and in one document. A person reads it as it is drawn. */
  async #isOnScreen(target: Target): Promise<boolean> {
    const { by, value } = locatorOf(target);
    if (by !== 'text' || target.in || target.exact || target.regex || target.nth !== undefined) return false;
    const { text = '' } = (await this.#driver.eyes.read?.()) ?? {};
    if (!tidy(text).toLowerCase().includes(tidy(value).toLowerCase()) || longerWord(value, text)) return false;
    // A list's options are hidden matches, and yet a part of the page's text.
    return (await this.#driver.find(target)).length === 0;
  }

  #raise(message: string, fix: string): void {
    this.#raised.set(message, fix);
  }

  #fitsAnything({ text, name }: Target): void {
    const pattern = text ?? name;
    if (pattern === undefined || !['', '\0'].every((any) => regexOf(pattern).test(any))) return;
    this.#raise(`Any text fits /${pattern}/.`, 'Write the words that the screen must show.');
  }

  #leaveScreen(): void {
    for (const message of this.#onErrorPage.splice(0)) this.#raise(message, SEE_FIRST);
    this.#recognised = false;
  }

  async #unseen(target: Target, wanted?: string): Promise<void> {
    let reason: string | null | undefined;
    await new Wait(this.#driver, APPEAR_MS, this.#step.signal)
      .until(
        async () => {
          const all = await this.#driver.find(target);
          const shown = all.filter(({ visible, text }) => visible && !(wanted && longerWord(wanted, text)));
          if (shown.some(({ unseen }) => !unseen)) reason = undefined;
          else if ((reason = shown[0]?.unseen)) throw new NotReady(reason);
        },
        (last) => last,
      )
      .catch(() => {});
    if (!reason) return;
    this.#raise(
      `The ${describeTarget(target)} is in the page, but a person cannot see it: it ${reason}.`,
      'Check something that is shown, or first do what brings it into view.',
    );
  }

  /** A question that cannot be answered must not fail a check that held. */
  #ask<Value>(question: () => Promise<Value>): Promise<Value | undefined> {
    return new Wait(this.#driver, 0, this.#step.signal).once(question).catch(() => undefined);
  }
}
