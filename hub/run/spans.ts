/** Spans from the systems under test, and a failed run's wait for those that are still on their way. */
import type { LoggedEvent } from '../../shared/events.ts';
import { spanIdOf } from '../../shared/span.ts';

export class Tracing {
  readonly received = new Set<string>();
  /** The calls that went out with a span id, and have no span below them yet. */
  readonly #unanswered = new Set<string>();
  readonly #parents = new Set<string | undefined>();
  /** A browser does not report the id of a call that got no answer, so its spans cannot be told to have come. */
  #blind = false;
  #stepsEndedAt: number | undefined;

  add(event: LoggedEvent): void {
    if (event.type === 'phase-started') this.#stepsEndedAt = event.phase === 'finally' ? event.at : undefined;
    else if (event.type === 'span-received') {
      this.received.add(event.span.id);
      this.#parents.add(event.span.parent);
      this.#unanswered.delete(event.span.parent ?? '');
    } else if (event.type === 'observed' && event.observation.kind === 'call' && this.#stepsEndedAt === undefined) {
      const { by, failure } = event.observation;
      const id = by === 'asset' ? undefined : spanIdOf(event.observation);
      if (id !== undefined && !this.#parents.has(id)) this.#unanswered.add(id);
      this.#blind ||= id === undefined && by !== 'asset' && (failure === 'aborted' || failure === 'pending');
    }
  }

  /** When the steps ended, if some of their calls' spans are yet to come. */
  get missingSince(): number | undefined {
    return this.#blind || this.#unanswered.size > 0 ? this.#stepsEndedAt : undefined;
  }
}
