/** A run's log as an observer reads it. */
import type { LoggedEvent, StepInfo } from '../../shared/events.ts';
import type { Observation, ObservationOf } from '../../shared/observation.ts';
import type { Site } from '../../shared/system.ts';

const WORD_WITH_DIGITS = /^(?:v\d+(?:\.\d+)?|oauth2|i18n|b2[bc]|2fa|s4hana)(?:[-_][a-z]+)*$/i;

/** An observation, with its event and the step that made it. */
export type Sighting<Kind extends Observation['kind'] = Observation['kind']> = ObservationOf<Kind> & {
  seq: number;
  step: string;
  info: StepInfo;
};

export function sightingsIn(events: readonly LoggedEvent[]): Sighting[] {
  const steps = new Map<string, StepInfo>();
  return events.flatMap((event) => {
    if (event.type === 'step-reached') steps.set(event.step, event.info);
    if (event.type !== 'observed') return [];
    const { observation, seq, step } = event;
    const info = steps.get(step);
    // A call that was broken on purpose says nothing of the system's speed or its manners.
    const injected = observation.kind === 'call' && observation.injected;
    return info && !injected ? { ...observation, seq, step, info } : [];
  });
}

export function sitesIn([first]: readonly LoggedEvent[]): Site[] {
  return first?.type === 'run-started' ? first.run.sites : [];
}

/** By pattern, since a URL whose host or origin is masked as a secret no longer parses. */
export function partsOf(url: string): { origin: string; host: string; path: string } {
  const [, origin = '', host = '', path = ''] = /^((?:\w+:\/\/)?(\[[^\]]*\]|[^/?#:]*)[^/?#]*)([^?#]*)/.exec(url) ?? [];
  return { origin, host, path };
}

/** `GET /api/carts/{id}/order`: a call's name without what differs from one run to the next. */
export function endpointOf({ method, url, operation }: ObservationOf<'call'>): string {
  const segments = partsOf(url)
    .path.replace(/\([^)]*\)/g, '({id})')
    .split('/')
    .map((segment) => (/\d|[@[]/.test(segment) && !WORD_WITH_DIGITS.test(segment) ? '{id}' : segment));
  return [method, segments.join('/'), operation].filter(Boolean).join(' ');
}
