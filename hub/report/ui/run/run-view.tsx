/** One run: the verdict and its cause, then everything that shows it. */
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { formatDuration } from '../../../../shared/duration.ts';
import { racedCallText } from '../../../log/raced.ts';
import { runLogOf } from '../../../log/run-log.ts';
import type { RunData } from '../../page-data.ts';
import { travelsOf } from '../../travels.ts';
import { Chosen } from '../chosen.ts';
import { formatTime, Pairs, Sign, Tag, Title } from '../parts.tsx';
import { linkWith, type Route } from '../route.ts';
import { CauseCard } from './cause.tsx';
import { EvidenceDrawer } from './evidence.tsx';
import { Facts } from './facts.tsx';
import { Findings } from './findings.tsx';
import { Performance } from './performance.tsx';
import { revealStep } from './step-link.tsx';
import { Steps } from './steps.tsx';
import { Timeline } from './timeline.tsx';
import { chosenIn, placesFor, Travels } from './value.tsx';

interface Props {
  data: RunData;
  route: Route;
  /** What can be done to the run. */
  children?: ComponentChildren;
  /** What follows the verdict. */
  below?: ComponentChildren;
}

export function RunView({ data, route, children, below }: Props): VNode {
  const run = useMemo(() => ({ ...data, runLog: runLogOf(data.log) }), [data]);
  const { outcome, journey, intent, summary, cause, steps, startedAt, durationMs, tags, ...about } = data.verdict;
  const selected =
    steps.find(({ id }) => id === (route.step ?? cause?.step)) ??
    steps.find((step) => !step.group && step.outcome !== 'passed' && step.outcome !== 'skipped') ??
    steps[0];
  // A link names a step when the page opens, and when its address is changed.
  const linked = selected !== undefined && selected.id === route.step ? selected.id : undefined;
  useEffect(() => {
    if (linked !== undefined && !route.event) revealStep();
  }, [linked]);
  const chosen = useMemo(() => chosenIn(route), [route.value, route.as]);
  const stops = useMemo(() => (chosen ? travelsOf(run.runLog, chosen) : []), [run, chosen]);
  const travels = chosen && <Travels key={chosen.text} chosen={chosen} stops={stops} />;
  return (
    <Chosen.Provider value={chosen}>
      <div class={`card verdict ${outcome}`}>
        <div class="heading">
          <Sign outcome={outcome} />
          <Title text={journey} />
          <span role="status">
            <Tag tone={outcome}>{outcome}</Tag>
          </span>
        </div>
        {intent && <p class="quiet">{intent}</p>}
        {about.trial && (
          <p class="notice running">
            {about.trial.message} {about.trial.calls?.map(racedCallText).join('; ')}
          </p>
        )}
        <p class="summary">{summary}</p>
        {about.retried?.map(({ id, summary: why }, at) => (
          <p class="notice inconclusive" key={id}>
            {about.flaky && at === 0 && <b>Flaky. </b>}
            <a href={linkWith({ run: id, step: '', tab: '', event: '' })}>Try {at + 1}</a> did not pass: {why}
          </p>
        ))}
        {children}
        {cause && <CauseCard run={run} cause={cause} />}
        <Pairs
          of={{
            Started: formatTime(startedAt),
            Took: formatDuration(durationMs),
            Environment: about.environment,
            Build: about.build,
            Owner: about.owner,
            Quarantined: about.quarantine,
            Tags: tags.join(', '),
            Run: <code>{about.id}</code>,
          }}
        />
      </div>
      {below}
      <Timeline run={run} selected={selected?.id} />
      <Facts run={run} />
      {selected && (
        <Steps run={run} selected={selected} tab={route.tab} visited={new Set(stops.map(({ step }) => step))} />
      )}
      <Findings run={run} />
      <Performance run={run} />
      {travels}
      <p class="unseen" aria-live="polite">
        {chosen && `${chosen.text} ${placesFor(stops)}`}
      </p>
      <EvidenceDrawer run={run} seq={Number(route.event)}>
        {travels}
      </EvidenceDrawer>
    </Chosen.Provider>
  );
}
