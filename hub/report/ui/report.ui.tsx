/** The script of `report.html`. */
import type { VNode } from 'preact';
import { plural } from '../../../shared/text.ts';
import type { ReportIndex, RunData, RunRow } from '../page-data.ts';
import { mount } from './mount.ts';
import { Frame, Problem, Tag, Title } from './parts.tsx';
import { ResilienceView } from './resilience.tsx';
import { linkWith, type Route, useRoute } from './route.ts';
import { RunList, Tally } from './run-list.tsx';
import { RunView } from './run/run-view.tsx';
import { useLoaded } from './use-loaded.ts';

async function unpack<Data>(id: string): Promise<Data> {
  const packed = document.getElementById(id)?.textContent;
  if (!packed) throw new Error('This report does not hold that run.');
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  return (await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json()) as Data;
}

async function unpackRun(id: string): Promise<RunData> {
  if (document.readyState === 'loading') await new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));
  return unpack(`run-${encodeURIComponent(id)}`);
}

function Report({ index }: { index: ReportIndex }): VNode {
  const route = useRoute();
  const { runs, causes, warnings, gaps, ...extras } = index;
  const { resilience } = extras;
  const counted = runs.filter(({ mark, outcome }) => mark !== 'setup' || outcome !== 'passed');
  const only = runs.length === 1 && gaps.length === 0 && Object.keys(extras).length === 0 ? runs[0]?.id : undefined;
  const id = route.run ?? only;
  if (id !== undefined) {
    const back = <a href={linkWith({ run: '', step: '', tab: '', event: '' })}>All runs</a>;
    return (
      <Frame links={id !== only && back}>
        <PackedRun key={id} id={id} route={route} />
      </Frame>
    );
  }
  return (
    <Frame>
      <div class="heading">
        <Title text={resilience ? plural(resilience.trials.length, 'trial') : plural(counted.length, 'run')} />
        {resilience ? <Tag tone={resilience.outcome}>{resilience.outcome}</Tag> : <Tally runs={counted} />}
      </div>
      {gaps.map((gap) => (
        <p class="notice inconclusive">{gap}</p>
      ))}
      {resilience && <ResilienceView report={resilience} />}
      {[...causes, ...warnings].map((shared) => (
        <Shared {...shared} all={runs} />
      ))}
      <RunList runs={runs} route={route} />
    </Frame>
  );
}

function Shared({ title, message, runs, all }: ReportIndex['causes'][number] & { all: RunRow[] }): VNode {
  return (
    <details class="card padded">
      <summary>
        <b>{title}</b> {message}
      </summary>
      <ul>
        {all
          .filter(({ id }) => runs.includes(id))
          .map(({ id, journey }) => (
            <li key={id}>
              <a href={linkWith({ run: id })}>{journey}</a>
            </li>
          ))}
      </ul>
    </details>
  );
}

function PackedRun({ id, route }: { id: string; route: Route }): VNode {
  const { value, problem } = useLoaded(id, () => unpackRun(id));
  return value ? <RunView data={value} route={route} /> : <Problem text={problem} />;
}

void unpack<ReportIndex>('index').then((index) => mount(<Report index={index} />));
