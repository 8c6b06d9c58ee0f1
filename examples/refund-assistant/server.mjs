// An MCP server such as a support assistant would use. Its `refund` tool has a bug, and reports success regardless.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import Database from 'better-sqlite3';
import * as z from 'zod';

const [file] = process.argv.slice(2);
mkdirSync(dirname(file), { recursive: true });
const db = new Database(file);
db.exec(`
  create table if not exists orders (number text primary key, state text);
  replace into orders values ('A-1001', 'paid'), ('A-1002', 'shipped');
`);

const server = new McpServer({ name: 'refund-assistant', version: '1.0.0' });
server.registerTool('refund', { description: 'Refund an order', inputSchema: { order: z.string() } }, ({ order }) => {
  // The bug: a shipped order matches no row, and nobody looks at how many rows changed.
  db.prepare("update orders set state = 'refunded' where number = ? and state = 'paid'").run(order);
  return { content: [{ type: 'text', text: JSON.stringify({ order, state: 'refunded' }) }] };
});
await server.connect(new StdioServerTransport());
