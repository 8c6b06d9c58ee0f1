/** Checks the set-up by using it: each layer takes a harmless step on each system that it fits. */
import { join } from 'node:path';
import { findChromedriver, findChromium } from '../../agents/drivers/page/browser.ts';
import { nodeRefusal } from '../../agents/mobile/node-version.ts';
import { compileSource } from '../../hub/journey/load.ts';
import { prepareRuns } from '../../hub/journey/prepare.ts';
import { hasErrors } from '../../hub/journey/problem.ts';
import { openProject, type Project } from '../../hub/journey/project.ts';
import { sourceOfValue } from '../../hub/journey/source.ts';
import { colorsFor, shortPath } from '../../hub/report/terminal-text.ts';
import { sign } from '../../hub/report/verdict-text.ts';
import { formatDuration } from '../../shared/duration.ts';
import type { LoggedEvent } from '../../shared/events.ts';
import type { JsonObject } from '../../shared/json.ts';
import { plain, plural } from '../../shared/text.ts';
import type { Host } from '../host/host.ts';
import { openLocalHost } from '../host/local-host.ts';
import { projectOptions } from '../host/suite.ts';
import { EXIT } from '../terminal/exit-codes.ts';
import type { ProjectFlags } from '../terminal/options.ts';
import { interruption } from '../terminal/process.ts';
import { printProblems } from '../terminal/reporters.ts';

interface Checkup {
  outcome: 'passed' | 'failed' | 'unknown';
  detail: string;
  fix?: string;
  /** The system lacks a secret or a variable, so no other layer would get further. */
  unset?: boolean;
}

export async function doctor(flags: ProjectFlags): Promise<number> {
  const signal = interruption();
  const options = projectOptions(flags);
  const project = await openProject(options);
  await printProblems(project.problems, process.stdout);
  if (hasErrors(project.problems)) return EXIT.invalid;
  const { file, systems } = project.config;
  const refusal = nodeRefusal()?.error;
  print('Node.js', {
    outcome: refusal ? 'unknown' : 'passed',
    detail: refusal?.message ?? process.version,
    fix: refusal?.hint,
  });
  print(
    'Browser',
    found(findChromium(), 'Run `npx playwright install --with-deps chromium`, or set THROUGHLINE_BROWSER.'),
  );
  print(
    'Driver',
    found(
      findChromedriver(),
      "Install your Chrome's chromedriver (Debian: chromium-driver), or let Appium download it.",
    ),
  );
  print('Config', found(file && shortPath(file), 'Write one with `throughline init URL`.'));

  const host = await openLocalHost({ data: '', store: 'sqlite::memory:', project: options, config: project.config });
  let healthy = true;
  try {
    await host.prepare([project], {
      signal,
      onBusyPort: ({ message, hint }) => print('Ports', { outcome: 'unknown', detail: message, fix: hint }),
    });
    for (const [name, declared] of systems) {
      const { settings } = declared;
      // A watched system is part of every run, and what is wrong with it would fail the others' steps too.
      const alone = { ...project, config: { ...project.config, systems: new Map([[name, declared]]) } };
      const layers = project.catalog.layers.filter(({ system }) => system?.fits(settings));
      for (const layer of signal.aborted ? [] : layers) {
        const probeStep = layer.system?.probe?.(settings);
        const checkup =
          probeStep && (await tryStep({ id: 'probe', system: name, effect: 'read', ...probeStep }, alone, host));
        if (checkup) print(`${name} (${layer.name})`, checkup);
        const watched = checkup?.outcome === 'passed' && layer.system?.watch?.(settings);
        const footprint = watched && !watched.messages ? footprintCheckup(name, checkup.log ?? []) : undefined;
        if (footprint) print(`${name} (footprint)`, footprint);
        healthy &&= checkup?.outcome !== 'failed' && footprint?.outcome !== 'failed';
        if (checkup?.unset) break;
      }
    }
  } finally {
    await host.close();
  }
  return healthy ? EXIT.passed : EXIT.failed;
}

function found(what: string | undefined, fix: string): Checkup {
  return what === undefined ? { outcome: 'unknown', detail: 'not found', fix } : { outcome: 'passed', detail: what };
}

async function tryStep(step: JsonObject, project: Project, host: Host): Promise<Checkup & { log?: LoggedEvent[] }> {
  const file = join(project.config.dir, 'doctor');
  const { journey, problems } = await compileSource(
    file,
    sourceOfValue(file, { journey: 'Doctor', steps: [step] }),
    project,
  );
  const prepared = journey && prepareRuns(journey, project);
  const [create] = prepared?.runs ?? [];
  const [problem] = [...problems, ...(prepared?.problems ?? [])];
  if (!create)
    return { outcome: 'failed', detail: problem?.message ?? '', fix: problem?.hint, unset: problem?.code === 'unset' };
  const log: LoggedEvent[] = [];
  const [probe] = (await host.run(create(), (events) => log.push(...events))).verdict.steps;
  if (probe?.outcome === 'passed') return { outcome: 'passed', detail: 'works', log };
  return {
    outcome: 'failed',
    detail: probe?.message ?? '',
    fix: probe?.error?.hint ?? 'Check that the system is up, and its settings in the config.',
  };
}

/** The first look reads every table, as any look may have to. The second finds nothing new, which is the least it costs. */
function footprintCheckup(system: string, log: LoggedEvent[]): Checkup {
  const [first, second] = log.flatMap((event) =>
    event.type === 'look-ended' && event.step === `@footprint:${system}` ? event : [],
  );
  if (first?.problem !== undefined)
    return { outcome: 'failed', detail: first.problem, fix: "Check the system's `footprint`." };
  const unseen = log.flatMap(
    (event) => (event.type === 'footprint-taken' && event.footprint.system === system && event.footprint.unseen) || [],
  );
  const [most, least] = [first, second].map((look) => formatDuration(Math.max(1, look?.durationMs ?? 0)));
  const cost = `${plural((first?.tables ?? 0) - unseen.length, 'table')}; ${most} to start a run, and from ${least} for each step`;
  if (unseen.length === 0) return { outcome: 'passed', detail: cost };
  const names = unseen.map(({ table, reason }) => `${table}: ${reason}`).join(' ');
  return { outcome: 'unknown', detail: `${cost}. Left out: ${names}`, fix: 'Name them under `footprint.ignore`.' };
}

function print(subject: string, { outcome, detail, fix }: Checkup): void {
  const colors = colorsFor(process.stdout);
  console.log(
    `${sign(outcome, colors)} ${subject.padEnd(18)} ${plain(detail)}${fix ? `\n    ${colors.cyan('Fix:')} ${plain(fix)}` : ''}`,
  );
}
