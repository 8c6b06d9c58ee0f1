/** What there is to see of one step. A tab with nothing in it is left out. */
import type { ComponentChildren, VNode } from 'preact';
import { formatDuration } from '../../../../shared/duration.ts';
import type { EventOf } from '../../../../shared/events.ts';
import { groupBy } from '../../../../shared/group-by.ts';
import { type Json, stringifyJson } from '../../../../shared/json.ts';
import type { Observation } from '../../../../shared/observation.ts';
import { spanIdOf } from '../../../../shared/span.ts';
import { show } from '../../../../shared/text.ts';
import { framesOf } from '../../../log/messages.ts';
import { checksOf, type Seen, type StepLog } from '../../../log/run-log.ts';
import { Context, WITH_CLAIM } from '../../../run/context.ts';
import type { StepVerdict } from '../../../verdict/verdict.ts';
import { SKIP_WORDS } from '../../event-text.ts';
import { Code, Empty, Table, Tag, useSome } from '../parts.tsx';
import { Doings } from './doings.tsx';
import { Checks, Observed } from './event-detail.tsx';
import { EventLink, EventList } from './evidence.tsx';
import type { OfRun, Run } from './run.ts';
import { ServerLog } from './server-log.tsx';

interface Tab {
  name: string;
  count?: number;
  draw: () => ComponentChildren;
}

type NestedSpan = EventOf<'span-received'> & { depth: number };

export function tabsOf(run: Run, verdict: StepVerdict): Tab[] {
  const step = run.runLog.byId.get(verdict.id);
  if (!step) return [];
  const seen = (...kinds: Observation['kind'][]): Seen[] =>
    step.observations.filter(({ kind }) => kinds.includes(kind));
  const list = (name: string, events: { seq: number }[]): Tab => ({
    name,
    count: events.length,
    draw: () => <EventList run={run} seqs={events.map(({ seq }) => seq)} />,
  });
  const screens = [...seen('artifact'), ...seen('screen').slice(-1)];
  const spans = spansOf(run, step);
  const logged = step.observations.filter((one) => one.kind === 'server-log');
  const tabs: Tab[] = [
    { name: 'Overview', draw: () => <Overview step={step} verdict={verdict} /> },
    list('Actions', seen('action', 'appeared')),
    list('Calls', seen('call', 'query')),
    list('Frames', framesOf(step)),
    { name: 'Server log', count: logged.length, draw: () => <ServerLog entries={logged} /> },
    list('Console', seen('console', 'page-error', 'note')),
    { name: 'Screen', count: screens.length, draw: () => screens.map((one) => <Observed run={run} seen={one} />) },
    { name: 'Spans', count: spans.length, draw: () => <Spans spans={spans} /> },
    { name: 'Context', draw: () => <ContextAtClaim run={run} id={step.id} /> },
    list(
      'Log',
      run.log.filter((event) => 'step' in event && event.step === step.id),
    ),
  ];
  return tabs.filter(({ count }) => count !== 0);
}

function Overview({ step, verdict }: { step: StepLog; verdict: StepVerdict }): VNode {
  const { outcome, skipped, afterSkip, message, error, result, curl } = verdict;
  return (
    <>
      {skipped && <p class="notice">Skipped: {SKIP_WORDS[skipped]}.</p>}
      {afterSkip && <p class="notice">It ran after a write was skipped, so it is evidence and never a cause.</p>}
      {message && (
        <p class={`notice ${outcome}`}>
          {message} {error?.hint && `Fix: ${error.hint}`}
        </p>
      )}
      <Checks checks={checksOf(step)} />
      <Doings step={step} />
      <div class="columns">
        <Code title="Input" value={Array.isArray(step.input) ? listed(step.input) : step.input} />
        <Code title="Request, not sent" value={step.input === undefined ? step.approval?.asked.input : undefined} />
        <Code title="Result" value={result} />
      </div>
      <Code title="To repeat it" value={curl} />
    </>
  );
}

/** An item a line, as a journey writes a list of actions. */
function listed(items: Json[]): string {
  return items.map((item) => `- ${stringifyJson(item, ' ').replace(/\n */g, ' ')}`).join('\n');
}

/** The systems' spans behind a step's calls, each below its parent. */
function spansOf({ runLog }: Run, step: StepLog): NestedSpan[] {
  const children = groupBy(runLog.spans, ({ span }) => span.parent);
  const below = (id: string | undefined, depth: number): NestedSpan[] => {
    const found = (id !== undefined && children.get(id)) || [];
    // Each is taken once, so spans that name each other as parents cannot loop.
    children.delete(id);
    return found.flatMap((event) => [{ ...event, depth }, ...below(event.span.id, depth + 1)]);
  };
  return step.observations.flatMap((seen) => (seen.kind === 'call' ? below(spanIdOf(seen), 0) : []));
}

function Spans({ spans }: { spans: NestedSpan[] }): VNode {
  const [shown, more] = useSome(spans);
  const start = Math.min(...shown.map(({ span }) => span.startedAt));
  const length = Math.max(1, ...shown.map(({ span }) => span.startedAt + span.durationMs - start));
  const share = (ms: number): string => `${(100 * ms) / length}%`;
  return (
    <>
      <Table label="Spans" heads={['Span', 'Service', 'Time', 'Evidence']}>
        {shown.map(({ seq, depth, span: { name, statement, service, startedAt, durationMs, error } }) => (
          <tr>
            <td style={{ paddingLeft: 14 * (1 + Math.min(depth, 8)) }}>
              <code>{statement ?? name}</code> {error !== undefined && <Tag tone="failed">{error || 'failed'}</Tag>}
            </td>
            <td>{service}</td>
            <td class="whole">
              <span class="meter">
                <i style={{ marginLeft: share(startedAt - start), width: share(durationMs) }} />
              </span>
              {formatDuration(durationMs)}
            </td>
            <td>
              <EventLink seq={seq} />
            </td>
          </tr>
        ))}
      </Table>
      {more}
    </>
  );
}

/** The same fold of the log that the hub sent with the step's last claim. */
function ContextAtClaim({ run, id }: OfRun & { id: string }): VNode {
  const claim = run.log.findLast((event) => event.type === 'step-claimed' && event.step === id);
  if (!claim) return <Empty>No agent claimed this step.</Empty>;
  const context = new Context();
  for (const event of run.log.slice(0, claim.seq)) context.add(event);
  const view = context.view(WITH_CLAIM);
  const state = Object.entries(view.state);
  return (
    <>
      <p class="quiet">
        What the agent was given with its claim: version {view.version}.
        {view.partial && ' Older and larger entries were left out, for it to ask for.'}
      </p>
      {state.length > 0 && (
        <Table label="State" heads={['Key', 'Written by', 'Version', 'Value']}>
          {state.map(([key, { step, version, value }]) => (
            <tr>
              <td class="whole">
                <b>{key}</b>
              </td>
              <td class="whole">{step}</td>
              <td>{version}</td>
              <td>
                <code>{value === undefined ? 'too large to send' : show(value, 90)}</code>
              </td>
            </tr>
          ))}
        </Table>
      )}
      <EventList run={run} seqs={view.observations.map(({ seq }) => seq).reverse()} first={5} withStep />
      <Code title="The whole context" value={view} />
    </>
  );
}
