import { z } from 'zod';
import type { AttemptResult } from '../../runs/result.js';
import { mean } from '../../statistics/descriptive.js';
import { formatNumber } from '../text.js';
import type { Terms } from './terms.js';

/** A bar before it is scaled: its figure, and the attempts behind it with the most telling first. */
export interface Reading {
  value: number | null;
  text: string;
  results: AttemptResult[];
}

export const chartColumn = z.object({ id: z.string(), title: z.string(), about: z.string().optional() });

/** A table of bars, with a row for each variant. */
export interface Chart {
  id: string;
  title: string;
  about: string;
  /** The value that fills a bar. Otherwise the greatest does. */
  scale?: number;
  columns: (z.infer<typeof chartColumn> & { read(results: AttemptResult[]): Reading })[];
}

/** A column for each key, counting how often the attempts show it. */
export function tallies<Key extends string>(
  terms: Terms<Key>,
  keysOf: (result: AttemptResult) => NoInfer<Key> | NoInfer<Key>[] | undefined,
): Chart['columns'] {
  return columnsOf(terms, (key, results) => {
    const hits: AttemptResult[] = [];
    for (const result of results) {
      const found = keysOf(result);
      if (found === key) hits.push(result);
      if (Array.isArray(found)) for (const each of found) if (each === key) hits.push(result);
    }
    return { value: hits.length, text: formatNumber(hits.length), results: [...new Set(hits)] };
  });
}

/** A column for each key, with its mean over the attempts that have a figure for it. */
export function means<Key extends string>(
  terms: Terms<Key>,
  figureOf: (result: AttemptResult, key: Key) => number | undefined,
  { format, first }: { format(value: number | null): string; first: 'lowest' | 'highest' },
): Chart['columns'] {
  return columnsOf(terms, (key, results) => {
    const measured = results
      .map((result) => ({ result, figure: figureOf(result, key) ?? Number.NaN }))
      .filter(({ figure }) => !Number.isNaN(figure))
      .sort((a, b) => (first === 'lowest' ? a.figure - b.figure : b.figure - a.figure));
    const value = mean(measured.map(({ figure }) => figure));
    return { value, text: format(value), results: measured.map(({ result }) => result) };
  });
}

function columnsOf<Key extends string>(
  terms: Terms<Key>,
  read: (key: Key, results: AttemptResult[]) => Reading,
): Chart['columns'] {
  return (Object.keys(terms) as Key[]).map((id) => {
    const [title, about] = terms[id];
    return { id, title, about, read: (results) => read(id, results) };
  });
}
