import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { createApiAgent } from '../../../agents/api/agent.ts';
import { OBSERVED_TEXT_LIMIT } from '../../../shared/observation.ts';
import { emptySession } from '../../../shared/session.ts';
import { json, recordingServer } from '../../support/server.ts';
import { performStep } from '../../support/step.ts';

const agent = createApiAgent();
const shop = await recordingServer();
const other = await recordingServer();
const dir = mkdtempSync(join(tmpdir(), 'api-'));

afterAll(async () => {
  await agent.close!();
  shop.close();
  other.close();
  rmSync(dir, { recursive: true });
});

const send = (input, { system = {}, ...rest }: any = {}) =>
  performStep(agent, { input, dir, system: { url: shop.url, ...system }, ...rest });

function answering(route, options?) {
  shop.routes['/answer'] = route;
  return send({ get: '/answer' }, { effect: 'read', ...options });
}

describe('requests', () => {
  test('JSON keeps types and digits both ways', async () => {
    shop.routes['/echo'] = ({ text }) => json(text);
    const body = { id: 7, amount: { $num: '123.00' }, big: { $num: '9007199254740993' }, zip: '01234', city: 'Åre' };
    const { result } = await send({ post: '/echo', json: body });
    expect(shop.last().text).toBe('{"id":7,"amount":123.00,"big":9007199254740993,"zip":"01234","city":"Åre"}');
    expect(shop.last().headers['content-type']).toBe('application/json');
    expect(result).toMatchObject({ status: 200, body, text: shop.last().text });
  });

  test.each([[null], [false], [0], [''], [[]]])('a JSON body of %j is sent', async (value) => {
    await send({ put: '/', json: value });
    expect(shop.last().text).toBe(JSON.stringify(value));
  });

  test("the path goes under the system's, and query values are sent as typed", async () => {
    const query = { day: '2023-01-01', zip: { $num: '1.50' }, tag: ['a b', 'c&d+'], none: null };
    await send({ get: '/find?x=%2F#top', query }, { system: { url: `${shop.url}/v1/` } });
    expect(shop.last().url).toBe('/v1/find?x=%2F&day=2023-01-01&zip=1.50&tag=a%20b&tag=c%26d%2B');
  });

  test('forms and raw bodies', async () => {
    await send({ post: '/', form: { country: 'NO', n: [1, 2] } });
    expect(shop.last()).toMatchObject({ text: 'country=NO&n=1&n=2' });
    await send({ delete: '/', body: '{broken', headers: { 'Content-Type': 'application/json' } });
    expect(shop.last()).toMatchObject({ text: '{broken', headers: { 'content-type': 'application/json' } });
    await send({ post: '/', body: { base64: '/wAB' } });
    expect([...shop.last().bytes]).toEqual([255, 0, 1]);
  });

  test('two files under one multipart name are both sent, whatever content type is stated', async () => {
    writeFileSync(join(dir, 'a.txt'), 'first');
    writeFileSync(join(dir, 'b.png'), Buffer.from([137, 0, 255]));
    const multipart = { doc: [{ file: 'a.txt' }, { file: 'b.png' }], note: 5, meta: { json: { a: { $num: '1.0' } } } };
    await send({ post: '/', multipart, headers: { 'Content-Type': 'multipart/form-data' } });
    const form = await new Response(shop.last().bytes, { headers: shop.last().headers }).formData();
    const [text, image] = form.getAll('doc') as File[];
    expect([text!.name, await text!.text(), image!.type]).toEqual(['a.txt', 'first', 'image/png']);
    expect([...new Uint8Array(await image!.arrayBuffer())]).toEqual([137, 0, 255]);
    expect([form.get('note'), form.get('meta')]).toEqual(['5', '{"a":1.0}']);
  });

  test('GraphQL goes in the body, or in the URL of a GET', async () => {
    const graphql = 'query Order($id: ID!) { order(id: $id) { total } }';
    const { observations } = await send({ post: '/graphql', graphql, variables: { id: 1 } });
    expect(JSON.parse(shop.last().text)).toEqual({ query: graphql, variables: { id: 1 } });
    expect(observations[0].operation).toBe('Order');
    await send({ get: '/graphql', graphql, variables: { id: 1 } });
    const { searchParams } = new URL(shop.last().url, shop.url);
    expect(Object.fromEntries(searchParams)).toEqual({ query: graphql, variables: '{"id":1}' });
  });

  test.each([
    [{ get: '/', headers: { 'x-token': 'a\r\nx-evil: 1' } }, /header `x-token`/],
    [{ post: '/', body: { file: 'absent.bin' } }, /absent\.bin cannot be read/],
    [{ get: 'ftp://127.0.0.1/a' }, /neither a path nor an HTTP URL/],
  ])('%j is not sent', async (input, message) => {
    const before = shop.requests.length;
    expect((await send(input)).error).toMatchObject({ kind: 'journey', message: expect.stringMatching(message) });
    expect(shop.requests).toHaveLength(before);
  });
});

