import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { objectField } from '../../../shared/fields.ts';
import { MAX_WAIT_MS } from '../../../shared/protocol.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { truncate } from '../../../shared/text.ts';
import type { RunRequest } from '../../journey/plan.ts';
import { overallOutcome, type Verdict } from '../../verdict/verdict.ts';
import { anyObject, briefOf, briefSchema, DATA_NOTICE } from '../brief.ts';
import { ClientProject } from '../client-project.ts';
import { ACTS_ON_SYSTEMS, defineTool, READS, type Tool, type ToolContext } from '../tool.ts';
import { follow, waitField } from '../waiting.ts';

const audience = 'client';
const LISTED_CASES = 10;

export const runTools: Tool[] = [
  defineTool({
    name: 'run_journey',
    audience,
    description: 'Run a journey, and get its verdict with the cause of any failure.',
    input: z.object({
      path: z.string().optional().describe('From list_journeys'),
      source: z.string().optional().describe('Or the journey as YAML or JSON text'),
      inputs: objectField.optional(),
      requestId: z.string().max(200).optional().describe('Repeating it returns the first run'),
      waitMs: waitField(MAX_WAIT_MS),
    }),
    output: briefSchema,
    annotations: ACTS_ON_SYSTEMS,
    async call({ path, source, inputs, requestId, waitMs: until }, context) {
      if (path !== undefined && source !== undefined)
        throw new Refusal('bad-arguments', 'Which journey?', 'Give `path` or `source`, not both.');
      const client = await ClientProject.open(context);
      const runs = client.prepare(await client.load({ path, source }), {
        inputs,
        startedBy: context.caller.name,
        options: { more: true },
      });
      await context.launch?.(client.project);
      const key = requestId ?? randomUUID();
      const verdicts = await runInTurn(runs, key, until, context);
      const last = verdicts.at(-1) as Verdict;
      // Without a `requestId`, a caller that has given up could never ask after this run again.
      if (context.signal.aborted && requestId === undefined) await context.hub.cancelRun(last.id, context.caller.name);
      return runs.length === 1 ? briefOf(last) : briefOfCases(verdicts, runs.length, key);
    },
  }),
  defineTool({
    name: 'get_run',
    audience,
    description: "A run's verdict; `outcome` is `running` until it ends.",
    input: z.object({
      runId: z.string(),
      waitMs: waitField(0),
      offset: z.int().min(0).optional().describe('Pages its steps'),
    }),
    output: briefSchema,
    annotations: READS,
    async call({ runId, waitMs: until, offset }, context) {
      const verdict = await context.hub.verdict(runId);
      return briefOf(verdict.outcome === 'running' ? await verdictBy(until, runId, context) : verdict, offset);
    },
  }),
  defineTool({
    name: 'list_runs',
    audience,
    description: 'Recent runs, newest first.',
    input: z.object({
      journey: z.string().optional().describe('Its name'),
      outcome: z.enum(['passed', 'failed', 'inconclusive', 'cancelled', 'running']).optional(),
      before: z.string().optional().describe('From the last page'),
      limit: z.int().min(1).max(50).default(10),
    }),
    output: z.looseObject({ runs: z.array(anyObject), before: z.string().optional() }),
    annotations: READS,
    async call({ limit, ...filter }, { hub }) {
      const found = await hub.store.listRuns({ ...filter, limit: limit + 1 });
      const runs = found.slice(0, limit).map(({ id, journey, outcome, summary, startedAt }) => ({
        id,
        runId: id,
        journey,
        outcome,
        summary: summary && truncate(summary, 200),
        startedAt: new Date(startedAt).toISOString(),
      }));
      return { runs, before: found.length > limit ? runs.at(-1)?.id : undefined, notice: DATA_NOTICE };
    },
  }),
  defineTool({
    name: 'cancel_run',
    audience,
    description: 'Stop a run. Its `finally` still runs.',
    input: z.object({ runId: z.string(), waitMs: waitField(5000) }),
    output: briefSchema,
    annotations: { idempotentHint: true, openWorldHint: false },
    async call({ runId, waitMs: until }, context) {
      await context.hub.verdict(runId);
      await context.hub.cancelRun(runId, context.caller.name);
      return briefOf(await verdictBy(until, runId, context));
    },
  }),
];

async function verdictBy(until: number, runId: string, context: ToolContext): Promise<Verdict> {
  await follow(context, runId, until);
  return context.hub.verdict(runId);
}

/** Cases run one after another. Each has a `requestId` of its own, so a repeated call, on any hub, carries on. */
async function runInTurn(
  runs: (() => RunRequest)[],
  requestId: string,
  until: number,
  context: ToolContext,
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const [index, create] of runs.entries()) {
    const runId = await context.hub.startRun(create(), index === 0 ? requestId : `${requestId}\n${index}`);
    const verdict = await verdictBy(until, runId, context);
    verdicts.push(verdict);
    if (verdict.outcome === 'running' || context.signal.aborted) break;
  }
  return verdicts;
}

/** The case that decides the outcome stands for them all. */
function briefOfCases(verdicts: Verdict[], total: number, requestId: string): object {
  const unfinished = verdicts.length < total || verdicts.at(-1)?.outcome === 'running';
  const outcome = unfinished ? 'running' : overallOutcome(verdicts);
  const others = verdicts.filter((verdict) => verdict.outcome !== 'passed');
  const deciding = verdicts.find((verdict) => verdict.outcome === outcome) ?? (verdicts.at(-1) as Verdict);
  return {
    ...briefOf(deciding),
    outcome,
    cases: {
      total,
      passed: verdicts.length - others.length,
      others: others.slice(0, LISTED_CASES).map(({ id, journey, outcome }) => ({ runId: id, journey, outcome })),
    },
    ...(unfinished && { requestId, next: 'To carry on, repeat this call with this requestId.' }),
  };
}
