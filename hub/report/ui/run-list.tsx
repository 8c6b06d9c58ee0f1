import type { VNode } from 'preact';
import { formatDuration } from '../../../shared/duration.ts';
import { groupBy } from '../../../shared/group-by.ts';
import type { RunRow } from '../page-data.ts';
import { Empty, formatTime, Sign, Tag, useSome } from './parts.tsx';
import { amend, linkWith, type Route } from './route.ts';

const OUTCOMES = ['failed', 'inconclusive', 'cancelled', 'running', 'passed'] as const;
const MARKS = ['flaky', 'quarantined'] as const;
const IN_QUARANTINE = 'failed in quarantine';

/** Each run counts once, as in the terminal. */
export function Tally({ runs }: { runs: RunRow[] }): VNode {
  const byWord = groupBy(runs, ({ outcome, mark }): string => {
    if (mark === 'quarantined' && (outcome === 'failed' || outcome === 'inconclusive')) return IN_QUARANTINE;
    return mark === 'flaky' ? mark : outcome;
  });
  return (
    <p class="tally">
      {[...OUTCOMES, 'flaky', IN_QUARANTINE].map(
        (word) =>
          byWord.has(word) && (
            <Tag tone={OUTCOMES.find((outcome) => outcome === word) ?? 'inconclusive'}>
              {byWord.get(word)?.length} {word}
            </Tag>
          ),
      )}
    </p>
  );
}

/** `names` are journeys to offer beside those of `runs`. */
export function RunList({ runs, route, names = [] }: { runs: RunRow[]; route: Route; names?: string[] }): VNode {
  const journeys = new Set([
    ...names,
    ...runs.map(({ journey }) => journey),
    ...(route.journey ? [route.journey] : []),
  ]);
  const found = runs.filter((run) => fits(run, route));
  const [shown, more] = useSome(found);
  const choice = (key: 'outcome' | 'journey', label: string, all: readonly string[]): VNode => (
    <select
      aria-label={label}
      value={route[key] ?? ''}
      onChange={({ currentTarget }) => amend({ [key]: currentTarget.value })}
    >
      <option value="">Any {key}</option>
      {all.map((value) => (
        <option value={value}>{value}</option>
      ))}
    </select>
  );
  return (
    <div class="card">
      <div class="filters" role="search">
        <input
          type="search"
          aria-label="Filter runs"
          placeholder="Name, summary, build or environment"
          defaultValue={route.q}
          onInput={({ currentTarget }) => amend({ q: currentTarget.value })}
        />
        {choice('outcome', 'Outcome', [...OUTCOMES, ...MARKS.filter((mark) => runs.some((run) => run.mark === mark))])}
        {choice('journey', 'Journey', [...journeys].sort())}
        <span class="quiet" role="status">
          {found.length} of {runs.length}
        </span>
      </div>
      <ul class="rows">
        {shown.map((run) => (
          <Row key={run.id} run={run} />
        ))}
      </ul>
      {found.length === 0 && <Empty>No run to show.</Empty>}
      {more}
    </div>
  );
}

function fits(run: RunRow, { q = '', outcome = run.outcome, journey = run.journey }: Route): boolean {
  const text = [run.id, run.journey, run.summary, run.build, run.environment, run.tags, run.mark, run.role]
    .join(' ')
    .toLowerCase();
  const words = q.toLowerCase().split(/\s+/);
  return (
    (run.outcome === outcome || run.mark === outcome) &&
    run.journey === journey &&
    words.every((word) => text.includes(word))
  );
}

function Row({ run }: { run: RunRow }): VNode {
  const { id, outcome, journey, summary, environment, build, startedAt, endedAt, mark, role, note } = run;
  return (
    <li>
      <a class="row" href={linkWith({ run: id })}>
        <Sign outcome={outcome} />
        <span class="grows">
          <b class="clipped">{journey}</b>
          {(outcome !== 'passed' || note) && <span class="quiet clipped">{note ?? summary}</span>}
        </span>
        <span class="aside quiet">
          {mark && <Tag tone={mark === 'setup' ? '' : 'inconclusive'}>{mark}</Tag>}
          {role && <Tag>{role}</Tag>}
          {environment && <Tag>{environment}</Tag>}
          {build && <Tag>{build}</Tag>}
          <span>{formatTime(startedAt)}</span>
          <span class="time">{endedAt === undefined ? 'running' : formatDuration(endedAt - startedAt)}</span>
        </span>
      </a>
    </li>
  );
}
