import type { AttemptId } from '../orchestration/attempt-ref.js';
import type { AttemptSummary } from '../orchestration/contract.js';
import { eventsOf, survivingEvents, type TraceEvent } from '../trace/events.js';
import { totalsOf } from '../trace/totals.js';
import { paidUsd } from './ledger.js';
import type { AttemptResult } from './result.js';
import type { RunRecord } from './run.js';

export function makeResult(
  run: RunRecord,
  id: AttemptId,
  trace: readonly TraceEvent[],
  verdict: Pick<AttemptResult, 'outcome' | 'reason' | 'findings' | 'scores'>,
): AttemptResult {
  const caveats = eventsOf(survivingEvents(trace), 'note').filter((note) => note.caveat);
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
    ...originOf(run, id),
  };
}

/** Marks an attempt whose agent an earlier run paid for, and which this run only grades. */
export function originOf(run: RunRecord, id: AttemptId): Pick<AttemptResult, 'inheritedFrom' | 'regraded'> {
  const from = run.todo?.find(
    (each) => each.case === id.case && each.variant === id.variant && each.attempt === id.attempt,
  )?.from;
  return from ? { inheritedFrom: from, regraded: true } : {};
}

export function summarise(result: AttemptResult): AttemptSummary {
  return { outcome: result.outcome, usd: paidUsd([result]), ms: result.ms };
}
