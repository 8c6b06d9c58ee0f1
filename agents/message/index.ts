import type { BuiltIn } from '../kit/built-in.ts';
import { messageManifest } from './manifest.ts';

export const message: BuiltIn<typeof messageManifest> = {
  manifest: messageManifest,
  agent: async () => (await import('./agent.ts')).createMessageAgent(),
  guide: {
    usage:
      '{ receive: PATTERN } picks among those since the run began, waiting 5s → messages, message, count. ' +
      'A mail has from, to, subject, text, html, links, attachments; others topic, headers, body, text. ' +
      '{ send: { topic, body } } publishes.',
    examples: [
      '{ id: receipt, system: mail, message: { receive: { to: "${run.ref}@example.test" } }, holds: 1s, expect: { count: 1 } }',
      '{ id: paid, system: events, message: { send: { topic: payments/payment.settled, body: { order: "${run.ref}" } } } }',
    ],
  },
  rank: 5.5,
};
