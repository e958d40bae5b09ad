import { type RefObject, useLayoutEffect, useRef } from 'react';

/** Does on a change of view what a page load would: back to the top, with the keyboard at the content. */
export function useArrival(view: string): RefObject<HTMLElement | null> {
  const content = useRef<HTMLElement>(null);
  const shown = useRef(view);
  // A layout effect, so that a view which scrolls to a linked step has the last word.
  useLayoutEffect(() => {
    const isReturn = history.state === view;
    history.replaceState(view, '');
    if (shown.current === view) return;
    shown.current = view;
    // Back and Forward restore their own scroll position.
    if (!isReturn) scrollTo(0, 0);
    if (!document.activeElement?.closest('[data-keeps-focus]'))
      content.current?.focus({ preventScroll: true });
  }, [view]);
  return content;
}
