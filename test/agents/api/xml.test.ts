import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createApiAgent } from '../../../agents/api/agent.ts';
import { checkCalls } from '../../../hub/language/calls.ts';
import { evaluate } from '../../../hub/language/expression.ts';
import { SOAP_FAULT } from '../../../shared/soap.ts';
import { clientIn } from '../../hub/mcp/client.ts';
import { folderWith } from '../../support/cli.ts';
import { example } from '../../support/docs.ts';
import { recordingServer } from '../../support/server.ts';
import { performStep } from '../../support/step.ts';

const shop = await recordingServer();
const agent = createApiAgent();
afterAll(shop.close);

const xml = (body, status = 200, type = 'application/xml') => [status, { 'content-type': type }, body];
const answered = (...answer: Parameters<typeof xml>) => {
  shop.routes['/a'] = xml(...answer);
  return performStep(agent, { system: { url: shop.url }, input: { get: '/a' } });
};
const envelope = (namespace, body) => `<e:Envelope xmlns:e="${namespace}"><e:Body>${body}</e:Body></e:Envelope>`;
const FAULT_11 = envelope(
  'http://schemas.xmlsoap.org/soap/envelope/',
  '<e:Fault><faultcode>e:Client</faultcode><faultstring>No such order: 0</faultstring></e:Fault>',
);
const FAULT_12 = envelope(
  'http://www.w3.org/2003/05/soap-envelope',
  `<e:Fault><e:Code><e:Value>e:Receiver</e:Value><e:Subcode><e:Value>m:Locked</e:Value></e:Subcode></e:Code>
   <e:Reason><e:Text xml:lang="en">The ledger is locked</e:Text><e:Text xml:lang="de">Gesperrt</e:Text></e:Reason>
   <e:Detail><until>noon</until></e:Detail></e:Fault>`,
);
const ORDER = `<?xml version="1.0"?><!DOCTYPE order><!-- an order -->
<o:order xmlns:o="urn:orders" xmlns="urn:plain" xmlns:x="http://www.w3.org/2001/XMLSchema-instance" o:id="007">
  <total currency="EUR">49.90</total><note/><gift x:nil="true"/><count x:type="int">2</count>
  <line><sku>a&amp;b</sku></line><line><sku><![CDATA[<c>]]>&#x1F381;\u2028</sku></line>
  <link>one</link><o:link>other</o:link><__proto__>own</__proto__>
</o:order>`;

describe('XML', () => {
  it('is data beside its text', async () => {
    const { result } = await answered(ORDER);
    expect([result.body, result.text]).toEqual([ORDER, ORDER]);
    expect(Object.entries(result.xml.order)).toEqual([
      ['@id', '007'],
      ['total', { '@currency': 'EUR', '#text': '49.90' }],
      ['note', ''],
      ['gift', null],
      ['count', '2'],
      ['line', [{ sku: 'a&b' }, { sku: '<c>🎁\u2028' }]],
      ['link', 'one'],
      ['o:link', 'other'],
      ['__proto__', 'own'],
    ]);
  });

  it.each([
    ['ISO-8859-1', 'Größe'],
    ['windows-1251', 'Размер'],
    ['Shift_JIS', '大きさ'],
    ['UTF-16', 'Größe 🎁'],
    ['UTF-8', 'a \uFFFD'],
  ])('is read in the %s that it declares', async (encoding, text) => {
    const bytes = iconv.encode(`<?xml version="1.0" encoding="${encoding}"?>\r\n<a>${text}</a>`, encoding);
    expect((await answered(bytes, 200, 'text/xml')).result.xml).toEqual({ a: text });
  });

  it.each([
    ['an entity of its own', '<!DOCTYPE a [<!ENTITY b "many">]><a>&b;</a>'],
    ['an outside entity', `<!DOCTYPE a SYSTEM "${shop.url}/dtd" [<!ENTITY b SYSTEM "${shop.url}/entity">]><a>&b;</a>`],
    ['an open element', '<a><b></a>'],
    ['no end', '<a><b>1</b>'],
    ['great depth', `${'<a>'.repeat(5000)}${'</a>'.repeat(5000)}`],
  ])('with %s stays text, and a note says why', async (_, text) => {
    shop.requests.length = 0;
    const { result, error, observations } = await answered(text);
    expect([error, result.xml, result.body]).toEqual([undefined, undefined, text]);
    expect(observations.at(-1).text).toContain('could not be read as XML');
    expect(shop.requests).toHaveLength(1);
  });

  it.each([
    ["xpath(t, '/order/total')", '49.90'],
    ["xpath(t, '/o:order/@o:id')", '007'],
    ["xpath(t, '//p:link', {'p': 'urn:plain'})", 'one'],
    ["xpath(t, 'count(//line)') + xpath(t, 'sum(//total)')", 51.9],
    ["[xpath(t, 'boolean(//lamp)'), xpath(t, 'local-name(/*)')]", [false, 'order']],
    ["xpathAll(t, '//line[1]') + xpathAll(t, '//lamp')", [{ sku: 'a&b' }]],
    [`xpath('<a b="' + escapeXml('"<&\\n') + '"/>', '/a/@b')`, '"<&\n'],
  ])('%s', (source, value) => {
    expect(evaluate(source, () => ORDER)).toEqual(value);
  });

  it.each([
    ["xpath(t, '//line')", 'found 2 nodes'],
    ["xpath(t, '//lamp')", 'found 0 nodes'],
    ["xpath(t, '//q:line')", 'prefix q is not declared'],
    ["xpath(t, '//[')", 'cannot be used'],
    ["xpath('{}', '/a')", 'cannot be read as XML'],
  ])('%s says what is wrong', (source, words) => {
    expect(() => evaluate(source, () => ORDER)).toThrow(words);
  });
});

