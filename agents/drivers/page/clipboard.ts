import type { Page } from 'playwright';

/** A headless browser has one clipboard for all its contexts. A headed one has the person's own, so this is not for it. */
export function emptyClipboard(blank: Page): Promise<void> {
  return blank.evaluate(() => {
    const copyNothing = (event: ClipboardEvent): void => {
      event.clipboardData?.setData('text/plain', '');
      event.preventDefault();
    };
    document.addEventListener('copy', copyNothing, { once: true });
    document.execCommand('copy');
  });
}
