/** No device can run here, so what goes over the wire is checked against what UiAutomator2 and XCUITest declare. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { createMobileAgent } from '../../../agents/mobile/agent.ts';
import { performStep } from '../../support/step.ts';

const VIEW = { 'element-6066-11e4-a52e-4f735466cecf': 'view' };
const STALE = { error: 'stale element reference', message: 'Redrawn' };
const ANSWERS = {
  '': { sessionId: 's', capabilities: {} },
  elements: [VIEW],
  active: VIEW,
  displayed: true,
  enabled: true,
  rect: { x: 0, y: 0, width: 400, height: 800 },
  source: '<hierarchy/>',
  log: [],
  'mobile: isKeyboardShown': true,
  'mobile: activeAppInfo': { bundleId: 'com.shop' },
};

/** Runs the actions against a stand-in server. A function in `answers` is given the commands so far. */
async function record(capabilities, input, answers = {}, settings = {}) {
  const sent: any[] = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || '{}');
    const name =
      body.script ??
      request
        .url!.replace(/^\/wd\/hub\/session(\/s)?/, '')
        .split('/')
        .at(-1);
    sent.push({ name, body, headers: request.headers });
    const answer = { ...ANSWERS, ...answers }[name] ?? null;
    const value = typeof answer === 'function' ? answer(sent) : answer;
    response.writeHead(value?.error ? 404 : 200).end(JSON.stringify({ value }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const agent = createMobileAgent();
  const appium = `http://ada:k%40y@127.0.0.1:${(server.address() as any).port}/wd/hub`;
  const done = await performStep(agent, { input, system: { appium, capabilities, ...settings } });
  await agent.close!();
  expect(done.error).toBeUndefined();
  const bodies = (wanted) => sent.filter(({ name }) => name === wanted).map(({ body }) => body);
  const scripts = sent.filter(({ body }) => body.script).map(({ body }) => [body.script, ...body.args]);
  return { done, sent, bodies, scripts };
}

const android = { platformName: 'Android', appPackage: 'com.shop' };
const lifeOfAnApp = [
  { goto: 'shop://cart/7' },
  { press: 'Enter' },
  { hideKeyboard: true },
  { app: 'reset' },
  { app: 'background' },
];

it('starts a session as a device cloud expects', async () => {
  const { sent } = await record({ ...android, platformVersion: { $num: '14.0' }, 'cloud:options': { build: 7 } }, [
    { back: true },
  ]);
  expect(sent[0].body.capabilities.alwaysMatch).toEqual({
    platformName: 'Android',
    'appium:appPackage': 'com.shop',
    'appium:platformVersion': '14.0',
    'appium:newCommandTimeout': 600,
    'cloud:options': { build: 7 },
  });
  expect(sent[0].headers).toMatchObject({ authorization: `Basic ${btoa('ada:k@y')}`, 'x-appium-is-sensitive': 'true' });
});

it('speaks UiAutomator2', async () => {
  const log = [
    { timestamp: 1, level: 'ALL', message: '01-31 10:00:00.000  812  812 E AndroidRuntime: FATAL EXCEPTION: main' },
    ...Array.from({ length: 500 }, () => ({
      timestamp: 2,
      level: 'ALL',
      message: '01-31 10:00:01.000  90  90 I chatty: tick',
    })),
  ];
  const { scripts, bodies, done } = await record(
    android,
    [...lifeOfAnApp, { tap: { uiautomator: 'new UiSelector().index(1)' } }],
    { log },
  );
  expect(scripts).toEqual([
    ['mobile: deepLink', { url: 'shop://cart/7', package: 'com.shop' }],
    ['mobile: pressKey', { keycode: 66 }],
    ['mobile: isKeyboardShown', {}],
    ['mobile: hideKeyboard', {}],
    ['mobile: terminateApp', { appId: 'com.shop' }],
    ['mobile: clearApp', { appId: 'com.shop' }],
    ['mobile: activateApp', { appId: 'com.shop' }],
    ['mobile: backgroundApp', { seconds: 2 }],
  ]);
  expect(bodies('elements')).toEqual([{ using: '-android uiautomator', value: 'new UiSelector().index(1)' }]);
  expect(bodies('log')).toEqual([{ type: 'logcat' }]);
  const lines = done.observations.filter(({ kind }) => kind === 'console');
  expect(lines).toHaveLength(51);
  expect(lines[0]).toMatchObject({ level: 'error', text: expect.stringContaining('FATAL') });
});

it('speaks XCUITest', async () => {
  const targets = [
    { predicate: 'label == "Pay"' },
    { classChain: '**/XCUIElementTypeButton' },
    { android: 'No', ios: { testId: 'pay' } },
  ];
  const { scripts, bodies } = await record({ platformName: 'iOS' }, [
    ...lifeOfAnApp,
    ...targets.map((tap) => ({ tap })),
  ]);
  expect(scripts).toEqual([
    ['mobile: activeAppInfo', {}],
    ['mobile: deepLink', { url: 'shop://cart/7', bundleId: 'com.shop' }],
    ['mobile: isKeyboardShown', {}],
    ['mobile: hideKeyboard', {}],
    ['mobile: terminateApp', { bundleId: 'com.shop' }],
    ['mobile: clearApp', { bundleId: 'com.shop' }],
    ['mobile: activateApp', { bundleId: 'com.shop' }],
    ['mobile: backgroundApp', { seconds: 2 }],
  ]);
  expect(bodies('value').flatMap((body) => body.text ?? [])).toEqual(['\n']);
  expect(bodies('elements')).toEqual([
    { using: '-ios predicate string', value: 'label == "Pay"' },
    { using: '-ios class chain', value: '**/XCUIElementTypeButton' },
    { using: 'xpath', value: '//*[@name="pay"]' },
  ]);
  expect(bodies('log')).toEqual([{ type: 'syslog' }]);
});

it('finds a stale view again', async () => {
  const click = (sent) => (sent.filter(({ name }) => name === 'click').length === 1 ? STALE : null);
  const { bodies } = await record(android, [{ tap: 'Pay' }], { click });
  expect([bodies('elements').length, bodies('click').length]).toEqual([2, 2]);
});

it('scrolls down to a target, and back up from the end of the screen', async () => {
  const elements = (sent) => (sent.filter(({ name }) => name === 'actions').length < 2 ? [] : [VIEW]);
  const { bodies } = await record(android, [{ scroll: 'Terms' }], { elements });
  const strokes = bodies('actions').map(({ actions: [finger] }) => {
    const ys = finger.actions.flatMap(({ y }) => y ?? []);
    return [finger.parameters.pointerType, ys[0], ys.at(-1)];
  });
  expect(strokes).toEqual([
    ['touch', 640, 160],
    ['touch', 160, 640],
  ]);
});

it("reads the app's files that the device gives, by key where they have keys", async () => {
  const files = {
    '@com.shop/shared_prefs/auth.xml': '<map><string name="accessToken">abc123</string></map>',
    '@com.shop/files/state.json': '{"cart":7}',
  };
  const pull = (sent) => {
    const text = files[sent.at(-1).body.args[0].remotePath];
    return text ? btoa(text) : { error: 'unknown error', message: 'No such file' };
  };
  const appStorage = [...Object.keys(files), '@com.shop/absent'];
  const { done } = await record(android, [{ press: 'Enter' }], { 'mobile: pullFile': pull }, { appStorage });
  expect(done.observations.find(({ kind }) => kind === 'screen').storage).toEqual({
    '@com.shop/shared_prefs/auth.xml': { accessToken: 'abc123' },
    '@com.shop/files/state.json': { content: '{"cart":7}' },
  });
});
