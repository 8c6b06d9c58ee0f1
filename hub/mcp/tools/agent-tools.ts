import { agentToolInputs } from '../../../shared/protocol.ts';
import { defineTool, type Tool } from '../tool.ts';

const audience = 'agent';

export const agentTools: Tool[] = [
  defineTool({
    name: 'register_agent',
    audience,
    description: 'Join as an agent that takes the steps of some layers, or observes runs.',
    input: agentToolInputs.register_agent,
    call: async (agent, { hub }) => ({ agentId: await hub.roster.register(agent) }),
  }),
  defineTool({
    name: 'claim_step',
    audience,
    description:
      'Wait for a step. Without a `lease` in the answer there is no work; `release` names runs that have ended.',
    input: agentToolInputs.claim_step,
    call: (input, { hub, signal }) => hub.desk.claim(input, signal),
  }),
  defineTool({
    name: 'heartbeat',
    audience,
    description: 'Confirm and extend a lease. Call it before a write, and stop if it answers `cancelled`.',
    input: agentToolInputs.heartbeat,
    call: (input, { hub }) => hub.desk.heartbeat(input),
  }),
  defineTool({
    name: 'get_context',
    audience,
    description: "The run's shared intent, state, observations and verdicts.",
    input: agentToolInputs.get_context,
    annotations: { readOnlyHint: true },
    call: (input, { hub }) => hub.desk.context(input),
  }),
  defineTool({
    name: 'publish',
    audience,
    description: 'Share observations, findings or state while a step runs.',
    input: agentToolInputs.publish,
    call: (input, { hub }) => hub.desk.publish(input),
  }),
  defineTool({
    name: 'complete_step',
    audience,
    description: 'End a step with its `result` or its `error`. The hub judges it.',
    input: agentToolInputs.complete_step,
    annotations: { idempotentHint: true },
    call: (input, { hub }) => hub.desk.complete(input),
  }),
];
