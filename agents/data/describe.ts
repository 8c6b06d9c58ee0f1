import { textOf } from '../../shared/json.ts';
import type { System } from '../../shared/system.ts';
import { untilAborted } from '../kit/signal.ts';
import type { Connection } from './database.ts';
import { addressOf, engineFor } from './engines.ts';
import { failureFor } from './failure.ts';
import { Sqlite } from './sqlite.ts';

export interface TableDescription {
  name: string;
  columns: { name: string; type: string; nullable: boolean }[];
}

/** The tables and views of a system's database. Rejects with a `StepFailure`, whose `error.hint` has the fix. */
export async function describeDatabase(system: System, timeoutMs = 10_000): Promise<TableDescription[]> {
  const sqlite = new Sqlite();
  const engine = await engineFor(system, sqlite);
  let connection: Connection | undefined;
  try {
    const { run } = (connection = await engine.connect({
      address: addressOf(system),
      dir: system.dir,
      readOnly: true,
      timeoutMs,
    }));
    const { rows } = await untilAborted(AbortSignal.timeout(timeoutMs), () =>
      run({ text: engine.catalogue, values: [] }),
    );
    const tables = new Map<string, TableDescription>();
    for (const row of rows) {
      const [table = '', name = '', type = '', nullable] = row.map(textOf);
      const description = tables.get(table) ?? { name: table, columns: [] };
      description.columns.push({ name, type: type.toLowerCase(), nullable: nullable === '1' || nullable === 'true' });
      tables.set(table, description);
    }
    return [...tables.values()];
  } catch (error) {
    throw failureFor(error, system, false);
  } finally {
    await connection?.close();
    await sqlite.close();
  }
}
