import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../agents/mobile/appium-server.ts';
import { openSqlite } from '../../shared/sqlite.ts';
import { folderWith } from './cli.ts';
import { json, recordingServer } from './server.ts';

/** Far longer than the time between two requests that were released together. */
const GAP_MS = 120;

/**
 * A store whose writes check, wait and then act. `guard` says what one does that finds another under way: nothing,
 * or one of the things that sound systems do.
 */
export async function racingStore(guard: 'none' | 'lock' | 'conflict' | 'deadlock' | 'sorry' = 'none') {
  const [dir, port] = [folderWith(), await freePort()];
  const db = openSqlite(join(dir, 'store.db'));
  db.exec(`create table items (id integer primary key, likes, qty, used, owner); insert into items values (1, 40, 1, 0, '');
    create table events (id integer primary key, type)`);
  const item = () => db.prepare('select * from items').get() as any;
  const note = (type) => db.prepare('insert into events (type) values (?)').run(type);
  const set = (change) => db.exec(`update items set ${change}`);

  const underWay = new Set<Promise<unknown>>();
  const write = (isOpen, act) => async (request, response) => {
    const answer = ([status, headers, body]: any) => response.writeHead(status, headers).end(body);
    if (underWay.size > 0 && guard === 'lock') await Promise.all(underWay);
    else if (underWay.size > 0 && guard !== 'none') {
      note('conflict');
      return answer(json({ result: 'refused' }, { conflict: 409, deadlock: 500, sorry: 200 }[guard]));
    }
    const seen = item();
    if (!isOpen(seen)) return answer(json({ result: 'gone' }, 409));
    const work = sleep(guard === 'none' ? GAP_MS : 15).then(() => act(seen, request.text));
    underWay.add(work);
    await work;
    underWay.delete(work);
    answer(json({ result: 'done' }));
  };

  // The webhook follows the browser, unless that is held for long.
  let sendWebhook = () => {};
  const server = await recordingServer({
    '/reset': () => (set("qty = 1, used = 0, owner = ''"), json({})),
    '/like': write(Boolean, ({ likes }) => set(`likes = ${likes + 1}`)),
    '/buy': write(
      ({ qty }) => qty > 0,
      () => set('qty = qty - 1'),
    ),
    '/redeem': write(
      ({ used }) => !used,
      () => (set('used = 1'), note('redeemed')),
    ),
    '/seat': write(
      ({ owner }) => !owner,
      (_, ref) => set(`owner = '${ref}'`),
    ),
    '/start': () => {
      void new Promise((resolve) => setTimeout((sendWebhook = () => resolve(0)), 1000))
        .then(() => fetch(`http://127.0.0.1:${port}/webhook`, { method: 'POST' }))
        .catch(() => {});
      return json({});
    },
    '/return': (_, response) => {
      if (guard === 'none' || !item().used) note('paid');
      set('used = 1');
      response.end(() => setTimeout(sendWebhook, 10));
    },
    '/told': () => json({}, sent('/webhook').length === sent('/start').length ? 200 : 404),
    '/webhook': () => (item().used || (note('paid'), set('used = 1')), json({})),
  });

  /** A project with one journey, which resets the store and then takes these steps. */
  const project = (steps: string, footprint = '{ wait: 1ms }') => ({
    cwd: folderWith({
      'throughline.config.yaml': `systems:
  store: { url: "${server.url}" }
  db: { database: "sqlite:${join(dir, 'store.db')}", footprint: ${footprint} }
proxies: { provider: { port: ${port}, to: "${server.url}" } }`,
      'j.yaml': `journey: J
steps:
  - { id: reset, api: { post: /reset, body: "\${run.ref}" } }
${steps}
finally: [{ id: tidy, api: { post: /tidy } }]`,
    }),
  });
  const sent = (path) => server.requests.filter(({ url }) => url === path);
  return { project, sent, set, item, routes: server.routes, close: () => [server, db].forEach((one) => one.close()) };
}
