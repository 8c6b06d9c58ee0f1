import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { schemaViolations } from '../../../hub/language/json-schema.ts';
import { folderWith } from '../../support/cli.ts';
import { json, recordingServer } from '../../support/server.ts';
import { clientIn } from './client.ts';

let system, folder, mcp;
const home = { id: 'home', api: { get: '/' } };
const asked = (path) => system.requests.filter(({ url }) => url === path).length;

beforeAll(async () => {
  const rows = Array.from({ length: 2000 }, (_, id) => ({ id }));
  system = await recordingServer({ '/never': () => {}, '/broken': json({}, 500), '/long': json({ rows }) });
  folder = folderWith({ 'throughline.config.yaml': `systems: { app: { url: "${system.url}" } }` });
  mcp = await clientIn(folder);
});
afterAll(() => system.close());

test('the tool list is short, and every tool is annotated', async () => {
  const listed = await mcp.client.listTools();
  expect(JSON.stringify(listed).length).toBeLessThan(16_000);
  expect(listed.tools.filter(({ annotations }) => !annotations)).toEqual([]);
});

test('every default in the tool list fits its own schema', async () => {
  const withDefaults: any[] = [];
  JSON.stringify(await mcp.client.listTools(), (key, part) => {
    if (key !== 'properties' && part?.default !== undefined) withDefaults.push(part);
    return part;
  });
  expect(withDefaults.filter(({ type }) => type === 'array').length).toBeGreaterThan(0);
  for (const schema of withDefaults) expect([schema, schemaViolations(schema, schema.default)]).toEqual([schema, []]);
});

test('describes each layer briefly, by its keys and by examples that pass `check`', async () => {
  const systems = `{ app: { url: "${system.url}" }, db: { database: "sqlite:./a.db" }, tools: { mcp: "${system.url}" },
    books: { erp: s4hana, url: "${system.url}" }, mail: { inbox: "smtp://127.0.0.1:2525" },
    events: { queue: "amqp://127.0.0.1" } }`;
  const all = await clientIn(
    folderWith({ 'throughline.config.yaml': `systems: ${systems}\nsecrets: { PASSWORD: [app] }` }),
  );
  for (const layer of Object.keys((await mcp.call('describe')).layers)) {
    const { layers } = await all.call('describe', { layer });
    expect(JSON.stringify(layers).length).toBeLessThan(4000);
    expect(layers[layer].input.type).toMatch(/object|array/);
    const steps = layers[layer].examples.join(', ').replaceAll(/ref: e\d+/g, 'label: Field');
    const { problems } = await all.call('check_journey', { source: `{ journey: J, steps: [${steps}] }` });
    expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  }
  const { layers } = await mcp.call('describe', { layer: 'web', filter: 'download' });
  expect(layers.web.input.items.properties).toEqual({ download: expect.objectContaining({ required: ['as'] }) });
});

test('a problem has its line and its fix', async () => {
  const source = 'journey: J\nsteps:\n  - id: a\n    api: { get: / }\n    expect: { staus: 200 }';
  const problems = [{ line: 5, hint: 'Did you mean `status`?' }];
  expect(await mcp.call('check_journey', { source })).toMatchObject({ valid: false, problems });
  await expect(mcp.call('run_journey', { source })).rejects.toThrow(/line 5.*Did you mean `status`/);
});

test('a repeated requestId runs nothing again', async () => {
  const again = () => mcp.run([{ id: 'a', api: { post: '/once' } }], {}, { requestId: 'r1' });
  expect((await again()).runId).toBe((await again()).runId);
  const step = () => mcp.call('run_step', { step: { api: { post: '/step' } }, requestId: 'r2' });
  expect((await step()).runId).toBe((await step()).runId);
  expect([asked('/once'), asked('/step')]).toEqual([1, 1]);
});

test('runs every case unasked, and gives their outcome when the call is repeated', async () => {
  const steps = [{ id: 'a', api: { post: '/${inputs.path}' } }];
  const keys = { cases: [{ path: 'first' }, { path: 'broken' }, { path: 'last' }] };
  const { outcome, requestId } = await mcp.run(steps, keys, { waitMs: 0 });
  expect(outcome).toBe('running');
  await expect.poll(() => asked('/last'), { timeout: 20_000 }).toBe(1);
  const run = await mcp.run(steps, keys, { requestId });
  expect(run).toMatchObject({ outcome: 'failed', cause: { kind: 'server-error' }, cases: { total: 3, passed: 2 } });
  expect([asked('/first'), asked('/last')]).toEqual([1, 1]);
});

