/** The tool table, and how a call to it is answered. */
import * as z from 'zod';
import { formatPath, type Path } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf, suggest } from '../../shared/text.ts';
import type { Tool, ToolContext } from './tool.ts';
import { agentTools } from './tools/agent-tools.ts';
import { runTools } from './tools/run-tools.ts';

export const TOOLS: readonly Tool[] = [...runTools, ...agentTools];

export interface ToolAnswer {
  content: { type: 'text'; text: string }[];
  structuredContent?: object;
  isError?: boolean;
}

export function describeTool({ name, description, input, annotations }: Tool): object {
  const { $schema: _draft, ...inputSchema } = z.toJSONSchema(input, { io: 'input' });
  return { name, description, inputSchema, annotations };
}

/** Hosts show either the text or the structured form, so each stands alone. */
export async function callTool(
  tools: readonly Tool[],
  name: string,
  input: unknown,
  context: ToolContext,
): Promise<ToolAnswer> {
  try {
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool)
      throw new Refusal(
        'unknown-tool',
        `There is no tool ${name}.`,
        suggest(
          name,
          tools.map((known) => known.name),
        ),
      );
    const text = JSON.stringify(await tool.call(parseArguments(tool, input), context));
    // Parsed again, so that a client in this process gets a copy, just as one across a wire does.
    return { content: [{ type: 'text', text }], structuredContent: JSON.parse(text) as object };
  } catch (error) {
    const { code, message, hint } =
      error instanceof Refusal
        ? error
        : new Refusal('unavailable', `The hub failed: ${messageOf(error)}`, 'Try again.');
    return { content: [{ type: 'text', text: `${code}: ${message}\n${hint}` }], isError: true };
  }
}

function parseArguments(tool: Tool, input: unknown): Record<string, unknown> {
  const parsed = tool.input.safeParse(input ?? {});
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 10)
    .map(({ path, message }) => `${formatPath(path as Path)}: ${message}`);
  throw new Refusal('bad-arguments', problems.join('; '), `See the input schema of ${tool.name}.`);
}
