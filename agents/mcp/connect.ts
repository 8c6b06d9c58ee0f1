import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { version } from '../../shared/package.ts';
import type { System } from '../../shared/system.ts';
import { messageOf } from '../../shared/text.ts';
import { StepFailure } from '../kit/failure.ts';
import { mcpServer } from './manifest.ts';

const STDERR_KEPT = 1000;

export async function connect({ name, dir, settings }: System, signal: AbortSignal): Promise<Client> {
  const server = mcpServer.parse(settings.mcp);
  const transport =
    'url' in server
      ? // A redirect could take the headers, and a step's secrets, to another origin.
        new StreamableHTTPClientTransport(new URL(server.url), {
          requestInit: { headers: server.headers },
          fetch: (url, init) => fetch(url, { ...init, redirect: 'error' }),
        })
      : new StdioClientTransport({ ...server, cwd: dir, stderr: 'pipe' });
  let complaints = '';
  if (transport instanceof StdioClientTransport)
    transport.stderr?.on('data', (chunk) => (complaints = (complaints + String(chunk)).slice(-STDERR_KEPT)));
  const client = new Client({ name: 'throughline', version });
  try {
    await client.connect(transport, { signal });
    return client;
  } catch (error) {
    await client.close();
    const { code, cause = error } = error as { code?: unknown; cause?: unknown };
    const message = `The MCP server \`${name}\` cannot be reached: ${messageOf(cause)}\n${complaints}`.trim();
    throw new StepFailure(code === 401 || code === 403 ? 'auth' : 'unreachable', message, {
      hint: "Check the system's `mcp` in the config.",
    });
  }
}
