import { expect, test } from 'vitest';
import { mySql } from '../../../agents/data/mysql.ts';
import { postgres } from '../../../agents/data/postgres.ts';
import { Sqlite } from '../../../agents/data/sqlite.ts';
import { statementsIn } from '../../../agents/data/statement.ts';

const sqlite = new Sqlite();

test.each([
  [sqlite, 'select ?, ? where a in (?, ?)', [1, 1, 2, 3]],
  [mySql, 'select ?, ? where a in (?, ?)', [1, 1, 2, 3]],
  [postgres, 'select $1, $1 where a in ($2, $3)', [1, 2, 3]],
])('each engine gets its own placeholders (%#)', ({ dialect }, text, values) => {
  const statements = statementsIn(
    'select :größe, :größe where a in (:list); -- done',
    { größe: 1, list: [2, 3] },
    dialect,
  );
  expect(statements).toMatchObject([{ text, values }]);
});

test('a column named like a keyword opens no body', () => {
  expect(statementsIn('create table log (event text, begin text); select 1', {}, sqlite.dialect)).toHaveLength(2);
});

test.each(['/* /* */', '[', "\\'", '$a$ $b', 'create trigger t begin ;'])(
  'a long run of unclosed %s is read',
  (piece) => {
    for (const { dialect } of [sqlite, mySql, postgres]) {
      expect(statementsIn(`select 1; ${piece.repeat(5000)}`, {}, dialect)[0]!.text).toBe('select 1');
    }
  },
);
