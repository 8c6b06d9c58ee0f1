import type { VNode } from 'preact';
import { formatDuration } from '../../../../shared/duration.ts';
import type { Check, EventOf, LoggedEvent } from '../../../../shared/events.ts';
import { formatPath } from '../../../../shared/json.ts';
import type { Observation, ObservationOf } from '../../../../shared/observation.ts';
import type { Seen } from '../../../log/run-log.ts';
import { answeredFields, sentFields } from '../../bodies.ts';
import { chainOf } from '../../doings.ts';
import { describeEvent } from '../../event-text.ts';
import { isPicture } from '../../page-data.ts';
import { Code, Empty, Problem, Sign, Table, useSome } from '../parts.tsx';
import { readable } from '../readable.ts';
import { FactValues } from './facts.tsx';
import { Content } from './messages.tsx';
import { Rows } from './rows.tsx';
import type { OfRun, Run } from './run.ts';
import { Shown } from './value.tsx';
import { Entries, Fields, Hops, Lines, Part } from './wire.tsx';

const QUERIES_SHOWN = 10;

export function EventDetail({ run, event }: OfRun & { event: LoggedEvent }): VNode {
  if (event.type === 'fact-judged') return <FactValues run={run} fact={event.fact} />;
  const step = event.type === 'observed' && run.runLog.byId.get(event.step);
  const hops = step && event.observation.kind === 'call' ? chainOf(step, event.observation) : [];
  return (
    <>
      <p class="lead">{describeEvent(event)[0]}</p>
      {event.type === 'observed' ? (
        <>
          {hops.length > 0 && (
            <Part title="Redirects">
              <Hops hops={hops} />
            </Part>
          )}
          <Observed run={run} seen={event.observation} />
        </>
      ) : event.type === 'footprint-taken' ? (
        <Rows footprint={event.footprint} />
      ) : event.type === 'step-ended' && event.checks ? (
        <Checks checks={event.checks} />
      ) : event.type === 'attempt-ended' ? (
        <>
          <Checks checks={event.checks} />
          {queriesBehind(event, run).map((seen) => (
            <Observed run={run} seen={seen} />
          ))}
          <Code title="Error" value={event.error} />
          <Code title="Result" value={event.result} />
        </>
      ) : (
        <Code title="As logged" value={event} />
      )}
    </>
  );
}

/** A row means little without the query that found it. */
function queriesBehind({ step, seq }: EventOf<'attempt-ended'>, { runLog }: Run): Seen[] {
  const { attempts = [], observations = [] } = runLog.byId.get(step) ?? {};
  const attempt = attempts.findIndex((one) => one.seq === seq);
  return observations.filter((seen) => seen.kind === 'query' && seen.attempt === attempt).slice(-QUERIES_SHOWN);
}

export function Observed({ run, seen }: OfRun & { seen: Observation }): VNode {
  switch (seen.kind) {
    case 'call': {
      const [sent, answered] = [sentFields(seen), answeredFields(seen)];
      return (
        <>
          {seen.injected && <p class="notice inconclusive">Injected on purpose: {seen.injected.kind}</p>}
          {seen.stubbed && <p class="notice inconclusive">Stubbed: the journey answered it, and no server saw it</p>}
          <Problem text={seen.failureText} />
          <Code title="Against the contract" value={seen.violations?.join('\n')} />
          {sent.length > 0 && (
            <Part title="Sent">
              <Fields fields={sent} />
            </Part>
          )}
          {answered.length > 0 && (
            <Part title="Answered">
              <Fields fields={answered} />
            </Part>
          )}
          <Code title="Request body" value={readable(seen.requestBody)} />
          <Code title="Response body" value={readable(seen.responseBody)} />
          <Code title="Request headers" value={headerLines(seen.requestHeaders)} />
          <Code title="Response headers" value={headerLines(seen.responseHeaders)} />
        </>
      );
    }
    case 'action':
      return seen.value === undefined ? (
        <Code title="As logged" value={seen} />
      ) : (
        <Part title="Typed">
          <Entries actions={[seen]} />
        </Part>
      );
    case 'appeared':
      return <Lines lines={seen.lines} />;
    case 'server-log':
      return <Code title={`Logged by ${seen.source}`} value={seen.text} />;
    case 'screen':
      return (
        <>
          <Code title="Alerts" value={seen.alerts.join('\n')} />
          <Code title={`Text on ${seen.device}`} value={seen.text} />
          <Code title="Accessibility tree" value={seen.snapshot} />
          <Code title="Storage" value={seen.storage} />
        </>
      );
    case 'query':
      return (
        <>
          <Code title="Query" value={seen.text} />
          <Code title="Parameters" value={seen.params} />
          <p class="quiet">
            {formatDuration(seen.durationMs)}
            {seen.count !== undefined && `, count ${seen.count}`}
          </p>
        </>
      );
    case 'message':
      return (
        <>
          <Content message={seen.content} />
          <Code title="Headers" value={seen.content.headers} />
        </>
      );
    case 'page-error':
      return <Code title="Stack" value={seen.stack ?? seen.message} />;
    case 'artifact':
      return <Artifact run={run} file={seen} />;
    default:
      return <Code title="As logged" value={seen} />;
  }
}

function Artifact({ run, file: { id, name, mediaType } }: OfRun & { file: ObservationOf<'artifact'> }): VNode {
  if (!Object.hasOwn(run.files, id))
    return (
      <Empty>
        {name} is not in this file. <code>throughline show {run.verdict.id}</code> writes it out.
      </Empty>
    );
  if (isPicture(mediaType)) return <img class="screenshot" src={run.files[id]} alt={`Screenshot ${name}`} />;
  return (
    <p>
      <a href={run.files[id]} download={name}>
        Download {name}
      </a>
    </p>
  );
}

/** Expected against actual, with what did not hold first. */
export function Checks({ checks }: { checks: Check[] }): VNode | null {
  const [shown, more] = useSome(checks.toSorted((a, b) => Number(a.passed) - Number(b.passed)));
  if (checks.length === 0) return null;
  return (
    <>
      <Table label="Checks" heads={['Check', 'Expected', 'Actual']}>
        {shown.map(({ passed, from, path, expected, actual, message }) => (
          <tr class={passed ? '' : 'trouble'}>
            <td>
              <span class="line">
                <Sign outcome={passed ? 'passed' : 'failed'} />
                <code>{formatPath(path)}</code>
                <span class="quiet">{from}</span>
              </span>
              {message}
            </td>
            <td>
              <code>
                <Shown value={expected} path={path} quoted />
              </code>
            </td>
            <td>
              <code>
                {actual === undefined ? (
                  passed ? (
                    'as expected'
                  ) : (
                    'nothing'
                  )
                ) : (
                  <Shown value={actual} path={path} quoted />
                )}
              </code>
            </td>
          </tr>
        ))}
      </Table>
      {more}
    </>
  );
}

function headerLines(headers: Record<string, string> = {}): string {
  return Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}`)
    .join('\n');
}
