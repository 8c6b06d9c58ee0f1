/** Sets what the customer was told against what the systems hold. It claims only what a footprint, a check or a fact shows. */
import { textOf, valueAt } from '../../../shared/json.ts';
import { listOf } from '../../../shared/text.ts';
import { countOf, sqlOf } from '../../log/mismatches.ts';
import { errorOf, judgedAt, lastSeen, resultOf, type StepLog } from '../../log/run-log.ts';
import type { FailedRun } from '../diagnosis/failed-run.ts';
import type { RootCause } from '../diagnosis/fold.ts';
import { amountOf, claimOf, errorShown, holding, quote, sentence, tableOf } from '../phrases.ts';
import { MONEY_VERBS } from '../words.ts';

export interface Consequence {
  words: string;
  evidence: number[];
}

/** Each is set against all earlier steps, so this limit keeps the time in proportion to the log. */
const MOST_READS = 50;
/** The system said that it would not do it, so a row that it left is the record of that. */
const REFUSALS = ['rejected', 'auth', 'rate-limited'];
const FAILURES = ['server-error', 'slow-call', 'unreachable', 'contract', 'script-error'];

export function consequenceOf({ hypothesis, noticed }: RootCause, failedRun: FailedRun): Consequence | undefined {
  const { kind, source, count, trace } = hypothesis;
  const step = failedRun.runLog.byId.get(hypothesis.step ?? '');
  if (!step || !noticed || source === 'journey' || step.effect === 'read') return undefined;
  if (kind === 'duplicate-effect') {
    const read = count === undefined ? laterReadOf(step, failedRun) : noticed;
    const paid = read && (countOf(read) ?? 0) > 1 && moneyMoved(read, failedRun);
    return paid
      ? { words: sentence(`${personOf(step)} ${paid}: ${holding(read, countOf(read) ?? 0)}`), evidence: [] }
      : undefined;
  }
  if (![...REFUSALS, ...FAILURES].includes(kind) || ['row', 'message'].includes(trace?.root.about ?? ''))
    return undefined;
  const read = laterReadOf(step, failedRun);
  const [found, evidence] = [read && countOf(read), read ? [judgedAt(read)] : []];
  if (step.ended?.outcome === 'passed') {
    const claim = claimOf(step);
    const told = claim ? `the page still said ${quote(claim)}` : `the step ${step.id} still passed`;
    return read && found === 0
      ? { words: sentence(`${told}, but nothing was stored: ${holding(read, 0)}`), evidence }
      : undefined;
  }
  if (!errorOf(step) && !hypothesis.call) return undefined;
  if (read && found === 0) return { words: sentence(`nothing was stored: ${holding(read, 0)}`), evidence };
  if (REFUSALS.includes(kind)) return undefined;
  const saw = errorShown(step)
    ? 'saw an error'
    : lastSeen(step, 'action').at(-1)?.outcome === 'failed'
      ? 'saw no confirmation'
      : undefined;
  const told = saw ? `${personOf(step)} ${saw}, yet` : 'afterwards';
  const paid = read?.ended?.outcome === 'passed' && moneyMoved(read, failedRun);
  if (read && found)
    return {
      words: sentence(`${told} ${paid ? `${saw ? '' : `${personOf(step)} `}${paid}: ` : ''}${holding(read, found)}`),
      evidence,
    };
  const rows = failedRun.graph
    .nodesOf(step, 'row')
    .filter(({ call, row }) => row.change === 'inserted' && call?.call.seq === hypothesis.call?.seq);
  const tables = listOf([...new Set(rows.map(({ row }) => row.table))], 'and', 3);
  return rows[0] && hypothesis.call
    ? { words: sentence(`${told} the step left rows in ${tables}`), evidence: [rows[0].seq] }
    : undefined;
}

function personOf({ actor }: StepLog): string {
  return actor === 'user' ? 'the customer' : actor;
}

/** The later read that best shows what became of a write: one that a money fact draws on, if there is one. */
function laterReadOf(write: StepLog, failedRun: FailedRun): StepLog | undefined {
  const { graph } = failedRun;
  const earlier = new Map(failedRun.before(write).map((step) => [step.title, countOf(step)]));
  const own = graph.nodesOf(write, 'row').map(({ row }) => row.table);
  const reads = failedRun
    .after(write)
    .filter((step) => step.effect === 'read' && step.receives === undefined && countOf(step) !== undefined)
    .slice(0, MOST_READS);
  const telling = reads.filter((step) => {
    if (step.ended?.afterSkip || (step.uses.length === 0 && !step.checked)) return false;
    // Records that were there before the write say nothing about it.
    const isOlder =
      write.footprints.length > 0 && tableOf(step) !== undefined
        ? !own.includes(tableOf(step) ?? '')
        : earlier.get(step.title) === countOf(step) || wasMadeBefore(step, failedRun);
    return countOf(step) === 0 || !isOlder;
  });
  const stored = telling.filter((step) => countOf(step) !== 0);
  return stored.find((step) => moneyMoved(step, failedRun)) ?? stored[0] ?? telling[0];
}

/** It looks a record up by its own id, which the run had from before the write. */
function wasMadeBefore(read: StepLog, failedRun: FailedRun): boolean {
  const id = valueAt(resultOf(read), ['row', 'id']);
  const query = sqlOf(read);
  return (
    read.uses.length > 0 &&
    (/\bwhere\s+(?:\w+\.)?id\s*=/i.test(query) ||
      (id !== undefined && failedRun.identifiersOf(read).includes(textOf(id))))
  );
}

/** "was charged 49.90 EUR twice", where a fact of money reads that row. */
function moneyMoved(read: StepLog, { runLog }: FailedRun): string | undefined {
  const amount = runLog.facts
    .flatMap(({ fact }) => (fact.as === 'money' ? fact.values : []))
    .find(
      ({ normal, uses }) => normal !== undefined && uses.some((use) => use.step === read.id && use.path[0] === 'row'),
    );
  const verb = MONEY_VERBS.find(([pattern]) => pattern.test(tableOf(read) ?? ''))?.[1];
  const count = countOf(read) ?? 0;
  return (
    amount &&
    verb &&
    ['was', verb, amountOf(amount), count === 1 ? '' : count === 2 ? 'twice' : `${count} times`]
      .filter(Boolean)
      .join(' ')
  );
}