test('cancel_run, or cancelling the call, stops the other cases too', async () => {
  const steps = [{ id: 'a', api: { get: '/${inputs.path}' } }];
  const keys = { cases: [{ path: 'never' }, { path: 'unseen' }] };
  const { runId, requestId } = await mcp.run(steps, keys, { waitMs: 0 });
  await mcp.call('cancel_run', { runId, waitMs: 20_000 });
  const stopped = { outcome: 'cancelled', cases: { total: 2, passed: 0, notRun: 1, stoppedBy: 'test' } };
  expect(await mcp.run(steps, keys, { requestId })).toMatchObject(stopped);
  const source = JSON.stringify({ journey: 'Given up', steps, ...keys });
  await expect(mcp.call('run_journey', { source }, { timeout: 1000 })).rejects.toThrow('timed out');
  const latest = async () => (await mcp.call('list_runs', { limit: 1 })).runs[0];
  await expect
    .poll(latest, { timeout: 20_000 })
    .toMatchObject({ journey: 'Given up [1: path=never]', outcome: 'cancelled' });
  expect([await mcp.hub.store.batches.open(), asked('/unseen')]).toEqual([[], 0]);
});

test('cancel_run, or cancelling the call, stops a run and still tidies up', async () => {
  const source = JSON.stringify({
    journey: 'Stuck',
    steps: [{ id: 'wait', api: { get: '/never' } }],
    finally: [{ id: 'tidy', api: { post: '/tidy' } }],
  });
  const { runId } = await mcp.call('run_journey', { source, waitMs: 0 });
  expect(await mcp.call('cancel_run', { runId, waitMs: 20_000 })).toMatchObject({ outcome: 'cancelled' });
  await expect(mcp.call('run_journey', { source }, { timeout: 1000 })).rejects.toThrow('timed out');
  await expect.poll(() => asked('/tidy'), { timeout: 20_000 }).toBe(2);
});

test('a long result is abridged, and its evidence comes in pages', async () => {
  const { runId, step } = await mcp.call('run_step', { step: { id: 'long', api: { get: '/long' } } });
  expect(step.result.abridged.body.rows).toHaveLength(3);
  let text = '';
  for (let offset = 0; offset !== undefined;) {
    const page = await mcp.call('get_evidence', { runId, step: 'long', offset });
    [text, offset] = [text + page.evidence, page.nextOffset];
  }
  const events = text.split('\n').map((line) => JSON.parse(line));
  expect(events.find(({ result }) => result).result.body.rows).toHaveLength(2000);
});

test('an idle run closes, and its steps can still be saved', async () => {
  const now = Date.now;
  const clock = vi.spyOn(Date, 'now');
  onTestFinished(() => clock.mockRestore());
  const mcp = await clientIn(folder);
  const { runId } = await mcp.call('run_step', { step: home });
  await expect(mcp.call('run_step', { runId, step: home })).rejects.toThrow('duplicate-id');
  clock.mockImplementation(() => now() + 601_000);
  expect(await mcp.call('get_run', { runId, waitMs: 20_000 })).toMatchObject({ outcome: 'passed' });
  await expect(mcp.call('run_step', { runId, step: { api: { get: '/' } } })).rejects.toThrow('run-closed');
  expect(await mcp.call('save_journey', { runId, path: 'idle.journey.json' })).toMatchObject({ steps: ['home'] });
  expect(JSON.parse(readFileSync(join(folder, 'idle.journey.json'), 'utf8')).confined).toBe(true);
});

