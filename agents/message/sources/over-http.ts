/** A source that is reached over HTTP takes a system's `auth`, `headers`, `tls` and `proxy`, and the actor's session. */
import type { System } from '../../../shared/system.ts';
import { HttpClient } from '../../drivers/http/client.ts';
import type { Step } from '../../kit/agent.ts';
import { StepFailure } from '../../kit/failure.ts';

/** Its calls are no step's, and the config has chosen where they go. */
export function quietClient(system: System, url: URL, step: Step<unknown>, signal = step.signal): HttpClient {
  const own = { ...step, sites: [], fault: undefined, confinement: undefined, traceId: undefined, signal };
  const quiet = { ...own, effect: 'read' as const, observe() {}, keepSession() {} };
  return new HttpClient(quiet, { ...system, settings: { ...system.settings, url: url.href } });
}

export function turnedAway({ name }: System, status: number | undefined): StepFailure {
  const message = `\`${name}\` turned the connection down with the status ${status}.`;
  if (status !== 401 && status !== 403)
    return new StepFailure('system', message, { hint: "Check the path in the system's address." });
  return new StepFailure('auth', message, {
    hint: 'Give the system `auth` or `headers`; or sign in first, and then add a step `message: { connect: true }`.',
  });
}
