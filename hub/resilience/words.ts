/** What the terminal and the HTML report both say of a result. */
import { formatDuration } from '../../shared/duration.ts';
import { isRace } from '../../shared/fault-kinds.ts';
import { formatRate, type Rate } from '../../shared/statistics.ts';
import { plural } from '../../shared/text.ts';
import type { TrialOutcome } from './classify.ts';
import type { HandOff } from './hand-offs.ts';
import type { Cell, Resilience, Trial } from './report.ts';

const SHORT: Record<TrialOutcome, string> = {
  unsafe: 'UNSAFE',
  unnoticed: 'blind',
  inconclusive: 'lost',
  'not-fired': 'unfired',
  'stopped-safely': 'stop',
  recovered: 'ok',
};

export const LEGEND =
  'ok: recovered · stop: stopped safely · ?: nothing could tell what was left · blind: unnoticed · ' +
  'unfired: the fault never fired · lost: inconclusive · -: not tried';

export function cellText(cell: Cell | undefined): string {
  if (!cell) return '-';
  const { outcome, unverified, rate } = cell;
  return `${SHORT[outcome]}${unverified ? '?' : ''}${rate.of > 1 ? ` ${rate.count}/${rate.of}` : ''}`;
}

export function handOffName({ step, call, proxy }: HandOff): string {
  return `${step}${proxy === undefined ? '' : ` → ${proxy}`}: ${call}`;
}

const RELEASES = { together: 'together with', first: 'before', last: 'after' };

export function trialName(trial: Trial): string {
  const { with: other, release = 'together' } = trial;
  return `${handOffName(trial)}${other ? `, ${RELEASES[release]} ${other.proxy ?? other.step}: ${other.call}` : ''}`;
}

/** Races count in neither rate, so they have a figure of their own. */
export function figuresOf({
  recovery,
  duplicateEffects,
  timeToDetect,
  trials,
}: Resilience): [name: string, value: string][] {
  const { count, medianMs = 0, longestMs = 0 } = timeToDetect;
  const times = `median ${formatDuration(medianMs)}, longest ${formatDuration(longestMs)} (${plural(count, 'trial')})`;
  const races = trials.filter(({ fault }) => isRace(fault));
  const apart = races.length > 0 ? ', races apart' : '';
  const rate = (one: Rate): string => `${formatRate(one)}${apart}`;
  const unsafe = races.filter(({ outcome }) => outcome === 'unsafe').length;
  const ofRaces: [string, string][] = [['Unsafe races', `${unsafe} of ${plural(races.length, 'trial')}`]];
  if (races.length > 0 && races.length === trials.length) return ofRaces;
  return [
    ['Recovery rate', rate(recovery)],
    ['Duplicate effects', rate(duplicateEffects)],
    ['Time to detect', count > 0 ? times : 'no data'],
    ...(races.length > 0 ? ofRaces : []),
  ];
}

/** One trial for each cell that needs a look, worst first, with how often it ended so. */
export function troublesOf({ matrix, trials }: Resilience): (Trial & { cell: Cell })[] {
  return (['unsafe', 'unnoticed', 'inconclusive', 'not-fired'] as const).flatMap((outcome) =>
    matrix.flatMap((row) =>
      Object.entries(row.cells).flatMap(([fault, cell]) => {
        const trial = trials.find(
          (one) => one.outcome === outcome && one.fault === fault && handOffName(one) === handOffName(row),
        );
        return trial && cell.outcome === outcome ? { ...trial, cell } : [];
      }),
    ),
  );
}
