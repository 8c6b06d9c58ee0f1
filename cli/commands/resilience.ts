import { join } from 'node:path';
import { layerStepsOf, type RunRequest } from '../../hub/journey/plan.ts';
import { resilienceText, trialLine } from '../../hub/report/resilience-text.ts';
import type { FinishedRun } from '../../hub/report/reporter.ts';
import { colorsFor, plain, shortPath } from '../../hub/report/terminal-text.ts';
import { classify } from '../../hub/resilience/classify.ts';
import { handOffsIn, type Narrowing, type PlannedTrial, planTrials } from '../../hub/resilience/hand-offs.ts';
import { type Resilience, resilienceOf, type Thresholds, type Trial } from '../../hub/resilience/report.ts';
import { trialRequest } from '../../hub/resilience/trial-request.ts';
import { handOffName } from '../../hub/resilience/words.ts';
import { shellWord } from '../../hub/verdict/curl.ts';
import { storyOf } from '../../hub/verdict/story.ts';
import { formatDuration } from '../../shared/duration.ts';
import { type JsonObject, stringifyJson, textOf } from '../../shared/json.ts';
import { marksIn } from '../../shared/masking.ts';
import { Refusal } from '../../shared/refusal.ts';
import { listOf, plural } from '../../shared/text.ts';
import { EXIT } from '../exit-codes.ts';
import { interruption, reserveStdout } from '../process.ts';
import { outFolder } from '../reporters.ts';
import { type RunFlags, Runner } from '../runner.ts';
import { loadSuite, projectOptions, type Suite } from '../suite.ts';

interface Flags extends RunFlags, Narrowing, Thresholds {
  repeat: number;
  maxTrials: number;
  maxTime: number;
  case?: number;
}

interface Session {
  path: string;
  flags: Flags;
  signal: AbortSignal;
  /** Runs the journey as a trial, or as a control. */
  run: (planned?: PlannedTrial) => Promise<FinishedRun>;
  /** The controls and the trials that need a look, for the HTML report. */
  kept: FinishedRun[];
}

export async function resilience(path: string, flags: Flags): Promise<number> {
  const signal = interruption('Stopping: `finally` steps still run. Press Ctrl-C again to quit at once.');
  const json = flags.reporter?.includes('json') ? reserveStdout() : undefined;
  const project = projectOptions(flags);
  const suite = await loadSuite([path], project);
  refuseUnfit(suite, flags);
  const runner = new Runner(flags, project, signal);
  try {
    const ready = await runner.prepare(suite);
    if (!ready) return EXIT.invalid;
    const create = ready.runs[(flags.case ?? 1) - 1];
    if (!create)
      throw new Refusal(
        'unknown-case',
        `There is no case ${flags.case}.`,
        `Choose one from 1 to ${ready.runs.length}.`,
      );
    announce(create(), flags);
    const run = (planned?: PlannedTrial): Promise<FinishedRun> =>
      ready.host.run(trialRequest(create(), planned), () => {}, signal);
    const session: Session = { path, flags, signal, run, kept: [] };
    const report = await campaign(session);
    if (json) json.write(`${stringifyJson({ format: 1, ...report }, '  ')}\n`);
    if (!json || flags.reporter?.includes('list'))
      process.stdout.write(resilienceText(report, colorsFor(process.stdout)));
    if (flags.reporter?.includes('html')) await writeHtml(report, session);
    return EXIT[report.outcome];
  } finally {
    await runner.close();
  }
}

async function writeHtml(report: Resilience, { flags, kept }: Session): Promise<void> {
  const file = join(outFolder(flags), 'report.html');
  await (await import('../../hub/report/html.ts')).writeReport(file, kept, { resilience: report });
  process.stdout.write(`Report: ${shortPath(file)}\n`);
}

function refuseUnfit({ entries }: Suite, { case: chosen }: Flags): void {
  const [entry, another] = entries.filter(({ helper }) => !helper);
  if (another) throw new Refusal('several-journeys', '`resilience` takes one journey.', 'Name its file.');
  if (!entry) return;
  const { protected: guarded, environment, body } = entry.journey.plan;
  if (guarded) {
    const message = `The environment \`${environment}\` is protected, and trials make real writes, some of them twice.`;
    throw new Refusal('protected', message, 'Choose a test environment with --env.');
  }
  const waiting = layerStepsOf([...body.steps, ...body.finally]).find(({ needsApproval }) => needsApproval);
  if (waiting) {
    const message = `The step ${waiting.id} needs approval, which every trial would wait for.`;
    throw new Refusal('needs-approval', message, 'Pin a `fault` on a step, and use `run`.');
  }
  if (chosen === undefined && (entry.journey.cases?.length ?? 1) > 1)
    console.error('The journey has several cases. The first is used; choose another with --case.');
}

