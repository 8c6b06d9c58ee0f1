import fc from 'fast-check';
import { expect, it } from 'vitest';
import { learn, maskEvent } from '../../hub/engine/mask-event.ts';
import { credentialsIn } from '../../shared/masking/credentials.ts';
import { marksIn } from '../../shared/masking/marks.ts';
import { Masker } from '../../shared/masking/masker.ts';
import { keepOutOfErrors, safeStack } from '../../shared/masking/own-errors.ts';
import { truncate } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { holdsFor } from '../support/property.ts';

function hiding(value) {
  const masker = new Masker();
  masker.add(value, { kind: 'secret', name: 'KEY' });
  return masker;
}

it('hides a secret as it is, URL-encoded, JSON-escaped and within base64', () => {
  holdsFor(fc.stringMatching(/^[a-z][ -~é]{9,30}[a-z]$/), fc.stringMatching(/^[a-z]{0,5}$/), (secret, user) => {
    const masker = hiding(secret);
    for (const form of [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)]) {
      expect(masker.text(`<${form}>`)).toBe('<[secret:KEY]>');
    }
    expect(masker.text(Buffer.from(`${user}:${secret}`).toString('base64'))).toContain('[secret:KEY]');
  });
});

it('hides what is left of a secret that was cut short', () => {
  const secret = 'a-very-long-token-0123456789';
  expect(hiding(secret).text(`got ${truncate(secret, 12)} back`)).toBe('got [secret:KEY]… back');
});

it('hides a short secret only as a whole word, and a numeric one as a number too', () => {
  expect(hiding('cat').text('cat in the catalog')).toBe('[secret:KEY] in the catalog');
  expect(hiding('4711').json({ pin: 4711, other: 47110 })).toEqual({ pin: '[secret:KEY]', other: 47110 });
});

it('changes nothing the second time, even if the secret is a word of the mark', () => {
  const masker = hiding('secret');
  expect(masker.text(masker.text('my secret'))).toBe('my [secret:KEY]');
});

it('hides card numbers, and not other long numbers', () => {
  const masked = new Masker().text('4242 4242 4242 4242, 4242424242424241, 1766660000000');
  expect(masked).toBe('[card:4242], 4242424242424241, 1766660000000');
  expect(marksIn(masked)).toEqual([{ kind: 'card', name: '4242', actor: undefined }]);
});

it.each([
  [{ authorization: 'Bearer abc123def' }, 'abc123def'],
  [{ 'set-cookie': 'theme=dark\nsid=abc123def; HttpOnly' }, 'abc123def'],
  [{ body: { accessToken: 'abc123def' } }, 'abc123def'],
  [{ text: '{"refresh_token": "abc123def"}' }, 'abc123def'],
  [{ url: 'http://x.test/?api_key=abc123def&page=100000' }, 'abc123def'],
  [{ database: 'postgres://app:abc123def@db/shop' }, 'abc123def'],
  [{ fill: { label: 'Password', value: 'abc123def' } }, 'abc123def'],
  [{ body: '<in><a:user>someone</a:user><a:Password Type="text">abc123def</a:Password></in>' }, 'abc123def'],
  [{ authorization: `Digest username="a", realm="b", response="${'9f'.repeat(16)}", nc=1` }, '9f'.repeat(16)],
])('spots the credential in %j', (value, credential) => {
  expect([...new Set(credentialsIn(value).map((found) => found.value))]).toEqual([credential]);
});

it('takes no ordinary text for a credential', () => {
  expect(
    credentialsIn({ errors: { password: 'is too short for us', token: 'expired' }, note: 'Invalid token: abcdefgh' }),
  ).toEqual([]);
});

