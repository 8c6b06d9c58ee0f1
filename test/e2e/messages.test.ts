import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createTransport } from 'nodemailer';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { startShop } from '../../journeys/shop/shop.ts';
import { folderWith, startThroughline, throughline } from '../support/cli.ts';
import { example } from '../support/docs.ts';
import { startForTest } from '../support/journeys.ts';
import { overStdio } from '../support/mcp.ts';
import { order, receive, startSender } from '../support/sender.ts';
import { json } from '../support/server.ts';

const { app, smtp, hooks, systems, having } = await startSender();
const { mail, live } = systems;
const project = (own, files = {}) =>
  folderWith({ 'throughline.config.yaml': JSON.stringify({ systems: { shop: systems.app, ...own } }), ...files });
const journey = (steps, more = {}) => JSON.stringify({ journey: 'J', steps, ...more });
const isOpen = (url) => {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  return once(socket, 'connect').then(
    () => Boolean(socket.destroy()),
    () => false,
  );
};

test("the docs' journey holds the demo shop's receipt to the page", async () => {
  const { env } = await startForTest(startShop, { smtp });
  const text = example('messages.md', "The receipt has the order's total").replace('smtp://127.0.0.1:2525', smtp);
  const { code, stdout } = await throughline(['run'], { cwd: folderWith({ 'receipt.journey.yaml': text }), env });
  expect(code, stdout).toBe(0);
  expect(await isOpen(smtp)).toBe(false);
});

test("the docs' journeys for a webhook and a socket pass, and `doctor` tries their systems", async () => {
  const cwd = project(
    { mail },
    {
      'a.journey.yaml': example('messages.md', 'A new order is announced')
        .replace('http://127.0.0.1:9400', hooks)
        .replace('http://127.0.0.1:3000', app.url),
      'b.journey.yaml': example('messages.md', 'The room hears what is said').replace(
        'ws://127.0.0.1:3000/live',
        live.stream,
      ),
    },
  );
  expect(await throughline(['run', '--strict'], { cwd })).toMatchObject({ code: 0 });
  expect((await throughline(['doctor'], { cwd })).stdout).toMatch(/✓ mail \(message\) +works/);
});

test('two commands share an inbox, which outlives the one that opened it and ends with the other', async () => {
  const arrived: any[] = [];
  app.routes['/wait'] = (_, response) => void arrived.push(response);
  const steps = [
    { id: 'wait', api: { get: '/wait' } },
    order({ mails: true }),
    receive('mail', {}, { holds: '300ms', expect: { count: 1 } }),
  ];
  const start = async () => {
    const count = arrived.length;
    const command = startThroughline(['run'], { cwd: project({ mail }, { 'a.journey.json': journey(steps) }) });
    await expect.poll(() => arrived.length, { timeout: 60_000 }).toBe(count + 1);
    return command;
  };
  const [opener, ...others] = [await start(), await start(), await start()];
  await opener.stop('SIGKILL');
  for (const response of arrived) response.end();
  for (const { ended } of others) expect(await ended).toMatchObject({ code: 0 });
  await expect.poll(() => isOpen(smtp)).toBe(false);
});

