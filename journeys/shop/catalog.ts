export interface Product {
  sku: string;
  name: string;
  blurb: string;
  /** With VAT. */
  cents: number;
}

export const CURRENCY = 'EUR';

export const PRODUCTS: readonly Product[] = [
  { sku: 'lamp', name: 'Desk lamp', blurb: 'Brass and enamel, with a warm light that dims.', cents: 4990 },
  { sku: 'mug', name: 'Stoneware mug', blurb: 'Holds 350 ml, and keeps it hot.', cents: 1450 },
  { sku: 'desk', name: 'Oak desk', blurb: 'Solid oak, 140 by 70 cm, oiled.', cents: 123450 },
];

export function findProduct(sku: string): Product | undefined {
  return PRODUCTS.find((product) => product.sku === sku);
}

/** 123450 as `1234.50`, for machines. */
export function decimalOf(cents: number): string {
  return (cents / 100).toFixed(2);
}

/** 123450 as `€1,234.50`, for people. */
export function priceOf(cents: number): string {
  return (cents / 100).toLocaleString('en', { style: 'currency', currency: CURRENCY });
}
