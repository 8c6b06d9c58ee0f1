/** Asks for looks at the watched systems, and gives what they find to the steps. */
import type { Footprint, Look, Unseen } from '../../shared/footprint.ts';
import { lookSchema } from '../../shared/look.ts';
import { listOf } from '../../shared/text.ts';
import { concealed } from './conceal.ts';
import { publishFinding } from './findings.ts';
import { endListening } from './heard.ts';
import { LIMITS } from './limits.ts';
import { footprintsOf, type Found } from './ownership.ts';
import { isLeaf, type Leaf, type RunState } from './state.ts';
import type { Transition } from './transition.ts';
import { databasesAmong, type LookAnswer, type Watch } from './watch.ts';
import { warnOfLateRows } from './wrote.ts';

/** The journey's own steps that are with an agent, or wait for one. */
export function stepsUnderWay({ active }: RunState): Leaf[] {
  return [...active].filter(isLeaf).filter(({ watch }) => !watch);
}

/** Whether a step may begin: what changed before it must not be taken for its doing. If not, a look is on its way. */
export function isClearToBegin(transition: Transition): boolean {
  const { state, now } = transition;
  const watches = state.watches.filter((watch) => !watch.givenUp);
  if (watches.length === 0 || state.stop || state.phase === 'review' || stepsUnderWay(state).length > 0) return true;
  if (watches.some(({ node }) => node.status === 'claimed')) return false;
  const lookedAt = Math.max(...watches.map(({ looked }) => looked?.endedAt ?? 0));
  const isOld = now - lookedAt > LIMITS.freshLookMs;
  const stale = watches.filter(({ looked, steps, needsRetry }) => !looked || steps.size > 0 || needsRetry || isOld);
  for (const watch of stale) offerLook(transition, watch, now);
  return stale.length === 0;
}

/** Whether every system has been looked at since the event `seq`. If not, the looks are offered from `readyAt`. */
export function hasLookedSince(transition: Transition, seq: number, readyAt: number): boolean {
  const behind = transition.state.watches.filter((watch) => !watch.givenUp && (watch.looked?.seq ?? 0) < seq);
  for (const watch of behind) offerLook(transition, watch, readyAt);
  return behind.length === 0;
}

function offerLook(transition: Transition, { node }: Watch, readyAt: number): void {
  const soonEnough = node.status === 'offered' && (node.work?.readyAt ?? 0) <= readyAt;
  if (node.status !== 'claimed' && !soonEnough)
    transition.emit({ type: 'step-offered', step: node.id, attempt: 1, readyAt });
}

export function endLook(transition: Transition, watch: Watch, answer: LookAnswer): void {
  const { state } = transition;
  if (watch.messages) return endListening(transition, watch, answer, stepsOf(state, watch));
  const { system, node } = watch;
  const { data: look } = lookSchema.safeParse(answer.error ? undefined : answer.result);
  const problem = look ? undefined : (answer.error?.message ?? 'Its agent does not take footprints.');
  const steps = stepsOf(state, watch);
  // An answer may have gone astray, with its rows; or the agent's last look is older than the last step.
  const follows = look?.since !== undefined && look.since === watch.looked?.id;
  const unseen = unseenIn(watch, look, follows, problem);
  const overlapped = transition.overlapped || undefined;
  const shared = watch.shared || state.overlapped || overlapped;
  const found = look && follows ? footprintsOf(state, watch, look, steps, shared === true) : new Map<Leaf, Found>();
  const schema = look && schemaNews(watch, look);
  transition.emit({
    type: 'look-ended',
    step: node.id,
    look: look?.id,
    durationMs: answer.durationMs,
    tables: look?.tables.length,
    problem,
    overlapped,
    hidden: schema && { schema },
  });
  for (const step of new Set([...steps, ...found.keys()])) {
    const given = found.get(step) ?? { rows: [] };
    const during = steps.includes(step);
    const isNews = given.rows.length > 0 || given.others || unseen.some(({ changed, table }) => changed ?? !table);
    if (!isNews && step.work.footprints.some((earlier) => earlier.system === system)) continue;
    const rows = step.step.confined ? concealedRows(state, given) : given.rows;
    const footprint = { ...given, system, rows, shared, ...(during && unseen.length > 0 && { unseen }) };
    transition.emit({ type: 'footprint-taken', step: step.id, footprint });
    if (!during) warnOfLateRows(transition, step);
  }
  tellOfUnseen(transition, watch, unseen, answer.error?.hint);
}

/** A step of a database that is no longer looked at says so itself. */
export function noteGivenUp(transition: Transition, step: Leaf): void {
  for (const { system, failures } of databasesAmong(transition.state.watches).filter(({ givenUp }) => givenUp)) {
    if (step.work.footprints.some((earlier) => earlier.system === system)) continue;
    const footprint = { system, rows: [], unseen: [{ system, reason: failures.at(-1) ?? '' }] };
    transition.emit({ type: 'footprint-taken', step: step.id, footprint });
  }
}

function stepsOf({ awaiting }: RunState, { steps }: Watch): Leaf[] {
  return [...new Set([...steps, ...awaiting])];
}

function unseenIn(
  { system, looked, failures }: Watch,
  look: Look | undefined,
  follows: boolean,
  problem = '',
): Unseen[] {
  if (!look) return [{ system, reason: problem }];
  const lost = looked && !follows ? [{ reason: failures.at(-1) ?? 'The earlier look was lost.' }] : [];
  return [...lost, ...look.unseen].map((one) => ({ ...one, system }));
}

/** What the core must remember of a look, where that has changed. */
function schemaNews(watch: Watch, look: Look): Pick<Watch, 'tables' | 'ignored' | 'links'> | undefined {
  const joined = <Item>(known: Item[], more: Item[]): Item[] => [
    ...new Map([...known, ...more].map((item) => [JSON.stringify(item), item])).values(),
  ];
  const [ignored, links] = [joined(watch.ignored, look.ignored), joined(watch.links, look.links)];
  const same = ignored.length === watch.ignored.length && links.length === watch.links.length;
  return same && look.tables.join() === watch.tables.join() ? undefined : { tables: look.tables, ignored, links };
}

function concealedRows({ request }: RunState, { rows }: Pick<Footprint, 'rows'>): Footprint['rows'] {
  return rows.map((row) => {
    const values = concealed(request, [row.key, row.before ?? null, row.after ?? null]);
    const [key = {}, before, after] = values as Footprint['rows'][number]['key'][];
    return { ...row, key, before: before ?? undefined, after: after ?? undefined };
  });
}

function tellOfUnseen(transition: Transition, watch: Watch, unseen: Unseen[], hint: string | undefined): void {
  const news = unseen.filter(({ table = '' }) => !watch.told.has(table));
  if (news.length === 0) return;
  const whole = news.find(({ table }) => table === undefined);
  const tables = news.map(({ table, reason }) => `${table} (${reason.replace(/\.$/, '')})`);
  publishFinding(transition, undefined, {
    kind: 'footprint-left-out',
    severity: whole ? 'warning' : 'info',
    message: whole
      ? `The footprints of ${watch.system} could not be taken. ${whole.reason}`
      : `The footprints of ${watch.system} leave out ${listOf(tables)}.`,
    fix: whole ? hint : 'If that is as it should be, name it under `footprint.ignore`.',
    evidence: [],
  });
  // Another hub that takes the run over may tell it once more, which does no harm.
  for (const { table = '' } of news) watch.told.add(table);
}