it('hides a secret however it was escaped, in layers and in part', () => {
  const percent = (text) => [...Buffer.from(text)].map((byte) => `%${byte.toString(16).padStart(2, '0')}`).join('');
  const encoders = [
    encodeURIComponent,
    percent,
    (text) => new URLSearchParams({ q: text }).toString().slice(2),
    (text) => new URLSearchParams({ q: text }).toString().slice(2).replaceAll('+', '%20'),
    (text) => JSON.stringify(text).slice(1, -1),
    (text) => text.replace(/[&<>"']/g, (char) => `&#x${char.charCodeAt(0).toString(16)};`),
    (text) => text.replaceAll("'", "''"),
  ];
  const layers = fc.array(fc.constantFrom(...encoders), { maxLength: 2 });
  holdsFor(fc.stringMatching(/^Z[a-z !"'&<>/:=?é€]{7,20}9$/), layers, (secret, used) => {
    const sent = used.reduce((text, encode) => encode(text), secret);
    expect(hiding(secret).text(`a%20b=${sent}&c=%21`)).toBe('a%20b=[secret:KEY]&c=%21');
  });
});

it('hides a value of any length, and most of one', () => {
  const token = 'Zq9'.repeat(400_000);
  expect(hiding(token).text(`<${token}> <${token.slice(0, 5000)}>`)).toBe('<[secret:KEY]> <[secret:KEY]>');
});

it('gives each of many values that begin alike its own mark', () => {
  const masker = new Masker();
  const tokens = Array.from({ length: 300 }, (_, at) => `${'eyJhbGci'.repeat(20)}${at}x`);
  for (const [at, token] of tokens.entries()) masker.add(token, { kind: 'token', name: `t${at}` });
  expect(masker.text(tokens.join(' '))).toBe(tokens.map((_, at) => `[token:t${at}]`).join(' '));
});

it('hides the piece of a secret that an error of JSON.parse quotes, and no other excerpt', () => {
  const errorOf = (text) => tried(() => JSON.parse(text)).problem!;
  const masker = hiding('Zq9Wv9Kp2Lm7Xc4Rt8Bn');
  expect(masker.text(errorOf('{"user": "ada", "password": Zq9Wv9Kp2Lm7Xc4Rt8Bn}'))).not.toContain('q9Wv');
  expect(masker.text(errorOf('<!DOCTYPE html><html>'))).toContain('<!DOCTYPE');
});

it('hides a secret that is a key, stands in a mark, or looks like one', () => {
  expect(hiding('Zq9Wv9').json({ Zq9Wv9: 1 })).toEqual({ '[secret:KEY]': 1 });
  expect(hiding('Zq9Wv9').text('[token:Zq9Wv9]')).not.toContain('Zq9Wv9');
  expect(hiding('[token:a]Zq9Wv9').text('[token:a]Zq9Wv9')).toBe('[secret:KEY]');
  const masker = hiding('Zq9Wv9');
  masker.add('abcdefgh', { kind: 'cookie', name: 'sid_Zq9Wv9' });
  expect(masker.text('abcdefgh')).toBe('[cookie:cookie]');
});

it('hides a card or a password that is written as a number', () => {
  expect(new Masker().json({ card: 4242424242424242 })).toEqual({ card: '[card:4242]' });
  expect(credentialsIn({ password: 73915528 })).toEqual([{ kind: 'password', name: 'password', value: '73915528' }]);
});

it('does not find a short numeric secret within a longer number', () => {
  expect(hiding('123').text('123.45, 0.123, 1234 and 123.')).toBe('123.45, 0.123, 1234 and [secret:KEY].');
});

it("keeps a config's secrets, and credentials that it quotes, out of an exception's text", () => {
  keepOutOfErrors({ API_KEY: 'Zq9Wv9Kp' }, [{ database: 'postgres://app:Lm7Xc4Rt@db/shop' }]);
  const told = safeStack(new TypeError('Zq9Wv9Kp, Lm7Xc4Rt and {"token":"Bn3Yh6Df"}'));
  expect(told).toMatch(/^TypeError: \[secret:API_KEY], \[password:password] and {"token":"\[token:token]"}\n {4}at /);
});

it('takes a cookie that holds a plain word for a setting, unless it is named as a session', () => {
  const cookies = [
    'UseDC=master',
    'back=%2Fuser%2Fsettings',
    'skin=Vector',
    'auth=deleted',
    'sid=monkey',
    'id=qZbrTkwP',
  ];
  const found = credentialsIn({ 'set-cookie': cookies.map((cookie) => `${cookie}; HttpOnly`).join('\n') });
  expect(new Set(found.map(({ name }) => name))).toEqual(new Set(['sid', 'id']));
});

it('hides an escaped secret whose last character makes an escape with the text after it', () => {
  expect(hiding('Zq9&Wv9\\').text('<p>Zq9&#38;Wv9\\</p>')).toBe('<p>[secret:KEY]\\</p>');
});

it('hides a secret that lost its outer spaces, and most of a password', () => {
  expect(hiding('Zq9  Wv9 ').text('<Zq9  Wv9>')).toBe('<[secret:KEY]>');
  expect(hiding('Zq9Wv9Kp2Lm7Xc4<en>').text('"Zq9Wv9Kp2Lm7Xc4"')).toBe('"[secret:KEY]"');
  const masker = new Masker();
  masker.add('customer-000001', { kind: 'secret', name: 'USER' });
  expect(masker.text('customer-000002')).toBe('customer-000002');
});

it('hides a JSON column whole where its row names a secret, and none of its parts elsewhere', () => {
  const after = { name: 'oauth.tokens', value: { b3f9c1d2e4: { ip: '127.0.0.1' } }, host: '127.0.0.1' };
  const event: any = { type: 'footprint-taken', footprint: { rows: [{ table: 'settings', key: {}, after }] } };
  const masker = new Masker();
  learn(masker, event, undefined);
  expect(maskEvent(masker, event)).toMatchObject({
    footprint: { rows: [{ after: { ...after, value: '[token:oauth_tokens]' } }] },
  });
});
