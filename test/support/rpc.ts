/** One MCP request over plain HTTP: `{ status, body }`. */
export async function rpc(url: string, method: string, params = {}, headers = {}) {
  const response = await fetch(`${url}/mcp`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });
  return { status: response.status, body: (await response.json()) as any };
}

/** A tool's structured answer. Any refusal rejects, with its text. */
export async function tool(url: string, name: string, input = {}, headers = {}) {
  const { body } = await rpc(url, 'tools/call', { name, arguments: input }, headers);
  if (!body.result || body.result.isError) throw new Error(body.result?.content[0].text ?? JSON.stringify(body));
  return body.result.structuredContent;
}