describe('answers', () => {
  test.each([
    ['application/json; charset=windows-1253', Buffer.from('22c1c8c7cdc122', 'hex'), 'ΑΘΗΝΑ'],
    ['application/json', Buffer.from('\ufeff{"a":"é"}'), { a: 'é' }],
    ['application/problem+json', Buffer.from('\ufeff["é"]', 'utf16le'), ['é']],
    ['text/plain; charset="ISO-8859-1"', Buffer.from([0xe9, 0x80]), 'é€'],
    ['text/plain; charset=nonsense', Buffer.from('é'), 'é'],
    ['text/xml', Buffer.from('<?xml encoding="iso-8859-7"?>\xc1', 'latin1'), '<?xml encoding="iso-8859-7"?>Α'],
    ['text/html', '{"a":1}', { a: 1 }],
    ['text/plain', '007', '007'],
    ['application/x-www-form-urlencoded', 'a=1&b=x+y', { a: '1', b: 'x y' }],
    ['multipart/mixed; boundary=x', '--x--', '--x--'],
    ['image/png', Buffer.from([137, 0, 255]), null],
    ['application/json', '', null],
  ])('%s is read rightly (%#)', async (type, bytes, body) => {
    const { result, error } = await answering([200, { 'content-type': type }, bytes]);
    expect(error).toBeUndefined();
    expect(result.body).toEqual(body);
  });

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['deflate', deflateRawSync],
    ['br', brotliCompressSync],
  ])('%s is decompressed', async (encoding, compress) => {
    expect((await answering([200, { 'content-encoding': encoding }, compress('[1]')])).result.body).toEqual([1]);
  });

  test('HEAD has no body, and an error status is a result for the hub to judge', async () => {
    expect((await send({ head: '/' })).result).toMatchObject({ status: 200, body: null });
    const { result, error } = await answering(json('<h1>Oops', 500));
    expect([result.status, result.body, error]).toEqual([500, '<h1>Oops', undefined]);
  });

  test('broken JSON fails, and keeps the result', async () => {
    expect(await answering(json('{"a":'))).toMatchObject({ error: { kind: 'contract' }, result: { text: '{"a":' } });
  });

  test('compressed data that is corrupt or cut short fails', async () => {
    const whole = gzipSync('a long enough line of text, '.repeat(50));
    for (const bytes of [Buffer.from('not gzip'), whole.subarray(0, -12)]) {
      expect((await answering([200, { 'content-encoding': 'gzip' }, bytes])).error).toMatchObject({ kind: 'contract' });
    }
  });

  test('the size limit counts what a compressed answer grows to', async () => {
    const { error } = await answering([200, { 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(11 * 2 ** 20))]);
    expect(error.message).toMatch(/limit of 10 MiB/);
    expect((await answering([200, {}, Buffer.alloc(11 * 2 ** 20)])).error.message).toBe(error.message);
  });

  test('the call is recorded as it went, with its body cut', async () => {
    const traceId = 'a'.repeat(32);
    const { result, observations } = await answering([201, { 'x-a': '1' }, 'x'.repeat(20_000)], { traceId });
    expect(result.text).toHaveLength(20_000);
    const { connection: _, ...received } = shop.last().headers;
    expect(received.traceparent).toMatch(/^00-a{32}-[\da-f]{16}-01$/);
    expect(observations).toMatchObject([{ kind: 'call', by: 'step', status: 201, responseHeaders: { 'x-a': '1' } }]);
    expect(observations[0].requestHeaders).toEqual(received);
    expect(observations[0].responseBody).toHaveLength(OBSERVED_TEXT_LIMIT);
    await send({ get: other.url }, { traceId });
    expect(other.last().headers.traceparent).toBeUndefined();
  });
});

