/** The types of a journey written in TypeScript, taken from the schemas that `check` uses. */
import type * as z from 'zod';
import type { apiInput } from '../agents/api/input.ts';
import type { dataInput } from '../agents/data/manifest.ts';
import type { erpInput } from '../agents/erp/input.ts';
import type { actionsField } from '../agents/kit/page/actions.ts';
import type { mcpInput } from '../agents/mcp/manifest.ts';
import type { performanceSettings } from '../agents/performance/manifest.ts';
import type { securitySettings } from '../agents/security/manifest.ts';
import type { taskInput } from '../agents/task/manifest.ts';
import type { factSchema, journeyKeys, layerStepKeys, parallelStepKeys, useStepKeys } from '../hub/journey/schema.ts';
import type { Json } from '../shared/json.ts';

type Expression = `${string}\${${string}}${string}`;

/** Any value may be a `${…}` instead. */
type Templated<Value> =
  | Expression
  | (Json extends Value ? Value : Value extends object ? { [Key in keyof Value]: Templated<Value[Key]> } : Value);

type Keys<Shape extends z.ZodRawShape> = Partial<z.input<z.ZodObject<Shape>>>;

type LayerInput =
  | { api: Templated<z.input<typeof apiInput>> }
  | { web: Templated<z.input<typeof actionsField>> }
  | { mobile: Templated<z.input<typeof actionsField>> }
  | { data: Templated<z.input<typeof dataInput>> }
  | { erp: Templated<z.input<typeof erpInput>> }
  | { mcp: Templated<z.input<typeof mcpInput>> }
  | { task: Templated<z.input<typeof taskInput>> }
  | { code: string; with?: Json }
  | Record<`x-${string}`, Json>;

export type StepDefinition =
  | (Keys<typeof layerStepKeys> & { id: string } & LayerInput)
  | (Keys<typeof useStepKeys> & { id: string; use: string })
  | (Omit<Keys<typeof parallelStepKeys>, 'parallel'> & { parallel: StepDefinition[] });

export interface JourneyDefinition extends Omit<Keys<typeof journeyKeys>, 'steps' | 'finally' | 'agree'> {
  journey: string;
  steps: StepDefinition[];
  finally?: StepDefinition[];
  security?: z.input<typeof securitySettings>;
  performance?: z.input<typeof performanceSettings>;
  agree?: Record<string, z.input<typeof factSchema>>;
}

/** Gives a `*.journey.ts` its types. The journey is checked, like any other, when it is loaded. */
export function defineJourney(journey: JourneyDefinition): JourneyDefinition {
  return journey;
}