function announce({ plan, header }: RunRequest, { maxTrials, maxTime }: Flags): void {
  const writes = layerStepsOf(plan.body.steps).filter(({ effect }) => effect !== 'read');
  const where = header.environment === undefined ? '' : ` in ${header.environment}`;
  console.error(
    `2 control runs, then at most ${plural(maxTrials, 'trial')} or ${formatDuration(maxTime)}. ` +
      `Each makes real writes${where}, in up to ${plural(writes.length, 'step')}.`,
  );
}

async function campaign(session: Session): Promise<Resilience> {
  const { flags, signal, run, kept } = session;
  const deadline = Date.now() + flags.maxTime;
  const first = await run();
  const second = first.verdict.outcome === 'passed' ? await run() : undefined;
  kept.push(first, ...(second ? [second] : []));
  const base = { journey: first.verdict.journey, controls: kept.map(({ verdict }) => verdict.id) };
  if (second?.verdict.outcome !== 'passed') {
    const unfit = (second ?? first).verdict;
    const summary = `No trial ran, because the control run ${unfit.id} did not pass. ${unfit.summary}`;
    return { ...resilienceOf({ ...base, handOffs: [], trials: [], notRun: 0, cancelled: signal.aborted }), summary };
  }

  const controls = [storyOf(await first.readLog()), storyOf(await second.readLog())] as const;
  const handOffs = handOffsIn(controls).map(({ handOff }) => handOff);
  const once = planTrials(controls, flags);
  if (once.length === 0) {
    const hint =
      handOffs.length > 0
        ? `Its hand-offs are ${listOf(handOffs.map(handOffName))}.`
        : 'It made no HTTP call that can be broken.';
    throw new Refusal(
      'no-trials',
      'There is no trial to make of this journey, with these --step, --call and --fault.',
      plain(hint),
    );
  }
  const all = Array.from({ length: flags.repeat }, () => once).flat();
  const planned = all.slice(0, flags.maxTrials);
  const writes = handOffs.filter((handOff) => handOff.writes).length;
  console.error(
    `${plural(handOffs.length, 'hand-off')}, of which ${writes} write. ` +
      `Starting ${plural(planned.length, 'trial')}: about ${plural(planned.length * writes, 'real write')}.`,
  );

  const trials: Trial[] = [];
  for (const one of planned) {
    if (signal.aborted || Date.now() >= deadline) break;
    const finished = await run(one);
    if (finished.verdict.outcome === 'cancelled') break;
    const trial: Trial = {
      ...one.handOff,
      fault: one.fault.kind,
      field: one.fault.field,
      ...classify(storyOf(await finished.readLog()), controls),
      runId: finished.verdict.id,
      command: commandFor(one, controls[0].header.inputs, session),
    };
    if (trial.outcome !== 'recovered' && trial.outcome !== 'stopped-safely') kept.push(finished);
    const place = `${trials.push(trial)}/${planned.length}`.padStart(7);
    console.error(`${place}  ${trialLine(trial, colorsFor(process.stderr))}`);
  }
  return resilienceOf(
    { ...base, handOffs, trials, notRun: all.length - trials.length, cancelled: signal.aborted },
    flags,
  );
}

/** An input that holds a secret is repeated as the log has it: masked. */
function commandFor(
  { handOff: { step, call }, fault }: PlannedTrial,
  logged: JsonObject,
  { path, flags }: Session,
): string {
  const inputs = (flags.input ?? []).map((pair) => {
    const [name = ''] = pair.split('=');
    const value = textOf(logged[name] ?? '');
    return ['input', marksIn(value).length > 0 ? `${name}=${value}` : pair] as const;
  });
  const given = {
    config: flags.config,
    env: flags.env,
    case: flags.case,
    step,
    call,
    fault: fault.kind,
    field: flags.field,
  };
  const words = [...Object.entries(given), ...inputs].flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)],
  );
  return ['throughline', 'resilience', path, ...words].map(shellWord).join(' ');
}
