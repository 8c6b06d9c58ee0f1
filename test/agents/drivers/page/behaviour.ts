import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { trueLength } from '../../../../shared/outline.ts';
import { LOOPBACK_ONLY } from '../../../support/loopback.ts';
import { html, startPages } from '../../../support/pages.ts';
import { IS_THOROUGH } from '../../../support/scale.ts';
import { recordingServer } from '../../../support/server.ts';
import { performStep } from '../../../support/step.ts';
import { keepsRunsApart } from './isolation.ts';
import { stagesPages } from './staging.ts';

const soon = { timeout: '300ms' };
const kinds = (done, kind) => done.observations.filter((observation) => observation.kind === kind);
const callTo = (done, path) => kinds(done, 'call').find(({ url }) => new URL(url).pathname === path);

/** What the browser and the emulated phone must do alike. Returns the means for tests of an agent's own. */
export function behavesAsPageAgent(createAgent, device) {
  const world: any = {};
  const run = (input, { system, ...overrides }: any = {}) =>
    performStep(world.agent, {
      input,
      dir: world.dir,
      system: { url: world.site.url, wait: '15s', ...system },
      ...overrides,
    });
  const pass = async (input, overrides?) => {
    const done = await run(input, overrides);
    expect(done.error).toBeUndefined();
    expect(done.warnings).toEqual([]);
    return done;
  };
  const warnings = async (input) => {
    const done = await run(input);
    expect(done.error).toBeUndefined();
    return done.warnings.map(({ message }) => message);
  };

  beforeAll(async () => {
    vi.stubEnv('THROUGHLINE_BROWSER_ARGS', LOOPBACK_ONLY);
    Object.assign(world, { agent: createAgent(), site: await startPages(), other: await startPages() });
    world.dir = mkdtempSync(join(tmpdir(), 'pages-'));
    writeFileSync(join(world.dir, 'invoice.txt'), 'due');
  });

  afterAll(async () => {
    await world.agent.close();
    world.site.close();
    world.other.close();
    rmSync(world.dir, { recursive: true });
    vi.unstubAllEnvs();
  });

  // These are judged above the driver, which is much slower on the phone.
  const describeJudged = describe.runIf(device === 'the browser' || IS_THOROUGH);

  describe('actions', () => {
    it("opens the system's url when the first step names no page, and moves through history", async () => {
      const { result } = await pass([
        { click: { role: 'link', name: 'form' } },
        { waitFor: { url: '/form' } },
        { back: true },
        { see: 'Welcome' },
        { forward: true },
        { reload: true },
      ]);
      expect(result).toMatchObject({ url: `${world.site.url}/form`, title: 'Form' });
    });

    it('fills in a form', async () => {
      const { result } = await pass([
        { goto: '/form' },
        { fill: { label: 'Name', value: 'Zoë 4242' } },
        { type: { placeholder: 'your note', value: 12 } },
        { press: 'Backspace' },
        { fill: { label: 'Day', value: '2026-01-31' } },
        { select: { label: 'Size', value: 'Large' } },
        { check: { role: 'checkbox', name: 'Gift' } },
        { uncheck: 'News' },
        { upload: { label: 'Invoice', file: 'invoice.txt' } },
        { see: { label: 'Gift', checked: true } },
        { see: { id: 'day', value: '2026-01-31' } },
        { read: { css: '[name=token]', attribute: 'value', as: 'token' } },
        { read: { label: 'Name', as: 'name' } },
        { click: { role: 'button', name: 'Send' } },
        { read: { testId: 'out', as: 'sent' } },
      ]);
      expect(result).toMatchObject({ token: 't1', name: 'Zoë 4242' });
      expect(JSON.parse(result.sent).join('&')).toBe(
        'name=Zoë 4242&note=a1&day=2026-01-31&size=l&gift=on&file=invoice.txt&token=t1',
      );
    });

    it('narrows targets, and waits until they can be used', async () => {
      const { result } = await pass([
        { goto: '/list' },
        { click: 'Late' },
        { see: { text: 'Pressed', exact: true } },
        { see: { text: 'in the shadow', count: 1 } },
        { read: { text: 'years ago', as: 'age' } },
        { see: { role: 'listitem', count: 2 } },
        { read: { css: 'b', all: true, as: 'prices' } },
        { read: { xpath: '//b', nth: -1, as: 'last' } },
        { click: { role: 'button', name: 'Remove', in: { role: 'listitem', text: 'Desk' } } },
        { notSee: 'Desk' },
        { notSee: 'Ghost' },
        { see: 'Lamp' },
      ]);
      expect(result).toMatchObject({ prices: ['49.90', '120.00'], last: '120.00', age: '3 years ago' });
    });

    it("works inside another origin's iframe", async () => {
      const src = `${world.other.url.replace('127.0.0.1', 'localhost')}/card`;
      const frame = { css: 'iframe' };
      const done = await pass([
        { goto: html(`<h1>Shop</h1><p style="height: 1500px"></p><iframe src="${src}"></iframe>`) },
        { fill: { label: 'Number', in: frame, value: '77' } },
        { click: { role: 'button', name: 'Pay', in: frame } },
        { see: { text: 'Paid with 77', in: frame } },
        { see: 'Shop' },
      ]);
      expect(kinds(done, 'screen')[0].text).toMatch(/Shop[^]*Paid with 77/);
    });

    it('answers dialogs announced before or after their click, and dismisses any other', async () => {
      const done = await pass([
        { goto: '/dialogs' },
        { click: 'Delete' },
        { see: 'Kept' },
        { click: { role: 'button', name: 'Delete' } },
        { dialog: 'accept' },
        { see: 'Deleted' },
        { dialog: { value: 'Ada', text: 'name' } },
        { click: 'Greet' },
        { see: 'Hello Ada' },
      ]);
      expect(kinds(done, 'screen')[0].alerts).toEqual(['Delete it?', 'Name?']);
      const wrong = await run([{ goto: '/dialogs' }, { click: 'Delete' }, { dialog: { text: 'Archive' } }]);
      expect(wrong.error.message).toBe('The dialog said "Delete it?", not "Archive", and was dismissed.');
      expect((await run([{ dialog: 'accept', ...soon }])).error.message).toBe('No dialog had opened after 300 ms.');
    });

    it('follows a pop-up, comes back when it closes, and keeps a download', async () => {
      const done = await pass([
        { goto: '/dialogs' },
        { click: 'Sign in' },
        { switchTo: 'popup' },
        { click: 'Allow' },
        { see: 'Signed in' },
        { download: { text: 'Report', as: 'report' } },
      ]);
      expect(done.result.report).toEqual({ name: 'report.csv', bytes: 8, text: 'a,b\n1,2\n' });
      expect(done.artifacts['report.csv'].toString()).toBe('a,b\n1,2\n');
    });

    it('sends a form once, and goes on in the page that answers it', async () => {
      world.site.requests.length = 0;
      const form = '<form method="post" action="/redirect?to=/list"><input name="q" aria-label="Search"></form>';
      await pass([
        { goto: html(form) },
        { fill: { label: 'Search', value: 'lamp' } },
        { press: { label: 'Search', key: 'Enter' } },
        { see: 'Desk' },
      ]);
      expect(world.site.requests.filter(({ method }) => method === 'POST')).toMatchObject([{ body: 'q=lamp' }]);
    });

    it('holds, drags and swipes', async () => {
      await pass([
        { goto: '/gestures' },
        { longPress: { id: 'pad' } },
        { see: 'held' },
        { drag: { text: 'Parcel', to: 'Van' } },
        { see: 'dropped:b' },
        { swipe: 'up' },
        { see: 'scrolled' },
      ]);
    });
  });

  describe('snapshots', () => {
    const SHOP = `<nav><a href="/">Cart</a> <a href="/">Cart help</a></nav>
      <main><h1>Basket</h1><p>Total: <b>12.50</b> <span hidden>Ghost</span></p><p class="total">Due 9.00</p>
      <table><tr><td>Lamp<td><button>Remove</button><tr><td>Desk<td><button>Remove</button></table>
      <label>Size * <select><option>Small<option selected>Large</select></label>
      <input name="code" value="X1"><label><input type="checkbox" checked> Gift</label>
      <button>More</button><button>More</button><button><i>Pay </i>now</button>
      <iframe title="Card" srcdoc="<label>Holder <input></label>"></iframe></main>`;
    const screenOf = async (input, overrides = {}) =>
      kinds(await pass(input, { options: { snapshots: true }, ...overrides }), 'screen')[0];

    it('shows text and controls, each control with a target that finds it alone', async () => {
      const open = [{ goto: html(SHOP) }, { see: { label: 'Holder', in: { css: 'iframe' } } }];
      const { snapshot, targets } = await screenOf(open);
      const lines = snapshot.split('\n').map((line) => line.trim());
      expect(lines).toEqual(expect.arrayContaining(['- text: Total: 12.50', '- main:']));
      expect(snapshot).not.toContain('Ghost');
      expect(targets.map(({ line, target }) => [lines[line], target])).toEqual([
        ['- link "Cart"', { role: 'link', name: 'Cart', exact: true }],
        ['- link "Cart help"', { role: 'link', name: 'Cart help' }],
        ['- heading "Basket"', { role: 'heading', name: 'Basket' }],
        ['- text: Due 9.00', { css: 'p.total', text: 'Due 9.00' }],
        ['- button "Remove"', { role: 'button', name: 'Remove', in: { role: 'row', text: 'Lamp' } }],
        ['- button "Remove"', { role: 'button', name: 'Remove', in: { role: 'row', text: 'Desk' } }],
        ['- combobox "Size *": Large (or Small)', { label: 'Size' }],
        ['- textbox (code): X1', { css: 'input[name=code]' }],
        ['- checkbox "Gift" [checked]', { label: 'Gift' }],
        ['- button "More"', { role: 'button', name: 'More', exact: true, nth: 0 }],
        ['- button "More"', { role: 'button', name: 'More', exact: true, nth: 1 }],
        ['- button "Pay now"', { role: 'button', name: 'Pay now' }],
        ['- iframe "Card"', { css: 'iframe[title=Card]' }],
        ['- textbox "Holder"', { label: 'Holder', in: { css: 'iframe[title=Card]' } }],
      ]);
      const all = targets.flatMap(({ target, holder }) => [target, holder ?? []].flat());
      expect((await run([...open, ...all.map((target) => ({ see: { ...target, count: 1 } }))])).error).toBeUndefined();
    });

    it('has no secret, password or card number in a line or a target', async () => {
      const body = `<input type="password" aria-label="Word" value="hunter2"><input value="4242 4242 4242 4242">
        <input name="cardCvc" value="737">
        <button id="open-sesame">Use open-sesame</button><p class="note">${'x'.repeat(390)} open-sesame</p>`;
      const { snapshot, targets } = await screenOf([{ goto: html(body) }], { secrets: ['open-sesame'] });
      expect(snapshot).toContain('button "Use ***"');
      expect(JSON.stringify({ snapshot, targets })).not.toMatch(/hunter2|4242|737|open-/);
    });
  });

  describeJudged('failures', () => {
    it('lists the matches of a target that has several, without what was to be typed', async () => {
      const { error } = await run([{ goto: '/list' }, { fill: { text: 'Remove', value: 'hunter2' }, ...soon }]);
      expect(error.hint).toBe(
        'Use one of these: { role: button, name: "Remove", in: { role: listitem, text: "Lamp" } }; ' +
          '{ role: button, name: "Remove", in: { role: listitem, text: "Desk" } }.',
      );
    });

    it('lists the nearest candidates, and keeps what was read with a snapshot and a screenshot', async () => {
      const done = await run([
        { goto: '/pay' },
        { click: 'Accept cookies', optional: true, ...soon },
        { read: { role: 'button', name: 'Crash', as: 'label' } },
        { click: { role: 'button', name: 'Pay today' }, ...soon },
      ]);
      expect(done.error).toMatchObject({
        kind: 'element-missing',
        message: 'The button "Pay today" was not found after 300 ms.',
        details: { action: 3, target: 'button "Pay today"', candidates: expect.arrayContaining(['button "Pay now"']) },
      });
      expect(done.result).toMatchObject({ label: 'Crash', title: 'Pay' });
      expect(kinds(done, 'action').map(({ outcome }) => outcome)).toEqual(['done', 'skipped', 'done', 'failed']);
      expect(kinds(done, 'screen')).toMatchObject([{ device, snapshot: expect.stringContaining('button "Pay now"') }]);
      expect(done.artifacts['failure.png'].toString('latin1', 1, 4)).toBe('PNG');
      expect(done.session).toBeDefined();
    });

    it.each([
      [{ click: 'Remove' }, 'element-missing', 'matches 2 elements'],
      [{ click: 'Never' }, 'element-missing', 'is disabled'],
      [{ click: 'Under' }, 'element-missing', 'is covered by <div id="veil">'],
      [{ read: { text: 'Ghost', as: 'ghost' } }, 'element-missing', 'is hidden'],
      [{ fill: { text: 'Lamp', value: 'x' } }, 'element-missing', 'is not a field'],
      [{ see: 'Ghost' }, 'expectation', 'is hidden'],
      [{ see: { text: 'Never', enabled: true } }, 'expectation', 'is disabled'],
      [{ see: { role: 'listitem', count: 3 } }, 'expectation', 'matches 2, not 3'],
      [{ notSee: 'Lamp' }, 'expectation', 'is still shown'],
      [{ waitFor: { call: 'POST /api/pay' } }, 'expectation', 'POST /api/pay was never sent'],
      [{ click: { css: 'li[' } }, 'journey', 'li['],
      [{ click: { accessibilityId: 'pay' } }, 'journey', 'cannot be used on a web page'],
      [{ press: 'Entr' }, 'journey', 'Entr'],
      [{ upload: { css: 'input', file: 'absent.txt' } }, 'journey', 'There is no file'],
      [{ goto: 'file:///nowhere.html' }, 'journey', 'cannot be used as the address of a page'],
    ])('%j fails as %s: %s', async (action, kind, words) => {
      const { error } = await run([{ goto: '/list' }, { ...action, ...soon }]);
      expect(error).toMatchObject({ kind, message: expect.stringContaining(words), details: { action: 1 } });
    });

    it('tells a system that is down from one that answers with an error', async () => {
      const down = await startPages();
      down.close();
      const refused = await run([{ goto: down.url }]);
      expect(refused.error).toMatchObject({ kind: 'unreachable', message: expect.stringContaining('REFUSED') });
      expect((await pass([{ goto: '/absent' }])).result.calls.at(-1)).toMatchObject({ path: '/absent', status: 404 });
    });

    it('stops at the limit of the step, and leaves a frozen page behind', async () => {
      const runId = 'frozen';
      await pass([{ goto: html('<button onclick="for (;;);">Freeze</button>') }], { runId });
      expect((await run([{ click: 'Freeze' }, { see: 'Thawed' }], { runId, timeoutMs: 1500 })).error.kind).toBe(
        'timeout',
      );
      await pass([{ goto: '/' }, { see: 'Welcome' }], { runId });
    });

    it('blanks secrets and card numbers in screenshots, and nothing else', async () => {
      const shot = async (value, secrets: string[] = []) => {
        const actions = [{ goto: '/pay' }, { fill: { label: 'Card', value } }, { screenshot: 'card' }];
        return (await pass(actions, { secrets })).artifacts['card.png'].toString('base64');
      };
      const blank = await shot('4242 4242 4242 4242');
      expect((await shot('open sesame', ['open sesame'])) === blank).toBe(true);
      expect((await shot('plain words')) === blank).toBe(false);
    });
  });

  describeJudged('checks that hold and show little', () => {
    it('warns of a text that is only a part of a word or a number', async () => {
      const body = `<p>Unpaid</p><p>11 items</p><p>Unsent</p><p>Sent</p><p>ご注文完了しました</p>
        <button onclick="alert('Undone')">Unlock</button>`;
      expect(
        await warnings([
          { goto: html(body) },
          { see: 'Paid' },
          { waitFor: '1 item' },
          { see: { role: 'button', name: 'lock' } },
          { see: 'sent' },
          { see: '注文完了' },
          { click: 'Unlock' },
          { dialog: { text: 'done' } },
          { click: 'Unlock' },
          { dialog: { text: '' } },
          { waitFor: { url: '**' } },
        ]),
      ).toEqual([
        '"Paid" was found only as a part of "Unpaid".',
        '"1 item" was found only as a part of "11 items".',
        '"lock" was found only as a part of "Unlock".',
        '"done" was found only as a part of "Undone".',
        "A dialog's `text` is empty, so any dialog has it.",
        '`waitFor` has the `url` "**", which names no page.',
      ]);
    });

    it('warns of text that a person cannot see', async () => {
      const body = '<div style="opacity: 0"><p>Saved</p></div><p id="state"><b hidden>Paid</b> Open</p>';
      expect(await warnings([{ goto: html(body) }, { see: 'Saved' }, { see: { id: 'state', text: 'Paid' } }])).toEqual([
        'The text "Saved" is in the page, but a person cannot see it: it has an opacity of 0.',
        'The id "state" with text "Paid" is in the page, but a person cannot see it: it is in a hidden part.',
      ]);
    });

    it('warns of text that only the markup has', async () => {
      const body = '<p>Order <b hidden>paid</b></p><textarea id="note">Old words</textarea>';
      const actions = [{ see: 'Order paid' }, { fill: { id: 'note', value: 'New' } }, { see: 'Old words' }];
      expect(await warnings([{ goto: html(body) }, ...actions])).toEqual([
        expect.stringContaining('it is partly in a hidden part'),
        expect.stringContaining('it is what a field held before it was changed'),
      ]);
    });

    it('is quiet about what fades in, or only seems hidden', async () => {
      const body = `<style>@keyframes in { from { opacity: 0 } }</style>
        <p id="late" style="opacity: 0">Scripted</p><p style="animation: in 1s 60s both">Animated</p>
        <p style="color: transparent; background: linear-gradient(red, blue) text">Painted</p>
        <div style="height: 0; overflow: hidden"><p style="position: absolute; top: 300px">Escaped</p></div>
        <form><label><input type="checkbox" name="children" checked style="opacity: 0"> Styled</label></form>
        <p style="margin-top: 2000px; opacity: 0; transition: opacity 1s">Below</p>
        <script>setTimeout(() => (late.style.opacity = 1), 200)</script>`;
      const texts = [
        'Scripted',
        'Animated',
        'Painted',
        'Escaped',
        { label: 'Styled', checked: true },
        { css: 'form', text: 'Styled' },
        'Styled',
        'Below',
      ];
      await pass([{ goto: html(body) }, ...texts.map((see) => ({ see }))]);
    });

    it('warns of a write that was sent to a sign-in page, and not of signing out', async () => {
      const form = (action) => html(`<form method="post" action="${action}"><button>Send</button></form>`);
      const script = `<button onclick="fetch('/redirect?to=/door', { method: 'POST' }).then(() => this.after('Saved'))">Send</button>`;
      const warning = 'POST /redirect was redirected to /door, which asks for a password, so it may have done nothing.';
      expect(await warnings([{ goto: form('/redirect?to=/door') }, { click: 'Send' }])).toEqual([warning]);
      expect(await warnings([{ goto: html(script) }, { click: 'Send' }, { see: 'Saved' }])).toEqual([warning]);
      await pass([{ goto: form('/leave') }, { click: 'Send' }]);
    });

    it('warns of an absence that is only in how the target is written', async () => {
      const body = `<p>line<br>two</p><iframe></iframe><iframe srcdoc="Declined"></iframe><select><option>A<option>Spain</select>
        <details><summary>More</summary>Inside</details>`;
      const targets = [{ role: 'buton' }, { xpath: '//p/text()' }, 'line two', 'Declined', 'Spain', 'ne two'];
      const framed = { text: 'Declined', in: { css: 'iframe' } };
      const checks = [...[...targets, framed].map((notSee) => ({ notSee })), { see: 'More' }, { see: 'Inside' }];
      expect(await warnings([{ goto: html(body) }, ...checks])).toEqual(
        ['no ARIA role', 'only elements', 'across several', 'in a frame', 'one frame', 'hidden part'].map((words) =>
          expect.stringContaining(words),
        ),
      );
      expect((await run([{ see: { xpath: 'count(//p)' } }])).error.kind).toBe('journey');
    });

    it('warns of an absence from an error page, a blank page or a part that is not there', async () => {
      expect(
        await warnings([
          { goto: '/status?is=500&body=Oops' },
          { notSee: 'Declined' },
          { goto: '/status?is=404' },
          { screenshot: true },
          { see: { role: 'alert', count: 0 } },
          { goto: html('<div id="app"></div>') },
          { notSee: 'Overdue' },
          { goto: '/list' },
          { notSee: { text: 'Lamp', in: { testId: 'cart' } } },
          { goto: '/status?is=403&body=Forbidden' },
          { notSee: 'Salaries' },
          { see: 'Forbidden' },
          { notSee: 'Bonuses' },
        ]),
      ).toEqual([
        'The text "Declined" was absent, but the page had come with status 500.',
        expect.stringMatching(/^The alert was absent, but the (page had come with status 404|browser was showing)/),
        'The text "Overdue" was absent, but the page was blank.',
        'The text "Lamp" in testId "cart" was absent, but so was the testId "cart": there was nothing to look in.',
      ]);
    });
  });

  describe('evidence', () => {
    it('records calls with their headers and bodies, even when the page moves on at once', async () => {
      const done = await pass([
        { goto: '/pay' },
        { click: 'Pay now' },
        { waitFor: { call: 'POST /api/* Pay' } },
        { see: 'Welcome' },
      ]);
      expect(done.result.calls.map(({ method, path, status }) => `${method} ${path} ${status}`)).toEqual([
        'GET /pay 200',
        'POST /api/pay 201',
        'GET / 200',
      ]);
      expect(callTo(done, '/api/pay')).toMatchObject({
        by: 'page',
        operation: 'Pay',
        requestBody: '{"query":"mutation Pay { pay }"}',
        responseBody: '{"paid":true}',
        responseHeaders: { 'set-cookie': 'paid=1; Path=/; HttpOnly\nb=2; Path=/' },
      });
      expect(callTo(done, '/')).toMatchObject({ by: 'document', responseBody: expect.stringContaining('Welcome') });
      expect(kinds(done, 'screen')[0].vitals).toHaveProperty('ttfb');
    });

    it('records an error that the page never reads, its console and its exceptions', async () => {
      const done = await pass([{ goto: '/pay' }, { click: 'Crash' }, { click: 'Pay badly' }, { see: 'Confirmed' }]);
      expect(callTo(done, '/api/broken')).toMatchObject({ status: 500, responseBody: '{"error":"ledger is down"}' });
      expect(callTo(done, '/api/broken').failure).toBeUndefined();
      expect(kinds(done, 'console')).toContainEqual(
        expect.objectContaining({ level: 'warning', text: 'About to fail' }),
      );
      expect(kinds(done, 'page-error')).toMatchObject([{ message: 'ReferenceError: missing is not defined' }]);
    });

    it('records a demand for a password as the 401 that it is', async () => {
      const door = await recordingServer({ '/': [401, { 'www-authenticate': 'Basic realm="staff"' }, 'Denied'] });
      onTestFinished(door.close);
      const call = callTo(await run([{ goto: door.url }]), '/');
      expect([call.status, call.failure]).toEqual([401, undefined]);
    });

    it('says that a write which the page gave up on is unsettled', async () => {
      const done = await run([
        { goto: '/pay' },
        { click: 'Pay slowly' },
        { see: 'went wrong' },
        { see: 'Confirmed', ...soon },
      ]);
      expect(done.error).toMatchObject({ kind: 'expectation', unsettled: true, details: { wanted: 'Confirmed' } });
      expect(callTo(done, '/api/never')).toMatchObject({ failure: 'aborted' });
      expect(kinds(done, 'screen')[0].alerts).toEqual(['Something went wrong']);
    });

    it('waits for the last write, and records one that never ends as pending', async () => {
      expect((await pass([{ goto: '/pay' }, { click: 'Pay late' }])).result.calls.at(-1)).toMatchObject({
        status: 200,
      });
      const done = await pass([{ click: 'Pay for ever', timeout: '15s' }], { system: { wait: '200ms' } });
      expect(done.result.calls).toMatchObject([{ path: '/api/never', failure: 'pending' }]);
    });

    it("notes an answer to a page's GraphQL call that is none", async () => {
      const ask = `fetch('${html('<html>')}&query={cart}').then((answer) => answer.text()).then(() => (p.textContent = 'Asked'))`;
      const done = await pass([{ goto: html(`<p id="p"></p><script>${ask}</script>`) }, { see: 'Asked' }]);
      expect(done.result.calls.at(-1).rpcError).toBe('with an HTML page, not GraphQL');
    });

    it("fails a step whose page broke the system's contract", async () => {
      const answer = {
        description: '',
        content: { 'application/json': { schema: { type: 'object', required: ['receipt'] } } },
      };
      const paths = { '/api/pay': { post: { responses: { 201: answer } } } };
      writeFileSync(
        join(world.dir, 'api.json'),
        JSON.stringify({ openapi: '3.1.0', info: { title: 'Pay', version: '1' }, paths }),
      );
      const done = await run([{ goto: '/pay' }, { click: 'Pay now' }, { see: 'Welcome' }], {
        system: { openapi: 'api.json' },
      });
      expect(done.error).toMatchObject({ kind: 'contract', message: expect.stringContaining('receipt') });
      expect(callTo(done, '/api/pay').violations).toHaveLength(1);
    });
  });

  describe('sessions', () => {
    const show = html(
      `<p id="p"></p><script>p.textContent = document.cookie + '|' + localStorage.token; localStorage.seen = 1</script>`,
    );
    const look = [{ goto: show }, { read: { id: 'p', as: 'held' } }];
    const cookie = (name, value) => ({ name, value, domain: '127.0.0.1', path: '/' });

    keepsRunsApart({ world, run, pass });

    it("takes on other agents' changes between steps, and hands back the page's own", async () => {
      const { url } = world.site;
      const elsewhere = { ...cookie('theirs', '1'), origin: world.other.url };
      const first = await pass(look, {
        session: {
          cookies: [cookie('sid', 'a'), cookie('old', '1'), elsewhere],
          headers: {},
          storage: { [url]: { token: 'x' } },
        },
      });
      expect(first.result.held.split(/; |\|/).sort()).toEqual(['old=1', 'sid=a', 'x']);
      expect(first.result.calls).toHaveLength(1);
      expect(first.session.storage).toEqual({ [url]: { token: 'x', seen: '1' } });
      expect(first.session.cookies).toContainEqual(elsewhere);
      expect(kinds(first, 'screen')[0].storage.local).toEqual({ token: 'x', seen: '1' });

      const session = { cookies: [cookie('sid', 'b')], headers: {}, storage: { [url]: { token: 'y' } } };
      const second = await pass([...look, { goto: '/pay' }, { click: 'Pay now' }, { see: 'Welcome' }], { session });
      expect(second.result.held).toBe('sid=b|y');
      expect(second.session.cookies).toContainEqual(expect.objectContaining({ name: 'paid', httpOnly: true }));

      const strangers = await Promise.all([pass(look, { actor: 'guest' }), pass(look, { runId: 'another' })]);
      expect(strangers.map(({ result }) => result.held)).toEqual(['|undefined', '|undefined']);
      await world.agent.release('another');
    });

    it('takes and returns a sign-in kept in sessionStorage, and does not undo a sign-out', async () => {
      const { url } = world.site;
      const page = html(`<script>document.write('As ' + sessionStorage.user)</script>
        <button onclick="sessionStorage.clear(); sessionStorage.left = 1; location.reload()">Leave</button>`);
      const as = (user) => ({
        session: { cookies: [], headers: {}, storage: {}, sessionStorage: { [url]: { user } } },
      });
      await pass([{ goto: world.other.url }]);
      const done = await pass(
        [{ goto: page }, { see: 'As ada' }, { click: 'Leave' }, { see: 'As undefined' }],
        as('ada'),
      );
      expect(done.session.sessionStorage).toEqual({ [url]: { left: '1' } });
      const again = await pass([{ reload: true }, { see: 'As "bo\'' }], as('"bo\''));
      expect(again.session.sessionStorage).toEqual({ [url]: { user: '"bo\'' } });
    });

    it('sends headers and traceparent to their own origin only, and not along a redirect', async () => {
      const { site, other } = world;
      site.requests.length = other.requests.length = 0;
      const away = (path) => `/redirect?to=${other.url}${path}`;
      const fetches = ['/api/open', `${other.url}/api/open`, away('/api/open')].map((url) => `fetch('${url}')`);
      await pass(
        [
          { goto: html(`<script>Promise.all([${fetches.join()}]).then(() => document.write('Fetched'))</script>`) },
          { see: 'Fetched' },
          { goto: away('/') },
        ],
        {
          traceId: 'a'.repeat(32),
          system: { auth: { basic: { user: 'ada', password: 'pw' } } },
          session: { cookies: [], storage: {}, headers: { [site.url]: { 'x-token': 'secret' } } },
        },
      );
      const own = site.requests.filter(({ path }) => path !== '/favicon.ico').map(({ headers }) => headers);
      expect(own).toMatchObject(
        Array.from({ length: 4 }, () => ({ 'x-token': 'secret', authorization: 'Basic YWRhOnB3' })),
      );
      expect(new Set(own.map(({ traceparent }) => /^00-a{32}-(\w{16})-01$/.exec(traceparent)![1])).size).toBe(4);
      expect(other.requests.filter(({ path }) => path === '/api/open').map(({ method }) => method)).toEqual([
        'GET',
        'GET',
      ]);
      expect(JSON.stringify(other.requests)).not.toMatch(/x-token|traceparent|authorization/);
    });
  });

  describe('the wire', () => {
    it('records what was entered and what was sent, with a file or without, but no password', async () => {
      const form = `<form method="post" enctype="multipart/form-data" action="/redirect?to=/redirect?to=/">
        <label>Code <input name="code" oninput="value = value.toUpperCase()"></label>
        <label>Kennwort <input name="k" type="password"></label><label>CVC <input name="c"></label>
        <label>Priority <select name="issue[priority]"><option value="2">Low<option value="3">High</select></label>
        <label><input type="checkbox" name="tag" value="a"> A</label><input type="hidden" name="tag" value="é">
        <label>Invoice <input type="file" name="file"></label><button>Send</button></form>`;
      const done = await pass([
        { goto: html(form) },
        { fill: { label: 'Code', value: 'x1' } },
        { fill: { label: 'Kennwort', value: 'open sesame' } },
        { type: { label: 'CVC', value: '737' } },
        { select: { label: 'Priority', value: 'High' } },
        { check: { role: 'checkbox' } },
        { upload: { label: 'Invoice', file: 'invoice.txt' } },
        { click: 'Send' },
        { see: 'Welcome' },
        { goto: html(form) },
        { click: 'Send' },
        { see: 'Welcome' },
      ]);
      const entered = kinds(done, 'action').map(({ value, field }) => ({ value, field }));
      expect(entered.slice(1, 7)).toEqual([
        { value: 'x1', field: { name: 'code', value: 'X1' } },
        { field: { name: 'k' } },
        { field: { name: 'c' } },
        { value: 'High', field: { name: 'issue[priority]', value: '3' } },
        { value: true, field: { name: 'tag', value: 'a' } },
        { value: ['invoice.txt'], field: { name: 'file' } },
      ]);
      const [full, empty] = kinds(done, 'call').filter(({ method }) => method === 'POST');
      const file = { filename: 'invoice.txt', type: 'text/plain', bytes: 3 };
      expect(full.requestFields).toEqual({
        code: 'X1',
        k: '***',
        c: '***',
        'issue[priority]': '3',
        tag: ['a', 'é'],
        file,
      });
      expect(empty.requestFields).toMatchObject({ code: '', tag: 'é', file: { filename: '', bytes: 0 } });
      expect(JSON.stringify(done.observations)).not.toContain('sesame');
      const hops = kinds(done, 'call').filter(({ chain }) => chain?.id === full.chain.id);
      expect(hops.map(({ chain, status }) => `${chain.hop} ${status}`).sort()).toEqual(['0 302', '1 302', '2 200']);
      expect(empty.chain.id).not.toBe(full.chain.id);
      expect(callTo(done, '/html').chain).toBeUndefined();
    });

    it("records a script's posts of blobs, and takes no worker's script for a pending call", async () => {
      const script = `const form = new FormData(); form.append('a', '1'); form.append('b', new Blob(['xyz']), 'b.txt');
        const json = new Blob([JSON.stringify({ rows: Array(9000).fill('ab') })], { type: 'application/json' });
        new SharedWorker('/shared.js'); new Worker('/own.js').terminate();
        document.head.append(Object.assign(document.createElement('script'), { src: '/api/never' }));
        Promise.all([fetch('/api/pay', { method: 'POST', body: form }), fetch('/api/open', { method: 'POST', body: json })])
          .then(() => document.body.append('Sent'))`;
      const done = await pass([
        { goto: html(`<button onclick="go()">Go</button><script>function go() { ${script} }</script>`) },
        { click: 'Go' },
        { see: { text: 'Sent' } },
      ]);
      expect(callTo(done, '/api/pay').requestFields).toMatchObject({ a: '1', b: { filename: 'b.txt', bytes: 3 } });
      expect(trueLength(callTo(done, '/api/open').requestOutline.rows)).toBe(9000);
      const pending = kinds(done, 'call').filter(({ failure }) => failure === 'pending');
      expect(pending.map(({ url }) => new URL(url).pathname)).toEqual(['/api/never']);
    });

    it('puts new text down to the action that brought it, however late it comes', async () => {
      const body = `<input aria-label="A" oninput="hint.textContent = 'Too short'"><input aria-label="B"><p id="hint"></p>
        <button onclick="setTimeout(() => (late.hidden = false), 200)">Save</button>
        <div id="late" hidden><p>Are you sure?</p><a href="/">Yes</a></div>`;
      const done = await pass([
        { goto: html(body) },
        { fill: { label: 'A', value: '1' } },
        { fill: { label: 'B', value: '2' } },
        { click: 'Save' },
        { click: 'Yes' },
        { see: 'Welcome' },
      ]);
      expect(kinds(done, 'appeared').map(({ kind: _kind, ...rest }) => rest)).toEqual([
        { action: 0, lines: ['Save'], navigated: true },
        { action: 2, lines: ['Too short'] },
        { action: 3, lines: ['Are you sure?', 'Yes'] },
        { action: 4, lines: ['Welcome', 'Form'], navigated: true },
      ]);
    });

    it('gives what a failed action found as data', async () => {
      const detailsOf = async (...actions) =>
        (await run([...actions.slice(0, -1), { ...actions.at(-1), ...soon }])).error.details;
      expect(await detailsOf({ goto: '/form' }, { see: { label: 'Name', value: 'new' } })).toMatchObject({
        expected: { value: 'new' },
        held: { value: 'old' },
        matches: 1,
      });
      expect(await detailsOf({ goto: '/list' }, { click: 'Remove' })).toMatchObject({ matches: 2 });
      expect(await detailsOf({ see: 'Ghost' })).toMatchObject({ matches: 0, hidden: 1 });
      expect(await detailsOf({ goto: '/pay' }, { waitFor: { call: 'POST /api/never' } })).toMatchObject({
        sent: false,
      });
      expect(await detailsOf({ click: 'Pay for ever' }, { waitFor: { call: 'POST /api/never' } })).toMatchObject({
        sent: true,
        failure: 'pending',
      });
    });
  });

  stagesPages({ world, run, pass, warnings });

  describe('confinement', () => {
    const confined = (input, runId = 'confined') =>
      run(input, { runId, confinement: { origins: [world.site.url], folder: world.dir } });

    it('lets nothing reach another origin', async () => {
      const { url, requests } = world.other;
      requests.length = 0;
      const leaky =
        html(`<img src="${url}/a.png"><iframe src="${url}/"></iframe><button onclick="window.open('${url}/')">Out</button>
        <script>const socket = new Promise((done) => (new WebSocket('${url.replace('http', 'ws')}').onclose = done));
        Promise.allSettled([fetch('${url}/api/open'), socket]).then(() => document.body.append('Tried'))</script>`);
      const done = await confined([{ goto: leaky }, { see: 'Tried' }, { click: 'Out' }]);
      expect(done.error).toBeUndefined();
      expect(callTo(done, '/api/open').failure).toBe('blocked');
      for (const goto of [url, `/redirect?to=${url}`, 'file:///nowhere.html', 'chrome://version']) {
        expect((await confined([{ goto }])).error).toMatchObject({
          kind: 'journey',
          message: expect.stringContaining('may not reach'),
        });
      }
      expect(requests).toEqual([]);
    });

    it('uploads nothing from outside the folder, even through a link', async () => {
      symlinkSync(import.meta.filename, join(world.dir, 'link.txt'));
      // In a run of its own, where no page of the last test can still be trying to leave.
      const actions = [{ goto: '/form' }, { upload: { label: 'Invoice', file: 'link.txt' } }];
      const { error } = await confined(actions, 'upload');
      expect(error.message).toContain('outside its folder');
    });
  });

  return { world, run, pass, warnings };
}
