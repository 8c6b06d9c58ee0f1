import { gzipSync } from 'node:zlib';
import protobuf from 'protobufjs';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../agents/mobile/appium-server.ts';
import { spansIn } from '../../hub/tracing/otlp.ts';
import { folderWith, serveHub, throughline } from '../support/cli.ts';
import { json, recordingServer } from '../support/server.ts';

const SECRET = 'very-secret-word';
const ERROR = `No user with the password ${SECRET}`;

function asJson(traceId, parentSpanId) {
  const attributes = [{ key: 'service.name', value: { stringValue: 'accounts' } }];
  const span = {
    traceId,
    parentSpanId,
    spanId: 'ab'.repeat(8),
    name: 'find user',
    status: { code: 2, message: ERROR },
  };
  const spans = [{ ...span, startTimeUnixNano: '1000000', endTimeUnixNano: '3000000' }];
  const body = JSON.stringify({ resourceSpans: [{ resource: { attributes }, scopeSpans: [{ spans }] }] });
  // In chunks, as OpenTelemetry's Node exporter sends it.
  return { headers: { 'content-type': 'application/json' }, body: new Blob([body]).stream(), duplex: 'half' };
}

/** Written by field number, so that it does not share a mistake with the hub's own schema. */
function asProtobuf(traceId, parentSpanId) {
  const field = (number, ...parts) =>
    protobuf.Writer.create()
      .uint32((number << 3) | 2)
      .bytes(Buffer.concat(parts.map((part) => Buffer.from(part))))
      .finish();
  const id = (number, hex) => field(number, Buffer.from(hex, 'hex'));
  const times = protobuf.Writer.create().uint32(57).fixed64(1e6).uint32(65).fixed64(3e6).finish();
  const status = field(15, field(2, ERROR), [24, 2]);
  const span = field(
    2,
    id(1, traceId),
    id(2, 'ab'.repeat(8)),
    id(4, parentSpanId),
    field(5, 'find user'),
    times,
    status,
  );
  const resource = field(1, field(1, field(1, 'service.name'), field(2, field(1, 'accounts'))));
  const headers = { 'content-type': 'application/x-protobuf', 'content-encoding': 'gzip' };
  return { headers, body: gzipSync(field(1, resource, field(2, span))) };
}

/** A project whose system fails, and sends its span a moment after it has answered. */
async function failingProject(receiver, encode, config = '') {
  const system = await recordingServer({
    '/login'({ headers }) {
      const request = { method: 'POST', ...encode(...headers.traceparent.split('-').slice(1, 3)) };
      setTimeout(() => void fetch(`${receiver}/v1/traces`, request).catch(() => {}), 300);
      return json({}, 500);
    },
  });
  onTestFinished(system.close);
  const cwd = folderWith({
    'throughline.config.yaml': `systems: { app: { url: "${system.url}" } }\n${config}`,
    'a.journey.yaml': 'journey: In\nsteps: [{ id: login, api: { post: /login, json: { word: "${secrets.WORD}" } } }]',
  });
  return { system, cli: (...args) => throughline(args, { cwd, env: { WORD: SECRET } }) };
}

test('run receives late spans, masks them, stops waiting once it has them, and exports the run', async () => {
  const port = await freePort();
  const { cli, system } = await failingProject(
    `http://127.0.0.1:${port}`,
    asJson,
    `tracing: { port: ${port}, wait: 1h }`,
  );
  expect((await cli('run')).stdout).toContain(
    'in accounts, find user failed ("No user with the password [secret:WORD]")',
  );

  const exported = spansIn(JSON.parse((await cli('show', '--reporter', 'otlp')).stdout));
  const [, traceId, callId] = system.last().headers.traceparent.split('-');
  expect(exported).toMatchObject([
    { traceId, span: { name: 'In', service: 'throughline' } },
    { traceId, span: { name: 'login', parent: exported[0]!.span.id } },
    {
      traceId,
      span: { name: 'POST /login', id: callId, parent: exported[1]!.span.id, error: 'got 500 from POST /login' },
    },
  ]);
});

test('the wait for spans that never come is bounded', async () => {
  const elsewhere = await recordingServer();
  onTestFinished(elsewhere.close);
  const { cli } = await failingProject(elsewhere.url, asJson, 'tracing: { wait: 500ms }');
  const { code, stdout } = await cli('run', '--otlp-port', String(await freePort()));
  expect({ code, stdout }).toEqual({ code: 1, stdout: expect.not.stringContaining('Behind it') });
});

test('serve takes compressed protobuf, and says what is wrong with anything else', async () => {
  const { url } = await serveHub();
  const { cli } = await failingProject(url, asProtobuf, 'tracing: { wait: 1h }');
  const { runs } = JSON.parse((await cli('run', '--hub', url, '--reporter', 'json')).stdout);
  expect(runs[0].cause.behind).toEqual({ service: 'accounts', span: 'find user' });

  const post = (request) => fetch(`${url}/v1/traces`, { method: 'POST', ...request });
  expect((await post(asJson('1'.repeat(32), '2'.repeat(16)))).status).toBe(200);
  expect(await (await post(asJson('short', ''))).json()).toEqual({
    message: expect.stringContaining('traceId: must be an id'),
  });
  expect((await post({ headers: { 'content-type': 'application/x-protobuf' }, body: 'nonsense' })).status).toBe(400);
  expect((await post({ body: 'text' })).status).toBe(415);
});
