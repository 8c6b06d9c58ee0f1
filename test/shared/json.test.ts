import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isExact, parseJson, stringifyJson, toJson, valueAt } from '../../shared/json.ts';
import { holdsFor, numberText } from '../support/property.ts';

it('keeps the digits of any number, through plain JSON as MCP carries it', () => {
  holdsFor(numberText, (digits) => {
    const text = `{"n":[${digits}],"s":"${digits}"}`;
    expect(stringifyJson(JSON.parse(JSON.stringify(parseJson(text))))).toBe(text);
  });
});

it('reads and writes ordinary JSON as JSON.parse and JSON.stringify do', () => {
  holdsFor(fc.jsonValue(), (value) => {
    expect(stringifyJson(parseJson(JSON.stringify(value)), '  ')).toBe(JSON.stringify(value, null, 2));
  });
});

it("does not take a system's own $num for a number", () => {
  const text = '{"$num":"1","inner":{"$$num":"2"}}';
  expect(isExact(parseJson('{"$num":"1"}'))).toBe(false);
  expect(stringifyJson(parseJson(text))).toBe(text);
});

it('refuses what JSON refuses', () => {
  for (const text of ['01', '{1.0: 2}', '1.', '']) expect(() => parseJson(text)).toThrow(SyntaxError);
});

it('finds only own keys', () => {
  expect(valueAt({}, ['constructor'])).toBeUndefined();
  expect(valueAt([1], ['length'])).toBeUndefined();
  expect(valueAt(parseJson('{"__proto__":{"a":1}}'), ['__proto__', 'a'])).toBe(1);
});

it('keeps the digits of a BigInt', () => {
  expect(stringifyJson(toJson({ n: 9007199254740993n }))).toBe('{"n":9007199254740993}');
});
