/** A verdict for the terminal: what happened first, then the steps that show it. */
import { formatDuration } from '../../shared/duration.ts';
import type { Fact } from '../../shared/events.ts';
import { WEAK_CHECK } from '../../shared/finding.ts';
import { textOf } from '../../shared/json.ts';
import { listOf, plain, plural, truncate } from '../../shared/text.ts';
import { racedCallText } from '../log/raced.ts';
import type { Cause } from '../verdict/cause.ts';
import type { StepVerdict, Verdict } from '../verdict/verdict.ts';
import { SKIP_WORDS } from './event-text.ts';
import { describeCause, describeLocation, describeRetries, notableFindings, placeOfStep } from './excerpt.ts';
import { type SharedCause, titleOf } from './shared-causes.ts';
import { type Colors, formatPlace } from './terminal-text.ts';

type Outcome = Verdict['outcome'] | StepVerdict['outcome'];

const LOOKS: Record<Outcome, [sign: string, color: 'green' | 'red' | 'yellow' | 'dim' | 'cyan']> = {
  passed: ['✓', 'green'],
  failed: ['✗', 'red'],
  skipped: ['-', 'dim'],
  unknown: ['?', 'yellow'],
  inconclusive: ['?', 'yellow'],
  cancelled: ['■', 'yellow'],
  running: ['…', 'cyan'],
  'awaiting-approval': ['…', 'yellow'],
};

/** In a longer run, the steps that passed are counted, not listed. */
const MOST_STEPS_LISTED = 40;
const MOST_FAILURES_LISTED = 8;

export function sign(outcome: Outcome, colors: Colors): string {
  const [symbol, color] = LOOKS[outcome];
  return colors[color](symbol);
}

export function headline({ outcome, journey, durationMs, flaky, setup, trial }: Verdict, colors: Colors): string {
  const word = colors.bold(flaky ? colors.yellow('FLAKY') : colors[LOOKS[outcome][1]](outcome.toUpperCase()));
  const aside = `(${setup ? 'setup, ' : ''}${trial ? `${trial.role}, ` : ''}${formatDuration(durationMs)})`;
  return `${flaky ? colors.yellow('~') : sign(outcome, colors)} ${word}  ${colors.bold(plain(journey))} ${colors.dim(aside)}`;
}

/** What its place in a suite adds to a run's outcome. */
export function suiteLines(verdict: Verdict, colors: Colors): string[] {
  const retries = describeRetries(verdict);
  return [...quarantineLines(verdict, colors), ...(retries === undefined ? [] : [`  ${plain(retries)}`])];
}

function quarantineLines({ quarantine }: Verdict, colors: Colors): string[] {
  return quarantine === undefined ? [] : [`  ${colors.yellow('Quarantined:')} ${truncate(plain(quarantine), 300)}`];
}

function trialLines({ trial }: Verdict): string[] {
  return trial
    ? [`  ${plain(trial.message)}`, ...(trial.calls ?? []).map((one) => `    ${plain(racedCallText(one))}`)]
    : [];
}

