import type { AttemptId } from '../orchestration/attempt-ref.js';
import type { AttemptSummary } from '../orchestration/contract.js';
import { eventsOf, survivingEvents, type TraceEvent } from '../trace/events.js';
import { totalsOf } from '../trace/totals.js';
import type { AttemptResult } from './result.js';
import type { RunRecord } from './run.js';

export function makeResult(
  run: RunRecord,
  id: AttemptId,
  trace: readonly TraceEvent[],
  verdict: Pick<AttemptResult, 'outcome' | 'reason' | 'findings'>,
): AttemptResult {
  const caveats = eventsOf(survivingEvents(trace), 'note').filter((note) => note.caveat);
  const from = run.todo?.find(
    (each) => each.case === id.case && each.variant === id.variant && each.attempt === id.attempt,
  )?.from;
  return {
    format: 1,
    case: id.case,
    variant: id.variant,
    attempt: id.attempt,
    ...verdict,
    stop: eventsOf(trace, 'finished').at(-1)?.stop,
    extra: id.attempt > run.suite.attempts,
    caveats: [...new Set(caveats.map((note) => note.text))],
    ...totalsOf(trace),
    finishedAt: new Date().toISOString(),
    ...(from && { inheritedFrom: from, regraded: true }),
  };
}

/** What this run paid, as far as prices are known. An inherited attempt was paid for by another. */
export function summarise({ outcome, agent, judge, inheritedFrom, regraded }: AttemptResult): AttemptSummary {
  const paid = !inheritedFrom ? [agent, judge] : regraded ? [judge] : [];
  return { outcome, usd: paid.reduce((sum, { usd }) => sum + (usd ?? 0), 0) };
}
