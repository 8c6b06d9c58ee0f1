import { credentialsIn } from '../../shared/credentials.ts';
import type { Json } from '../../shared/json.ts';
import { Masker } from '../../shared/masking.ts';
import type { RunRequest } from '../journey/plan.ts';

const maskers = new WeakMap<RunRequest, Masker>();

/**
 * A confined step's result, without the config's secrets. Were a system's echo of one kept, a check could read it a
 * piece at a time, and a later step could send it elsewhere.
 */
export function concealed(request: RunRequest, result: Json): Json {
  const masker = maskers.get(request) ?? configMasker(request);
  maskers.set(request, masker);
  return masker.json(result);
}

/** Hides what the config holds, and nothing else. */
export function configMasker({ secrets, systems, env }: Pick<RunRequest, 'secrets' | 'systems' | 'env'>): Masker {
  const masker = new Masker({ cards: false });
  for (const [name, value] of Object.entries(secrets)) masker.add(value, { kind: 'secret', name });
  for (const { value, ...mark } of credentialsIn([...systems.map(({ settings }) => settings), env]))
    masker.add(value, mark);
  return masker;
}
