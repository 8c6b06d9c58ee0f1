/** Targets as Playwright's locators. */
import type { FrameLocator, Locator, Page } from 'playwright';
import { regexOf } from '../drivers/page/regex.ts';
import { assertForPages, locatorOf, type Target } from '../drivers/page/target.ts';

type Scope = Page | Locator | FrameLocator;

const CUSTOM_ELEMENTS = 'xpath=.//*[contains(name(), "-")]';

export interface Located<Place = Locator> {
  place: Place;
  isInFrame: boolean;
}

export async function locate(page: Page, target: Target, testIdAttribute: string): Promise<Located> {
  const { place: scope, isInFrame } = target.in
    ? await enter(await locate(page, target.in, testIdAttribute))
    : { place: page, isInFrame: false };
  const { text, exact, nth } = target;
  let locator = locatorIn(scope, target, testIdAttribute);
  if (text !== undefined) {
    const hasText = exact ? wholeText(text) : wordsOf(target, text);
    locator = locatorOf(target).by === 'text' ? locator.or(hostsOf(hasText, scope, page)) : locator.filter({ hasText });
  }
  if (nth !== undefined) locator = locator.nth(nth < -1 ? (await locator.count()) + nth : nth);
  return { place: locator, isInFrame };
}

/** Playwright finds no text that stands in a shadow root by itself, with no element around it. */
function hostsOf(hasText: string | RegExp, scope: Scope, page: Page): Locator {
  return scope.locator(CUSTOM_ELEMENTS, { hasText, hasNot: page.locator('*', { hasText }) });
}

/** A journey names an iframe like any other scope, so only the page can tell which it is. */
async function enter(scope: Located): Promise<Located<Scope>> {
  if ((await scope.place.locator(':scope:is(iframe, frame)').count()) === 0) return scope;
  return { place: scope.place.filter({ visible: true }).first().contentFrame(), isInFrame: true };
}

function locatorIn(scope: Scope, target: Target, testIdAttribute: string): Locator {
  const { by, value } = locatorOf(assertForPages(target));
  const { name, exact } = target;

  switch (by) {
    case 'role':
      return scope.getByRole(value as Parameters<Page['getByRole']>[0], { name: name && wordsOf(target, name), exact });
    case 'text':
      return scope.getByText(wordsOf(target, value), { exact });
    case 'label':
      return scope.getByLabel(wordsOf(target, value), { exact });
    case 'placeholder':
      return scope.getByPlaceholder(wordsOf(target, value), { exact });
    case 'alt':
      return scope.getByAltText(wordsOf(target, value), { exact });
    case 'testId':
    case 'id':
      return scope.locator(`css=[${by === 'id' ? by : testIdAttribute}=${JSON.stringify(value)}]`);
    default:
      return scope.locator(`${by}=${value}`);
  }
}

function wordsOf({ regex }: Target, words: string): string | RegExp {
  return regex ? regexOf(words) : words;
}

function wholeText(text: string): RegExp {
  const literal = text.trim().replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return new RegExp(`^\\s*${literal.replace(/\s+/g, '\\s+')}\\s*$`);
}
