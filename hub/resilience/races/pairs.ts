/** The hand-offs that may come in either order, as far as a control shows it. */
import { signsIn } from '../../log/credentials.ts';
import type { SeenCall } from '../../log/calls.ts';
import type { HandOff, HandOffCall, PlannedTrial } from '../hand-offs.ts';

interface Sent {
  handOff: HandOff;
  call: SeenCall;
}

const endOf = ({ call }: Sent): number => call.startedAt + call.durationMs;
const isOwn = ({ handOff }: Sent): boolean => handOff.proxy === undefined;

/**
 * Two trials for each pair: swapped, and together. Whether one call only follows from the other is found by trying.
 * `writers` are the hand-offs that may have changed something.
 */
export function reorderings(writers: HandOffCall[]): PlannedTrial[] {
  const sent = writers
    .flatMap(({ handOff, calls }) => calls.map((call) => ({ handOff, call })))
    // A native app's calls are held by no page, and the proxy takes them for the step's.
    .filter((one) => !signsIn(one.call) && !(isOwn(one) && one.call.proxy !== undefined))
    .sort((a, b) => a.call.startedAt - b.call.startedAt);
  const own = sent.filter(isOwn);
  const isAwaited = (one: Sent): boolean =>
    own.some((other) => other.call.startedAt <= one.call.startedAt && endOf(one) <= endOf(other));
  const free = sent.filter((one) => !isOwn(one) && !isAwaited(one));

  const pairs: [Sent | undefined, Sent | undefined][] = [
    ...free.flatMap((one, index): typeof pairs => {
      const earlier = own.filter((other) => sent.indexOf(other) < sent.indexOf(one));
      // Something must have set it off.
      const before = earlier.length > 1 ? earlier.at(-1) : undefined;
      return [
        [before, one],
        [own[earlier.length], one],
        [one, free[index + 1]],
      ];
    }),
    // A page that did not wait for one answer before it sent the next.
    ...own.flatMap((one, index): typeof pairs => {
      const next = own[index + 1];
      const overlap = next?.handOff.step === one.handOff.step && next.call.startedAt < endOf(one);
      return overlap && one.call.by === 'page' ? [[one, next]] : [];
    }),
  ];
  const trials = pairs.flatMap(([one, other]): PlannedTrial[] => {
    if (!one || !other) return [];
    const swapped = sent.indexOf(one) < sent.indexOf(other) ? 'last' : 'first';
    const [{ call, proxy }, second] = [one.handOff, { call: other.handOff.call, proxy: other.handOff.proxy }];
    return ([swapped, 'together'] as const).map((release) => ({
      handOff: one.handOff,
      with: other.handOff,
      fault: { kind: 'reordered', call, proxy, with: second, release },
    }));
  });
  return [...new Map(trials.map((trial) => [JSON.stringify([trial.handOff, trial.fault]), trial])).values()];
}
