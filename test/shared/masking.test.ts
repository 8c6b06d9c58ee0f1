import fc from 'fast-check';
import { expect, it } from 'vitest';
import { credentialsIn } from '../../shared/credentials.ts';
import { marksIn, Masker } from '../../shared/masking.ts';
import { truncate } from '../../shared/text.ts';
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
])('spots the credential in %j', (value, credential) => {
  expect([...new Set(credentialsIn(value).map((found) => found.value))]).toEqual([credential]);
});

it('takes no ordinary text for a credential', () => {
  expect(
    credentialsIn({ errors: { password: 'is too short for us', token: 'expired' }, note: 'Invalid token: abcdefgh' }),
  ).toEqual([]);
});
