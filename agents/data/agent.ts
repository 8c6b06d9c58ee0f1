import { heldKey, type Json, type JsonObject, stringifyJson } from '../../shared/json.ts';
import { type Agent, defineAgent, type Step } from '../kit/agent.ts';
import { StepFailure } from '../kit/failure.ts';
import { untilAborted } from '../kit/signal.ts';
import { systemOf } from '../kit/system.ts';
import type { Connection, Table } from './database.ts';
import { addressOf, engineFor } from './engines.ts';
import { failureFor } from './failure.ts';
import { footprintOf } from '../kit/footprint-settings.ts';
import { Watches } from './footprint/watches.ts';
import { type DataInput, dataInput } from './manifest.ts';
import { assertPermitted } from './permission.ts';
import { Sqlite } from './sqlite.ts';
import { type Statement, statementsIn } from './statement.ts';

/** A script with one of these manages its own transactions, or holds what cannot run inside one. */
const OWN_TRANSACTIONS = new Set(['begin', 'start', 'commit', 'rollback', 'vacuum', 'pragma', 'attach']);

export function createDataAgent(): Agent {
  const sqlite = new Sqlite();
  const watches = new Watches(sqlite);
  return defineAgent<DataInput>({
    name: 'data',
    layer: { name: 'data', input: dataInput },
    perform: (step) => perform(step, sqlite),
    look: (step) => watches.look(step.runId, systemOf(step), step.signal),
    release: (runId) => watches.release(runId),
    async warm(systems, _options, onlyLooks) {
      const databases = systems.filter((system) => addressOf(system) !== '');
      const engines = await Promise.all(databases.map((system) => engineFor(system, sqlite)));
      const files = databases.filter((_, at) => engines[at] === sqlite);
      const watched = files.filter(({ settings }) => footprintOf(settings));
      if (files.length > 0) sqlite.warm(watched.length + (onlyLooks ? 0 : 1));
    },
    close: () => watches.close().then(() => sqlite.close()),
  });
}

async function perform(step: Step<DataInput>, sqlite: Sqlite): Promise<JsonObject> {
  const system = systemOf(step);
  const { sql, execute = '', params = {} } = step.input;
  const readOnly = sql !== undefined;
  const engine = await step.offClock(() => engineFor(system, sqlite));
  const statements = statementsIn(sql ?? execute, params, engine.dialect);
  assertPermitted(statements, readOnly, step.confinement !== undefined);

  const target = { address: addressOf(system), dir: system.dir, readOnly, timeoutMs: step.timeoutMs, warn: step.warn };
  const connection = await step
    .offClock(() => engine.connect(target))
    .catch((error: unknown) => Promise.reject(failureFor(error, system, false)));
  try {
    return resultOf(await runAll(step, connection, statements));
  } catch (error) {
    throw failureFor(error, system, !readOnly);
  } finally {
    await step.offClock(() => connection.close());
  }
}

/** Several statements take effect together or not at all. The last one's table is the step's. */
async function runAll(step: Step<DataInput>, connection: Connection, statements: Statement[]): Promise<Table> {
  const send = (statement: Pick<Statement, 'text' | 'values'>): Promise<Table> =>
    untilAborted(step.signal, () => connection.run(statement));
  const atomic = statements.length > 1 && !statements.some(({ words: [first = ''] }) => OWN_TRANSACTIONS.has(first));
  if (atomic) await send({ text: 'begin', values: [] });
  let last: Table = { columns: [], rows: [] };
  for (const statement of statements) {
    const startedAt = Date.now();
    const started = performance.now();
    let count: number | undefined;
    try {
      last = await send(statement);
      count = countOf(last);
    } finally {
      const durationMs = Math.round(performance.now() - started);
      step.observe({ kind: 'query', text: statement.source, params: statement.params, startedAt, durationMs, count });
    }
  }
  if (atomic) await send({ text: 'commit', values: [] });
  return last;
}

function countOf({ rows, changed }: Table): number {
  return changed ?? rows.length;
}

function resultOf(table: Table): JsonObject {
  const rows = table.rows.map((values) => rowOf(table.columns, values));
  return { rows, row: rows[0] ?? null, count: countOf(table) };
}

/** Two columns of one name may agree, as in a join on them. If they do not, keeping either would hide the other. */
function rowOf(columns: string[], values: Json[]): JsonObject {
  const row = new Map<string, Json>();
  for (const [at, column] of columns.entries()) {
    const key = heldKey(column);
    const value = values[at] ?? null;
    if (row.has(key) && stringifyJson(row.get(key)) !== stringifyJson(value)) {
      throw new StepFailure('journey', `Two columns are named \`${column}\`, and their values differ.`, {
        hint: 'Give each a name of its own with `as`.',
      });
    }
    row.set(key, value);
  }
  return Object.fromEntries(row);
}