describe('failures', () => {
  test('a closed port is unreachable, and nothing is left to settle', async () => {
    const gone = await recordingServer();
    gone.close();
    const { error, observations } = await send({ post: '/' }, { system: { url: gone.url } });
    expect(error.kind).toBe('unreachable');
    expect(error.unsettled).toBeFalsy();
    expect(observations).toMatchObject([{ failure: 'unreachable' }]);
  });

  test('a write that times out is unsettled, and the cookies got on the way are kept', async () => {
    shop.routes['/start'] = [307, { location: '/hang', 'set-cookie': 'a=1' }];
    shop.routes['/hang'] = () => {};
    const { error, observations, session } = await send({ post: '/start' }, { timeoutMs: 1000 });
    expect(error).toMatchObject({ kind: 'timeout', unsettled: true });
    expect(observations.at(-1).failure).toBe('timeout');
    expect(session.cookies).toMatchObject([{ name: 'a' }]);
  });

  test('a write whose connection breaks is sent once', async () => {
    shop.routes['/reset'] = (_, response) => response.destroy();
    const { error, observations } = await send({ post: '/reset', json: {} });
    expect(error).toMatchObject({ kind: 'system', unsettled: true });
    expect(observations).toMatchObject([{ failure: 'reset' }]);
    expect(shop.requests.filter(({ url }) => url === '/reset')).toHaveLength(1);
  });

  test('an answer that stops half way is no answer', async () => {
    const { error, observations } = await answering((_, response) => {
      response.writeHead(200, { 'content-length': 100 }).write('half', () => response.destroy());
    });
    expect(error.kind).toBe('system');
    expect(observations).toMatchObject([{ status: 200, failure: 'reset' }]);
  });
});

