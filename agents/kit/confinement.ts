/** What a journey from an MCP client may touch. Other journeys are the user's own, and are not restricted. */
import { resolve } from 'node:path';
import { followLinks, isOpenToClients } from '../../shared/client-files.ts';
import type { ClaimedStep } from '../../shared/protocol.ts';
import { StepFailure } from './failure.ts';

export function isReachable({ confinement }: Pick<ClaimedStep, 'confinement'>, url: URL | string): boolean {
  return !confinement || (URL.canParse(url) && confinement.origins.includes(new URL(url).origin));
}

export function assertReachable(step: Pick<ClaimedStep, 'confinement'>, url: URL | string): void {
  if (isReachable(step, url)) return;
  const origin = URL.canParse(url) ? new URL(url).origin : 'null';
  const place = origin === 'null' ? String(url) : origin;
  throw new StepFailure('journey', `A journey from an MCP client may not reach ${place}.`, {
    hint: "Use a configured system, or add the origin to that system's `origins` in the config.",
  });
}

/** The absolute path of a file that a step names. The file need not exist. */
export function confinedPath({ dir, confinement }: Pick<ClaimedStep, 'dir' | 'confinement'>, path: string): string {
  const absolute = resolve(dir, path);
  if (!confinement) return absolute;
  if (isOpenToClients(confinement, absolute)) return followLinks(absolute);
  throw new StepFailure(
    'journey',
    `A journey from an MCP client may not use ${path}: it is outside its folder, hidden, or a config.`,
    {
      hint: 'Put the file in the journeys folder.',
    },
  );
}
