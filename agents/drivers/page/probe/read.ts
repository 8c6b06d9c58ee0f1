import type { Reading } from '../driver.ts';

/** Playwright's clock gives the page a `performance` that knows nothing, and keeps the real one here. */
export type Clocked = { __pwClock?: { builtins: { performance: Performance } } };

export function read(): Reading {
  const text = (document.body?.innerText ?? document.documentElement?.textContent ?? '').trim();
  const { timeOrigin } = (globalThis as Clocked).__pwClock?.builtins.performance ?? performance;
  return { text, document: timeOrigin };
}
