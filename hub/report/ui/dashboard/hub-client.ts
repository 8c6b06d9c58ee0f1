/** The dashboard's calls to its hub. The browser adds the token that it was given as a password. */
import type { HubStatus } from '../../page-data.ts';
import type { Route } from '../route.ts';

export const LIVE_MS = 1000;
export const TRENDS_MS = 10_000;

export interface ViewProps {
  status: HubStatus;
  route: Route;
}

/** A GET; or with a body, a POST. A refusal is thrown with its fix. */
export async function ask<Answer>(path: string, body?: object): Promise<Answer> {
  // A tab that nobody looks at asks for nothing.
  while (document.hidden && !body)
    await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  // From the origin, since `fetch` refuses an address that holds a password.
  const url = new URL(path, location.origin + location.pathname);
  const response = await fetch(url, body && { method: 'POST', headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error('The hub does not answer. What is shown may be out of date.');
  });
  if (response.ok) return (await response.json()) as Answer;
  const refusal = (await response.json().catch(() => ({}))) as { message?: string; hint?: string };
  throw new Error(`${refusal.message ?? `The hub answered ${response.status}.`} ${refusal.hint ?? ''}`);
}

export function runPath(id: string): string {
  return `api/runs/${encodeURIComponent(id)}`;
}

interface ToolReply<Answer> {
  result?: { isError?: boolean; content: { text?: string }[]; structuredContent: Answer };
  error?: { message: string };
}

export async function callTool<Answer>(name: string, input: object): Promise<Answer> {
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
  const { result, error } = await ask<ToolReply<Answer>>('mcp', request);
  if (!result || result.isError) throw new Error(result?.content[0]?.text ?? error?.message);
  return result.structuredContent;
}
