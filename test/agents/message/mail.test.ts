import { expect, test } from 'vitest';
import { mailOf } from '../../../agents/message/mail.ts';
import { forMessages } from '../../../hub/language/message-patterns.ts';
import { fits } from '../../../hub/language/pattern.ts';
import { credentialsIn } from '../../../shared/masking/credentials.ts';

const read = (text: string): Promise<any> => mailOf(Buffer.from(text.replaceAll('\n', '\r\n'), 'latin1'), ['a@b.test']);

test.each([
  ['iso-8859-1', '8bit', 'Gr\xfc\xdfe', 'Grüße'],
  ['windows-1252', 'quoted-printable', 'Total: =8049.=\n90', 'Total: €49.90'],
  ['utf-8', 'base64', Buffer.from('Zoë ✓').toString('base64'), 'Zoë ✓'],
  ['iso-2022-jp', '7bit', '\x1b$BF|K\\\x1b(B', '日本'],
  ['koi8-r', '8bit', '\xf3\xde\xa3\xd4', 'Счёт'],
])('text in %s, sent as %s, is read', async (charset, encoding, sent, text) => {
  const head = `Content-Type: text/plain; charset=${charset}\nContent-Transfer-Encoding: ${encoding}`;
  expect((await read(`${head}\n\n${sent}\n`)).text).toBe(text);
});

test('headers are decoded, and `to` has those it was delivered to', async () => {
  const head = 'From: =?utf-8?Q?Caf=C3=A9?= <shop@example.test>\nTo: undisclosed-recipients:;';
  expect(await read(`${head}\nSubject: =?iso-8859-1?Q?Best=E4tigung?=\n =?utf-8?B?IOKckw==?=\n\nHello`)).toMatchObject({
    from: 'shop@example.test',
    to: ['a@b.test'],
    subject: 'Bestätigung ✓',
    headers: { from: 'Café <shop@example.test>' },
  });
});

test('a mail of HTML alone has the text that a reader sees, and its links', async () => {
  const { text, links } = await read(`Content-Type: text/html

<style>p { color: red }</style><div style="color: red; Display: none">123456</div><h1>Your order</h1><table><tr><td>Total</td><td>49.90&nbsp;&euro;</td></tr></table>
<a href="https://shop.test/reset?a=1&amp;b=2">Reset it</a> <a href="mailto:help@shop.test">Help</a> <a href="#top">Top</a>`);
  expect(text).toBe('Your order\n\nTotal\n49.90\u00a0€\n\nReset it Help Top');
  expect(links).toEqual(['https://shop.test/reset?a=1&b=2']);
});

test("a link in plain text ends before the sentence's punctuation", async () => {
  const { links } = await read(
    '\nSee https://a.test/x. Or (https://a.test/y), <https://a.test/z?q=1> or https://a.test/A_(b)!',
  );
  expect(links).toEqual(['https://a.test/x', 'https://a.test/y', 'https://a.test/z?q=1', 'https://a.test/A_(b)']);
});

test('a link ends at a Japanese full stop, and a domain is in Unicode however it was sent', async () => {
  const mail = await mailOf(Buffer.from('Content-Type: text/plain; charset=utf-8\r\n\r\nhttps://a.test/e。次'), [
    'a@xn--bcher-kva.test',
  ]);
  expect(mail).toMatchObject({ links: ['https://a.test/e'], to: ['a@bücher.test'] });
});

test.each([
  ['/user/activate?code=202612311015000180f4c2', '202612311015000180f4c2'],
  ['/reset/MQ/d1k3xq-0123456789abcdef0123/', 'd1k3xq-0123456789abcdef0123'],
  ['/orders/0b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed?utm_campaign=winter-sale-2026-part-2', undefined],
])('the link %s has the token %s', (path, token) => {
  expect(credentialsIn({ subject: '', links: [`https://a.test${path}`] })[0]?.value).toBe(token);
});

test('attachments have their names and sizes, and their text if they are text', async () => {
  const part = (type, name, bytes) =>
    `--b\nContent-Type: ${type}\nContent-Disposition: attachment; ${name}\nContent-Transfer-Encoding: base64\n\n${Buffer.from(bytes).toString('base64')}\n`;
  const parts =
    part('text/csv', "filename*=utf-8''r%C3%A9sum%C3%A9.csv", 'a,é') +
    part('application/pdf', 'filename=a.pdf', [37, 0, 255]);
  expect((await read(`Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHello\n${parts}--b--`)).attachments).toEqual([
    { filename: 'résumé.csv', type: 'text/csv', bytes: 4, text: 'a,é' },
    { filename: 'a.pdf', type: 'application/pdf', bytes: 3 },
  ]);
});

test.each([
  [{ to: 'ANN@example.test' }, true],
  [{ to: 'nn@example.test' }, false],
  [{ to: { $contains: '@other.test' } }, true],
  [{ to: { $contains: 'nn@example.test' } }, false],
  [{ to: { $matches: '^bo@' } }, true],
  [{ to: { $ne: 'ann@example.test' } }, false],
  [{ to: { $oneOf: ['x@y.test', 'BO@other.test'] } }, true],
  [{ to: ['ann@example.test'] }, false],
  [{ headers: { Subject: 'Hi' } }, true],
  [{ to: { $length: 2 }, from: 'Shop@example.test' }, true],
])('the pattern %j for a mail to two: %s', (pattern, holds) => {
  const mail = { headers: { subject: 'Hi' }, from: 'shop@example.test', to: ['Ann@example.test', 'bo@other.test'] };
  expect(fits(forMessages(pattern, { messages: [mail] }), mail)).toBe(holds);
  expect(fits(forMessages({ message: pattern }, { messages: [mail] }), { message: mail })).toBe(holds);
});
