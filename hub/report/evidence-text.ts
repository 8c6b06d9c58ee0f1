/** The events that a verdict cites, each in a line or a few. */
import { formatDuration } from '../../shared/duration.ts';
import type { LoggedEvent } from '../../shared/events.ts';
import type { Observation } from '../../shared/observation.ts';
import { show, truncate } from '../../shared/text.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { type Colors, plain } from './terminal-text.ts';

const MOST_EVENTS = 50;
const LINE_LIMIT = 300;

export function evidenceLines({ cause, findings }: Verdict, log: readonly LoggedEvent[], colors: Colors): string[] {
  const weighty = findings.filter(({ severity, waived }) => severity !== 'info' && waived === undefined);
  const cited = new Set(
    [...(cause ? [cause] : []), ...weighty].flatMap(({ evidence }) => evidence).slice(0, MOST_EVENTS),
  );
  const lines = log
    .filter(({ seq }) => cited.has(seq))
    .flatMap((event) => {
      const [first, ...more] = describeEvent(event).flatMap((line) => (line ? truncate(plain(line), LINE_LIMIT) : []));
      const when = colors.dim(`#${event.seq} +${formatDuration(event.at - (log[0]?.at ?? 0))}`.padEnd(14));
      const step = 'step' in event ? `${colors.bold(plain(event.step))}  ` : '';
      return [`    ${when}  ${step}${first}`, ...more.map((line) => `${' '.repeat(22)}${colors.dim(line)}`)];
    });
  return lines.length > 0 ? [`  ${colors.bold('Evidence')}`, ...lines] : [];
}

/** Empty entries stand for details that the event does not have. */
type Lines = (string | undefined)[];

function describeEvent(event: LoggedEvent): Lines {
  switch (event.type) {
    case 'observed':
      return describeObservation(event.observation);
    case 'attempt-ended': {
      const complaints = [event.error, ...event.checks].map((one) => one?.message).filter(Boolean);
      const result = event.result === undefined ? undefined : `result: ${show(event.result, LINE_LIMIT)}`;
      return [event.passed ? 'passed' : `failed: ${complaints.join('; ')}`, result];
    }
    case 'step-ended':
      return [event.outcome, event.error?.message];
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

function describeObservation(seen: Observation): Lines {
  switch (seen.kind) {
    case 'call':
      return [
        `${seen.method} ${seen.url} → ${seen.failure ?? seen.status} after ${formatDuration(seen.durationMs)}`,
        seen.requestBody && `sent: ${seen.requestBody}`,
        seen.responseBody && `got: ${seen.responseBody}`,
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
      return [`${seen.action} ${seen.target ?? ''}: ${seen.outcome}`];
    case 'artifact':
      return [`kept ${seen.name}`];
    default:
      return [`${seen.kind}: ${seen.text}`];
  }
}
