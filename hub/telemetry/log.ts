/** The hub's own log: a line of JSON for each thing that happens to a run. It is made from masked events. */
import type { Logger } from 'pino';
import type { LoggedEvent } from '../../shared/events.ts';
import type { Hub } from '../engine/hub.ts';

export function logEvents(hub: Hub, logger: Logger): void {
  hub.on('events', (runId, events) => {
    for (const event of events) {
      const fields = fieldsOf(event);
      const level = event.type === 'lease-revoked' || fields?.outcome === 'unknown' ? 'warn' : 'info';
      if (fields)
        logger[level]({ runId, seq: event.seq, ...('step' in event && { stepId: event.step }), ...fields }, event.type);
    }
  });
}

function fieldsOf(event: LoggedEvent): Record<string, unknown> | undefined {
  switch (event.type) {
    case 'run-started': {
      const { journey, hash, environment, build, startedBy } = event.run;
      return { journey, hash, environment, build, startedBy };
    }
    case 'step-claimed':
      return { agentId: event.agent.id, agent: event.agent.name, agentVersion: event.agent.version };
    case 'step-offered':
      return event.reason === 'retry' || event.reason === 'lease-lost'
        ? { attempt: event.attempt, reason: event.reason }
        : undefined;
    case 'lease-revoked':
      return { reason: event.reason };
    case 'run-stopped':
      return { reason: event.reason, by: event.by };
    case 'approval-requested':
      return {};
    case 'approval-given':
      return { by: event.by, granted: event.granted };
    case 'step-ended':
      return { outcome: event.outcome, error: event.error?.message };
    case 'run-ended':
      return { outcome: event.outcome };
    default:
      return undefined;
  }
}
