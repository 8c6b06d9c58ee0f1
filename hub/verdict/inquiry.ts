/** A run that did not pass, with the ways in which rules look things up in it. Each index is built on first use. */
import { textOf, valueAt } from '../../shared/json.ts';
import type { Call } from '../../shared/observation.ts';
import { callsOf, isWrite, signatureOf, urlOf } from './calls.ts';
import { groupBy } from './group-by.ts';
import { Sightings } from './sightings.ts';
import { resultOf, type StepStory, type Story } from './story.ts';

export class Inquiry {
  readonly story: Story;
  /** The journey's last passing run, if one is stored. */
  readonly lastPass: Story | undefined;
  /** The steps that acted on a system, in business order. */
  readonly steps: StepStory[];
  readonly #positions: Map<string | undefined, number>;
  readonly #origins: Set<string>;
  #sightings: Sightings | undefined;
  #passingCalls: Map<string, Call[]> | undefined;

  constructor(story: Story, lastPass?: Story) {
    this.story = story;
    this.lastPass = lastPass;
    this.steps = story.steps.filter(({ group }) => !group);
    this.#positions = new Map(story.steps.map(({ id }, position) => [id, position]));
    this.#origins = new Set(story.header.sites.flatMap(({ origin, origins }) => [origin, ...origins]));
  }

  get sightings(): Sightings {
    return (this.#sightings ??= new Sightings(this.steps));
  }

  /** Whether the journey's text differs from that of its last passing run. */
  get edited(): boolean {
    return this.lastPass !== undefined && this.lastPass.header.hash !== this.story.header.hash;
  }

  positionOf(step: string | undefined): number {
    return this.#positions.get(step) ?? Infinity;
  }

  before(step: StepStory): StepStory[] {
    return this.steps.filter(({ reached }) => reached.seq < step.reached.seq);
  }

  after(step: StepStory): StepStory[] {
    return this.steps.filter(({ reached, phase }) => reached.seq > step.reached.seq && phase === step.phase);
  }

  /** The steps before this one that may have changed something, latest first. */
  writesBefore(step: StepStory): StepStory[] {
    return this.before(step)
      .filter(({ effect, attempts }) => effect !== 'read' && attempts.length > 0)
      .reverse();
  }

  /** Tells whether a call carries one of the values by which `read` asks for its records. */
  concernOf(read: StepStory): (call: Call) => boolean {
    const used = read.uses.map(({ step, path }) => {
      const source = this.story.byId.get(step);
      return textOf((source && valueAt(resultOf(source), path)) ?? '');
    });
    const identifiers = [this.story.header.ref, ...used].filter(({ length }) => length >= 3);
    return ({ url, requestBody, responseBody }) =>
      identifiers.some((id) => [url, requestBody, responseBody].some((text) => text?.includes(id)));
  }

  /** The write whose effect `read` looks for: the latest by the actor who dealt with the same records. */
  writeBehind(read: StepStory): StepStory | undefined {
    const [writes, concerns] = [this.writesBefore(read), this.concernOf(read)];
    const tied = writes.find((step) => callsOf(step).some((call) => concerns(call) && isWrite(call)));
    return writes.find(({ actor }) => actor === (tied ?? read).actor) ?? writes[0];
  }

  /** Whether an address belongs to a configured system. */
  isOurs(url: string): boolean {
    return this.#origins.has(urlOf({ url }).origin);
  }

  /** The same call, each time that the last passing run made it. */
  inLastPass(call: Call): Call[] {
    this.#passingCalls ??= groupBy(this.lastPass?.steps.flatMap(callsOf) ?? [], signatureOf);
    return this.#passingCalls.get(signatureOf(call)) ?? [];
  }
}
