import { z } from 'zod';
import { groupBy } from '../report/group.js';
import type { AttemptResult } from './result.js';

/** How long, and how dear, a suite's attempts were when they last ran: the means per case and variant. */
export const timings = z.object({
  format: z.literal(1),
  cells: z.array(
    z.object({ case: z.string(), variant: z.string(), ms: z.number(), usd: z.number().nullable() }),
  ),
});

export type Timings = z.infer<typeof timings>;

type Cell = Pick<AttemptResult, 'case' | 'variant'>;

export function cellKey(cell: Cell): string {
  return JSON.stringify([cell.case, cell.variant]);
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

export function updateTimings(known: Timings | undefined, results: AttemptResult[]): Timings {
  const cells = new Map(known?.cells.map((cell) => [cellKey(cell), cell]));
  const complete = results.filter((result) => result.outcome !== 'error');
  for (const [key, group] of groupBy(complete, cellKey)) {
    const priced = group.every(({ agent, judge }) => agent.usd !== null && judge.usd !== null);
    cells.set(key, {
      case: group[0].case,
      variant: group[0].variant,
      ms: mean(group.map(({ ms }) => ms)),
      usd: priced ? mean(group.map(({ agent, judge }) => (agent.usd ?? 0) + (judge.usd ?? 0))) : null,
    });
  }
  return { format: 1, cells: [...cells.values()] };
}

/** By the same case and variant, else the same case, else the whole suite. Zero with nothing to go by. */
export function expectedMs(known: Timings | undefined): (cell: Cell) => number {
  const cells = known?.cells ?? [];
  const meansBy = (keyOf: (cell: Cell) => string) =>
    new Map([...groupBy(cells, keyOf)].map(([key, group]) => [key, mean(group.map(({ ms }) => ms))]));
  const byCell = meansBy(cellKey);
  const byCase = meansBy((cell) => cell.case);
  const overall = mean(cells.map(({ ms }) => ms)) || 0;
  return (cell) => byCell.get(cellKey(cell)) ?? byCase.get(cell.case) ?? overall;
}
