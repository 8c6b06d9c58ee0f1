import { expect, test } from 'vitest';
import { dataManifest } from '../../../agents/data/manifest.ts';

test('`sql` reads and `execute` writes, and neither takes an expression', () => {
  expect(dataManifest.traits({ sql: 'select 1\n  from t' }, {})).toMatchObject({
    title: 'select 1 from t',
    effect: 'read',
    literal: [{ path: ['sql'], hint: expect.stringContaining('`params`') }],
  });
  expect(dataManifest.traits({ execute: 'delete from t' }, {})).toMatchObject({
    effect: 'write',
    literal: [{ path: ['execute'] }],
  });
});

test.each([{}, { sql: 'a', execute: 'b' }])('%j is refused', (input) => {
  expect(dataManifest.input.safeParse(input).error!.message).toMatch(/either `sql`/);
});
