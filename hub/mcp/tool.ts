/** A tool, as the table holds it. The table knows no MCP SDK. */
import type * as z from 'zod';
import type { Hub } from '../engine/hub.ts';
import type { ProjectOptions } from '../journey/project.ts';

/** What the tools work on. */
export interface Services {
  hub: Hub;
  project: ProjectOptions;
}

export interface ToolContext extends Services {
  /** Aborts when the caller cancels or goes away. */
  signal: AbortSignal;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  /** People's clients, or agents. */
  audience: 'client' | 'agent';
  description: string;
  input: Input;
  annotations?: {
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
  /** Throws a `Refusal` for anything that the caller can put right. */
  call(input: z.output<Input>, context: ToolContext): Promise<object>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}
