import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith, serveHub, startThroughline } from '../support/cli.ts';
import { startEcho } from '../support/echo.ts';
import { tool } from '../support/rpc.ts';
import { atScale } from '../support/scale.ts';
import { startPostgres } from './support/databases.ts';

const RUNS = atScale({ quick: 300, full: 1000 });
const source = `journey: Order
steps:
  - { id: place, api: { post: "/\${run.id}/place", json: { n: 1 } } }
  - { id: look, api: { get: /look }, expect: { status: 200 } }
  - { id: pay, api: { post: "/\${run.id}/pay", json: "\${place.body}" }, expect: { body: { n: 1 } } }`;

/** Each request goes to the next hub, dead or alive. */
async function startBalancer(hubs) {
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, headers } = incoming;
    const onward = request(hubs[turn++ % hubs.length].url + incoming.url, { method, headers }, (answer) => {
      answer.on('error', () => outgoing.destroy()).pipe(outgoing.writeHead(answer.statusCode!, answer.headers));
    });
    outgoing.on('close', () => outgoing.writableFinished || onward.destroy());
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  server.keepAliveTimeout = 65_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

it(
  `finishes ${RUNS} runs on three hubs and eight agents while they are killed and the database restarts`,
  { timeout: 600_000 },
  async () => {
    const [database, shop] = [await startPostgres(), await startEcho()];
    onTestFinished(database.stop);
    const cwd = folderWith(shop.config);
    const startHub = () => serveHub(['--no-agents', '--store', database.url], { cwd });
    const hubs = await Promise.all([startHub(), startHub(), startHub()]);
    const url = await startBalancer(hubs);
    const startAgent = () => startThroughline(['agent', 'api', '--hub', url]);
    const agents = Array.from({ length: 8 }, startAgent);
    await Promise.all(agents.map((agent) => agent.printed(/Working for/)));

    const started: string[] = [];
    const numbers = Array.from({ length: RUNS }).keys();
    async function client() {
      for (const number of numbers) {
        let answer;
        while (
          !(answer = await tool(url, 'run_journey', { source, requestId: `r${number}`, waitMs: 0 }).catch(
            () => undefined,
          ))
        )
          await sleep(200);
        started.push(answer.runId);
      }
    }

    const killHub = (at) => async () => void (hubs[at] = await hubs[at]!.stop('SIGKILL').then(startHub));
    const killAgent = (at) => async () => void (agents[at] = await agents[at]!.stop('SIGKILL').then(startAgent));
    const blows = [
      killHub(0),
      killAgent(0),
      killHub(1),
      killAgent(1),
      database.restart,
      killAgent(2),
      killHub(2),
      killAgent(3),
    ];
    async function storm() {
      for (const [index, blow] of blows.entries()) {
        await expect.poll(() => shop.got.length, { timeout: 300_000 }).toBeGreaterThan(((index + 1) * RUNS) / 4);
        await blow();
      }
    }
    await Promise.all([storm(), ...Array.from({ length: 6 }, client)]);

    const reader = new pg.Client(database.url);
    await reader.connect();
    const stored = async () => (await reader.query('select id, outcome, summary from runs order by id')).rows;
    await expect
      .poll(async () => (await stored()).filter(({ outcome }) => outcome === 'running').length, {
        timeout: 300_000,
        interval: 500,
      })
      .toBe(0);
    const runs = await stored();
    await reader.end();
    await Promise.all([...agents, ...hubs].map(({ stop }) => stop('SIGKILL')));

    expect(runs.map(({ id }) => id)).toEqual(started.sort());
    expect(runs).toHaveLength(RUNS);
    const writes = shop.got.map((got) => got.url).filter((path) => path !== '/look');
    const made = new Set(writes);
    expect(made.size).toBe(writes.length);
    // A write whose agent was killed in the middle is unknown, which makes its run inconclusive. Nothing else may go wrong.
    const others = runs.filter(({ outcome }) => outcome !== 'passed');
    expect(others.filter(({ outcome }) => outcome !== 'inconclusive')).toEqual([]);
    expect(others.length).toBeLessThan(RUNS / 10);
    expect(
      runs.filter(({ id, outcome }) => outcome === 'passed' && !(made.has(`/${id}/place`) && made.has(`/${id}/pay`))),
    ).toEqual([]);
    console.log(
      `${RUNS - others.length} runs passed, ${others.length} were inconclusive; ${writes.length} writes, none twice.`,
    );
  },
);
