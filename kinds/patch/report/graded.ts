import { hasFixedScore } from '../../../domain/agents/agents.js';
import { groupBy } from '../../../domain/report/group.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import type { RunRecord } from '../../../domain/runs/run.js';
import type { PatchFindings } from '../schema/findings.js';

export type Graded = Pick<AttemptResult, 'case' | 'variant' | 'outcome'> & PatchFindings;

export interface GradedVariant {
  id: string;
  attempts: Graded[];
}

/** The attempts that have findings, extra ones aside, by variant in the suite's order. */
export function gradedVariants({ suite }: RunRecord, results: readonly AttemptResult[]): GradedVariant[] {
  const graded: Graded[] = [];
  for (const { findings, extra, case: id, variant, outcome } of results) {
    if (findings?.kind === 'patch' && !extra) graded.push({ case: id, variant, outcome, ...findings });
  }
  const byVariant = groupBy(graded, ({ variant }) => variant);
  return suite.variants.flatMap(({ id, agent }) => {
    const attempts = byVariant.get(id);
    return attempts && !hasFixedScore({ agent }) ? [{ id, attempts }] : [];
  });
}
