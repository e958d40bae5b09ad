/** The address bar is the app's state. It lives after the `#`, so an exported file has the same URLs. */
import { createContext, useContext, useMemo, useSyncExternalStore } from 'react';

export type Params = Record<string, string | number | string[] | undefined>;

export interface Place {
  path: string[];
  query: URLSearchParams;
}

function placeOf(hash: string): Place {
  const [path = '', ...query] = hash.slice(1).split('?');
  return { path: path.split('/').filter(Boolean), query: new URLSearchParams(query.join('?')) };
}

/** Only names that need no escaping go in the path: views, runs and campaigns. */
export function href(path: string[], params: Params = {}, base?: URLSearchParams): string {
  const query = new URLSearchParams(base);
  for (const [name, value] of Object.entries(params)) {
    query.delete(name);
    for (const each of [value ?? []].flat()) if (each !== '') query.append(name, String(each));
  }
  return `#/${path.join('/')}${query.size > 0 ? `?${query}` : ''}`;
}

function subscribe(notify: () => void): () => void {
  addEventListener('hashchange', notify);
  return () => removeEventListener('hashchange', notify);
}

export function usePlace(): Place {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => placeOf(hash), [hash]);
}

/** Changes the address with no new entry in the history, and at once, so that a text box keeps its caret. */
function replacePlace(target: string): void {
  history.replaceState(history.state, '', target);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

/** A prefix that keeps apart the parameters of two panes on one page. */
export const ParamScope = createContext('');

export interface ViewParams {
  get(name: string): string | undefined;
  /** This page's address with these changes. */
  href(changes: Params): string;
  set(changes: Params): void;
}

export function useParams(): ViewParams {
  const { path, query } = usePlace();
  const scope = useContext(ParamScope);
  const scoped = (changes: Params) => Object.entries(changes).map(([name, value]) => [scope + name, value]);
  const amended = (changes: Params) => href(path, Object.fromEntries(scoped(changes)), query);
  return {
    get: (name) => query.get(scope + name) ?? undefined,
    href: amended,
    set: (changes) => replacePlace(amended(changes)),
  };
}