it("a page's SOAP fault must be asked for, by `errors` or by its error status", () => {
  const holds = (status, expected) => {
    const call = { method: 'POST', url: 'http://shop.test/soap', path: '/soap', durationMs: 1, rpcError: SOAP_FAULT };
    return checkCalls({ 'POST /soap': expected }, [{ ...call, status }]).every(({ passed }) => passed);
  };
  expect([holds(200, {}), holds(500, {})]).toEqual([false, false]);
  expect([holds(200, { errors: true }), holds(500, { status: 500 })]).toEqual([true, true]);
});

it('reads NDJSON as a list of exact values, of one line or none too', async () => {
  const lines = async (text) => (await answered(text, 200, 'application/x-ndjson')).result.ndjson;
  expect(await lines('{"a":1.50}\r\n\r\n[2]\n"x"\n')).toEqual([{ a: { $num: '1.50' } }, [2], 'x']);
  expect([await lines('{"a":1}'), await lines('')]).toEqual([[{ a: 1 }], []]);
  expect((await answered('1\n{"a":', 200, 'application/jsonl')).observations.at(-1).text).toContain('line 2');
});

describe('in a journey', () => {
  const folder = folderWith({ 'throughline.config.yaml': `systems: { shop: { url: "${shop.url}" } }` });
  let mcp;
  beforeAll(async () => (mcp = await clientIn(folder)));
  const run = async (text) => {
    writeFileSync(join(folder, 'main.journey.yaml'), text);
    await mcp.call('run_journey', { path: 'main.journey.yaml' });
    return mcp.hub.verdict((await mcp.hub.store.listRuns({ limit: 1 }))[0].id, 60_000);
  };
  const asking = (answer, checks = {}) => {
    shop.routes['/soap'] = answer;
    const steps = [{ id: 'ask', api: { post: '/soap', body: '<a/>' }, ...checks }];
    return run(JSON.stringify({ journey: JSON.stringify([answer[0], checks]), steps }));
  };
  const weak = ({ findings }) => findings.filter(({ kind }) => kind === 'weak-check');

  it('runs the examples', async () => {
    shop.routes['/soap'] = xml(FAULT_11, 500, 'text/xml');
    shop.routes['/export'] = xml(
      '{"state":"paid","total":49.90}\n{"state":"paid","total":9.90}\n',
      200,
      'application/x-ndjson',
    );
    for (const name of ['An unknown order is refused', 'Export the orders']) {
      const verdict = await run(example('api.md', name));
      expect([verdict.outcome, weak(verdict)]).toEqual(['passed', []]);
    }
  });

  it.each([
    [200, FAULT_11, 'rejected', 'No such order: 0'],
    [500, FAULT_11, 'rejected', 'No such order: 0'],
    [200, FAULT_12, 'server-error', 'The ledger is locked'],
    [500, FAULT_12, 'server-error', 'The ledger is locked'],
  ])('a SOAP fault with status %i fails, in its own words (%#)', async (status, body, kind, words) => {
    const verdict = await asking(xml(body, status, 'application/soap+xml'));
    expect(verdict).toMatchObject({ outcome: 'failed', cause: { kind }, summary: expect.stringContaining(words) });
  });

  it('a fault passes where it is asked for, as data or as text', async () => {
    const fault = { code: 'Receiver', subcode: 'Locked', reason: 'The ledger is locked', detail: { until: 'noon' } };
    const verdicts = [
      await asking(xml(FAULT_12), { expect: { fault } }),
      await asking(xml(FAULT_11, 500), { expect: { status: 500, body: { $contains: 'faultstring' } } }),
      await asking(xml(FAULT_11), { assert: "result.text.contains('No such order')" }),
      await asking(xml(envelope('urn:not-soap', '<e:Fault><faultstring>A</faultstring></e:Fault>'))),
    ];
    expect(verdicts.map(({ outcome }) => outcome)).toEqual(Array(4).fill('passed'));
    expect(verdicts.map((verdict) => weak(verdict).length)).toEqual([0, 0, 1, 0]);
  });

  it.each([
    [{ expect: { fault: { code: 'Client' } } }, 'passed'],
    [{ assert: 'has(result.fault)' }, 'passed'],
    [{ expect: { fault: { code: 'Server' } } }, 'failed'],
    [{ expect: { fault: { code: 'Client' }, status: 200 } }, 'failed'],
    [{ assert: "!has(result.fault) || result.fault.code != 'Server'" }, 'failed'],
    [{ expect: { text: { $contains: 'Envelope' } } }, 'failed'],
  ])('a fault with status 500, under %j, has %s', async (checks, outcome) => {
    expect((await asking(xml(FAULT_11, 500), checks)).outcome).toBe(outcome);
  });

  it('a failed XPath says what it found, and where', async () => {
    const assert = "xpath(result.text, '//total/@currency') == 'USD'";
    const { steps, summary } = await asking(xml(ORDER), { assert });
    expect(steps[0].message).toContain(`'//total/@currency' is "EUR"`);
    expect(summary).toContain('xml.order.total["@currency"] is "EUR" where it should be "USD"');
  });

  it.each([
    [xml(ORDER), { expect: { body: { order: { note: '' } } } }, 'xml'],
    [xml(ORDER), { assert: "result.body.order.note == ''" }, 'xml'],
    [xml('1\n2\n', 200, 'application/jsonl'), { expect: { body: { $length: 2 } } }, 'ndjson'],
  ])('a check that takes `body` for data is told where that is (%#)', async (answer, checks, key) => {
    expect((await asking(answer, checks)).steps[0].message).toContain(`its data is in \`${key}\``);
  });

  it('a token in XML is masked', async () => {
    const verdict = await asking(
      xml('<user><api_key>k-81726354</api_key><Password Type="t">hunter-22</Password></user>'),
    );
    expect(JSON.stringify([verdict, await mcp.hub.readLog(verdict.id)])).not.toMatch(/k-81726354|hunter-22/);
  });

  it.each([
    ['xml', 'application/xml', (total) => `<order><total>${total}</total></order>`, 'order.total'],
    ['ndjson', 'application/x-ndjson', (total) => `{"id":1}\n{"total":"${total}"}`, '[1].total'],
  ])('the diagnosis names a field of %s', async (key, type, write, field) => {
    const pattern = key === 'xml' ? { order: { total: '142.80' } } : [{}, { total: '142.80' }];
    const total = (value) => asking(xml(write(value), 200, type), { expect: { [key]: pattern } });
    for (const _ of [1, 2]) expect((await total('142.80')).outcome).toBe('passed');
    expect((await total('14280')).cause).toMatchObject({ pattern: 'scale', location: { call: 'POST /soap', field } });
  });
});
