import { z } from 'zod';
import type { AttemptResult } from '../../runs/result.js';
import { mean } from '../../statistics/descriptive.js';
import { formatNumber } from '../text.js';

/** What the dashboard calls each finding, and what it means. */
export type Terms<Key extends string> = Record<Key, [title: string, about?: string]>;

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
  columns: z.infer<typeof chartColumn>[];
  /** One for each column. */
  read(results: AttemptResult[]): Reading[];
}

type Bars = Pick<Chart, 'columns' | 'read'>;

/** A column for each key, counting how often the attempts show it. */
export function tallies<Key extends string>(
  terms: Terms<Key>,
  keysOf: (result: AttemptResult) => NoInfer<Key> | NoInfer<Key>[] | undefined,
): Bars {
  const read = (results: AttemptResult[]) => {
    const hits = new Map(keysIn(terms).map((key) => [key, [] as AttemptResult[]]));
    for (const result of results) {
      const found = keysOf(result) ?? [];
      for (const key of Array.isArray(found) ? found : [found]) hits.get(key)?.push(result);
    }
    return [...hits.values()].map((each) => ({
      value: each.length,
      text: formatNumber(each.length),
      results: [...new Set(each)],
    }));
  };
  return { columns: columnsOf(terms), read };
}

/** A column for each key, with its mean over the attempts that have a figure for it. */
export function means<Key extends string>(
  terms: Terms<Key>,
  figureOf: (result: AttemptResult, key: Key) => number | undefined,
  { format, first }: { format(value: number | null): string; first: 'lowest' | 'highest' },
): Bars {
  const readingOf = (results: AttemptResult[], key: Key): Reading => {
    const measured: { result: AttemptResult; figure: number }[] = [];
    for (const result of results) {
      const figure = figureOf(result, key);
      if (figure !== undefined) measured.push({ result, figure });
    }
    measured.sort((a, b) => (first === 'lowest' ? a.figure - b.figure : b.figure - a.figure));
    const value = mean(measured.map(({ figure }) => figure));
    return { value, text: format(value), results: measured.map(({ result }) => result) };
  };
  return {
    columns: columnsOf(terms),
    read: (results) => keysIn(terms).map((key) => readingOf(results, key)),
  };
}

function keysIn<Key extends string>(terms: Terms<Key>): Key[] {
  return Object.keys(terms) as Key[];
}

function columnsOf<Key extends string>(terms: Terms<Key>): Chart['columns'] {
  return keysIn(terms).map((id) => ({ id, title: terms[id][0], about: terms[id][1] }));
}
