/** Writes and messages of a passing run that earlier passing runs never made, or always made. No check has looked at them. */
import type { Finding } from '../../../shared/finding.ts';
import { groupBy } from '../../../shared/group-by.ts';
import type { SavedBaseline } from '../../../shared/saved-baseline.ts';
import { listOf } from '../../../shared/text.ts';
import { type Baseline, baselineOf } from '../../baseline/baseline.ts';
import type { Departure } from '../../baseline/departure.ts';
import { Comparison } from '../../baseline/departures.ts';
import { standIn } from '../../baseline/saved.ts';
import { isTime } from '../../baseline/upkeep.ts';
import { signsIn } from '../../log/credentials.ts';
import { Graph } from '../../log/graph.ts';
import { messagesOf } from '../../log/messages.ts';
import type { RunLog } from '../../log/run-log.ts';
import { systemOf } from '../diagnosis/messages.ts';
import { ranked } from '../diagnosis/root.ts';
import { sentence } from '../phrases.ts';
import { wordsFor } from './departure.ts';
import { messageOf } from './messages.ts';
import { columnsOf } from './rows.ts';

const MOST_WARNINGS = 3;
/** Two runs may have a value alike by chance. */
const RUNS_FOR_A_VALUE = 3;

export function unexpectedEffects(runLog: RunLog, passes: RunLog[], saved?: SavedBaseline): Finding[] {
  const isWatched = runLog.listened.size > 0 || runLog.steps.some(({ footprints }) => footprints.length > 0);
  if (runLog.header.trial || !isWatched) return [];
  const same = passes.filter(({ header }) => header.hash === runLog.header.hash);
  const brought = standIn(saved, runLog, same);
  const baseline = brought ?? baselineOf(same.map((pass) => new Graph(pass)));
  if (!baseline) return [];
  const graph = new Graph(runLog);
  const effects = new Comparison(graph, baseline).departures.filter(
    (one) => isEffect(one, baseline.runs) && !(brought && mayBeFirstUse(one, brought)),
  );
  return [...groupBy(effects, ({ step }) => step).values()].slice(0, MOST_WARNINGS).map((all): Finding => {
    const [first, ...others] = ranked(all, []) as [Departure, ...Departure[]];
    const nameOf = (one: Departure): string =>
      [one.table ?? messageOf(one, graph), ...(one.path ?? columnsOf(one).slice(0, 1))].join('.');
    const names = [...new Set(others.map(nameOf))].filter((name) => name !== nameOf(first));
    return {
      kind: 'unexpected-effect',
      severity: 'warning',
      step: first.step.id,
      message: `${sentence(wordsFor(first, graph))}${names.length > 0 ? ` Also unlike them: ${listOf(names, 'and', 4)}.` : ''}`,
      evidence: (first.about === 'row' ? first.step.footprints : messagesOf(first.step))
        .slice(0, 5)
        .map(({ seq }) => seq),
      fix:
        first.about === 'row'
          ? 'Say with `wrote` what the step must write, or leave the table out with `footprint.ignore`.'
          : 'Say with a `message` step what must be sent, or leave the topic out with `footprint.ignore`.',
    };
  });
}

function isEffect(departure: Departure, runs: number): boolean {
  const { about, by, restless, unsteady, sort, aspect, now, usual, change } = departure;
  const isWatched = about === 'row' || (about === 'message' && systemOf(departure) !== undefined);
  if (!isWatched || by !== 'baseline' || restless || aspect === 'before') return false;
  if (unsteady && sort !== 'differs') return false;
  const times = [now, usual].filter(isTime);
  const isOfTime = times.length === 2 || (times.length === 1 && change === 'deleted');
  return sort !== 'differs' || (!isOfTime && (now === undefined || usual === undefined || runs >= RUNS_FOR_A_VALUE));
}

/** A saved baseline may meet a fresh database, in which signing in and looking around set things up. */
function mayBeFirstUse({ step, call, about }: Departure, { steps }: Baseline): boolean {
  if (about === 'message') return false;
  const wrote = Object.values(steps[step.id]?.groups ?? {}).some(({ kind }) => kind === 'row');
  return call ? signsIn(call.call) || (!wrote && !call.writes) : !wrote;
}
