import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { type CallToolResult, ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import {
  fitsDouble,
  isExact,
  type Json,
  type JsonObject,
  mapScalars,
  parseJson,
  type Scalar,
  toJson,
} from '../../shared/json.ts';
import { messageOf } from '../../shared/text.ts';
import { type Agent, defineAgent, type Step } from '../kit/agent.ts';
import { isStepFailure, StepFailure } from '../kit/failure.ts';
import { systemOf } from '../kit/system.ts';
import { connect } from './connect.ts';
import { type McpInput, mcpInput } from './manifest.ts';

export function createMcpAgent(): Agent {
  /** One connection for each run, system and actor. */
  const held = new Map<string, { runId: string; client: Promise<Client> }>();
  const drop = async (key: string): Promise<void> => {
    const client = held.get(key)?.client;
    held.delete(key);
    await client?.then((open) => open.close()).catch(() => {});
  };
  const release = async (ended?: string): Promise<void> => {
    await Promise.all([...held].flatMap(([key, { runId }]) => ((ended ?? runId) === runId ? drop(key) : [])));
  };

  return defineAgent<McpInput>({
    name: 'mcp',
    layer: { name: 'mcp', input: mcpInput },
    async perform(step) {
      const { runId, actor, signal } = step;
      const system = systemOf(step);
      const key = JSON.stringify([runId, system, actor]);
      const client = held.get(key)?.client ?? connect(system, signal);
      held.set(key, { runId, client });
      let open: Client | undefined;
      try {
        open = await step.offClock(() => client);
        return await call(open, step);
      } catch (error) {
        // The next step, which may be the clean-up, gets a new connection.
        if (!open?.transport) await drop(key);
        throw signal.aborted ? signal.reason : failureFor(error, step);
      }
    },
    release,
    close: release,
  });
}

async function call(client: Client, { input, signal, timeoutMs }: Step<McpInput>): Promise<JsonObject> {
  // The step's own limit comes first, and says more.
  const options = { signal, timeout: timeoutMs + 1000 };
  if (input.tool === undefined) {
    let page = await client.listTools({}, options);
    const { tools } = page;
    while (page.nextCursor) tools.push(...(page = await client.listTools({ cursor: page.nextCursor }, options)).tools);
    return { isError: false, text: tools.map(({ name }) => name).join('\n'), body: toJson({ tools }) };
  }
  const request = { name: input.tool, arguments: mapScalars(input.arguments ?? {}, plainNumber) as JsonObject };
  const answer = (await client.callTool(request, undefined, options)) as CallToolResult;
  const text = answer.content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  return { isError: answer.isError === true, text, body: bodyOf(text, answer.structuredContent) };
}

function plainNumber(value: Scalar): Json {
  if (!isExact(value)) return value;
  if (fitsDouble(value)) return Number(value.$num);
  throw new StepFailure('journey', `MCP would alter the number ${value.$num}.`, { hint: 'Send it as text.' });
}

/** Where the text says the same as the structured form, the text is used: only it still has every digit. */
function bodyOf(text: string, structured: object | undefined): Json {
  try {
    if (!structured || JSON.stringify(JSON.parse(text)) === JSON.stringify(structured)) return parseJson(text);
  } catch {
    // The text is prose.
  }
  return toJson(structured);
}

function failureFor(error: unknown, { effect }: Step<McpInput>): StepFailure {
  if (isStepFailure(error)) return error;
  const answered = error instanceof McpError && error.code !== (ErrorCode.ConnectionClosed as number);
  return new StepFailure('system', messageOf(error), { unsettled: !answered && effect !== 'read' });
}