/** `saved` gives the path at which an artifact was written, by its id. */
export function formatVerdict(
  verdict: Verdict,
  colors: Colors,
  saved: ReadonlyMap<string, string> = new Map(),
  evidence: string[] = [],
): string {
  const blocks = [
    [
      headline(verdict, colors),
      ...trialLines(verdict),
      `  ${plain(verdict.summary)}`,
      ...(verdict.cause ? causeLines(verdict.cause, verdict, colors) : []),
      ...suiteLines(verdict, colors),
    ],
    stepLines(verdict.steps, colors, saved),
    verdict.facts.flatMap((fact) => (isMoot(fact, verdict) ? [] : factLines(fact, colors))),
    findingLines(verdict, colors),
    evidence,
    [
      colors.dim(
        `  Run ${verdict.id}${verdict.cause && evidence.length === 0 ? `. For its evidence: throughline show ${verdict.id}` : ''}`,
      ),
    ],
  ];
  return `${blocks
    .filter(({ length }) => length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

/** A run whose cause has been told with an earlier one, named `first`. */
export function formatEcho(verdict: Verdict, colors: Colors, first: string): string {
  const place = placeOfStep(verdict, verdict.cause?.step);
  const cause = `${verdict.cause?.kind}${describeLocation(verdict) ? `, ${describeLocation(verdict)}` : ''}`;
  const lines = [
    headline(verdict, colors),
    `  The same cause as ${plain(first)} (${plain(cause)}).${place ? colors.dim(`  ${formatPlace(place)}`) : ''}`,
    ...quarantineLines(verdict, colors),
    colors.dim(`  Run ${verdict.id}. For its evidence: throughline show ${verdict.id}`),
  ];
  return `${lines.join('\n')}\n`;
}

export function formatSharedCause(alike: SharedCause, colors: Colors): string {
  const names = listOf([...new Set(alike.map(({ journey }) => plain(journey)))], 'and', MOST_FAILURES_LISTED);
  return `${colors.bold(titleOf(alike))} ${plain(alike[0].cause?.message ?? '')}\n  ${colors.dim(names)}\n`;
}

function causeLines({ step, message, chain = [] }: Cause, verdict: Verdict, colors: Colors): string[] {
  const where = describeLocation(verdict);
  const place = placeOfStep(verdict, step);
  return [
    `  ${colors.bold('Cause:')} ${plain(describeCause(verdict) ?? '')}${place ? colors.dim(`  ${formatPlace(place)}`) : ''}`,
    ...(where ? [`  ${colors.bold('Where:')} ${plain(where)}`] : []),
    ...chain.map(
      (link) =>
        `    ${sign(link.right ? 'passed' : 'failed', colors)} ${colors.dim(plain(`${link.step}, ${link.stage}:`))} ${truncate(plain(link.text), 160)}`,
    ),
    ...(verdict.summary.includes(message.replace(/\.$/, '')) ? [] : [`  ${plain(message)}`]),
    ...(verdict.history ? [`  ${colors.bold('History:')} ${plain(verdict.history.notes.join(' '))}`] : []),
  ];
}

function stepLines(steps: StepVerdict[], colors: Colors, saved: ReadonlyMap<string, string>): string[] {
  // What a failure kept from running, or from meaning anything, says nothing more about it.
  const isEcho = ({ skipped, afterSkip, outcome, finally: cleans }: StepVerdict): boolean =>
    (skipped !== undefined && skipped !== 'condition' && !cleans) || (afterSkip === true && outcome === 'failed');
  const echoes = steps.filter(isEcho).map(({ id }) => id);
  const acted = steps.filter(
    (step) => !isEcho(step) && (!step.group || step.message !== undefined || step.skipped !== undefined),
  );
  const listed =
    acted.length <= MOST_STEPS_LISTED
      ? acted
      : acted.filter(({ outcome }) => outcome !== 'passed').slice(0, MOST_STEPS_LISTED);
  const widest = (cell: (step: StepVerdict) => string): number =>
    Math.max(0, ...listed.map((step) => cell(step).length));
  const layer = (step: StepVerdict): string => step.label ?? step.layer;
  const [idWidth, layerWidth] = [widest(({ id }) => id), widest(layer)];
  const lines = listed.flatMap((step) => [
    `  ${sign(step.outcome, colors)} ${step.id.padEnd(idWidth)}  ${colors.dim(plain(layer(step)).padEnd(layerWidth))}  ${truncate(plain(step.title), 70)}  ${colors.dim(stepNotes(step))}`,
    ...detailLines(step, colors, saved).map((line) => `      ${line}`),
  ]);
  if (listed.length < acted.length)
    lines.push(colors.dim(`  … and ${plural(acted.length - listed.length, 'other step')}`));
  if (echoes.length > 0)
    lines.push(colors.dim(`  - skipped, or of no meaning after that: ${listOf(echoes, 'and', 8)}`));
  return lines;
}

function stepNotes(step: StepVerdict): string {
  return [
    step.skipped ? `skipped: ${SKIP_WORDS[step.skipped]}` : formatDuration(step.durationMs),
    step.attempts > 1 && plural(step.attempts, 'attempt'),
    step.actor !== 'user' && `as ${step.actor}`,
    step.finally && 'finally',
  ]
    .filter(Boolean)
    .join(', ');
}

function detailLines(step: StepVerdict, colors: Colors, saved: ReadonlyMap<string, string>): string[] {
  const complaints =
    step.failures?.map(({ message }) => message ?? '') ?? (step.message === undefined ? [] : [step.message]);
  const shown = step.outcome === 'passed' || step.skipped ? [] : complaints.slice(0, MOST_FAILURES_LISTED);
  return [
    ...shown.map((message) => colors.red(truncate(plain(message), 600))),
    ...(shown.length > 0 && complaints.length > shown.length ? [`… and ${complaints.length - shown.length} more`] : []),
    ...(step.error?.hint ? [`${colors.cyan('Fix:')} ${plain(step.error.hint)}`] : []),
    ...(step.curl ? [colors.dim(truncate(plain(step.curl), 2000))] : []),
    ...(step.artifacts ?? []).flatMap(({ id }) => (saved.has(id) ? colors.dim(saved.get(id) ?? '') : [])),
  ];
}

/** It could not be compared for a step that did not pass, which has been told. */
function isMoot({ outcome, values }: Fact, { steps }: Verdict): boolean {
  const unpassed = new Set(
    steps.flatMap((step) => (step.outcome === 'passed' || step.skipped === 'condition' ? [] : step.id)),
  );
  return (
    outcome === 'unchecked' &&
    values.every(({ problem, uses }) => !problem || uses.some(({ step }) => unpassed.has(step))) &&
    unpassed.size > 0
  );
}

function factLines({ name, outcome, values }: Fact, colors: Colors): string[] {
  const shown = (value: Fact['values'][number]): string =>
    value.value === undefined ? '' : truncate(plain(textOf(value.value)), 60);
  const mark = sign(outcome === 'agreed' ? 'passed' : outcome === 'differs' ? 'failed' : 'unknown', colors);
  if (outcome === 'agreed')
    return [
      `  ${mark} ${plain(name)} agrees: ${values.map((value) => `${shown(value)} ${colors.dim(`(${value.uses[0]?.step ?? 'given'})`)}`).join(' = ')}`,
    ];
  const width = Math.max(...values.map(({ source }) => source.length));
  return [
    `  ${mark} ${plain(name)} ${outcome === 'differs' ? 'differs' : 'could not be compared'}`,
    ...values.map(
      (value) =>
        `      ${colors.dim(plain(value.source).padEnd(width))}  ${[shown(value), plain(value.problem ?? '')].filter(Boolean).join('  ')}`,
    ),
  ];
}

export function findingLines(verdict: Verdict, colors: Colors): string[] {
  return notableFindings(verdict).flatMap(({ severity, kind, rule, risk, message, fix, step, place }) => {
    // A weak check is mended in the journey, so it says where.
    const at = place ?? placeOfStep(verdict, step);
    const where = kind === WEAK_CHECK ? [step && `step ${plain(step)}`, at && formatPlace(at)].filter(Boolean) : [];
    return [
      `  ${severity === 'error' ? colors.red('✗') : colors.yellow('!')} ${colors.dim(plain(`${rule ?? kind}${risk ? ` (${risk})` : ''}`))}  ${truncate(plain(message), 600)}`,
      ...(where.length > 0 ? [`      ${colors.dim(where.join('  '))}`] : []),
      ...(fix ? [`      ${colors.cyan('Fix:')} ${plain(fix)}`] : []),
    ];
  });
}
