/** Starts one of the hub's journeys with the tools that any MCP client has, and so with no more power. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Problem } from '../parts.tsx';
import { linkTo } from '../route.ts';
import { useLoaded } from '../use-loaded.ts';
import { useAction } from './actions.tsx';
import { callTool } from './hub-client.ts';
import { readable } from '../readable.ts';

const WAIT_MS = 20_000;

interface Listed {
  path: string;
  journey?: string;
  inputs?: string[];
}

async function listJourneys(offset = 0): Promise<Listed[]> {
  const { journeys, nextOffset } = await callTool<{ journeys: Listed[]; nextOffset?: number }>('list_journeys', {
    offset,
  });
  return nextOffset === undefined ? journeys : [...journeys, ...(await listJourneys(nextOffset))];
}

async function start(path: string, form: HTMLFormElement): Promise<void> {
  const given = [...new FormData(form)].flatMap(([name, text]) =>
    typeof text === 'string' && text ? [[name, readable(text)]] : [],
  );
  const request = {
    path,
    inputs: Object.fromEntries(given) as object,
    requestId: crypto.getRandomValues(new Uint32Array(4)).join('-'),
  };
  const call = (waitMs: number): Promise<{ id: string; cases?: object; next?: string }> =>
    callTool('run_journey', { ...request, waitMs });
  let answer = await call(0);
  location.hash = linkTo({ run: answer.id });
  // Cases run in turn, for as long as their client keeps asking.
  while (answer.cases && answer.next) answer = await call(WAIT_MS);
}

export function Start(): VNode {
  const { value: journeys = [], problem: unlisted } = useLoaded('journeys', () => listJourneys());
  const [path, setPath] = useState<string>();
  const { taken, problem, take } = useAction();
  const chosen = journeys.find((one) => one.path === path) ?? journeys[0];
  if (!chosen) return <Problem text={unlisted} />;
  return (
    <form
      class="start line"
      aria-label="Start a journey"
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        take(() => start(chosen.path, form));
      }}
    >
      <select
        aria-label="Journey to start"
        value={chosen.path}
        onChange={({ currentTarget }) => setPath(currentTarget.value)}
      >
        {journeys.map((one) => (
          <option value={one.path}>{one.journey ?? one.path}</option>
        ))}
      </select>
      {chosen.inputs?.map((name) => (
        <label key={`${chosen.path} ${name}`}>
          {name} <input name={name} size={10} placeholder="default" />
        </label>
      ))}
      <button class="primary" disabled={taken}>
        Start
      </button>
      <Problem text={problem} />
    </form>
  );
}
