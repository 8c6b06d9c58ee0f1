/** One fault has many symptoms. Of a run's leads, keeps those that no earlier one explains. */
import type { Inquiry } from './inquiry.ts';
import type { Lead, Trail } from './lead.ts';
import type { StepStory } from './story.ts';

/** A fault, with everything that followed from it. */
export interface Fault extends Trail {
  symptoms: Trail[];
}

/** These are wrong in themselves, and leave the world as it should be. */
const HARMLESS: Lead['kind'][] = ['over-budget', 'insecure'];
/** A system that is down, or shuts its door, does so for every step. */
const OUTAGES: Lead['kind'][] = ['unreachable', 'auth', 'rate-limited', 'agent-lost', 'server-error', 'slow-call'];

export function fold(trails: Trail[], inquiry: Inquiry): Fault[] {
  const position = ({ lead }: Trail): number => Math.min(inquiry.positionOf(lead.step), Number.MAX_SAFE_INTEGER);
  const faults: Fault[] = [];
  for (const trail of trails.toSorted((a, b) => position(a) - position(b))) {
    const root = faults.find((fault) => explains(fault, trail, inquiry));
    if (root) root.symptoms.push(trail);
    else faults.push({ ...trail, symptoms: [] });
  }
  return faults;
}

function explains(fault: Fault, { lead, noticed }: Trail, { story }: Inquiry): boolean {
  const root = fault.lead;
  if (lead.call !== undefined && lead.call === root.call) return true;
  if (HARMLESS.includes(root.kind)) return false;
  const touched = [fault, ...fault.symptoms].flatMap((trail) => trail.noticed ?? []);
  if (root.kind === 'value-mismatch' && lead.kind === root.kind && isSameChange(root, lead)) return true;
  if (root.kind === 'unbalanced' && noticed === fault.noticed) return true;
  if (OUTAGES.includes(lead.kind) && lead.kind === root.kind && noticed?.system === fault.noticed?.system) return true;
  if (!lead.symptom) return false;
  if (!noticed || noticed.phase === 'finally' || noticed.ended?.outcome === 'skipped') return true;
  if (touched.includes(noticed)) return true;
  // A wrong value does not make records come or go, unless it is the value by which they are looked up.
  if (root.kind === 'value-mismatch') return lead.count === undefined && dependsOn(noticed, touched);
  const spoiledWorld = story.byId.get(root.step ?? '')?.effect !== 'read' || root.kind === 'missing-effect';
  if (spoiledWorld && root.kind !== 'duplicate-effect')
    return root.kind !== 'missing-effect' || lead.kind !== 'duplicate-effect';
  if (root.kind === 'duplicate-effect') return lead.kind !== 'missing-effect';
  return lead.count === undefined && dependsOn(noticed, touched);
}

function isSameChange(a: Lead, b: Lead): boolean {
  return (a.pattern !== undefined && a.pattern === b.pattern) || (a.wrong !== undefined && a.wrong === b.wrong);
}

function dependsOn(step: StepStory, others: StepStory[]): boolean {
  return step.uses.some((use) => others.some(({ id }) => id === use.step));
}
