import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import { href, type Params, usePlace } from './place.js';

export type RunView = 'leaderboard' | 'grid' | 'compare' | 'failures' | 'variant' | 'case' | 'attempt';

export function runLink(runId: string, view: RunView = 'leaderboard', params?: Params): string {
  return href(['runs', runId, view], params);
}

/** With `beside`, another attempt at the same case is shown next to it. */
export function attemptLink(
  { runId, case: id, variant, attempt }: AttemptRef,
  beside?: AttemptRef,
  where?: string[],
): string {
  return runLink(runId, 'attempt', {
    case: id,
    variant,
    attempt,
    'b.run': beside?.runId,
    'b.variant': beside?.variant,
    'b.attempt': beside?.attempt,
    where,
  });
}

/** The filters in force, each LABEL=VALUE. */
export function useWhere(): string[] {
  return usePlace().query.getAll('where');
}

/** Links to attempts that carry the filters in force, for the links back from them. */
export function useAttemptLink(): (ref: AttemptRef, beside?: AttemptRef) => string {
  const where = useWhere();
  return (ref, beside) => attemptLink(ref, beside, where);
}

export function campaignLink(id: string): string {
  return href(['campaigns', id]);
}
