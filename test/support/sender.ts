/** An application that tells others of each order in every way that needs no broker, with a real hub that listens. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { createTransport } from 'nodemailer';
import { afterAll, expect } from 'vitest';
import { WebSocketServer } from 'ws';
import { freePort } from '../../agents/mobile/appium-server.ts';
import { openLocalHost } from '../../cli/host/local-host.ts';
import { loadSuite, planRuns, projectOptions } from '../../cli/host/suite.ts';
import { folderWith } from './cli.ts';
import { LOOPBACK_ONLY } from './loopback.ts';
import { json, recordingServer } from './server.ts';

const CHAT = `<!doctype html><label>Say <input id="say"></label><button onclick="go()">Send</button><p id="out"></p>
<script>const socket = new WebSocket('ws://' + location.host + '/live');
socket.onopen = () => (out.textContent = 'Ready');
socket.onmessage = ({ data }) => { const frame = JSON.parse(data); if (frame.type === 'said') out.textContent = 'Heard ' + frame.text; };
function go() { socket.send(JSON.stringify({ type: 'say', text: say.value })); }</script>`;

/** A hub for a folder with these systems. `journey` gives a function that runs one, and gives its verdict and its log. */
export async function hubWith(config: object, dir = folderWith()) {
  process.env.THROUGHLINE_BROWSER_ARGS = LOOPBACK_ONLY;
  writeFileSync(join(dir, 'throughline.config.yaml'), JSON.stringify(config));
  const project = { ...projectOptions({}), cwd: dir };
  const host = await openLocalHost({ data: dir, project });
  afterAll(() => host.close());
  let count = 0;
  async function journey(steps: object[], more = {}) {
    const name = `Number ${++count}`;
    const file = join(dir, `${count}.journey.json`);
    writeFileSync(file, JSON.stringify({ journey: name, steps, ...more }));
    const { runs, problems } = planRuns(await loadSuite([file], project), {});
    expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
    return async (): Promise<any> => {
      const log: any[] = [];
      const { verdict } = await host.run(runs[0]!(), (events) => log.push(...events));
      return { ...verdict, log, step: Object.fromEntries(verdict.steps.map((step) => [step.id, step])) };
    };
  }
  return { dir, journey, once: async (steps: object[], more = {}) => (await journey(steps, more))() };
}

/** Each of `faults` is given what would be sent, and gives the list of what is. */
export async function startSender() {
  const dir = folderWith();
  const open = (name, table) => new Database(join(dir, name)).exec(`pragma synchronous = off; create table ${table}`);
  const orders = open('orders.db', 'orders (id integer primary key, note text, cents integer)');
  const books = open('books.db', 'postings (id integer primary key, order_id integer, cents integer)');
  const [smtp, hooks] = [`smtp://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const faults: Record<string, ((sent: any) => any[]) | undefined> = {};
  const sent = (way, one) => faults[way]?.(one) ?? [one];
  const streams = new Set<any>();

  async function announce(order) {
    for (const event of sent('event', { type: 'order.placed', order })) {
      const body = typeof event === 'string' ? event : JSON.stringify(event);
      await fetch(`${hooks}/orders`, { method: 'POST', headers: { 'content-type': 'application/json' }, body }).catch(
        () => {},
      );
      for (const socket of sockets.clients) socket.send(body);
      for (const stream of streams) stream.write(`event: placed\nid: ${order.id}\ndata: ${body}\n\n`);
      for (const { id, cents } of event.order ? sent('posting', event.order) : [])
        books.prepare('insert into postings (order_id, cents) values (?, ?)').run(id, cents);
    }
  }

  async function mail({ id, note, cents }) {
    const text = `Dear Zoë,\nYour order ${id} is on its way.\nTotal: €${(cents / 100).toFixed(2)}\n${app.url}/orders/${id}`;
    const receipt = {
      from: 'Shop <shop@example.test>',
      to: `${note.toLowerCase()}@example.test`,
      subject: 'Your receipt',
      text,
    };
    for (const one of sent('mail', receipt))
      await createTransport(smtp)
        .sendMail(one)
        .catch(() => {});
  }

  const app = await recordingServer({
    '/api/orders'({ text }, response) {
      const { note = 'none', mails } = JSON.parse(text);
      const id = Number(orders.prepare('insert into orders (note, cents) values (?, 4990)').run(note).lastInsertRowid);
      const order = { id, note, cents: 4990 };
      if (mails) void sleep(20).then(() => mail(order));
      void announce(order).then(() => response.writeHead(201, json({})[1]).end(JSON.stringify(order)));
    },
    '/login': json({}, 200, { 'set-cookie': 'sid=a-long-session-value; HttpOnly' }),
    '/events': (_, response) => {
      streams.add(response.writeHead(200, { 'content-type': 'text/event-stream' }));
      response.on('close', () => streams.delete(response)).write(': open\n\n');
    },
    '/chat': [200, { 'content-type': 'text/html' }, CHAT],
  });
  const sockets = new WebSocketServer({
    server: app.server,
    verifyClient: ({ req }) => !req.url.startsWith('/private') || req.headers.cookie !== undefined,
  }).on('connection', (socket, { url, headers }) => {
    if (url!.startsWith('/private')) socket.send(JSON.stringify({ type: 'welcome', url, origin: headers.origin }));
    socket.on('message', (frame: Buffer) => {
      const { type, text } = JSON.parse(String(frame));
      if (type === 'leave') socket.close(4001, 'Goodbye');
      else for (const answer of sent('frame', { type: 'said', text })) socket.send(JSON.stringify(answer));
    });
  });
  afterAll(() => {
    for (const socket of sockets.clients) socket.terminate();
    app.close();
  });
  const systems = {
    app: { url: app.url, wait: '1s' },
    mail: { inbox: smtp },
    hooks: { inbox: hooks },
    live: { stream: `${app.url.replace('http', 'ws')}/live` },
    feed: { stream: `${app.url}/events` },
  };
  const databases = {
    orders: { database: `sqlite:${orders.name}`, footprint: true },
    books: { database: `sqlite:${books.name}`, footprint: true },
  };
  /** Does `work` with these faults planted. */
  const having = async (planted, work) => {
    Object.assign(faults, planted);
    return work().finally(() => Object.keys(planted).forEach((way) => delete faults[way]));
  };
  return { app, smtp, hooks, systems, databases, having };
}

export const order = (body = {}) => ({
  id: 'order',
  api: { post: '/api/orders', json: { note: '${run.ref}', ...body } },
});
export const receive = (system, pattern = {}, more = {}) => ({
  id: 'got',
  system,
  message: { receive: pattern },
  ...more,
});
