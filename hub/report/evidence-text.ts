/** A run's evidence for the terminal: what its steps wrote and its servers said, and then what its verdict cites. */
import { formatDuration } from '../../shared/duration.ts';
import type { LoggedEvent } from '../../shared/events.ts';
import { plain, truncate } from '../../shared/text.ts';
import { othersOf, rowsOf, unseenOf } from '../log/footprints.ts';
import { messagesOf } from '../log/messages.ts';
import { runLogOf, type Seen, type StepLog } from '../log/run-log.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { chainOf, serverErrorsOf, stepNamedBy, writesOf } from './doings.ts';
import { describeEvent, describeSent, LINE_LIMIT } from './event-text.ts';
import { describeMessage } from './message-text.ts';
import { describeOthers, describeRow, describeUnseen } from './row-text.ts';
import type { Colors } from './terminal-text.ts';

const MOST_EVENTS = 50;
const MOST_STEPS = 20;
const SCREEN_LINES = 60;
/** Of each kind for a step, and of an entry's lines, unless the one step was asked for. */
const FEW = 6;

export function evidenceLines({ cause, findings }: Verdict, log: readonly LoggedEvent[], colors: Colors): string[] {
  const weighty = findings.filter(({ severity, waived }) => severity !== 'info' && waived === undefined);
  const cited = new Set(
    [...(cause ? [cause] : []), ...weighty].flatMap(({ evidence }) => evidence).slice(0, MOST_EVENTS),
  );
  const done = runLogOf(log)
    .steps.map((step) => ({ step, lines: doneLines(step, FEW, colors) }))
    .filter(({ lines }) => lines.length > 0);
  const shown = done.filter(({ step }, at) => at < MOST_STEPS || step.id === cause?.step);
  const doings = [
    ...shown.flatMap(({ step, lines }) => [`    ${colors.bold(plain(step.id))}`, ...lines]),
    ...(shown.length < done.length ? [colors.dim(`    … and ${done.length - shown.length} more steps`)] : []),
  ];
  const events = log.filter(({ seq }) => cited.has(seq));
  const stuck = runLogOf(log).steps.find((step) => step.ended?.outcome === 'failed' && snapshotOf(step));
  return sections(
    {
      'What the steps did': doings,
      Evidence: eventLines(events, log, colors),
      ...screenSection(stuck, SCREEN_LINES, colors),
    },
    colors,
  );
}

/** All that one step did and saw. */
export function stepEvidenceLines(step: StepLog, log: readonly LoggedEvent[], colors: Colors): string[] {
  const led = new Set([...writesOf(step), ...messagesOf(step), ...serverErrorsOf(step)].map(({ seq }) => seq));
  const isAsset = (seen: Seen): boolean => seen.kind === 'call' && seen.by === 'asset' && (seen.status ?? 400) < 400;
  // Of polls that found the same, the last will do.
  const told = step.attempts.map((attempt) => describeEvent(attempt).join());
  const attempts = step.attempts.filter((_, at) => told[at] !== told[at + 1]);
  const seqs = new Set([...step.observations.filter((seen) => !isAsset(seen)), ...attempts].map(({ seq }) => seq));
  const rest = log.filter(({ seq }) => (seqs.has(seq) && !led.has(seq)) || seq === step.ended?.seq);
  return sections(
    {
      [`What ${plain(step.id)} did`]: doneLines(step, Infinity, colors),
      Evidence: eventLines(rest, log, colors),
      ...screenSection(step, Infinity, colors),
    },
    colors,
  );
}

function snapshotOf(step: StepLog): string | undefined {
  return step.observations.findLast((seen) => seen.kind === 'screen')?.snapshot;
}

function screenSection(step: StepLog | undefined, most: number, colors: Colors): Record<string, string[]> {
  const lines = (step && snapshotOf(step))?.split('\n');
  if (!step || !lines) return {};
  const id = plain(step.id);
  const more = lines.length > most ? [colors.dim(`… and ${lines.length - most} more lines: --step ${id}`)] : [];
  return { [`The screen after ${id}`]: [...lines.slice(0, most).map(plain), ...more].map((line) => `    ${line}`) };
}

function sections(parts: Record<string, string[]>, colors: Colors): string[] {
  return Object.entries(parts)
    .filter(([, lines]) => lines.length > 0)
    .flatMap(([title, lines], at) => [...(at > 0 ? [''] : []), `  ${colors.bold(title)}`, ...lines]);
}

export function doneLines(step: StepLog, most: number, colors: Colors): string[] {
  const cut = (text: string): string => (most === Infinity ? plain(text) : truncate(plain(text), LINE_LIMIT));
  const some = <Item>(items: Item[], what: string, linesOf: (item: Item) => string[]): string[] => [
    ...items.slice(0, most).flatMap(linesOf),
    ...(items.length > most ? [colors.dim(`… and ${items.length - most} more ${what}: --step ${plain(step.id)}`)] : []),
  ];
  const writes = some(writesOf(step), 'writes', (call) => {
    const hops = chainOf(step, call).filter(({ seq }) => seq > call.seq);
    const answers = [call.failure ?? call.status, ...hops.map((hop) => `${hop.url} → ${hop.failure ?? hop.status}`)];
    const sent = describeSent(call);
    const name = [call.method, call.url, call.operation].filter(Boolean).join(' ');
    return [cut(`${name} → ${answers.join(' → ')}`), ...(sent ? [`  ${colors.dim(cut(sent))}`] : [])];
  });
  const rows = some(rowsOf(step), 'rows', (row) => [cut(describeRow(row))]);
  const messages = some(messagesOf(step), 'messages', (seen) => {
    const [head, ...said] = describeMessage(seen);
    return [
      cut(head),
      ...said
        .filter(Boolean)
        .slice(0, most)
        .map((line) => `  ${colors.dim(cut(line))}`),
    ];
  });
  const notes = [...othersOf(step).map(describeOthers), ...unseenOf(step).map(describeUnseen)];
  const errors = some(serverErrorsOf(step), 'errors', ({ source, text }) => {
    const [first, ...more] = text.split('\n').filter((line) => line.trim() !== '');
    const rest = more.slice(0, most - 1).map((line) => `  ${colors.dim(cut(line.trim()))}`);
    return [colors.red(cut(`${source} logged: ${first}`)), ...rest];
  });
  const lines = [
    ...writes,
    ...rows,
    ...messages,
    ...errors,
    ...some(notes, 'notes', (note) => [colors.dim(cut(note))]),
  ];
  return lines.map((line) => `      ${line}`);
}

function eventLines(events: LoggedEvent[], log: readonly LoggedEvent[], colors: Colors): string[] {
  return events.flatMap((event) => {
    const [first, ...more] = describeEvent(event).flatMap((line) => (line ? truncate(plain(line), LINE_LIMIT) : []));
    const when = colors.dim(`#${event.seq} +${formatDuration(event.at - (log[0]?.at ?? 0))}`.padEnd(14));
    const step = stepNamedBy(event);
    const head = `    ${when}  ${step ? `${colors.bold(plain(step))}  ` : ''}${first}`;
    return [head, ...more.slice(0, FEW * 2).map((line) => `${' '.repeat(22)}${colors.dim(line)}`)];
  });
}
