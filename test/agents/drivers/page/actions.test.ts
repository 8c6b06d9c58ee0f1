import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { actionsField } from '../../../../agents/drivers/page/actions.ts';
import { mobileManifest } from '../../../../agents/mobile/manifest.ts';
import { webManifest } from '../../../../agents/web/manifest.ts';
import { urlMatches } from '../../../../shared/call-pattern.ts';

const issuesOf = (action) => actionsField.safeParse([action]).error?.issues;

describe('the schema', () => {
  it('takes bare text and numbers as text, digit for digit', () => {
    expect(
      actionsField.parse([{ see: { $num: '49.90' } }, { fill: { label: 'Zip', value: 1234 }, timeout: '2s' }]),
    ).toEqual([
      { name: 'see', args: { text: '49.90' }, optional: false },
      { name: 'fill', args: { label: 'Zip', value: '1234' }, optional: false, timeoutMs: 2000 },
    ]);
  });

  it('takes `optional` inside the target as if it stood beside the action', () => {
    const actions = [{ see: { text: 'Offer', optional: true } }];
    expect(actionsField.parse(actions)).toEqual([{ name: 'see', args: { text: 'Offer' }, optional: true }]);
    expect(webManifest.traits(actions, {}).checks).toBe(false);
  });

  it('reports a mistyped action as an unknown key, and nothing else', () => {
    expect(issuesOf({ clik: 'Pay' })).toMatchObject([{ code: 'unrecognized_keys', keys: ['clik'] }]);
  });

  it.each([
    [{ click: 'Pay', see: 'Paid' }, 'its own dash'],
    [{ optional: true }, 'needs an action'],
    [{ see: '' }, 'must not be empty'],
    [{ click: { name: 'Pay' } }, 'needs a `role`'],
    [{ click: { css: 'a', testId: 'b' } }, 'keep one'],
    [{ fill: { value: 'x' } }, 'needs a target'],
    [{ read: { css: 'a', as: 'url' } }, 'which every result has'],
    [{ waitFor: { url: '/a', text: 'b' } }, 'exactly one'],
    [{ waitFor: { call: '/api/pay' } }, 'a method and a path'],
  ])('refuses %j', (action, words) => {
    expect(JSON.stringify(issuesOf(action))).toContain(words);
  });

  it('can be exported for editors', () => {
    expect(z.toJSONSchema(actionsField, { io: 'input' })).toHaveProperty('items.properties.goto.description');
  });
});

describe('traits', () => {
  const checkout: any = [
    { goto: '/cart/${cart.id}' },
    { upload: { label: 'Invoice', file: ['a.pdf', 'b.pdf'] } },
    { read: { testId: 'total', as: 'total' } },
    { tap: { role: 'button', name: 'Pay now' } },
    { see: 'Confirmed', timeout: '2m' },
  ];

  it('tells what a step does from its actions as written', () => {
    const traits = webManifest.traits(checkout, {});
    expect(traits).toMatchObject({
      title: '/cart/${cart.id}, tap Pay now',
      effect: 'write',
      checks: true,
      resultKeys: ['url', 'title', 'calls', 'frames', 'total'],
      urlPaths: [[0, 'goto']],
      files: [0, 1].map((index) => [1, 'upload', 'file', index]),
    });
    expect(traits.timeoutMs).toBeGreaterThan(120_000);
    expect(webManifest.traits([{ goto: '/' }, { see: 'Hi', optional: true }], {})).toMatchObject({
      effect: 'read',
      checks: false,
    });
  });

  it('assumes the worst of actions that are not known yet', () => {
    expect(webManifest.traits('${inputs.actions}', {})).toMatchObject({ effect: 'write', resultKeys: undefined });
  });

  it('says "mobile web" where that is what runs, and sees calls only on the emulated phone', () => {
    const traitsOn = (settings) => mobileManifest.traits(checkout, settings);
    expect(traitsOn({ url: 'x' })).toMatchObject({ label: 'mobile web', seesCalls: true });
    expect(traitsOn({ url: 'x', appium: 'y', capabilities: { browserName: 'Safari' } })).toMatchObject({
      label: 'mobile web',
      seesCalls: false,
    });
    expect(traitsOn({ appium: 'y', capabilities: {} })).not.toHaveProperty('label');
  });
});

it.each([
  ['/orders/*', '/orders/7?x=1', true],
  ['/orders/*', '/orders/7/edit', false],
  ['**/edit', '/orders/7/edit', true],
  ['/orders', '/shop/orders/', true],
  ['/orders?page=2', '/orders?page=3', false],
  ['/#/café', '/#/café', true],
  ['/a.b', '/axb', false],
])('%s against %s is %s', (pattern, path, matches) => {
  expect(urlMatches(pattern, `http://127.0.0.1${path}`, 'http://127.0.0.1/shop')).toBe(matches);
});

it.each([
  [{ notSee: { text: '/Public Prof.*/', regex: true } }, ['without them: Public Prof.*.']],
  [{ click: { text: 'Pay', in: { role: 'form', name: '/^card/i', regex: true } } }, ['without them: (?i)^card.']],
  [{ see: { text: '[/]orders/', regex: true } }, []],
  [{ see: '/orders/' }, []],
  [{ evaluate: { script: 'const a = 1; a + 1', as: 'sum' } }, ['`return`']],
  [{ evaluate: { script: 'const a = 1; return a + 1', as: 'sum' } }, []],
  [{ evaluate: { script: '1 + 1;', as: 'sum' } }, []],
  [{ evaluate: { script: 'const a = 1; a + 1' } }, []],
])('%j is warned of with %j', (action, hints) => {
  const { weak } = webManifest.traits([action], {});
  expect(weak!.map(({ hint }) => hint)).toEqual(hints.map((hint) => expect.stringContaining(hint)));
});