test('serves journeys, runs and the four kinds of context as resources, and two prompts', async () => {
  await mcp.call('save_journey', { path: 'a b.journey.json', source: JSON.stringify({ journey: 'J', steps: [home] }) });
  const { runId } = await mcp.call('run_journey', { path: 'a b.journey.json' });
  const read = async (uri) => JSON.parse((await mcp.client.readResource({ uri })).contents[0].text);
  const { resources } = await mcp.client.listResources();
  expect((await read(resources[0].uri)).steps).toEqual([home]);
  const kinds = ['intent', 'state', 'observations', 'verdicts'];
  const parts = await Promise.all(kinds.map((kind) => read(`throughline://runs/${runId}/context/${kind}`)));
  expect(Object.assign({}, ...parts)).toMatchObject({
    intent: { journey: 'J' },
    state: { home: { value: { status: 200 } } },
    observations: [{ observation: { kind: 'call' } }],
    verdicts: [{ outcome: 'passed' }],
  });
  const prompt = await mcp.client.getPrompt({ name: 'explain_failure', arguments: { runId } });
  expect(prompt.messages[0].content.text).toContain(runId);
  expect((await mcp.call('list_runs', { limit: 1 })).runs).toMatchObject([{ runId }]);
});

/** Runs the steps, and answers the first as the agent of `layer`. */
async function answering(layer, steps, completion) {
  const { agentId } = await mcp.call('register_agent', { name: 'outsider', layers: [layer] });
  const { runId } = await mcp.run(steps, {}, { waitMs: 0 });
  const { lease } = await mcp.call('claim_step', { agentId, waitMs: completion ? 20_000 : 0 });
  if (completion) await mcp.call('complete_step', { lease, ...completion });
  return mcp.call('get_run', { runId, waitMs: 20_000 });
}

test("a task's answer must fit `returns`, and is a claim until another layer confirms it", async () => {
  const task = { id: 'buy', task: { goal: 'Buy a lamp', returns: { type: 'object', required: ['order'] } } };
  const answer = (steps, result) => answering({ name: 'task' }, steps, { result });
  const unverified = { outcome: 'passed', findings: [{ kind: 'unverified' }] };
  expect(await answer([task], { order: 1 })).toMatchObject(unverified);
  expect(await answer([{ ...task, effect: 'read' }], { order: 1 })).toMatchObject(unverified);
  const check = { id: 'check', api: { get: '/${buy.order}' }, expect: { status: 200 } };
  const { outcome, findings } = await answer([task, check], { order: 1 });
  expect([outcome, findings.filter(({ kind }) => kind === 'unverified')]).toEqual(['passed', []]);
  await expect(mcp.run([{ id: 'a', task: { goal: 'x', returns: { typ: 1 } } }])).rejects.toThrow('JSON Schema');
});

test("a task's answer that does not fit is refused, and can be corrected", async () => {
  const { agentId } = await mcp.call('register_agent', { name: 'outsider', layers: [{ name: 'task' }] });
  const task = { goal: 'Buy a lamp', returns: { type: 'object', required: ['order'] } };
  const { runId } = await mcp.run([{ id: 'buy', task }], {}, { waitMs: 0 });
  const { lease } = await mcp.call('claim_step', { agentId, waitMs: 20_000 });
  await expect(mcp.call('complete_step', { lease, result: {} })).rejects.toThrow("required property 'order'");
  await mcp.call('complete_step', { lease, result: { order: 1 } });
  expect(await mcp.call('get_run', { runId, waitMs: 20_000 })).toMatchObject({ outcome: 'passed' });
});

test("an x- step is held to its agent's schemas", async () => {
  const layer = { name: 'x-count', input: { type: 'integer' }, result: { type: 'string' } };
  const step = (input) => [{ id: 'a', 'x-count': input }];
  expect(await answering(layer, step(1), { result: 'one' })).toMatchObject({ outcome: 'passed' });
  expect(await answering(layer, step(1), { result: 1 })).toMatchObject({ outcome: 'failed' });
  await expect(mcp.run(step('one'))).rejects.toThrow('must be integer');
  expect((await answering(layer, step('${run.ref}'), undefined)).steps[0].message).toContain('must be integer');
});

test('takes errors, observations and findings in loose shapes', async () => {
  const findings = ['Slow', { title: 'Odd', severity: 'high' }];
  const completion = { error: 'It broke', observations: ['Seen', { queue: 3 }], findings };
  const run = await answering({ name: 'x-loose' }, [{ id: 'a', 'x-loose': {} }], completion);
  expect(run.steps[0]).toMatchObject({ outcome: 'failed', message: expect.stringContaining('It broke') });
  expect(run.findings).toMatchObject([{ message: 'Slow' }, { message: 'Odd', risk: 'high' }]);
});
