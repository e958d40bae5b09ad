import type { AttemptId } from '../orchestration/attempt-ref.js';
import { sum } from '../statistics/descriptive.js';
import { knownUsdOf, type Usage } from '../trace/usage.js';
import type { AttemptResult } from './result.js';

/** What the journalled calls of one attempt cost, whether or not the attempt has a result. */
export type LedgerEntry = AttemptId &
  Pick<AttemptResult, 'agent' | 'byModel' | 'judge' | 'inheritedFrom' | 'regraded'>;

/** Every call that a run's journals hold, by attempt. Reports, `status` and the cap all read it. */
export interface Ledger {
  /** The run's results, with their bills brought up to date. */
  results: AttemptResult[];
  /** Attempts that have paid for calls and have no result: under way, cancelled or interrupted. */
  unfinished: LedgerEntry[];
}

/** The part of an entry that this run paid for. An inherited attempt was paid for by an earlier run. */
export function paidParts({ agent, judge, inheritedFrom, regraded }: LedgerEntry): Usage[] {
  return !inheritedFrom ? [agent, judge] : regraded ? [judge] : [];
}

/** What this run paid, as far as prices are known. */
export function paidUsd(entries: readonly LedgerEntry[]): number {
  return sum(entries.flatMap(paidParts).map(knownUsdOf));
}
