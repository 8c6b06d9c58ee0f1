import * as z from 'zod';
import type { LoggedEvent } from '../../../shared/events.ts';
import { stringifyJson } from '../../../shared/json.ts';
import { Refusal } from '../../../shared/refusal.ts';
import { suggest } from '../../../shared/text.ts';
import type { Hub } from '../../engine/hub.ts';
import { messagesOf } from '../../log/messages.ts';
import { runLogOf } from '../../log/run-log.ts';
import { gistOfPage } from '../../report/bodies.ts';
import { serverErrorsOf, stepNamedBy, writesOf } from '../../report/doings.ts';
import type { Verdict } from '../../verdict/verdict.ts';
import { DATA_NOTICE } from '../brief.ts';
import { defineTool, Picture, READS } from '../tool.ts';

const PAGE = 8000;
/** Hosts refuse larger images. */
const IMAGE_BYTES = 3_500_000;

export const getEvidence = defineTool({
  name: 'get_evidence',
  audience: 'client',
  description:
    "A run's masked events, one JSON a line: first a step's writes, rows and server errors, then the rest. " +
    'By default for its cause.',
  input: z.object({
    runId: z.string(),
    step: z.string().optional().describe('All that this step saw'),
    events: z.array(z.number()).optional().describe('Or numbers from `evidence`'),
    artifact: z.string().optional().describe("Or a screenshot's id, to get it as an image"),
    offset: z.int().min(0).default(0),
  }),
  annotations: READS,
  async call({ runId, step, events, artifact, offset }, { hub }) {
    const verdict = await hub.verdict(runId);
    const log = await hub.readLog(runId);
    if (artifact !== undefined) return pictureOf(hub, runId, log, artifact);
    const chosen = choose(log, verdict, step, events);
    const text = chosen.map(({ at: _at, ...event }) => stringifyJson(event)).join('\n');
    const nextOffset = offset + PAGE < text.length ? offset + PAGE : undefined;
    return { runId, notice: DATA_NOTICE, evidence: text.slice(offset, offset + PAGE), nextOffset };
  },
});

function choose(log: LoggedEvent[], { steps, cause }: Verdict, step?: string, events?: number[]): LoggedEvent[] {
  const ids = steps.map(({ id }) => id);
  if (step !== undefined && !ids.includes(step))
    throw new Refusal('unknown-step', `The run has no step \`${step}\`.`, suggest(step, ids));
  const missing = events?.find((seq) => !log[seq - 1]);
  if (missing !== undefined)
    throw new Refusal('unknown-event', `The run has no event ${missing}.`, `Its events go from 1 to ${log.length}.`);
  if (events) return log.filter(({ seq }) => events.includes(seq));

  const cited = step === undefined && cause?.evidence.length ? cause.evidence : undefined;
  const about = step ?? (cited && cause?.step);
  const leading = runLogOf(log)
    .steps.filter(({ id }) => id === about || (about === undefined && !cited))
    .flatMap((one) => [...writesOf(one), ...one.footprints, ...messagesOf(one), ...serverErrorsOf(one)])
    .flatMap(({ seq }) => log[seq - 1] ?? []);
  const rest = log.filter((event) =>
    cited ? cited.includes(event.seq) : isEvidence(event) && (step === undefined || stepNamedBy(event) === step),
  );
  const isChatter = (event: LoggedEvent): number =>
    Number(event.type === 'observed' && event.observation.kind === 'server-log');
  return [...new Set([...leading, ...rest.sort((a, b) => isChatter(a) - isChatter(b))])].map(shortened);
}

/** Without a page's markup or targets, or a form's body beside its fields. Asked for by its number, an event comes whole. */
function shortened(event: LoggedEvent): LoggedEvent {
  if (event.type === 'observed' && event.observation.kind === 'screen')
    return { ...event, observation: { ...event.observation, targets: undefined } };
  if (event.type !== 'observed' || event.observation.kind !== 'call') return event;
  const { requestBody, responseBody, ...call } = event.observation;
  const page = gistOfPage(event.observation);
  const observation = {
    ...call,
    ...(requestBody !== undefined && !call.requestFields && { requestBody }),
    ...(responseBody !== undefined && { responseBody: page ? `(${page}; \`events\` gives it whole)` : responseBody }),
  };
  return { ...event, observation };
}

/** As against the hub's own bookkeeping, and images and scripts that loaded as they should. */
function isEvidence(event: LoggedEvent): boolean {
  if (event.type === 'look-ended') return event.problem !== undefined;
  if ('step' in event && /^@(?:footprint|messages):/.test(event.step ?? '')) return false;
  if (event.type !== 'observed')
    return !/^(run-started|phase-started|step-reached|step-claimed|lease-|footprint-awaited)/.test(event.type);
  const seen = event.observation;
  return seen.kind !== 'call' || seen.by !== 'asset' || (seen.status ?? Infinity) >= 400;
}

async function pictureOf(hub: Hub, runId: string, log: LoggedEvent[], id: string): Promise<Picture> {
  const images = log
    .flatMap((event) => (event.type === 'observed' && event.observation.kind === 'artifact' ? event.observation : []))
    // Other files, such as traces and downloads, are not masked.
    .filter(({ mediaType }) => /^image\/(png|jpeg|webp|gif)$/.test(mediaType));
  const image = images.find((known) => known.id === id);
  const bytes = image && (await hub.store.getArtifact(runId, id));
  const ids = images.map((known) => known.id);
  if (!image || !bytes) throw new Refusal('unknown-artifact', `The run has no image ${id}.`, suggest(id, ids));
  if (bytes.length > IMAGE_BYTES)
    throw new Refusal('too-large', 'The image is too large to send.', 'A person can see it in the HTML report.');
  return new Picture(image.mediaType, bytes);
}
