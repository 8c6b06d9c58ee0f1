import fc from 'fast-check';

/** Seeded, so that a failure repeats. */
export function holdsFor(...args: [...fc.Arbitrary<any>[], (...values: any[]) => void | boolean]) {
  void fc.assert((fc.property as any)(...args), { seed: 20_261_225, numRuns: 300 });
}

/** JSON number text that a double is likely to alter: long, or with trailing zeros. */
export const numberText = fc
  .tuple(fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), fc.option(fc.stringMatching(/^\d{1,12}$/)))
  .map(([whole, fraction]) => (fraction === null ? `${whole}` : `${whole}.${fraction}`));
