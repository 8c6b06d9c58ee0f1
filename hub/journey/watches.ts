/** Which systems a journey watches. */
import type { Catalog } from '../../shared/manifest.ts';
import type { System } from '../../shared/system.ts';
import type { WatchedSystem } from './plan.ts';

export function watchesOf(systems: Iterable<System>, { layers }: Catalog): WatchedSystem[] {
  return [...systems].flatMap(({ name: system, settings }) =>
    layers.flatMap(({ name: layer, system: needs }) => {
      const terms = needs?.fits(settings) && needs.watch?.(settings);
      return terms ? { system, layer, ...terms } : [];
    }),
  );
}

export function watchedDatabases(systems: Iterable<System>, catalog: Catalog): WatchedSystem[] {
  return watchesOf(systems, catalog).filter(({ messages }) => !messages);
}
