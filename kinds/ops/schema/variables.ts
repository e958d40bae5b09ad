import type { Env } from '../../../domain/env.js';

const reference = /\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

export function variablesIn(text: string): string[] {
  return [...text.matchAll(reference)].map(([, braced, bare]) => braced ?? bare ?? '');
}

export function unsetIn(text: string, env: Env): string[] {
  return variablesIn(text).filter((name) => env[name] === undefined);
}

/** Fills in `$NAME` and `${NAME}`. One that is unset stays as written, for a message to show. */
export function expand(text: string, env: Env): string {
  return text.replace(reference, (whole, braced, bare) => env[braced ?? bare] ?? whole);
}

export function expandAll(values: Record<string, string>, env: Env): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, text]) => [name, expand(text, env)]));
}
