/** Currencies, by ISO 4217. */

/** Intl's own figures are for display, and differ from ISO's minor units for currencies such as HUF and IDR. */
const MINOR_DIGITS: [digits: number, codes: string][] = [
  [0, 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF'],
  [3, 'BHD IQD JOD KWD LYD OMR TND'],
];

/** What each sign may stand for. Longer signs come first, so that `US$` is not read as `$`. */
const SIGNS: [sign: string, codes: string][] = [
  ['US$', 'USD'],
  ['CA$', 'CAD'],
  ['NZ$', 'NZD'],
  ['HK$', 'HKD'],
  ['MX$', 'MXN'],
  ['A$', 'AUD'],
  ['R$', 'BRL'],
  ['$', 'USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD'],
  ['€', 'EUR'],
  ['£', 'GBP EGP'],
  ['¥', 'JPY CNY'],
  ['￥', 'JPY CNY'],
  ['₹', 'INR'],
  ['₩', 'KRW'],
  ['₺', 'TRY'],
  ['₪', 'ILS'],
  ['₫', 'VND'],
  ['₴', 'UAH'],
  ['₽', 'RUB'],
  ['฿', 'THB'],
  ['zł', 'PLN'],
  ['Kč', 'CZK'],
  ['kr', 'SEK NOK DKK ISK'],
];

let knownCodes: Set<string> | undefined;

export function isCurrencyCode(code: string): boolean {
  return (knownCodes ??= new Set(Intl.supportedValuesOf('currency'))).has(code);
}

export function minorDigits(code: string): number {
  return MINOR_DIGITS.find(([, codes]) => codes.includes(code))?.[0] ?? 2;
}

/** The code or the sign that a text states. */
export function currencyIn(text: string): string | undefined {
  const code = text.match(/(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])/g)?.find(isCurrencyCode);
  const words = text.split(/[^\p{L}]+/u);
  return code ?? SIGNS.find(([sign]) => (/^\p{L}+$/u.test(sign) ? words : text).includes(sign))?.[0];
}

/** The currencies that a code or a sign may mean. */
export function codesFor(currency: string): string[] {
  return (SIGNS.find(([sign]) => sign === currency)?.[1] ?? currency).split(' ');
}
