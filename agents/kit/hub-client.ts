/** An agent's line to the hub. The only module of the agents that knows which MCP SDK carries it. */
import { setMaxListeners } from 'node:events';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { version } from '../../shared/package.ts';
import { type AgentTool, type AgentToolInput, type AgentToolOutputs, MAX_WAIT_MS } from '../../shared/protocol.ts';
import { Refusal } from '../../shared/refusal.ts';

/** Where the hub is: at a URL, or in this process. */
export type HubAddress = { url: string; token?: string } | { connect: () => Promise<Transport> };

export interface HubClient {
  /** Rejects with a `Refusal` when the hub says no, and with any other error when it cannot be reached. */
  call: <Tool extends AgentTool>(tool: Tool, input: AgentToolInput<Tool>) => Promise<AgentToolOutputs[Tool]>;
  /** Also ends any call that is still waiting, so that no ghost poll takes a step. */
  close: () => Promise<void>;
}

export async function connectToHub(address: HubAddress, name: string): Promise<HubClient> {
  const client = new Client({ name, version });
  await client.connect('url' in address ? await httpTransport(address.url, address.token) : await address.connect());
  return {
    async call<Tool extends AgentTool>(tool: Tool, input: AgentToolInput<Tool>) {
      const answer = await client.callTool({ name: tool, arguments: input }, undefined, { timeout: MAX_WAIT_MS * 2 });
      if (answer.isError) throw refusalFrom(answer.content);
      return answer.structuredContent as AgentToolOutputs[Tool];
    },
    close: () => client.close(),
  };
}

async function httpTransport(url: string, token: string | undefined): Promise<Transport> {
  const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
  const endpoint = new URL(url);
  if (!/\/mcp\/?$/.test(endpoint.pathname)) endpoint.pathname = `${endpoint.pathname.replace(/\/$/, '')}/mcp`;
  return new StreamableHTTPClientTransport(endpoint, {
    requestInit: { headers: token ? { authorization: `Bearer ${token}` } : {} },
    // The SDK gives every request the same signal, on which fetch leaves a listener for each.
    fetch: async (input, init) => {
      const own = new AbortController();
      const abort = (): void => own.abort();
      if (init?.signal) setMaxListeners(0, init.signal);
      init?.signal?.addEventListener('abort', abort);
      try {
        const response = await fetch(input, { ...init, signal: own.signal });
        if (response.status === 401 || response.status === 403) throw accessRefusal(response.status);
        if (response.status === 413)
          throw new Refusal('too-large', 'It is larger than the hub takes over HTTP.', 'Ask the system for less.');
        return response;
      } finally {
        init?.signal?.removeEventListener('abort', abort);
      }
    },
  });
}

function accessRefusal(status: number): Refusal {
  return new Refusal('not-allowed', `The hub answered ${status}.`, 'Set THROUGHLINE_TOKEN to a token that it accepts.');
}

/** The hub writes a refusal as `code: message`, then its hint on the last line. */
function refusalFrom(content: unknown): Refusal {
  const text = (content as { text?: string }[])[0]?.text ?? '';
  const [, code = 'refused', message = text, hint = ''] = /^([a-z-]+): (.*)\n(.*)$/s.exec(text) ?? [];
  return new Refusal(code, message, hint);
}
