/** From what happened in a recording to the text of a journey. */
import { RESULT_KEYS } from '../../../agents/drivers/page/actions.ts';
import type { Gesture, Happening } from '../../../agents/web/recorder/happening.ts';
import { idsIn, isId } from '../../../agents/web/recorder/ids.ts';
import type { Variables } from '../../../hub/journey/variables.ts';
import { escapeTemplate } from '../../../hub/language/template.ts';
import { type JsonObject, valueAt } from '../../../shared/json.ts';
import { unused } from '../../../shared/text.ts';
import { actionsOf, targetJson, type Wording } from './actions.ts';
import { journeyText, type WrittenStep } from './journey-text.ts';
import { fromAddress, fromScreen, idsInAddress, idSubstitute, type MadeId } from './made-ids.ts';
import { gestureOf, looks, type Move, movesOf } from './moves.ts';
import { snake } from './names.ts';
import { type Secret, secretsOf } from './secrets.ts';
import { lastingSight } from './sights.ts';
import { type Step, stepsOf, writeOf } from './steps.ts';
import { alone, formsOf, literally, type Substitute, substituted } from './substitutes.ts';
import { type FreeText, freeTextsOf, isSlugOf, uniqueSubstitute } from './unique.ts';

export interface Setting {
  /** The journey's keys, apart from `steps`. */
  head: JsonObject;
  system: string;
  /** The system's `url`. */
  base: string;
  phone: boolean;
  variables: Variables;
  pathOf: Wording['pathOf'];
}

export interface Composition {
  text: string;
  steps: WrittenStep[];
  secrets: Secret[];
  /** The typed values that could be made unique, and those that are. */
  freeTexts: FreeText[];
  unique: FreeText[];
  /** The ids that later steps take from the run. */
  taken: { value: string; step: string; from: 'address' | 'page' }[];
}

interface Read {
  name: string;
  value: string;
}

/** Names that an expression cannot have after a dot. */
const RESERVED =
  `as break const continue else false for function if import in let loop namespace null package return true
  var void while wrote`.split(/\s+/);

/** `isUnique` picks the typed values that get `run.ref`. */
export function compose(
  happenings: Happening[],
  setting: Setting,
  isUnique: (text: FreeText) => boolean = ({ recurs }) => recurs,
): Composition {
  const moves = movesOf(happenings);
  const secrets = secretsOf(moves, setting.system, setting.variables);
  const values = [...secrets.values()].map(({ value }) => value.toLowerCase());
  const steps = stepsOf(moves, (words) => values.some((value) => words.toLowerCase().includes(value)));
  const freeTexts = freeTextsOf(steps, (gesture) => secrets.has(gesture));
  const unique = freeTexts.filter(isUnique);
  const writer = new Writer(setting, secrets, unique, steps);
  for (const step of steps) writer.write(step);
  const { written, taken } = writer;
  const text = journeyText(setting.head, setting.phone ? 'mobile' : 'web', written);
  return { text, steps: written, secrets: [...new Set(secrets.values())], freeTexts, unique, taken };
}

/** Writes steps in order, and knows at each what the run has made so far. */
class Writer {
  readonly written: WrittenStep[] = [];
  readonly taken: Composition['taken'] = [];
  readonly #wording: Wording;
  readonly #unique: FreeText[];
  readonly #moves: Move[];
  readonly #ids: Set<string>;
  readonly #hidden: Substitute[];
  /** Those made unique so far, the longest first: a user's name may be the start of their address. */
  readonly #typed: string[] = [];
  readonly #made: Substitute[] = [];
  /** The ids met so far. One that was there before a write was not made by it. */
  readonly #met = new Set<string>();
  /** The ids that the last write was the first to show. */
  readonly #fresh = new Set<string>();
  #results = new Set<string>();
  readonly #reads: Read[] = [];
  #hasWritten = false;
  #window = 0;

