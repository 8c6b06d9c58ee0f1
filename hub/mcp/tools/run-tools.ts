import { join, resolve } from 'node:path';
import * as z from 'zod';
import { objectField } from '../../../shared/fields.ts';
import { MAX_WAIT_MS } from '../../../shared/protocol.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { isInside } from '../../journey/confine.ts';
import { loadJourneyFile, loadJourneyText } from '../../journey/load.ts';
import { prepareRuns } from '../../journey/prepare.ts';
import { hasErrors, type Problem } from '../../journey/problem.ts';
import { openProject } from '../../journey/project.ts';
import type { Verdict } from '../../verdict/verdict.ts';
import { defineTool, type Tool } from '../tool.ts';

const waitMs = z.number().min(0).describe(`How long to wait for the end; at most ${MAX_WAIT_MS}`);

export const runTools: Tool[] = [
  defineTool({
    name: 'run_journey',
    audience: 'client',
    description: 'Run a journey and get its verdict. While `outcome` is `running`, call get_run.',
    input: z.object({
      path: z.string().optional().describe('A file in the journeys folder'),
      source: z.string().optional().describe('Or the journey as YAML or JSON text'),
      inputs: objectField.optional(),
      requestId: z.string().max(200).optional().describe('Repeating it returns the first run'),
      waitMs: waitMs.default(MAX_WAIT_MS),
    }),
    async call({ path, source, inputs, requestId, waitMs: wait }, { hub, project: options, signal }) {
      if ((path === undefined) === (source === undefined))
        throw new Refusal('bad-arguments', 'Which journey?', 'Give `path` or `source`.');
      const project = await openProject(options);
      const { folder } = project.config;
      const file = path === undefined ? join(folder, 'source') : resolve(folder, path);
      if (!isInside(folder, file))
        throw new Refusal('confined', 'The path is outside the journeys folder.', 'Give one within it.');
      const { journey, problems } = await (source === undefined
        ? loadJourneyFile(file, project)
        : loadJourneyText(file, source, { ...project, confined: true }));
      const prepared = journey && prepareRuns(journey, { ...project, inputs, startedBy: 'mcp' });
      const found = [...project.problems, ...problems, ...(prepared?.problems ?? [])];
      const [run, ...others] = prepared?.runs ?? [];
      if (!run || hasErrors(found)) throw invalid(found);
      if (others.length > 0)
        throw new Refusal('many-cases', 'The journey has several cases.', 'Run it with `throughline run`.');
      return brief(await hub.verdict(await hub.startRun(run(), requestId), Math.min(wait, MAX_WAIT_MS), signal));
    },
  }),
  defineTool({
    name: 'get_run',
    audience: 'client',
    description: "A run's verdict; `outcome` is `running` until it ends.",
    input: z.object({ runId: z.string(), waitMs: waitMs.default(0) }),
    annotations: { readOnlyHint: true },
    call: async ({ runId, waitMs: wait }, { hub, signal }) =>
      brief(await hub.verdict(runId, Math.min(wait, MAX_WAIT_MS), signal)),
  }),
];

function invalid(problems: Problem[]): Refusal {
  const lines = problems.map(({ place, message, hint = '' }) => `line ${place.line}: ${message} ${hint}`.trim());
  return new Refusal('invalid-journey', `Nothing ran.\n${lines.join('\n')}`, 'Put these right, and call again.');
}

function brief({ id, journey, outcome, summary, cause, findings, steps }: Verdict): object {
  const short = steps.map(({ id: step, layer, outcome: ended, agent, attempts, durationMs, message }) => ({
    id: step,
    layer,
    outcome: ended,
    agent,
    attempts,
    durationMs,
    message,
  }));
  return { id, runId: id, journey, outcome, summary, cause, findings, steps: short };
}
