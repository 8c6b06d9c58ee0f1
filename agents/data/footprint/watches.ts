/** The databases that an agent is watching, one source for each run. A source that a run is done with serves the next. */
import { randomBytes } from 'node:crypto';
import type { Look } from '../../../shared/footprint.ts';
import type { System } from '../../../shared/system.ts';
import { listOf, suggest } from '../../../shared/text.ts';
import { StepFailure } from '../../kit/failure.ts';
import { untilAborted } from '../../kit/signal.ts';
import type { Connection, Target } from '../database.ts';
import { addressOf, engineFor } from '../engines.ts';
import { failureFor } from '../failure.ts';
import type { Sqlite } from '../sqlite.ts';
import { lookOf } from './changes.ts';
import { MYSQL_SESSION, mySqlDialect } from './mysql.ts';
import { postgresDialect } from './postgres.ts';
import { Selection } from './selection.ts';
import { ServerSource } from './server.ts';
import { footprintOf } from '../../kit/footprint-settings.ts';
import type { Source } from './source.ts';

interface Held {
  source: Source;
  place: string;
  runId?: string;
  system?: string;
  /** The id of its last look for that run. */
  last?: string;
  idle?: NodeJS.Timeout;
}

const IDLE_MS = 5000;
const CONNECT_MS = 10_000;

export class Watches {
  readonly #sqlite: Sqlite;
  readonly #held = new Set<Held>();
  readonly #underWay = new Map<string, Promise<Look>>();

  constructor(sqlite: Sqlite) {
    this.#sqlite = sqlite;
  }

  /** Rejects with a `StepFailure`. After one, the next look is a first. */
  async look(runId: string, system: System, signal: AbortSignal): Promise<Look> {
    // A look whose lease has lapsed may still be under way when the hub asks again.
    const key = JSON.stringify([runId, system.name]);
    const looking = Promise.allSettled([this.#underWay.get(key)]).then(() => this.#look(runId, system, signal));
    this.#underWay.set(key, looking);
    return looking.finally(() => this.#underWay.get(key) === looking && this.#underWay.delete(key));
  }

  async #look(runId: string, system: System, signal: AbortSignal): Promise<Look> {
    const settings = footprintOf(system.settings) ?? {};
    const place = JSON.stringify([addressOf(system), system.dir]);
    const own = [...this.#held].find((held) => held.runId === runId && held.system === system.name);
    let held = own ?? [...this.#held].find((other) => other.idle && other.place === place);
    const wasIdle = held !== own;
    try {
      held ??= { place, source: await this.#open(system) };
      clearTimeout(held.idle);
      this.#held.add(Object.assign(held, { runId, system: system.name, idle: undefined }));
      const { source } = held;
      const difference = await untilAborted(signal, () => source.look(settings));
      assertKnown(settings.tables ?? [], difference.tables);
      const ids = { id: randomBytes(6).toString('hex'), since: held.last };
      held.last = ids.id;
      return lookOf(difference, new Selection(settings), ids);
    } catch (error) {
      if (held) await this.#drop(held);
      // The server may have closed it in the meantime.
      if (wasIdle && !signal.aborted) return this.#look(runId, system, signal);
      throw failureFor(error, system, false);
    }
  }

  async release(runId: string): Promise<void> {
    for (const held of [...this.#held].filter((one) => one.runId === runId)) {
      held.runId = held.last = undefined;
      await held.source.rest().then(
        () => (held.idle = setTimeout(() => void this.#drop(held), IDLE_MS).unref()),
        () => this.#drop(held),
      );
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#held].map((held) => this.#drop(held)));
  }

  async #drop(held: Held): Promise<void> {
    clearTimeout(held.idle);
    if (this.#held.delete(held)) await held.source.close();
  }

  async #open(system: System): Promise<Source> {
    const address = addressOf(system);
    const target: Target = { address, dir: system.dir, readOnly: true, timeoutMs: CONNECT_MS, watching: true };
    const engine = await engineFor(system, this.#sqlite);
    if (engine === this.#sqlite) return this.#sqlite.watch(target);
    const isPostgres = address.startsWith('postgres');
    const connections: Connection[] = [];
    const connect = async (): Promise<void> => {
      const connection = await engine.connect(target);
      connections.push(connection);
      for (const text of isPostgres ? [] : MYSQL_SESSION) await connection.run({ text, values: [] });
    };
    const failed = (await Promise.allSettled([connect(), connect()])).find(({ status }) => status === 'rejected');
    const source = isPostgres
      ? new ServerSource(postgresDialect, connections)
      : new ServerSource(mySqlDialect, connections);
    if (failed?.status !== 'rejected') return source;
    await source.close();
    throw failed.reason;
  }
}

/** With a slip in `tables`, a step that wrote would seem not to have. */
function assertKnown(wanted: string[], tables: string[]): void {
  const unknown = Selection.unmatched(wanted, tables);
  if (unknown.length === 0) return;
  const message = `\`footprint.tables\` names ${listOf(unknown)}, which the database does not have.`;
  throw new StepFailure('setup', message, { hint: suggest(unknown[0] ?? '', tables) });
}
