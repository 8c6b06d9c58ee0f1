import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYaml } from '../../../hub/journey/parse-yaml.ts';
import { spliced } from '../../../hub/learn/splice.ts';

const wrote = { orders: { inserted: 1 } };
const proposal = (checks: any = { wrote }, agree = {}) => ({
  steps: [{ id: 'a', path: ['steps', 0], checks }],
  added: [],
  agree,
  restless: [],
  unstored: [],
});
const valueOf = (text) => parseYaml('', text, [])?.value as any;

test('checks go after their step, and every comment stays where it was', () => {
  const text = `# The till
journey: J

steps:
  - id: a    # first
    web:
      - goto: /   # home
      - fill: { label: Note, value: '01.50' }  # as typed

  # Then look.
  - id: b
    api: { get: / }
# The end
`;
  expect(spliced(text, proposal({ wrote }, { total: { values: [1, 2] } }), false)).toBe(
    text
      .replace('# as typed', '$&\n    wrote: { orders: { inserted: 1 } }')
      .replace('{ get: / }', '$&\n\nagree: { total: { values: [1, 2] } }'),
  );
});

const LAYOUTS = {
  'a step on one line': 'journey: J\nsteps:\n- { id: a, api: { post: / }, }  # all\nagree: {}',
  'a block of text last':
    'steps:\n    -   id: a\n        api:\n            graphql: |\n                # note\n                mutation { a }\n\n',
  'facts of its own':
    'agree:\n  own: [1, 1]\nsteps:\n  - id: a\n    api: &call { post: / }\nfinally:\n  - { id: z, api: *call }\n',
  'JSON on one line': '{"steps":[{"id":"a","api":{"post":"/"}}]}',
  'JSON in lines': JSON.stringify({ steps: [{ id: 'a', api: { post: '/' } }], agree: { own: [1, 1] } }, null, 2),
};

test.each(Object.entries(LAYOUTS))("a new step goes after its step's new checks, in %s", (name, text) => {
  const step = { id: 'b', message: { receive: {} }, expect: { count: 1 } };
  const given = { ...proposal({ wrote }, { fact: [1, 1] }), added: [{ path: ['steps', 0], step }] };
  const { steps, agree } = valueOf(spliced(text, given, name.startsWith('JSON')));
  expect([steps, agree.fact]).toEqual([
    [{ ...valueOf(text).steps[0], wrote }, step],
    [1, 1],
  ]);
});

test.each(Object.entries(LAYOUTS))('any value reads back as it was meant, in %s', (name, text) => {
  const word = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 60 }),
    fc.constantFrom('true', 'null', '1e3', 'a: b', 'a #b', '- x', 'a\nb', '*'),
  );
  const row = fc.dictionary(
    word.filter((key) => !/^\$+num$|^<<$|^__proto__$/.test(key)),
    fc.oneof(word, fc.integer(), fc.constant(null)),
    { noNullPrototype: true },
  );
  fc.assert(
    fc.property(fc.array(row, { maxLength: 3 }), (inserted) => {
      const checks = { wrote: { orders: { inserted } } };
      const result = spliced(text, proposal(checks, { fact: { values: inserted } }), name.startsWith('JSON'));
      const { steps, agree, ...rest } = valueOf(text);
      const meant = { ...rest, steps: [{ ...steps[0], ...checks }], agree: { ...agree, fact: { values: inserted } } };
      expect(name.startsWith('JSON') ? JSON.parse(result) : valueOf(result)).toEqual(meant);
    }),
    { seed: 7, numRuns: 40 },
  );
});
