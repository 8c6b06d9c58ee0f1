/** MySQL and MariaDB. */
import mysql, { type FieldPacket, type ResultSetHeader } from 'mysql2';
import { digitsOf, isNumeric, type Json, parseJson, type Scalar } from '../../shared/json.ts';
import { messageOf } from '../../shared/text.ts';
import {
  type Connection,
  DatabaseError,
  type Engine,
  type Table,
  type Target,
  type Trouble,
  troubleFor,
} from './database.ts';
import { bytesCell, numberCell, Rows } from './rows.ts';
import { int64Of } from './statement.ts';

/** By the server's error number and SQLSTATE. */
const TROUBLES: [RegExp, Trouble][] = [
  [/ 25006$/, 'read-only'],
  [/^(?:1044|1142|1143|1227|1698) | 28000$/, 'auth'],
  [/^(?:1040|1049|1130) /, 'unreachable'],
  [/^(?:1205|1969|3024) /, 'timeout'],
  [/^(?:1052|1111|1210|1295) | (?:42|21|22)\w+$/, 'journey'],
];

const { Types, TypedParameter } = mysql;
const NUMBER_TYPES = new Set<number | undefined>([Types.DECIMAL, Types.NEWDECIMAL, Types.LONGLONG]);
const KILL_TIMEOUT_MS = 2000;

export const mySql: Engine = {
  dialect: {
    quoted: /'(?:[^'\\]|\\[^])*'?|"(?:[^"\\]|\\[^])*"?|`[^`]*`?/,
    // The server runs what stands in a comment that opens with `!` or `M!`, so that is read as SQL.
    comment: /(?:--(?=\s|$)|#)[^\n]*|\/\*(?!M?!)[^]*?(?:\*\/|$)/,
    placeholder: () => '?',
    emptyList: (negated) => `${negated ? 'not ' : ''}in (select null from dual where false)`,
  },

  catalogue: `
    select table_name as \`table\`, column_name as name, column_type as type, is_nullable = 'YES' as nullable
    from information_schema.columns where table_schema = database() order by table_name, ordinal_position`,

  async connect({ address, readOnly, timeoutMs }: Target): Promise<Connection> {
    const connection = open(address, timeoutMs);
    try {
      await connection.promise().connect();
      // For the session: a read-only transaction alone would be ended by a statement that commits implicitly.
      if (readOnly) await connection.promise().query('set session transaction read only');
    } catch (error) {
      connection.destroy();
      throw databaseError(error, 'unreachable');
    }
    let running = false;
    return {
      run({ text, values }) {
        running = true;
        return run(connection, text, values, () => (running = false));
      },
      async close() {
        if (!running)
          return connection
            .promise()
            .end()
            .catch(() => {});
        connection.destroy();
        await kill(address, connection.threadId);
      },
    };
  },
};

function open(address: string, timeoutMs: number): mysql.Connection {
  const connection = mysql.createConnection({
    uri: address,
    connectTimeout: timeoutMs,
    charset: 'utf8mb4',
    rowsAsArray: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
    flags: ['-LOCAL_FILES', '-MULTI_STATEMENTS'],
  });
  // Without a listener, a lost connection would end the process.
  return connection.on('error', () => {});
}

/** A closed socket does not stop a statement: the server must be asked, on a connection of its own. */
async function kill(address: string, threadId: number): Promise<void> {
  const connection = open(address, KILL_TIMEOUT_MS);
  await connection
    .promise()
    .query({ sql: `kill ${threadId}`, timeout: KILL_TIMEOUT_MS })
    .catch(() => {});
  connection.destroy();
}

function run(connection: mysql.Connection, text: string, values: Scalar[], ended: () => void): Promise<Table> {
  const rows = new Rows();
  let fields: FieldPacket[] = [];
  let changed: number | undefined;
  return new Promise((settle, fail) => {
    const broke = (error: unknown): void => {
      ended();
      fail(databaseError(error, 'system'));
    };
    connection.once('error', broke);
    // `execute` has the server bind the values, where `query` would splice them into the text.
    const command = connection.execute(text, values.map(bindable));
    command.on('error', broke);
    command.on('fields', (described: FieldPacket[] | undefined) => (fields = described ?? fields));
    command.on('result', (row: unknown[] | ResultSetHeader) => {
      if (Array.isArray(row)) rows.offer(() => row.map((value, at) => cell(value, fields[at])), fail);
      else changed = Number(row.affectedRows);
    });
    command.on('end', () => {
      ended();
      connection.off('error', broke);
      settle({ columns: fields.map(({ name }) => name), rows: rows.all, ...(fields.length === 0 && { changed }) });
    });
  });
}

/** Left to the driver, every number would go as a double. */
function bindable(value: Scalar): mysql.TypedParameterValue | string | boolean | null {
  if (!isNumeric(value)) return value;
  const integer = int64Of(value);
  return integer === undefined ? TypedParameter.NEWDECIMAL(digitsOf(value)) : TypedParameter.BIGINT(integer);
}

function cell(value: unknown, field: FieldPacket | undefined): Json {
  const type = field?.columnType;
  if (Buffer.isBuffer(value)) {
    return type === Types.BIT ? numberCell(BigInt(`0x0${value.toString('hex')}`).toString()) : bytesCell(value);
  }
  if (typeof value === 'number') return type === Types.FLOAT ? shortestFloat(value) : value;
  if (typeof value !== 'string') return value as Json;
  if (NUMBER_TYPES.has(type)) return numberCell(value);
  return type === Types.JSON || field?.extendedFormat === 'json' ? parseJson(value) : value;
}

/** A FLOAT of 1.1 arrives widened, as 1.100000023841858. */
function shortestFloat(value: number): number {
  const candidates = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === value) ?? value;
}

/** `otherwise`: the trouble when it was not the server that spoke. */
function databaseError(error: unknown, otherwise: Trouble): DatabaseError {
  const { code, errno = 0, sqlState } = error as mysql.QueryError;
  const trouble = sqlState === undefined ? otherwise : troubleFor(`${errno} ${sqlState}`, TROUBLES);
  return new DatabaseError(trouble, messageOf(error) || code, code);
}
