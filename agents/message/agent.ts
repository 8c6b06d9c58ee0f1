import { type JsonObject, textOf } from '../../shared/json.ts';
import type { System } from '../../shared/system.ts';
import { type Agent, defineAgent, type Step } from '../kit/agent.ts';
import { StepFailure } from '../kit/failure.ts';
import { systemOf } from '../kit/system.ts';
import { Inboxes } from './inbox/inboxes.ts';
import { Listening } from './listening.ts';
import { type MessageInput, messageInput } from './manifest.ts';
import type { Open } from './source.ts';
import { isAmongTopics } from './topics.ts';

export function createMessageAgent(): Agent {
  const inboxes = new Inboxes();
  /** By run, and then by system. */
  const runs = new Map<string, Map<string, Listening>>();
  const open: Open = async (system, ...rest) => (await openerFor(system, inboxes))(system, ...rest);
  const release = async (runId: string): Promise<void> => {
    const systems = [...(runs.get(runId)?.values() ?? [])];
    runs.delete(runId);
    await Promise.all(systems.map((listening) => listening.close()));
  };
  return defineAgent<MessageInput>({
    name: 'message',
    layer: { name: 'message', input: messageInput },
    look(step) {
      const system = systemOf(step);
      const systems = runs.get(step.runId) ?? new Map<string, Listening>();
      const listening = systems.get(system.name) ?? new Listening(system, open);
      runs.set(step.runId, systems.set(system.name, listening));
      return listening.look(step);
    },
    perform: (step) => perform(step, runs.get(step.runId)?.get(systemOf(step).name)),
    release,
    async close() {
      await Promise.all([...runs.keys()].map(release));
      await inboxes.close();
    },
  });
}

async function perform(step: Step<MessageInput>, listening: Listening | undefined): Promise<JsonObject> {
  const system = systemOf(step);
  const { send, connect } = step.input;
  if (!listening) throw new StepFailure('lost', `This agent was not listening to \`${system.name}\` as the run began.`);
  if (send) {
    assertOwnTopic(step, send.topic);
    return listening.send(send, step);
  }
  if (connect === undefined) return listening.receive(step);
  await listening.connect(step, connect === true ? system : withPath(system, connect));
  return {};
}

/** Each library loads only for a system that needs it. */
async function openerFor({ settings }: System, inboxes: Inboxes): Promise<Open> {
  if ('inbox' in settings) return inboxes.open;
  if ('mailpit' in settings) return (await import('./sources/mailpit.ts')).openMailpit;
  const address = textOf(settings.queue ?? settings.stream ?? '');
  if (address.startsWith('amqp')) return (await import('./sources/rabbitmq.ts')).openRabbitMq;
  if (address.startsWith('redis')) return (await import('./sources/redis.ts')).openRedis;
  if (address.startsWith('ws')) return (await import('./sources/websocket.ts')).openWebSocket;
  return (await import('./sources/event-stream.ts')).openEventStream;
}

/** The system's credentials go with the connection, so it stays on the system's own host. */
function withPath(system: System, path: string): System {
  const base = new URL(textOf(system.settings.stream ?? ''));
  const url = URL.canParse(path, base.href) ? new URL(path, base) : undefined;
  if (url?.origin === base.origin) return { ...system, settings: { ...system.settings, stream: url.href } };
  throw new StepFailure('journey', `\`connect\` can only lead to ${base.origin}.`, {
    hint: 'Give a path, such as /live?room=7, or declare another system.',
  });
}

/** One address reaches all of a broker, where the config has chosen only some topics. */
function assertOwnTopic(step: Step<MessageInput>, topic: string | undefined): void {
  if (!step.confinement || topic === undefined) return;
  const { name, settings } = systemOf(step);
  if (isAmongTopics(topic, settings)) return;
  throw new StepFailure('journey', `A journey from an MCP client may send only to the \`topics\` of \`${name}\`.`, {
    hint: 'Ask a person to add the topic to the config.',
  });
}
