import { afterAll, expect, it } from 'vitest';
import { createApiAgent } from '../../../../agents/api/agent.ts';
import { json, recordingServer } from '../../../support/server.ts';
import { performStep } from '../../../support/step.ts';

const server = await recordingServer({ '/pay': json('{"id":7,"lines":[{"price":49.90,"sku":"a"}]}', 201) });
afterAll(server.close);

async function broken(fault) {
  server.requests.length = 0;
  const step = { system: { url: server.url }, input: { post: '/pay', json: {} }, fault };
  const { result, error, observations } = await performStep(createApiAgent(), step);
  return {
    seen: server.requests.length,
    status: result?.status,
    text: result?.text,
    error: error?.kind,
    call: observations[0],
  };
}

it.each([
  [{ kind: '503-before' }, { seen: 0, status: 503 }],
  [{ kind: '429-before' }, { seen: 0, status: 429, call: { responseHeaders: { 'retry-after': '1' } } }],
  [{ kind: '401-before' }, { seen: 0, status: 401 }],
  [{ kind: '503-after' }, { seen: 1, status: 503, call: { injected: { status: 201 } } }],
  [
    { kind: 'timeout-after', for: 20 },
    { seen: 1, error: 'timeout', call: { failure: 'timeout' } },
  ],
  [{ kind: 'reset-after' }, { seen: 1, error: 'system', call: { failure: 'reset' } }],
  [{ kind: 'duplicate' }, { seen: 2, status: 201 }],
  [
    { kind: 'delay', for: 50 },
    { status: 201, call: { durationMs: expect.toSatisfy((ms) => ms >= 50) } },
  ],
  [{ kind: 'truncated' }, { text: '{"id":', error: 'contract' }],
  [{ kind: 'field-changed', field: 'lines[0].price' }, { text: '{"id":7,"lines":[{"price":59.90,"sku":"a"}]}' }],
  [{ kind: 'field-missing', field: 'id' }, { text: '{"lines":[{"price":49.90,"sku":"a"}]}' }],
  [
    { kind: 'stale', body: { id: 6 } },
    { seen: 1, text: '{"id":6}' },
  ],
])('does %j, and marks the call', async (fault, expected) => {
  const found = await broken(fault);
  expect(found).toMatchObject(expected);
  expect(found.call.injected.kind).toBe(fault.kind);
});

it.each([
  { kind: '503-before', call: 'POST /other' },
  { kind: 'field-missing', field: 'nothing' },
])('leaves a call alone and unmarked where %j does not apply', async (fault) => {
  const { status, call } = await broken(fault);
  expect([status, call.injected]).toEqual([201, undefined]);
});

it.each([
  [json('{"error":"taken"}', 409), json('{"id":7}')],
  [json('{"same":true}'), json('{"id":7,"saved":true}')],
])(
  "gives the caller of a simultaneous write the winner's answer, though the loser's came first",
  async (...answers) => {
    server.routes['/twice'] = () => answers.shift();
    const step = { system: { url: server.url }, input: { post: '/twice' }, fault: { kind: 'simultaneous' } };
    const { result } = await performStep(createApiAgent(), step);
    expect([result.body.id, answers]).toEqual([7, []]);
  },
);
