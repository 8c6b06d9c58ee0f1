// Adds the layer `x-checksum` to a running hub: node agent.mjs [HUB_URL]
import { createHash } from 'node:crypto';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const hub = new URL('/mcp', process.argv[2] ?? 'http://127.0.0.1:7411');
const headers = process.env.THROUGHLINE_TOKEN ? { authorization: `Bearer ${process.env.THROUGHLINE_TOKEN}` } : {};
const client = new Client({ name: 'checksum', version: '1.0.0' });
await client.connect(new StreamableHTTPClientTransport(hub, { requestInit: { headers } }));

async function call(name, input) {
  const answer = await client.callTool({ name, arguments: input });
  if (answer.isError) throw new Error(answer.content[0].text);
  return answer.structuredContent;
}

const input = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
const result = { type: 'object', required: ['sha256'] };
const { agentId } = await call('register_agent', { name: 'checksum', layers: [{ name: 'x-checksum', input, result }] });
console.log('Taking x-checksum steps.');

for (;;) {
  const { lease, step } = await call('claim_step', { agentId, waitMs: 25_000 });
  if (!lease) continue;
  // Once the lease is confirmed, a write is never given to another agent.
  const { cancelled } = await call('heartbeat', { lease });
  if (cancelled) continue;
  const sha256 = createHash('sha256').update(step.input.text).digest('hex');
  await call('complete_step', { lease, result: { sha256 } });
}
