import { join } from 'node:path';
import type { FinishedRun } from '../../hub/engine/finished-run.ts';
import { Setups } from '../../hub/engine/setups.ts';
import { layerStepsOf, type RunRequest } from '../../hub/journey/plan.ts';
import type { PlannedRun } from '../../hub/journey/prepare.ts';
import { resilienceText, trialLine } from '../../hub/report/resilience-text.ts';
import { colorsFor, shortPath } from '../../hub/report/terminal-text.ts';
import { formatVerdict } from '../../hub/report/verdict-text.ts';
import { type CampaignSettings, refuseUnfit, runCampaign } from '../../hub/resilience/campaign.ts';
import { fullNameOf, type PlannedTrial } from '../../hub/resilience/hand-offs.ts';
import type { Resilience } from '../../hub/resilience/report.ts';
import { trialRequest } from '../../hub/resilience/trial-request.ts';
import { overallOutcome } from '../../hub/verdict/verdict.ts';
import { formatDuration } from '../../shared/duration.ts';
import { type JsonObject, stringifyJson, textOf } from '../../shared/json.ts';
import { marksIn } from '../../shared/masking/marks.ts';
import { safeMessage } from '../../shared/masking/own-errors.ts';
import { Refusal } from '../../shared/refusal.ts';
import { plural, shellWord } from '../../shared/text.ts';
import { loadSuite, projectOptions, type Suite } from '../host/suite.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import { interruption, reserveStdout } from '../terminal/process.ts';
import { outFolder } from '../terminal/reporters.ts';
import { type RunFlags, Runner } from '../terminal/runner.ts';

type Flags = RunFlags & CampaignSettings;

export async function resilience(path: string, flags: Flags): Promise<number> {
  const signal = interruption('Stopping: `finally` steps still run. Press Ctrl-C again to quit at once.');
  const json = flags.reporter?.includes('json') ? reserveStdout() : undefined;
  const project = projectOptions(flags);
  const suite = await loadSuite([path], project);
  checkChoice(suite, flags);
  const runner = new Runner(flags, project, signal);
  let setups: Setups | undefined;
  try {
    const ready = await runner.prepare(suite);
    if (!ready) return EXIT.invalid;
    const [create] = ready.runs as [PlannedRun];
    announce(create(), flags);
    const before = (setups = new Setups({ run: ready.host.run, signal }));
    const failed = await before.begin(create.setups);
    if (failed) return tellOfSetup(failed);
    const { report, kept } = await runCampaign({
      settings: flags,
      signal,
      run: (planned) => ready.host.run(before.after(create.setups, trialRequest(create, planned)), () => {}, signal),
      commandFor: (planned, inputs) => commandFor(planned, inputs, path, flags),
      onPlanned: ({ handOffs, writes, trials, races }) =>
        console.error(
          `${plural(handOffs, 'hand-off')}, of which ${writes} write. ` +
            `Starting ${plural(trials, 'trial')}: about ${plural(trials * writes, 'real write')}.` +
            (races > 0
              ? ` For ${plural(races, 'race')}, it also makes the calls one after the other, two or three times.`
              : ''),
        ),
      onTrial: (trial, number, of) =>
        console.error(`${`${number}/${of}`.padStart(7)}  ${trialLine(trial, colorsFor(process.stderr))}`),
    });
    if (json) json.write(`${stringifyJson({ format: 1, ...report }, '  ')}\n`);
    if (!json || flags.reporter?.includes('list'))
      process.stdout.write(resilienceText(report, colorsFor(process.stdout)));
    if (flags.reporter?.includes('html')) await writeHtml(report, kept, flags);
    return EXIT[report.outcome];
  } finally {
    await setups?.end(tellOfSetup).catch((error: unknown) => console.error(safeMessage(error)));
    await runner.close();
  }
}

function tellOfSetup({ verdict }: FinishedRun): number {
  if (verdict.outcome !== 'passed') console.error(formatVerdict(verdict, colorsFor(process.stderr)));
  return EXIT[overallOutcome([verdict])];
}

async function writeHtml(report: Resilience, kept: FinishedRun[], flags: Flags): Promise<void> {
  const file = join(outFolder(flags), 'report.html');
  await (await import('../../hub/report/html.ts')).writeReport(file, kept, { resilience: report });
  process.stdout.write(`Report: ${shortPath(file)}\n`);
}

function checkChoice({ entries }: Suite, { case: chosen }: Flags): void {
  const [entry, another] = entries.filter(({ helper }) => !helper);
  if (another) throw new Refusal('several-journeys', '`resilience` takes one journey.', 'Name its file.');
  if (!entry) return;
  refuseUnfit(entry.journey.plan);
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

/** An input that holds a secret is repeated as the log has it: masked. */
function commandFor({ handOff, fault }: PlannedTrial, logged: JsonObject, path: string, flags: Flags): string {
  const inputs = (flags.input ?? []).map((pair) => {
    const [name = ''] = pair.split('=');
    const value = textOf(logged[name] ?? '');
    return ['input', marksIn(value).length > 0 ? `${name}=${value}` : pair] as const;
  });
  const given = {
    config: flags.config,
    env: flags.env,
    case: flags.case,
    step: handOff.step,
    call: fullNameOf(handOff),
    fault: fault.kind,
    field: flags.field,
  };
  const words = [...Object.entries(given), ...inputs].flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)],
  );
  return ['throughline', 'resilience', path, ...words].map(shellWord).join(' ');
}
