import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const JOURNEY_FILE = /\.journey\.(ya?ml|json|ts)$/i;

/** The journey files in a folder and below it. A path that is no folder is taken as a journey, whatever its name. */
export function findJourneys(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      if (entry.isDirectory()) return findJourneys(join(path, entry.name));
      return JOURNEY_FILE.test(entry.name) ? join(path, entry.name) : [];
    });
}
