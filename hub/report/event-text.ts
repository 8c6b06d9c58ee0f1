/** Events in words, for the terminal and the pages alike. */
import { formatDuration } from '../../shared/duration.ts';
import type { LoggedEvent } from '../../shared/events.ts';
import type { Call, Observation } from '../../shared/observation.ts';
import { plural, show } from '../../shared/text.ts';
import { gistOfPage } from './bodies.ts';
import { describeMessage } from './message-text.ts';
import { describeCells, describeFootprint } from './row-text.ts';

export const LINE_LIMIT = 300;

export const SKIP_WORDS = {
  condition: 'its `if` is false',
  failure: 'an earlier step failed',
  reference: 'a value it needs never came',
  stopped: 'the run was stopped',
  outrun: 'the rival won the race',
};

/** Empty entries stand for details that the event does not have. */
type Lines = (string | undefined)[];

export function describeEvent(event: LoggedEvent): Lines {
  switch (event.type) {
    case 'observed':
      return describeObservation(event.observation);
    case 'call-sent':
      return [`sent ${event.call.method} ${event.call.url}`];
    case 'attempt-ended': {
      const complaints = [event.error, ...event.checks].map((one) => one?.message).filter(Boolean);
      const result = event.result === undefined ? undefined : `result: ${show(event.result, LINE_LIMIT)}`;
      return [event.passed ? 'passed' : `failed: ${complaints.join('; ')}`, result];
    }
    case 'step-ended':
      return [event.outcome, event.error?.message, ...(event.checks ?? []).map(({ message }) => message)];
    case 'footprint-taken':
      return describeFootprint(event.footprint);
    case 'footprint-awaited':
      return ['waits for a look at the watched systems'];
    case 'look-ended':
      if (event.listened) return [`the hub asked for the messages of ${event.listened.system}`, event.problem];
      return [`the hub looked at the database ${event.step.replace(/^@footprint:/, '')}`, event.problem];
    case 'fact-judged': {
      const { name, outcome, values } = event.fact;
      return [`${name}: ${outcome}`, ...values.map(({ source, value }) => `${source} is ${show(value)}`)];
    }
    case 'span-received': {
      const { service, name, durationMs, statement, error } = event.span;
      return [`span ${name} in ${service}, ${formatDuration(durationMs)}`, statement, error];
    }
    case 'finding-published':
      return [event.finding.message];
    default:
      return [event.type.replace('-', ' ')];
  }
}

export function describeSent({ requestFields, requestBody }: Call): string | undefined {
  if (!requestFields) return requestBody && `sent: ${requestBody}`;
  // A form sends every field that it has, and the empty ones would push the others off the line.
  const fields = Object.entries(requestFields).sort(([, a], [, b]) => Number(a === '') - Number(b === ''));
  return `sent: ${describeCells(Object.fromEntries(fields))}`;
}

function describeObservation(seen: Observation): Lines {
  switch (seen.kind) {
    case 'call':
      return [
        `${seen.method} ${seen.url} → ${seen.failure ?? seen.status} after ${formatDuration(seen.durationMs)}`,
        seen.injected && `injected: ${seen.injected.kind}`,
        seen.stubbed ? 'stubbed: the journey answered it' : undefined,
        seen.chain?.hop ? `after ${plural(seen.chain.hop, 'redirect')}` : undefined,
        describeSent(seen),
        seen.responseBody && `got: ${gistOfPage(seen) ?? seen.responseBody}`,
      ];
    case 'screen':
      return [
        `${seen.device} at ${seen.url ?? 'its screen'}`,
        ...seen.alerts.map((alert) => `alert: ${alert}`),
        seen.text && `text: ${seen.text}`,
      ];
    case 'page-error':
      return [`the page threw ${seen.message}`, seen.stack];
    case 'action':
      return [
        `${seen.action} ${seen.target ?? ''}: ${seen.outcome}`,
        seen.value === undefined ? undefined : `with ${show(seen.value)}`,
      ];
    case 'appeared':
      return [`appeared: ${seen.lines.join(' · ')}`];
    case 'server-log': {
      const [first, ...more] = seen.text.split('\n').filter((line) => line.trim() !== '');
      return [`${seen.source} logged (${seen.level}): ${first}`, ...more];
    }
    case 'message':
      return describeMessage(seen);
    case 'artifact':
      return [`kept ${seen.name}`];
    default:
      return [`${seen.kind}: ${seen.text}`];
  }
}
