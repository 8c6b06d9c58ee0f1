/** The hub as an MCP server. The only module that knows the server SDK. */
import type { Writable } from 'node:stream';
import {
  type CallToolResult,
  createMcpHandler,
  InMemoryTransport,
  isLegacyRequest,
  type ListToolsResult,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { version } from '../../shared/package.ts';
import type { Services } from './tool.ts';
import { callTool, describeTool, TOOLS } from './tools.ts';

function createServer(services: Services): Server {
  const server = new Server({ name: 'throughline', version }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: TOOLS.map(describeTool) }) as ListToolsResult);
  server.setRequestHandler(
    'tools/call',
    ({ params }, { mcpReq }) =>
      callTool(TOOLS, params.name, params.arguments, { ...services, signal: mcpReq.signal }) as Promise<CallToolResult>,
  );
  return server;
}

/** The client's end of a new connection within this process. */
export async function connectInMemory(services: Services): Promise<InMemoryTransport> {
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  await createServer(services).connect(serverEnd);
  return clientEnd;
}

export async function serveOverStdio(services: Services, output: Writable): Promise<{ close: () => Promise<void> }> {
  const { serveStdio, StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
  return serveStdio(() => createServer(services), { transport: new StdioServerTransport(process.stdin, output) });
}

/** Streamable HTTP with no sessions, so that any hub can answer any request. */
export function httpHandler(services: Services): (request: Request) => Promise<Response> {
  const modern = createMcpHandler(() => createServer(services), { legacy: 'reject' });
  return async (request) => {
    if (request.method !== 'POST')
      return new Response('MCP is served by POST.', { status: 405, headers: { allow: 'POST' } });
    if (!(await isLegacyRequest(request))) return modern.fetch(request);
    // JSON rather than an event stream: a 1.x client on a stream hangs until its timeout when the hub dies.
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    const server = createServer(services);
    await server.connect(transport);
    // Closing aborts the tool, so a long poll whose client has gone takes no step.
    request.signal.addEventListener('abort', () => void server.close());
    return transport.handleRequest(request);
  };
}
