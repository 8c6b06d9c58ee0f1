import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compareValues } from '../../../hub/language/agreement.ts';
import { readMoney } from '../../../hub/language/read-number.ts';
import { readDate, readInstant } from '../../../hub/language/read-time.ts';
import { holdsFor } from '../../support/property.ts';

const compare = (reading, values) =>
  compareValues(
    values.map((value) => ({ source: '', uses: [], value })),
    reading,
  );

it.each([
  [
    { as: 'money' },
    [
      '1.234,50 €',
      1234.5,
      { $num: '1234.50' },
      'Total: EUR 1,234.50',
      '1 234,5',
      { amount: '1234.50', currency: 'eur' },
    ],
    'agreed',
  ],
  [{ as: 'money' }, ['-€5.00', '€-5', '(5.00)', '5.00-', '−5,00 €', -5], 'agreed'],
  [{ as: 'money' }, ['Total - 5.00', '5,- €', 5], 'agreed'],
  [{ as: 'money' }, ['$5.00', 'CAD 5'], 'agreed'],
  [{ as: 'money' }, ['¥1,234', 1234], 'agreed'],
  [{ as: 'money' }, ['$5.00', '5.00 EUR'], 'differs'],
  [{ as: 'money' }, ['49.90', 49.89], 'differs'],
  [{ as: 'money' }, ['49.90', null], 'differs'],
  [{ as: 'money' }, ['2 items, 49.90', 49.9], 'unchecked'],
  [{ as: 'money', locale: 'de-DE' }, ['1.234', 1234], 'agreed'],
  [{ as: 'number', locale: 'en-US' }, ['1.234 kg', 1.234], 'agreed'],
  [{ as: 'number' }, ['3 items', 3, '3.0'], 'agreed'],
  [
    { as: 'date' },
    ['25/12/2026', '12/25/26', 'Fri, 25th Dec 2026', '2026-12-25T23:30:00-05:00', '/Date(1798156800000)/', 20261225],
    'agreed',
  ],
  [{ as: 'date', zone: 'Europe/Berlin' }, ['2026-12-25T23:30:00Z', '26.12.2026'], 'agreed'],
  [{ as: 'date', locale: 'en-US' }, ['03/04/2026', '2026-04-03'], 'differs'],
  [{ as: 'date' }, ['2026-02-30', '2026-03-02'], 'unchecked'],
  [{ as: 'instant' }, ['2026-03-01 08:00:00.123456+00', '2026-03-01T09:00:00+01:00', 1772352000], 'agreed'],
  [{ as: 'instant', zone: 'America/New_York' }, ['July 4, 2026 at 1:05 PM', '2026-07-04T17:05:30Z'], 'agreed'],
  [{ as: 'instant' }, ['2026-03-01T08:00:00Z', '2026-03-01T08:00:01Z'], 'differs'],
  [{ as: 'text' }, [' Zoe\u0308  M ', 'Zoë M'], 'agreed'],
  [{ as: 'text' }, [42, '42'], 'agreed'],
  [{ as: 'text' }, ['Zoë', 'ZoÃ«'], 'differs'],
  [
    { as: 'exact' },
    [
      { a: 1, b: { $num: '2.0' } },
      { b: 2, a: 1 },
    ],
    'agreed',
  ],
  [{ as: 'exact' }, [42, '42'], 'differs'],
  [{ as: 'exact' }, [42], 'unchecked'],
])('%j: %j is %s', (reading, values, outcome) => {
  expect(compare(reading, values).outcome).toBe(outcome);
});

it.each([
  ['money', '1.234', /could be 1234 or 1.234. Add a `locale`/],
  ['date', '03/04/2026', /Add a `locale`/],
  ['instant', '2026-03-01 08:00:00', /Add a `zone`/],
])('asks rather than guesses at the %s %s', (as, text, message) => {
  const { outcome, values } = compare({ as }, [text, text]);
  expect(outcome).toBe('unchecked');
  expect(values[0]!.problem).toMatch(message);
});

const locales = fc.constantFrom(
  'en-US',
  'en-GB',
  'en-IN',
  'de-DE',
  'de-CH',
  'fr-FR',
  'nl-NL',
  'pt-BR',
  'sv-SE',
  'pl-PL',
  'es-ES',
  'ja-JP',
);
const times = fc.integer({ min: 946_684_800, max: 4_000_000_000 }).map((seconds) => new Date(seconds * 1000));

it('reads money as any locale writes it', () => {
  holdsFor(
    fc.integer({ min: -1e11, max: 1e11 }),
    locales,
    fc.constantFrom('EUR', 'USD', 'GBP', 'CHF'),
    (cents, locale, currency) => {
      const text = new Intl.NumberFormat(locale, { style: 'currency', currency }).format(cents / 100);
      expect(readMoney(text).amount.times(100).toNumber(), text).toBe(cents);
    },
  );
});

it('reads a date as any locale writes it', () => {
  holdsFor(times, locales, fc.constantFrom('short', 'medium', 'long', 'full'), (time, locale, dateStyle) => {
    const text = new Intl.DateTimeFormat(locale, { dateStyle, timeZone: 'UTC' }).format(time);
    expect(readDate(text, { locale }), text).toBe(time.toISOString().slice(0, 10));
  });
});

it('reads a wall-clock time in its zone', () => {
  holdsFor(times, fc.constantFrom('UTC', 'Asia/Kolkata', 'Asia/Tokyo', 'America/Phoenix'), (time, zone) => {
    expect(readInstant(time.toLocaleString('en-US', { timeZone: zone }), { zone, locale: 'en-US' }).ms).toBe(
      time.getTime(),
    );
  });
});
