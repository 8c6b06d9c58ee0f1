import { expect, it } from 'vitest';
import { mayRetry } from '../../cli/host/retries.ts';
import { partOf, sharedFlags } from '../../cli/host/shards.ts';

const planOf = (journey, file, steps: object[], more = {}): any => ({
  journey,
  file,
  body: { steps: steps.map((step) => ({ kind: 'layer', effect: 'read', ...step })), finally: [] },
  ...more,
});

/** Every fourth is in a browser, which a plain round would give to one shard. Names repeat, and some have accents. */
function suite(root, separator, form) {
  return Array.from({ length: 103 }, (_, id) => {
    const file = [root, id % 2 ? 'a' : 'a-b', `é${id}.journey.yaml`].join(separator).normalize(form);
    const plan = planOf(['Zebra', 'ärger', 'apple'][id % 3]!.normalize(form), file, [{ sticky: id % 4 === 0 }]);
    return Object.assign(() => ({}), { id, plan, case: 1 }) as any;
  });
}
const partsOf = (runs) => [1, 2, 3, 4].map((index) => partOf(runs, { index, total: 4 }));
const idsOf = (parts) => parts.map(({ runs }) => runs.map(({ id }) => id).sort((a, b) => a - b));

it('gives each run to one shard, and each shard as many, of each weight', () => {
  const parts = idsOf(partsOf(suite('/ci', '/', 'NFC')));
  expect(new Set(parts.flat()).size).toBe(103);
  expect(parts.map(({ length }) => length).sort()).toEqual([25, 26, 26, 26]);
  expect(parts.map((ids) => ids.filter((id) => id % 4 === 0).length).sort()).toEqual([6, 6, 7, 7]);
});

it('cuts the same parts whatever the folder, the separator, the form of accents and the order of the files', () => {
  const [here, there] = [partsOf(suite('/ci', '/', 'NFC')), partsOf(suite('D:\\Work', '\\', 'NFD').toReversed())];
  expect(idsOf(there)).toEqual(idsOf(here));
  expect(there[0]!.suite).toBe(here[3]!.suite);
});

it.each([
  [{ effect: 'write' }, false, true],
  [{ effect: 'read' }, true, true],
  [{ effect: 'write' }, true, false],
  [{ needsApproval: true }, false, false],
  [{ todo: ['Check the total'] }, false, false],
])('a step %j, with protected %j, may be retried: %j', (step, isProtected, expected) => {
  expect(mayRetry(planOf('J', '', [step], { protected: isProtected }))).toBe(expected);
});

it('shards are given the same inputs whatever their order, and the last of a name counts', () => {
  const given = (...input: string[]) => sharedFlags({ input });
  expect(given('b=2', 'a=0', 'a=1')).toEqual(given('a=1', 'b=2'));
  expect(given('a=1', 'a=0')).not.toEqual(given('a=0', 'a=1'));
});
