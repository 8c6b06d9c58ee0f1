import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatHealth, healthOf } from '../../hub/monitor/health.ts';
import { type Schedule, scheduleFrom } from '../../hub/monitor/schedule.ts';
import { notify, type Webhook } from '../../hub/monitor/webhook.ts';
import type { Reporter } from '../../hub/report/reporter.ts';
import { plain } from '../../hub/report/terminal-text.ts';
import type { NoteStore } from '../../hub/store/notes.ts';
import { openStore } from '../../hub/store/open.ts';
import { urlField } from '../../shared/fields.ts';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { type Archive, openArchive } from '../archive.ts';
import { storeIn } from '../data-folder.ts';
import { EXIT } from '../exit-codes.ts';
import { interruption } from '../process.ts';
import { type RunFlags, Runner } from '../runner.ts';
import { loadSuite, projectOptions } from '../suite.ts';

interface MonitorFlags extends RunFlags {
  every?: string;
  cron?: string;
  timezone?: string;
  webhook?: string[];
  slack?: string[];
}

/** The lock is renewed well within this, so only a monitor that has died loses it. */
const LOCK_MS = 10_000;
const HEALTH_RUNS = 1000;

export async function monitor(paths: string[], flags: MonitorFlags): Promise<number> {
  const signal = interruption();
  const [schedule, webhooks, project] = [scheduleFrom(flags), webhooksFrom(flags), projectOptions(flags)];
  const runner = new Runner(flags, project, signal);
  // A slip should show now, and not when the first round is due.
  if (!(await runner.accepts(await loadSuite(paths, project)))) return EXIT.invalid;

  const store = await openStore(storeIn(flags.data));
  const archive = await openArchive(flags);
  const name = JSON.stringify([paths.map((path) => resolve(path)), project.config, flags.env, flags.tag, flags.input]);
  const unlock = await lock(store.notes, `monitor lock ${name}`, signal);
  try {
    for await (const at of rounds(schedule, store.notes, `monitor round ${name}`, signal)) {
      console.log(`\n${new Date(at).toISOString()}`);
      // The journeys are read anew each time, and whatever goes wrong in one round, there is another.
      await loadSuite(paths, project)
        .then((suite) => runner.run(suite, alerter(webhooks, archive, store.notes)))
        .catch((error: unknown) => console.error(`This round could not run: ${messageOf(error)}`));
    }
    return EXIT.passed;
  } finally {
    await runner.close();
    await unlock();
    await Promise.all([archive.close(), store.close()]);
  }
}

function webhooksFrom({ webhook = [], slack = [] }: MonitorFlags): Webhook[] {
  const { THROUGHLINE_WEBHOOK, THROUGHLINE_SLACK } = process.env;
  const given = { plain: [...webhook, THROUGHLINE_WEBHOOK], slack: [...slack, THROUGHLINE_SLACK] };
  return (['plain', 'slack'] as const).flatMap((shape) =>
    given[shape].flatMap((url) => {
      if (!url) return [];
      if (!urlField.safeParse(url).success || new URL(url).username)
        throw new Refusal(
          'bad-webhook',
          'A webhook must be an http or https URL, with no user or password before its host.',
          'Check `--webhook` and `--slack`.',
        );
      return { url, shape: new URL(url).host === 'hooks.slack.com' ? 'slack' : shape };
    }),
  );
}

/** Yields when a round is due. The next is not timed until the caller is done with it, so rounds never overlap. */
async function* rounds(schedule: Schedule, notes: NoteStore, key: string, signal: AbortSignal): AsyncGenerator<number> {
  while (!signal.aborted) {
    const due = schedule(Number(await notes.get(key)) || undefined, Date.now());
    if (due - Date.now() > 1000) console.log(`Next round at ${new Date(due).toISOString()}.`);
    // In short sleeps, so that a machine that was suspended wakes on time.
    while (!signal.aborted && Date.now() < due)
      await sleep(Math.min(due - Date.now(), 60_000), undefined, { signal }).catch(() => {});
    if (signal.aborted) return;
    await notes.set(key, String(Date.now()));
    yield Date.now();
  }
}

/** A second monitor of the same journeys stands by until the first has gone. Resolves to the release. */
async function lock(notes: NoteStore, key: string, signal: AbortSignal): Promise<() => Promise<unknown>> {
  const holder = randomUUID();
  const hold = (ms = LOCK_MS): Promise<boolean> => notes.hold(key, holder, Date.now(), Date.now() + ms);
  for (let told = false; !signal.aborted && !(await hold()); told = true) {
    if (!told) console.log('Another monitor has these journeys; standing by.');
    await sleep(250);
  }
  const timer = setInterval(() => void hold().catch(() => {}), LOCK_MS / 5);
  return () => {
    clearInterval(timer);
    return hold(0);
  };
}

function alerter(webhooks: Webhook[], archive: Archive, notes: NoteStore): Reporter {
  return {
    async runEnded({ verdict }) {
      const runs = await archive.list({ journey: verdict.journey, limit: HEALTH_RUNS });
      const health = healthOf(runs.filter(({ environment }) => environment === verdict.environment));
      console.log(`  ${plain(verdict.journey)}: ${formatHealth(health)}`);
      await Promise.all(
        webhooks.map((webhook) =>
          notify(webhook, verdict, health, notes).catch((error: unknown) => console.error(messageOf(error))),
        ),
      );
    },
  };
}