describe('redirects and the session', () => {
  const signIn = async () => (await answering([200, { 'set-cookie': ['sid=1; HttpOnly', 'old=x'] }])).session;

  test('a 302 that sets one more cookie leads to one merged header', async () => {
    shop.routes['/login'] = [302, { location: 'home', 'set-cookie': ['more=2', 'old=; Max-Age=0'] }];
    const input = { post: '/login', json: {}, headers: { Cookie: 'own=3' } };
    const { result, session, observations } = await send(input, { session: await signIn() });
    expect(shop.last()).toMatchObject({ method: 'GET', text: '', headers: { cookie: 'sid=1; more=2; own=3' } });
    expect(shop.last().headers['content-type']).toBeUndefined();
    expect(result.url).toBe(`${shop.url}/home`);
    expect(observations.map(({ status }) => status)).toEqual([302, 200]);
    expect(session.cookies).toMatchObject([{ name: 'sid', domain: '127.0.0.1', httpOnly: true }, { name: 'more' }]);
  });

  test.each([302, 307])('no credential follows a %i to another origin, but its own cookie does', async (status) => {
    shop.routes['/away'] = [status, { location: `${other.url}/there` }];
    other.routes['/set'] = [200, { 'set-cookie': 'theirs=1' }];
    const { session } = await send({ get: `${other.url}/set` }, { session: await signIn() });
    session.headers[shop.url] = { 'x-session': 'SECRET' };
    const system = {
      headers: { 'x-system': 'SECRET' },
      auth: { bearer: 'SECRET', apiKey: { query: 'k', value: 'SECRET' } },
    };
    await send({ post: '/away', json: 1, headers: { 'x-key': 'SECRET', cookie: 'c=SECRET' } }, { session, system });
    expect(JSON.stringify(shop.last()).match(/SECRET/g)).toHaveLength(6);
    expect(JSON.stringify(other.last())).not.toMatch(/SECRET/);
    expect(other.last()).toMatchObject({
      url: '/there',
      text: status === 307 ? '1' : '',
      headers: { cookie: 'theirs=1' },
    });
  });

  test('what a journey added to the session goes to its origin only', async () => {
    const session = {
      ...emptySession(),
      cookies: [{ name: 'a', value: '1', domain: '127.0.0.1', path: '/', origin: shop.url }],
      headers: { [shop.url]: { authorization: 'Bearer ada' } },
    };
    expect((await send({ get: '/' }, { session, system: { auth: { bearer: 'system' } } })).session).toEqual(session);
    expect(shop.last().headers).toMatchObject({ cookie: 'a=1', authorization: 'Bearer ada' });
    await send({ get: other.url }, { session });
    await send({ get: '/', headers: { Authorization: null, Cookie: null } }, { session });
    for (const { headers } of [other.last(), shop.last()])
      expect(headers.cookie ?? headers.authorization).toBeUndefined();
  });

  test('`redirects` limits the following, and a loop fails', async () => {
    shop.routes['/loop'] = [301, { location: '/loop' }];
    expect((await send({ get: '/loop', redirects: false })).result).toMatchObject({
      status: 301,
      headers: { location: '/loop' },
    });
    expect((await send({ get: '/loop', redirects: 2 })).observations).toHaveLength(3);
    expect((await send({ get: '/loop' })).error.message).toMatch(/more than 10 times/);
  });
});

describe('confinement', () => {
  const folder = join(dir, 'journeys');
  const confined = { dir: folder, confinement: { origins: [shop.url], folder } };
  mkdirSync(folder);

  test('holds for absolute URLs and redirects', async () => {
    shop.routes['/out'] = [302, { location: other.url }];
    const before = other.requests.length;
    for (const get of [other.url, '/out'])
      expect((await send({ get }, confined)).error.message).toMatch(/may not reach/);
    expect(other.requests).toHaveLength(before);
  });

  test('holds for files, through links too', async () => {
    writeFileSync(join(dir, 'private.txt'), 'private');
    writeFileSync(join(folder, 'fine..txt'), 'fine');
    symlinkSync(join(dir, 'private.txt'), join(folder, 'link.txt'));
    for (const file of ['../private.txt', 'link.txt', '../absent.txt']) {
      expect((await send({ post: '/', body: { file } }, confined)).error.message).toMatch(/outside its folder/);
    }
    await send({ post: '/', body: { file: 'fine..txt' } }, confined);
    expect(shop.last().text).toBe('fine');
  });
});

describe('an app in process', () => {
  writeFileSync(
    join(dir, 'app.ts'),
    `export const port: number = 1;
    export function app(request, response) {
      if (request.url === '/throw') throw new Error('broken');
      if (request.url === '/login') response.writeHead(302, { 'set-cookie': 'sid=1', location: 'http://' + request.headers.host + '/me' });
      response.end(request.headers.cookie);
    }`,
  );
  const call = (get, app = './app.ts#app') => performStep(agent, { input: { get }, dir, system: { app } });

  test('has cookies and redirects under a stable name', async () => {
    expect((await call('/login')).result).toMatchObject({ text: 'sid=1', url: 'http://shop.localhost/me' });
  });

  test('that throws answers 500', async () => {
    expect((await call('/throw')).result).toMatchObject({ status: 500, text: 'Error: broken' });
  });

  test('that is misnamed is explained', async () => {
    expect((await call('/', './app.ts#ap')).error.hint).toBe('Did you mean `app`?');
    expect((await call('/', './app.ts#port')).error.message).toMatch(/is not an app/);
  });
});
