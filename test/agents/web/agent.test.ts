import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createWebAgent } from '../../../agents/web/agent.ts';
import { html } from '../../support/pages.ts';
import { recordingServer } from '../../support/server.ts';
import { performStep } from '../../support/step.ts';
import { behavesAsPageAgent } from '../drivers/page/behaviour.ts';

const { world, run, pass, warnings } = behavesAsPageAgent(createWebAgent, 'the browser');

describe('in the browser alone', () => {
  it('has a mouse, and uploads through a button', async () => {
    const body = `<p onmouseover="title = 'hovered'" ondblclick="append(' twice')" oncontextmenu="append(' menu')">Item</p>
      <input id="f" type="file" hidden onchange="after(files[0].name)"><button onclick="f.click()">Attach</button>`;
    await pass([
      { goto: html(body.replace(/(append|after)\(/g, 'this.$1(')) },
      { hover: 'Item' },
      { see: { css: '[title=hovered]' } },
      { doubleClick: 'Item' },
      { rightClick: 'Item' },
      { see: 'Item twice menu' },
      { upload: { text: 'Attach', file: 'invoice.txt' } },
      { see: 'invoice.txt' },
    ]);
  });

  it("reads elements whatever the page's scripts have replaced, and whatever a target's words are", async () => {
    const words = `"a" >> b' \\ \`c`;
    const body = `<p title="1">${words}</p><p title="2" hidden>${words}</p>
      <script>getComputedStyle = Element.prototype.getBoundingClientRect = Element.prototype.matches = null</script>`;
    const { result } = await pass([
      { goto: html(body) },
      { see: { text: words, count: 1, in: { css: 'body' } } },
      { read: { xpath: '//p', attribute: 'title', as: 'hint' } },
    ]);
    expect(result.hint).toBe('1');
  });

  it('does not take a download for a system that is down', async () => {
    const server = await recordingServer({ '/rows.csv': [200, { 'content-disposition': 'attachment' }, 'a,b'] });
    onTestFinished(server.close);
    const { error } = await run([{ goto: `${server.url}/rows.csv` }]);
    expect(error).toMatchObject({ kind: 'journey', hint: expect.stringContaining('`download`') });
  });

  it('finds nothing in a frame that is hidden', async () => {
    const body = '<p>Outside</p><iframe hidden srcdoc="<p>Inside</p>"></iframe>';
    await pass([{ goto: html(body) }, { see: 'Outside' }, { notSee: { text: 'Inside', in: { css: 'iframe' } } }]);
  });

  // The phone runs the same code in the page, and each case waits for the text to appear.
  it('knows the ways to hide a text', async () => {
    const ways = {
      'color: transparent': 'is written in a transparent colour',
      'height: 0; overflow: hidden': 'is clipped to nothing',
      'position: absolute; left: -9999px': 'lies outside the page',
    };
    const body = Object.keys(ways).map((style, index) => `<div style="${style}"><p>Text ${index}</p></div>`);
    const checks = [{ see: 'Text 0' }, { waitFor: 'Text 1' }, { read: { text: 'Text 2', as: 'text' } }];
    expect(await warnings([{ goto: html(body.join('')) }, ...checks])).toEqual(
      Object.values(ways).map((reason) => expect.stringContaining(reason)),
    );
  });

  it("follows the system's settings, and keeps a trace on request", async () => {
    const script = 'document.write([innerWidth, navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone])';
    const system = {
      viewport: { width: 900, height: 600 },
      locale: 'de-DE',
      timezone: 'Asia/Tokyo',
      testIdAttribute: 'data-qa',
    };
    const done = await pass(
      [{ goto: html(`<p data-qa="it"><script>${script}</script>`) }, { read: { testId: 'it', as: 'seen' } }],
      {
        system,
        options: { trace: true },
      },
    );
    expect(done.result.seen).toBe('900,de-DE,Asia/Tokyo');
    expect(done.artifacts['trace.zip'].toString('latin1', 0, 2)).toBe('PK');
  });

  it("goes through the system's proxy", async () => {
    world.site.requests.length = world.other.requests.length = 0;
    await pass([{ goto: '/' }, { see: 'Welcome' }], { system: { proxy: world.other.url } });
    expect(world.site.requests).toEqual([]);
    expect(world.other.requests[0].headers.host).toBe(new URL(world.site.url).host);
  });

  it('keeps a typed password out of the snapshot', async () => {
    const done = await pass(
      [
        { goto: html('<input type="password" aria-label="Password">') },
        { fill: { label: 'Password', value: 'hunter2' } },
      ],
      {
        options: { snapshots: true },
      },
    );
    expect(JSON.stringify(done.observations)).toContain('textbox');
    expect(JSON.stringify(done.observations)).not.toContain('hunter2');
  });

  it('shows one who explores the page that a click led to, although its head is slow', async () => {
    const server = await recordingServer({
      '/': [200, { 'content-type': 'text/html' }, '<a href="/next">Next</a>'],
      '/next': [200, { 'content-type': 'text/html' }, '<script src="/late.js"></script><h1>Arrived</h1>'],
      '/late.js': (_, response) => void setTimeout(() => response.end(), 1200),
    });
    onTestFinished(server.close);
    const done = await pass([{ goto: '/' }, { click: 'Next' }], {
      system: { url: server.url },
      options: { snapshots: true },
    });
    expect(done.observations.findLast(({ kind }) => kind === 'screen').snapshot).toContain('Arrived');
  });

  it('says how to install a missing browser', async () => {
    vi.stubEnv('THROUGHLINE_BROWSER', '/nowhere/chromium');
    const { error } = await performStep(createWebAgent(), { system: { url: world.site.url }, input: [{ goto: '/' }] });
    vi.stubEnv('THROUGHLINE_BROWSER', undefined);
    expect(error).toMatchObject({ kind: 'setup', hint: expect.stringContaining('npx playwright install') });
  });
});