test('secrets in messages reach later steps, and no log, report or client', async () => {
  const [KEY, token] = ['kept-very-quiet-7', 'r3set-t0ken-abcdef'];
  app.routes['/forgot'] = (_, response) => {
    const html = `<a href="${app.url}/reset?token=${token}">Reset</a> ${KEY} <script>alert(1)</script>`;
    const attachments = [{ filename: 'key.txt', content: KEY }];
    const posted = fetch(hooks, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ type: KEY, id: KEY, [KEY]: 1 }),
    });
    const mailed = createTransport(smtp).sendMail({
      from: `${KEY}@a.test`,
      to: 'b@b.test',
      subject: `Key ${KEY} ✓`,
      html,
      textEncoding: 'base64',
      attachments,
    });
    void Promise.all([posted, mailed]).then(() => response.writeHead(200, json({})[1]).end('{}'));
  };
  const steps = [
    { id: 'forgot', api: { post: '/forgot', json: { key: '${secrets.KEY}' } } },
    receive('mail'),
    { id: 'reset', api: { get: '${got.message.links[0]}' }, expect: { status: 201 } },
  ];
  const config = JSON.stringify({
    systems: { app: systems.app, mail, hooks: systems.hooks },
    secrets: { KEY: ['app', 'mail'] },
  });
  const cwd = folderWith({ 'throughline.config.yaml': config, 'a.journey.json': journey(steps) });
  const flags = ['list', 'html', 'junit'].flatMap((name) => ['--reporter', name]);
  const { stdout } = await throughline(['run', ...flags, '--out', 'out'], { cwd, env: { KEY } });
  expect(app.last().url).toBe(`/reset?token=${token}`);
  const shown = await throughline(['show', '--step', 'forgot'], { cwd });
  expect(shown.stdout).toContain('mail: "Key [secret:KEY] ✓" to b@b.test');

  const { raw, run } = await overStdio(cwd, { KEY });
  const verdict = await run(steps);
  const evidence = await raw('get_evidence', { runId: verdict.id, step: 'forgot' });
  expect(JSON.stringify(evidence)).toContain('[secret:KEY]');
  const files = readdirSync(join(cwd, 'out'), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const all = [
    stdout,
    shown.stdout,
    JSON.stringify([verdict, evidence]),
    ...files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')),
  ].join();
  for (const hidden of [KEY, token, '<script>alert']) expect(all).not.toContain(hidden);

  // A client could otherwise find a secret out by what fits.
  await expect(run([receive('mail', { text: { $contains: '${secrets.KEY}' } })])).rejects.toThrow(
    'cannot work with a secret',
  );
  const guess = await run([
    steps[0],
    receive('mail', { text: { $contains: KEY.slice(0, 4) } }, { eventually: '50ms' }),
  ]);
  expect(guess.outcome).toBe('failed');
  await expect(run([receive('own')], { systems: { own: { inbox: hooks } } })).rejects.toThrow('MCP client');
});

test('`learn` adds a step for each message, and a check on frames, which then catch what goes wrong', async () => {
  const text = `journey: J
steps:
  - id: order    # the write
    api: { post: /api/orders, json: { note: "\${run.ref}", mails: true } }

  - id: chat
    web: [{ goto: /chat }, { see: Ready }, { fill: { label: Say, value: Good morning } }, { click: Send }, { see: Heard }]
`;
  const patient = { footprint: { wait: '300ms' } };
  const cwd = project(
    { mail: { ...mail, ...patient }, hooks: { ...systems.hooks, ...patient } },
    { 'a.journey.yaml': text },
  );
  const learned = await throughline(['learn', 'a.journey.yaml', '--write', '--runs', '2'], { cwd });
  expect(learned.stdout).toContain('4 messages');
  const { steps } = parse(readFileSync(join(cwd, 'a.journey.yaml'), 'utf8'));
  expect(steps.find(({ system }) => system === 'hooks')).toMatchObject({
    message: { receive: { topic: '/orders', body: { type: 'order.placed' } } },
    expect: { count: 1, message: { body: { order: { cents: 4990 } } } },
  });
  expect(steps.find(({ system }) => system === 'mail')).toMatchObject({
    message: { receive: { to: '${run.ref.lowerAscii()}@example.test', subject: 'Your receipt' } },
    expect: { message: { text: { $contains: 'Total: €49.90' } } },
  });
  expect(steps.find(({ id }) => id === 'chat').expect.frames.$contains).toContainEqual({
    sent: false,
    body: { type: 'said', text: 'Good morning' },
  });

  // The saved baseline explains it on a machine with no history.
  const run = () => throughline(['run', '--data', folderWith()], { cwd });
  const { stdout } = await having({ event: (one) => [one, one] }, run);
  expect(stdout).toContain('twice, where passing runs publish it once');
});
