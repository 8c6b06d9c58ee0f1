import type { ElementState } from '../driver.ts';

export interface Asked {
  attribute?: string | null;
  /** Also say why a person could not see the element, or this text in it. */
  sight?: { text?: string };
}

/** Runs in the page. Playwright sends it there as text, so it may use nothing from outside itself. */
export function statesOf(elements: Element[], { attribute, sight }: Asked): ElementState[] {
  const isVisible = (element: Element): boolean => {
    const { display, visibility } = getComputedStyle(element);
    if (display === 'contents') return element.parentElement !== null && isVisible(element.parentElement);
    const { width, height } = element.getBoundingClientRect();
    return visibility === 'visible' && width > 0 && height > 0 && element.checkVisibility?.() !== false;
  };
  /** The element, then each that it is drawn in. */
  const lineOf = (element: Element | null | undefined): Element[] =>
    element
      ? [element, ...lineOf(element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot)?.host)]
      : [];
  const isCutAway = (line: Element[]): boolean => {
    let position = 'static';
    return line.slice(0, -2).some((each) => {
      const style = getComputedStyle(each);
      // What is placed against an outer box is not cut by the boxes in between.
      if (position === 'fixed' || (position === 'absolute' && style.position === 'static')) return false;
      position = style.position;
      if (style.clip === 'rect(0px, 0px, 0px, 0px)' || /^inset\((50|100)%\)$/.test(style.clipPath)) return true;
      if (/^(inline|contents)$/.test(style.display)) return false;
      const { width, height } = each.getBoundingClientRect();
      return (width <= 1 && style.overflowX !== 'visible') || (height <= 1 && style.overflowY !== 'visible');
    });
  };
  const isOutOfReach = (element: Element, line: Element[]): boolean => {
    const pinned = line.find((each) => getComputedStyle(each).position === 'fixed')?.getBoundingClientRect();
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (pinned && (Math.min(left, pinned.left) >= innerWidth || Math.min(top, pinned.top) >= innerHeight)) return true;
    // A list that runs upwards or leftwards starts with its first entries out of view.
    const scrolls = (each: Element): boolean => /auto|scroll/.test(getComputedStyle(each).overflow);
    if (line.slice(1, -2).some(scrolls) || line.slice(0, -1).some((each) => each.scrollTop || each.scrollLeft))
      return false;
    return bottom + scrollY <= 0 || (right + scrollX <= 0 && getComputedStyle(document.body).direction === 'ltr');
  };
  const whyUnseen = (element: Element, hasText: boolean): string | null => {
    if (!isVisible(element)) return 'is in a hidden part';
    // Pages hide the real box or list under one of their own design.
    if (element.matches('input, select, option')) return null;
    const line = lineOf(element);
    const clear = line.find((each) => {
      const { opacity, filter } = getComputedStyle(each);
      return opacity === '0' || filter.includes('opacity(0)');
    });
    const style = getComputedStyle(element);
    const painted =
      style.textShadow !== 'none' || line.some((each) => getComputedStyle(each).backgroundClip === 'text');
    const inkless = /^rgba\(.*, 0\)$/.test(style.webkitTextFillColor) && style.webkitTextStrokeWidth === '0px';
    if (clear) {
      // Such a part may be waiting to fade in as the page is scrolled to it.
      const waits = element.getBoundingClientRect().top > innerHeight && getComputedStyle(clear).transitionDuration;
      if (waits && waits !== '0s') return null;
    }
    const reasons: [boolean, string][] = [
      [clear !== undefined, 'has an opacity of 0'],
      [hasText && inkless && !painted, 'is written in a transparent colour'],
      [hasText && style.fontSize === '0px', 'has a font size of 0'],
      [isCutAway(line), 'is clipped to nothing'],
      [isOutOfReach(element, line), 'lies outside the page'],
    ];
    const reason = reasons.find(([holds]) => holds)?.[1];
    const arrives = (animation: Animation): boolean =>
      animation.playState === 'running' && animation.effect?.getComputedTiming().endTime !== Infinity;
    return reason && !line.some((each) => each.getAnimations().some(arrives)) ? reason : null;
  };
  const plain = (text: string): string => text.replace(/[\s\u200b\u00ad]+/g, '').toLowerCase();
  /** The smallest elements that hold the text. */
  const holdersOf = (element: Element, text: string): Element[] => {
    // A form's `children` is its field of that name, if it has one.
    const inner = [...element.querySelectorAll(':scope > *')].filter(
      (child) => !child.matches('script, style, option, optgroup, title') && plain(child.textContent).includes(text),
    );
    const own = [...element.childNodes].map((node) => (node instanceof Text ? node.data : '')).join('');
    const itself = inner.length === 0 || plain(own).includes(text);
    return [...(itself ? [element] : []), ...inner.flatMap((child) => holdersOf(child, text))];
  };
  /** The markup has the text, and what is drawn of the element does not. */
  const whyUndrawn = (holder: Element, text: string): string | null => {
    if (!plain(holder.textContent).includes(text)) return null;
    if (holder instanceof HTMLTextAreaElement)
      return plain(holder.value).includes(text) ? null : 'is what a field held before it was changed';
    const drawn = (node: Node): string => {
      if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
      if (getComputedStyle(node).display === 'none') return '';
      const parts = node.matches('details:not([open])') ? node.querySelectorAll(':scope > summary') : node.childNodes;
      return [...parts].map(drawn).join('');
    };
    return plain(drawn(holder)).includes(text) ? null : 'is partly in a hidden part';
  };
  const unseen = (element: Element, text: string | undefined): string | null | undefined => {
    if (!text) return whyUnseen(element, false);
    const reasons = holdersOf(element, plain(text)).map(
      (each) => whyUnseen(each, true) ?? whyUndrawn(each, plain(text)),
    );
    return reasons.includes(null) ? null : reasons[0];
  };
  /** `innerText` stops at a shadow root. */
  const textInShadow = (node: Node): string => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : undefined;
    const parts = slotted ?? [...(node.shadowRoot ?? node).childNodes];
    return getComputedStyle(node).display === 'none' ? '' : parts.map(textInShadow).join('');
  };
  const heldBy = (control: Element): string | string[] | null => {
    if (control instanceof HTMLSelectElement && control.multiple)
      return [...control.selectedOptions].map(({ value }) => value);
    const { type, checked, value } = control as HTMLInputElement;
    return /^(checkbox|radio)$/.test(type) && !checked ? null : value;
  };
  return elements.map((element) => {
    const control = (element instanceof HTMLLabelElement && element.control) || element;
    const box = control instanceof HTMLInputElement && /^(checkbox|radio)$/.test(control.type) ? control : undefined;
    const aria = control.getAttribute('aria-checked');
    const holdsValue = element.matches('input, textarea, select');
    const visible = isVisible(element);
    const text = (element as HTMLElement).innerText ?? element.textContent;
    return {
      visible,
      unseen: visible && sight ? unseen(element, sight.text) : null,
      enabled: !control.matches(':disabled') && !control.closest('button:disabled, [aria-disabled=true]'),
      text: (text === '' && element.shadowRoot ? textInShadow(element) : text).replace(/\s+/g, ' ').trim(),
      value: holdsValue ? (element as HTMLInputElement).value : null,
      checked: box ? box.checked : aria === null ? null : aria === 'true',
      field: control.matches('input, textarea, select')
        ? { name: control.getAttribute('name'), holds: heldBy(control) }
        : null,
      secret: control.matches(
        '[type=password], [autocomplete*=-password], [autocomplete*=cc-number], [autocomplete*=cc-csc]',
      ),
      isFrame: element.matches('iframe, frame'),
      attribute: attribute ? element.getAttribute(attribute) : null,
    };
  });
}
