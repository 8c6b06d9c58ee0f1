import { afterAll, expect, test } from 'vitest';
import { createApiAgent } from '../../../../agents/api/agent.ts';
import { challengeIn, digestAuthorization } from '../../../../agents/drivers/http/digest.ts';
import { clientIn } from '../../../hub/mcp/client.ts';
import { folderWith } from '../../../support/cli.ts';
import { json, recordingServer } from '../../../support/server.ts';
import { performStep } from '../../../support/step.ts';

const agent = createApiAgent();
const shop = await recordingServer();
afterAll(shop.close);

const send = (auth, input: any = { get: '/' }) =>
  performStep(agent, { input, effect: input.get ? 'read' : 'write', system: { url: shop.url, auth } });

test.each([
  ['MD5', '8ca523f5e9506fed4657c9700eebdbec'],
  ['SHA-256', '753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1'],
])("answers RFC 7616's example with %s", (algorithm, response) => {
  const challenge = challengeIn(401, {
    'www-authenticate': `Basic realm="other", Digest nonce="n", algorithm=ROT13, Digest realm="http-auth@example.org", qop="auth, auth-int", algorithm=${algorithm}, nonce="7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v", opaque="o"`,
  });
  const request = { method: 'GET', url: new URL('http://example.org/dir/index.html') };
  const account = { user: 'Mufasa', password: 'Circle of Life' };
  expect(digestAuthorization(challenge!, account, request, 'f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ')).toContain(
    `response="${response}", opaque="o"`,
  );
});

test('a digest challenge is answered once, with its cookie, and only the answer is evidence', async () => {
  const challenge = [401, { 'www-authenticate': 'Digest realm="r", nonce="n"', 'set-cookie': 'a=b' }, ''];
  shop.routes['/digest'] = ({ headers }) => (headers.authorization?.includes('"ada"') ? json({}, 201) : challenge);
  const { result, observations } = await send(
    { digest: { user: 'ada', password: 'p' } },
    { post: '/digest', body: 'x' },
  );
  expect(result.status).toBe(201);
  expect(shop.last()).toMatchObject({ text: 'x', headers: { cookie: 'a=b' } });
  expect(observations.map(({ status }) => status)).toEqual([201]);

  shop.requests.length = 0;
  expect((await send({ digest: { user: 'eve', password: 'p' } }, { get: '/digest' })).result.status).toBe(401);
  expect(shop.requests).toHaveLength(2);
});

test('a digest algorithm that is not supported is named', async () => {
  shop.routes['/512'] = [401, { 'www-authenticate': 'Digest realm="r", nonce="n", algorithm=SHA-512' }, ''];
  const { error } = await send({ digest: { user: 'ada', password: 'p' } }, { get: '/512' });
  expect(error.message).toContain('SHA-512, which is not supported, so no credentials were sent');
});

test('the password grant needs no client secret', async () => {
  shop.routes['/password'] = json({ access_token: 'by-password' });
  await send({ oauth: { tokenUrl: `${shop.url}/password`, clientId: 'app', user: 'ada', password: 'p&q' } });
  expect(shop.requests.at(-2).text).toBe('grant_type=password&username=ada&password=p%26q&client_id=app');
  expect(shop.last().headers.authorization).toBe('Bearer by-password');
});

test('a refresh token that the server replaces is never used twice, by steps side by side either', async () => {
  const used: any[] = [];
  shop.routes['/refresh'] = ({ text }) => {
    used.push(Object.fromEntries(new URLSearchParams(text)));
    return json({ access_token: 'a', expires_in: 0, refresh_token: `r${used.length}` });
  };
  const auth = { oauth: { tokenUrl: `${shop.url}/refresh`, clientId: 'app', refreshToken: 'r0' } };
  await Promise.all([send(auth), send(auth)]);
  await send(auth);
  expect(used.length).toBeGreaterThan(1);
  expect(used).toEqual(
    used.map((_, at) => ({ grant_type: 'refresh_token', refresh_token: `r${at}`, client_id: 'app' })),
  );
});

test("a grant that is refused is the environment's, before and after the journey has passed", async () => {
  const auth = { oauth: { tokenUrl: `${shop.url}/grant`, clientId: 'app', refreshToken: 'spent-token' } };
  const { call, hub } = await clientIn(
    folderWith({
      'throughline.config.yaml': JSON.stringify({ systems: { shop: { url: shop.url, auth } } }),
      'me.journey.yaml': 'journey: Me\nsteps: [{ id: me, api: { get: /me }, expect: { status: 200 } }]',
    }),
  );
  const causeWith = async (answer) => {
    shop.routes['/grant'] = answer;
    await call('run_journey', { path: 'me.journey.yaml' });
    return (await hub.verdict((await hub.store.listRuns({ limit: 1 }))[0].id, 60_000)).cause;
  };
  const refusal = json({ error: 'invalid_grant' }, 400);
  const refused = { kind: 'auth', source: 'environment', confidence: 'certain', status: 400 };
  expect(await causeWith(refusal)).toMatchObject(refused);
  expect(await causeWith(json({ access_token: 'fresh-token', expires_in: 0 }))).toBeUndefined();
  expect(await causeWith(refusal)).toMatchObject(refused);
});
