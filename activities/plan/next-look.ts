import type { Services } from '../../adapters/services.js';
import { type AttemptId, attemptName } from '../../domain/orchestration/attempt-ref.js';
import type { Selection } from '../../domain/report/selection.js';
import { decide, decideWithoutBaseline } from '../../domain/runs/decision.js';
import { lookFinder, lookReached, looksOf } from '../../domain/runs/looks.js';
import type { Decision } from '../../domain/runs/until-decided.js';

/** Undefined for an ordinary run, and for one that should go on. */
export async function decisionOf(
  { runs }: Services,
  { run, results }: Selection,
): Promise<Decision | undefined> {
  const { untilDecided } = run;
  if (!untilDecided) return undefined;
  const current = { run: { ...run, untilDecided }, results };
  if (untilDecided.baselineRun === undefined) return decide(current);
  const baseline = await runs.find(untilDecided.baselineRun);
  if (!baseline) return decideWithoutBaseline(current);
  return decide(current, { run: baseline, results: await runs.results(baseline.id) });
}

/**
 * Of the attempts that lack a final result, those to make before the run next looks at its gate. `done` is the
 * look that this workflow has just made. With none the run is starting or resuming, and tries its errors again
 * unless the gate is decided.
 */
export async function nextLook(
  services: Services,
  current: Selection,
  lacking: AttemptId[],
  done: number | undefined,
): Promise<{ attempts: AttemptId[]; look?: number }> {
  const { run, results } = current;
  const lookOf = lookFinder(run);
  const reached = lookReached(run, results);
  const retries = done === undefined && lacking.some((id) => lookOf(id) <= reached);
  const decision = await decisionOf(services, current);
  if (decision && (decision.verdict !== 'inconclusive' || !retries)) return { attempts: [] };
  const look = retries ? reached : (done ?? reached) + 1;
  const erred = new Set(retries ? [] : results.map(attemptName));
  return {
    attempts: lacking.filter((id) => lookOf(id) <= look && !erred.has(attemptName(id))),
    look: look < looksOf(run) ? look : undefined,
  };
}
