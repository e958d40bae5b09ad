import { z } from 'zod';
import type { RunRecord } from '../runs/run.js';
import { sum } from '../statistics/descriptive.js';
import { costGuess } from './spending.js';
import { mostSamples, usualSamples } from './step-search.js';

const usd = z.number().nullable().describe("Going by the explained run's dearest attempt at each case");

/** What `retrial explain` would do, worked out without starting it. */
export const explainForecast = z.object({
  parent: z.string(),
  failures: z.int(),
  remedies: z.array(
    z.object({
      variant: z.string(),
      id: z.string(),
      title: z.string(),
      ceiling: z.boolean(),
      attempts: z.int(),
      usd,
    }),
  ),
  searches: z.object({
    count: z.int().describe('Failed attempts at cases where another attempt passed'),
    possible: z.int().describe('Others, which are searched if the control passes at their case'),
    attempts: z.int().describe('What that count usually takes'),
    mostAttempts: z.int().describe('If all were searched, each as long as a search can go on'),
    usd,
  }),
  attempts: z.int(),
  usd,
  maxUsd: z.number().optional(),
});

export type ExplainForecast = z.infer<typeof explainForecast>;

export function explainForecastOf(run: RunRecord): ExplainForecast {
  const guess = costGuess({ run, results: [] });
  const subjects = run.explain?.subjects ?? [];
  const remedies = subjects.flatMap((subject) =>
    [
      { id: 'control', title: 'Try again, unchanged', ceiling: false, variant: subject.control },
      ...subject.remedies,
    ].map((remedy) => {
      const own = run.todo?.filter(({ variant }) => variant === remedy.variant) ?? [];
      return { ...remedy, variant: subject.variant, attempts: own.length, usd: total(own.map(guess)) };
    }),
  );
  const failures = subjects.flatMap(({ cases }) =>
    cases.flatMap(({ failures, passes, usd }) => failures.map(({ calls }) => ({ calls, passes, usd }))),
  );
  const searchable = failures.filter(({ calls }) => calls > 0);
  const sure = searchable.filter(({ passes }) => passes > 0);
  const searches = {
    count: sure.length,
    possible: searchable.length - sure.length,
    attempts: sure.length * usualSamples,
    mostAttempts: searchable.length * mostSamples,
    // A probe keeps about half of the calls, but those that it makes are the later and dearer ones.
    usd: total(sure.map(({ usd }) => usd && usd * usualSamples * 0.75)),
  };
  return {
    parent: run.parent?.runId ?? '',
    failures: failures.length,
    remedies,
    searches,
    attempts: sum([...remedies, searches].map(({ attempts }) => attempts)),
    usd: total([...remedies, searches].map((part) => part.usd)),
    maxUsd: run.suite.maxUsd,
  };
}

function total(costs: (number | null)[]): number | null {
  return costs.every((cost) => cost !== null) ? sum(costs) : null;
}