  constructor(setting: Setting, secrets: Map<Gesture, Secret>, unique: FreeText[], steps: Step[]) {
    this.#unique = unique;
    this.#moves = steps.flatMap(({ moves }) => moves);
    this.#ids = new Set(steps.map(({ id }) => id));
    const all = [...secrets.values()];
    this.#hidden = all
      .toSorted((a, b) => Number(b.isLookalike) - Number(a.isLookalike) || b.value.length - a.value.length)
      .map(secretSubstitute);
    const text: Wording['text'] = (recorded, place) =>
      substituted(recorded, place, [
        ...this.#hidden,
        ...this.#typed.map((text) => uniqueSubstitute(text, escapeTemplate)),
        ...this.#made,
      ]);
    this.#wording = {
      ...setting,
      text,
      varies: (part) => isId(part) || unique.some(({ value }) => isSlugOf(part, value)),
      typed: (gesture) => {
        const secret = secrets.get(gesture);
        return secret ? `\${secrets.${secret.name}}` : text(String(gesture.value), { kind: 'typed' });
      },
      resultName: (gesture) => this.#resultName(gesture),
    };
  }

  write(step: Step): void {
    const acts = step.closer ? step.moves.slice(0, step.moves.indexOf(step.closer) + 1) : step.moves;
    const own = this.#begin(step.id);
    for (const move of acts) own.actions.push(...this.#actionsOf(move));
    const early = this.#reads.splice(0);
    own.calls = callsOf(step, own.actions);
    this.#hasWritten ||= step.kind === 'write';
    this.#noteIds(step, own);
    // A step's result is there only once it has ended, so what names its id is a step of its own.
    const looking = step.moves.slice(acts.length).flatMap((move) => this.#actionsOf(move));
    const needsResult = new RegExp(`\\$\\{(?:extract\\()?${step.id}\\.`).test(JSON.stringify(looking));
    const holder = needsResult ? { id: unused(`confirm_${step.noun}`, this.#ids), actions: [] } : own;
    holder.actions.push(...looking);
    if (needsResult) this.written.push(holder);
    this.#offerReads(step.id, early);
    this.#offerReads(holder.id, this.#reads.splice(0));
  }

  #begin(id: string): WrittenStep {
    this.#results = new Set([...RESULT_KEYS, ...RESERVED]);
    this.written.push({ id, actions: [] });
    return this.written.at(-1) as WrittenStep;
  }

  #actionsOf(given: Move): JsonObject[] {
    const gesture = gestureOf(given);
    const value = gesture?.verb === 'fill' && String(gesture.value);
    if (value && this.#unique.some((text) => text.value === value)) {
      this.#typed.push(value);
      this.#typed.sort((a, b) => b.length - a.length);
    }
    const move = gesture?.verb === 'see' ? { ...given, deed: lastingSight(gesture, this.#passing(given)) } : given;
    const actions = actionsOf(move, this.#moves[this.#moves.indexOf(given) + 1], this.#wording);
    if (move.window !== this.#window) actions.unshift({ switchTo: move.window === 0 ? 'main' : 'popup' });
    this.#window = move.window;
    for (const id of idsIn(`${JSON.stringify(gesture?.target ?? '')} ${value}`)) if (!looks(move)) this.#met.add(id);
    if (!('element' in move.deed)) this.#newIn(move.deed.url);
    return actions;
  }

  /** Ids that a write has just put on the screen and nowhere else, so that there is nothing to hold them against. */
  #passing(look: Move): string[] {
    const cause = this.#moves.slice(0, this.#moves.indexOf(look)).findLast((move) => !looks(move));
    const isNew = (token: string): boolean => !this.#met.has(token) || this.#fresh.has(token);
    return this.#hasWritten ? (cause?.shown.map(({ token }) => token).filter(isNew) ?? []) : [];
  }

  #newIn(url: string): { value: string; lead: string }[] {
    const ids = idsInAddress(url, this.#wording.varies).filter(({ value, lead }) => !this.#met.has(lead + value));
    for (const { value, lead } of ids) this.#met.add(lead + value).add(value);
    return ids;
  }

  #noteIds({ id, kind, moves, closer }: Step, own: WrittenStep): void {
    const take = (made: MadeId, from: 'address' | 'page', onFirstUse?: () => void): void => {
      const record = { value: made.value, step: id, from };
      const onUse = (): void => {
        if (this.taken.includes(record)) return;
        this.taken.push(record);
        onFirstUse?.();
      };
      this.#made.unshift(idSubstitute(made, onUse));
    };
    this.#fresh.clear();
    for (const move of moves) if (move !== closer) for (const { token } of move.shown) this.#met.add(token);
    for (const found of closer?.to ? this.#newIn(closer.to) : [])
      if (this.#hasWritten) take(fromAddress(id, found, this.#wording.varies), 'address');
    for (const shown of closer?.shown ?? []) {
      if (kind === 'write' && !this.#met.has(shown.token)) {
        const [as, at] = [unused('made', this.#results), own.actions.length];
        // The text before the id makes the step wait until it is there.
        const text = /^\D*\p{L}{2}/u.exec(shown.line.slice(0, shown.line.indexOf(shown.token)))?.[0];
        const target = targetJson(
          { ...shown.target, ...(text && shown.target.nth === undefined && { text }) },
          this.#wording,
        );
        take(fromScreen(`${id}.${as}`, shown), 'page', () => own.actions.splice(at, 0, { read: { ...target, as } }));
        this.#fresh.add(shown.token);
      }
      this.#met.add(shown.token);
    }
  }

  /** What was read, and is typed in a later step, is taken from the result. */
  #offerReads(step: string, reads: Read[]): void {
    for (const { name, value } of reads)
      this.#made.unshift({
        pattern: ({ kind }) => (kind === 'typed' ? new RegExp(`^${literally(value)}$`) : undefined),
        template: () => `\${${step}.${name}}`,
      });
  }

  #resultName({ words, value }: Gesture): string {
    const fit = this.#wording.text(words, { kind: 'shown' }) === words ? snake(words) : '';
    const name = unused(fit.split('_').slice(-3).join('_') || 'text', this.#results);
    if (typeof value === 'string' && value.length > 2) this.#reads.push({ name, value });
    return name;
  }
}

/** A write that is waited for as a call would pass when it is refused, unless its status is checked. */
function callsOf({ closer }: Step, actions: JsonObject[]): JsonObject | undefined {
  const status = closer && writeOf(closer)?.status;
  const call = valueAt(actions.at(-1), ['waitFor', 'call']);
  return status !== undefined && typeof call === 'string' && !call.includes('${') ? { [call]: { status } } : undefined;
}

/** A weak password may be a word of the page too, such as `admin`. A path or a selector that has it gives nothing away. */
function secretSubstitute({ name, value }: Secret): Substitute {
  const isWord = /^\p{L}+$|^.{0,5}$/u.test(value);
  return {
    template: () => `\${secrets.${name}}`,
    pattern({ kind }) {
      if (!isWord)
        return new RegExp(/^[\d -]+$/.test(value) ? value.replace(/\D/g, '').split('').join('[ +-]?') : formsOf(value));
      if (kind === 'address') return new RegExp(`(?<==)(?:${formsOf(value)})(?![^&#])`);
      return kind === 'typed' || kind === 'shown' ? alone(literally(value)) : undefined;
    },
  };
}
