import type { VNode } from 'preact';
import { Empty, Table, Tag, Title } from '../parts.tsx';
import type { ViewProps } from './hub-client.ts';

export function Agents({ status: { agents } }: ViewProps): VNode {
  return (
    <div class="stack">
      <div class="heading">
        <Title text="Agents" />
        <Tag>{agents.length} connected</Tag>
      </div>
      <div class="card">
        <Table label="Agents" heads={['Name', 'Takes', 'Version', 'Last heard']}>
          {agents
            .toSorted((a, b) => a.name.localeCompare(b.name))
            .map(({ name, layers, observes, version, quietMs }) => (
              <tr>
                <td>
                  <b>{name}</b>
                </td>
                <td>
                  <span class="line">
                    {layers.map((layer) => (
                      <Tag tone="running">{layer}</Tag>
                    ))}
                    {observes && <Tag>observes runs</Tag>}
                  </span>
                </td>
                <td>{version ?? '—'}</td>
                <td class="whole quiet">{Math.round(quietMs / 1000)} s ago</td>
              </tr>
            ))}
        </Table>
        {agents.length === 0 && (
          <Empty>
            None yet. Start some with <code>throughline agent</code>.
          </Empty>
        )}
      </div>
    </div>
  );
}
