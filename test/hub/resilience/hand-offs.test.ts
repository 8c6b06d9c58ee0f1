import { expect, it } from 'vitest';
import { handOffsIn, planTrials } from '../../../hub/resilience/hand-offs.ts';
import { call, page, request } from '../../support/logs.ts';
import { controlsOf } from './run-logs.ts';

const controls = controlsOf((run) => [
  request('login', 'POST /login', 200, { body: { token: '[token:token@user]' } }),
  page('pay', {
    passes: true,
    load: [call('GET /form', 200, { by: 'document' }), call('GET /logo.png', 200, { by: 'asset' })],
    tap: [
      call(`POST /carts/${['red', 'blue'][run - 1]}/pay`, 201, {
        body: { id: run, lines: [{ qty: 2, price: '4.50' }] },
      }),
      call('POST http://tracker.test/event'),
      call('POST /orders', 204, { by: 'service', proxy: 'books' }),
    ],
  }),
  request('stock', 'GET /stock', 200, {
    body: { left: 10 - run },
    seen: [call('GET /stock', 200, { by: 'step', startedAt: run, body: { left: 10 - run } })],
  }),
  request('logout', 'POST /logout', 200, { phase: 'finally' }),
]);
const names = (narrowing?) =>
  planTrials(controls, narrowing).map(({ handOff, fault }) => `${fault.kind} ${handOff.call}`);

it("learns the calls, without their ids, and without assets, strangers' calls and clean-up", () => {
  expect(handOffsIn(controls).map(({ handOff }) => handOff)).toEqual([
    { step: 'login', call: 'POST /login', writes: true },
    { step: 'pay', call: 'POST /carts/*/pay', writes: true },
    { step: 'pay', call: 'POST /orders', proxy: 'books', writes: true },
    { step: 'stock', call: 'GET /stock', writes: false },
  ]);
});

it('puts writes that the server has acted on first, the last write before the first', () => {
  expect(names().slice(0, 3)).toEqual([
    '503-after POST /orders',
    '503-after POST /carts/*/pay',
    '503-after POST /login',
  ]);
  expect(names().indexOf('503-after GET /stock')).toBeGreaterThan(names().indexOf('401-before POST /login'));
});

it('plans a fault only where it applies, and changes an amount rather than an id or a credential', () => {
  expect(names({ fault: ['duplicate'] })).not.toContain('duplicate GET /stock');
  expect(
    planTrials(controls, { fault: ['field-changed', 'stale'] }).map(({ fault }) => fault.field ?? fault.body),
  ).toEqual(['left', 'lines[0].price', { left: 9 }]);
});

it('narrows by step, by a part of the call and by proxy', () => {
  expect(names({ fault: ['delay'], step: ['pay'], call: ['/pay'] })).toEqual(['delay POST /carts/*/pay']);
  expect(names({ fault: ['delay'], call: ['books'] })).toEqual(['delay POST /orders']);
});

it('reorders a webhook with the writes around it, and what a page sends at once, but not a call that was waited for', () => {
  const at = (startedAt, durationMs, more = {}) => ({ startedAt, durationMs, ...more });
  const service = { by: 'service', proxy: 'provider' };
  const timed = controlsOf(() => [
    page('pay', {
      passes: true,
      tap: [
        call('POST /draft', 200, at(100, 50)),
        call('POST /pay', 200, at(110, 100)),
        call('POST /authorize', 200, at(120, 10, service)),
        call('POST /webhook', 200, at(300, 10, service)),
        call('POST /return', 200, at(400, 10)),
      ],
    }),
  ]);
  const pairs = planTrials(timed, { fault: ['reordered'] }).map(({ fault }) => [
    fault.call,
    fault.release,
    fault.with?.call,
  ]);
  expect(pairs.filter(([, release]) => release !== 'together')).toEqual([
    ['POST /pay', 'last', 'POST /webhook'],
    ['POST /return', 'first', 'POST /webhook'],
    ['POST /draft', 'last', 'POST /pay'],
  ]);
  expect(pairs).toHaveLength(6);
});
