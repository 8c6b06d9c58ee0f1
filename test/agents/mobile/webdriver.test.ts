import { expect, it, onTestFinished } from 'vitest';
import { WebDriverSession } from '../../../agents/mobile/webdriver.ts';
import { json, recordingServer } from '../../support/server.ts';

it('sends nothing more for a borrower that has closed, and leaves the session to the next', async () => {
  const appium = await recordingServer({ '/session': json({ value: { sessionId: 's', capabilities: {} } }) });
  onTestFinished(appium.close);
  const session = await WebDriverSession.start(appium.url, {});
  const first = session.lend();
  await first.get('/url');
  await first.close();
  await expect(first.post('/actions')).rejects.toThrow('Lost the phone: it was closed.');
  await session.lend().get('/title');
  await session.close();
  expect(appium.requests.map(({ method, url }) => `${method} ${url}`)).toEqual([
    'POST /session',
    'GET /session/s/url',
    'GET /session/s/title',
    'DELETE /session/s',
  ]);
});
