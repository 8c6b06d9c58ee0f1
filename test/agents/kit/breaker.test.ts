import { expect, it } from 'vitest';
import { Breaker } from '../../../agents/kit/breaker.ts';

const system = { name: 'shop', dir: '', settings: { url: 'http://shop.test' } };
const refused = { kind: 'unreachable', message: 'Refused.' } as const;

it('opens after three straight failures, lets one step try after a pause, and closes when it gets through', () => {
  let now = 0;
  const breaker = new Breaker(() => now);
  for (const error of [refused, refused, undefined, refused, refused]) breaker.note(system, error);
  expect(breaker.refusal(system)).toBeUndefined();
  breaker.note(system, refused);
  expect(breaker.refusal(system)?.message).toMatch(
    /^Not tried: 3 attempts in a row could not reach `shop`.*Refused\.$/,
  );
  expect(breaker.refusal({ ...system, settings: { url: 'http://other.test' } })).toBeUndefined();
  now = 1000;
  expect([breaker.refusal(system), breaker.refusal(system)?.kind]).toEqual([undefined, 'unreachable']);
  breaker.note(system, { kind: 'system', message: 'It answered.' });
  expect(breaker.refusal(system)).toBeUndefined();
});
