import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { load } from '../../support/hub.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures');

// A fixture's line ends in `#! CODE TEXT` where that problem must be reported, with TEXT in its message or its fix.
it.each(readdirSync(FIXTURES))('reports every problem of %s, and no other', async (name) => {
  const lines = readFileSync(join(FIXTURES, name), 'utf8').split('\n');
  const expected = lines.flatMap((text, index) => {
    const [, code, words = ''] = /#! (\S+) ?(.*)/.exec(text) ?? [];
    return code ? { line: index + 1, code, says: expect.stringContaining(words) } : [];
  });
  const { problems, requests } = await load(lines.map((text) => text.replace(/ +#!.*/, '')).join('\n'));
  expect(
    problems.map(({ place, code, message, hint }) => ({ line: place.line, code, says: `${message} ${hint}` })),
  ).toEqual(expected);
  expect(requests).toEqual([]);
});

const aliases = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`).join()}]`);

it.each([
  ['too-large', `journey: J\n#${'x'.repeat(2_000_000)}`],
  ['too-deep', `journey: ${'['.repeat(100)}${']'.repeat(100)}`],
  ['too-deep', 'journey: &self [*self]'],
  ['too-many-aliases', ['a0: &a0 x', ...aliases].join('\n')],
  [
    'too-many-steps',
    `journey: J\nsteps:\n${Array.from({ length: 10_001 }, (_, at) => `- { id: s${at}, get: 1 }`).join('\n')}`,
  ],
  ['not-a-journey', ''],
  ['syntax', 'journey: J\nsteps:\n\t- id: a'],
  ['duplicate-key', 'journey: J\njourney: K\nsteps: [{ id: a, get: 1 }]'],
  ['bad-value', '{ format: 2, journey: J, steps: [{ id: a, get: 1 }] }'],
  ['unset', '{ journey: J, steps: [{ id: a, get: "${secrets.NOPE}" }] }'],
  ['missing-input', '{ journey: J, inputs: { user: null }, steps: [{ id: a, get: 1 }] }'],
  [
    'ambiguous-system',
    '{ journey: J, systems: { a: { url: "http://a" }, b: { url: "http://b" } }, steps: [{ id: a, api: { get: / } }] }',
  ],
])('refuses with %s', async (code, text) => {
  expect((await load(text)).problems.map((problem) => problem.code)).toEqual([code]);
});

it('refuses nesting too deep for the parser itself', async () => {
  expect((await load(`journey: ${'['.repeat(100_000)}`)).problems).toHaveLength(1);
});
