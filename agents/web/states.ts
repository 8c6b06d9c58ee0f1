/**
 * Reads the state of a locator's elements in the isolated world where Playwright acts on them. `evaluateAll` runs in
 * the page's own world, for which Playwright loads its 350 kB of selector code into each document a second time. The
 * only code of ours that it runs in its own world is a selector engine, so the states come back as an element's text.
 */
import type { Selectors } from 'playwright';
import type { ElementState } from '../drivers/page/driver.ts';
import { type Asked, statesOf } from '../drivers/page/probe/state.ts';
import type { Located } from './locators.ts';

const ENGINE = 'throughline-states';

/** Runs in the page. It notes each element that it is given, and answers the document with one that is in no tree. */
function engineOver(read: typeof statesOf): object {
  const noted: Element[] = [];
  return {
    queryAll(root: Element | Document, asked: string): Element[] {
      if (root instanceof Element) {
        noted.push(root);
        return [];
      }
      const report = document.createElement('p');
      report.textContent = JSON.stringify(read(noted.splice(0), JSON.parse(asked) as Asked));
      return [report];
    },
  };
}

/** Comes before any context is made. Playwright refuses a second time, when it has the engine already. */
export function teachStates(selectors: Selectors): Promise<void> {
  const content = `(${engineOver.toString()})(${statesOf.toString()})`;
  return selectors.register(ENGINE, { content }, { contentScript: true }).catch(() => {});
}

/** In a frame, `textContent` would wait for one that has gone, where `evaluateAll` finds nothing. */
export async function statesFor({ place, isInFrame }: Located, asked: Asked): Promise<ElementState[]> {
  if (isInFrame) return place.evaluateAll(statesOf, asked);
  const selector = `${ENGINE}=${JSON.stringify(asked)}`;
  const report = place.locator(selector).or(place.page().locator(selector));
  return JSON.parse((await report.textContent({ timeout: 0 })) ?? '[]') as ElementState[];
}
