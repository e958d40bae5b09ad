import { type ReactNode, useLayoutEffect, useState } from 'react';

const next: Record<string, string> = { auto: 'light', light: 'dark', dark: 'auto' };
const key = 'retrial-theme';

/** A page in a sandboxed frame, as CI servers show reports, is refused storage. */
function storage(): Storage | undefined {
  return origin === 'null' && location.protocol !== 'file:' ? undefined : localStorage;
}

export function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(() => storage()?.getItem(key) ?? 'auto');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    storage()?.setItem(key, theme);
  }, [theme]);
  return (
    <button type="button" className="quiet theme" onClick={() => setTheme(next[theme] ?? 'auto')}>
      <span aria-hidden="true">◐</span> <span className="unseen">Theme: </span>
      {theme}
    </button>
  );
}
