import { expect, it, onTestFinished } from 'vitest';
import { descendants } from '../../../support/processes.ts';
import { recordingServer } from '../../../support/server.ts';

const LEAVE = `async () => {
  document.cookie = 'left=1; max-age=3600';
  localStorage.left = sessionStorage.left = window.name = '1';
  await new Promise((resolve) => (indexedDB.open('left').onsuccess = resolve));
  await caches.open('left');
  await navigator.serviceWorker.register('/worker.js');
  await navigator.serviceWorker.ready;
  setInterval(() => fetch('/beat'), 20);
  onbeforeunload = (event) => event.preventDefault();
}`;

const FIND = `async () => [
  note.value, document.cookie, window.name, ...Object.keys(localStorage), ...Object.keys(sessionStorage),
  ...(await indexedDB.databases()).map(({ name }) => name), ...(await caches.keys()),
  ...(await navigator.serviceWorker.getRegistrations()).map(({ scope }) => scope),
].filter(Boolean)`;

const browsers = () =>
  descendants(process.pid)
    .filter(({ command }) => /--user-data-dir/.test(command) && !/--type=/.test(command))
    .map(({ pid }) => pid);

/** Runs follow one another in one browser process, in the web agent and on the phone. */
export function keepsRunsApart({ world, run, pass }) {
  it('shows a run nothing of the run before, though they share a browser', async () => {
    const page = '<script src="/app.js"></script><input id="note"><a href="/" target="_blank">More</a>';
    const shop = await recordingServer({
      '/': [200, { 'content-type': 'text/html' }, page],
      '/app.js': [200, { 'content-type': 'text/javascript', 'cache-control': 'max-age=3600, immutable' }, ''],
      '/worker.js': [200, { 'content-type': 'text/javascript' }, ''],
    });
    onTestFinished(shop.close);
    const find = { evaluate: { script: FIND, as: 'found' } };
    const paste = { press: { id: 'note', key: 'ControlOrMeta+v' } };
    const copy = [
      { fill: { id: 'note', value: 'left' } },
      { press: 'ControlOrMeta+a' },
      { press: 'ControlOrMeta+x' },
      paste,
    ];
    const leave = [{ goto: shop.url }, { evaluate: LEAVE }, ...copy, find, { click: 'More' }, { switchTo: 'popup' }];
    await world.agent.release();
    expect((await pass(leave, { runId: 'first' })).result.found).toHaveLength(8);
    const before = browsers();
    await world.agent.release('first');

    const second = { runId: 'second' };
    await pass([{ goto: '/' }], second);
    shop.requests.length = 0;
    expect((await pass([{ goto: shop.url }, paste, find], second)).result.found).toEqual([]);
    expect(shop.requests.map(({ url }) => url).filter((url) => url !== '/favicon.ico')).toEqual(['/', '/app.js']);
    expect((await run([{ switchTo: 'popup', timeout: '100ms' }], second)).error.message).toContain('No pop-up');
    expect(before).toEqual(expect.arrayContaining(browsers()));
    await world.agent.release('second');
  });
}
