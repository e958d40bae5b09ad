import type { Services } from '../../adapters/services.js';
import { nextProbes } from '../../domain/explain/searches.js';
import { affordable } from '../../domain/explain/spending.js';
import { type AttemptId, attemptName } from '../../domain/orchestration/attempt-ref.js';
import type { Selection } from '../../domain/report/selection.js';

/**
 * The attempts that an explanation makes before it next looks at its results: first the remedies, in the order
 * given, then the searches' probes. All follows from the store, so a run that is killed and resumed makes nothing
 * twice. `done` is the look that this workflow has just made. With none it is starting or resuming, and tries its
 * errors again.
 */
export async function nextStage(
  { runs }: Services,
  current: Selection,
  remedies: AttemptId[],
  maxUsd: number | undefined,
  done: number | undefined,
): Promise<{ attempts: AttemptId[]; look?: number; planned: number }> {
  const { run, results } = current;
  const settled = new Set(
    results.filter(({ outcome }) => done !== undefined || outcome !== 'error').map(attemptName),
  );
  const unsettled = (ids: AttemptId[]) => ids.filter((id) => !settled.has(attemptName(id)));
  let probes = await runs.probes(run.id);
  if (unsettled([...remedies, ...probes]).length === 0) {
    const next = nextProbes({ ...current, probes });
    if (next.length > 0) probes = await runs.addProbes(run.id, probes.length, next);
  }
  // A look is numbered by the results before it, so attempts that can leave none do not make it go round for ever.
  const look = done === undefined ? -1 : results.length;
  const attempts = affordable(current, look === done ? [] : unsettled([...remedies, ...probes]), maxUsd);
  return {
    attempts: attempts.map(({ case: id, variant, attempt }) => ({ case: id, variant, attempt })),
    look: attempts.length > 0 ? look : undefined,
    planned: remedies.length + probes.length,
  };
}
