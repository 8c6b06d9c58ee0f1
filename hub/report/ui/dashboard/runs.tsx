import type { VNode } from 'preact';
import type { RunRow } from '../../page-data.ts';
import { Title } from '../parts.tsx';
import { RunList, Tally } from '../run-list.tsx';
import { useLoaded } from '../use-loaded.ts';
import { Approvals } from './actions.tsx';
import { ask, LIVE_MS, type ViewProps } from './hub-client.ts';
import { Start } from './start.tsx';

const LISTED = 500;

export function Runs({ status, route }: ViewProps): VNode {
  // The store applies these two filters, so they reach back beyond the latest runs.
  const { journey, outcome } = route;
  const query = new URLSearchParams({
    limit: String(LISTED),
    ...(journey && { journey }),
    ...(outcome && { outcome }),
  }).toString();
  const { value } = useLoaded(
    query,
    () => ask<{ runs: RunRow[] }>(`api/runs?${query}`),
    () => LIVE_MS,
  );
  return (
    <div class="stack">
      <div class="heading">
        <Title text="Runs" />
        <Tally runs={value?.runs ?? []} />
        {status.may.run && <Start />}
      </div>
      <Approvals waiting={status.approvals} allowed={status.may.approve} />
      {value && <RunList runs={value.runs} route={route} />}
    </div>
  );
}
