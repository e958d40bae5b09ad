import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { z } from 'zod';
import { type AttemptRef, attemptName } from '../../domain/orchestration/attempt-ref.js';
import type { Ledger, LedgerEntry } from '../../domain/runs/ledger.js';
import { originOf } from '../../domain/runs/make-result.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { expectedResults } from '../../domain/runs/wanted.js';
import type { TraceEvent } from '../../domain/trace/events.js';
import { totalsOf } from '../../domain/trace/totals.js';
import { readEvents, readTrace } from './journal.js';
import { keys } from './keys.js';
import { readRecord, storeConcurrency, unlessDamaged } from './records.js';
import type { Store } from './store.js';

const mark = z.object({ case: z.string(), variant: z.string(), attempt: z.int() });

/** Adds up a run's journalled calls. A final result already holds its attempt's sum, unless a call came late. */
export class LedgerReader {
  /** Events never change, so watching a live run reads each of them once. */
  readonly #events = new LRUCache<string, TraceEvent[]>({
    maxSize: 50_000_000,
    sizeCalculation: (events) => JSON.stringify(events).length,
  });

  constructor(private readonly store: Store) {}

  async read(run: RunRecord, results: AttemptResult[]): Promise<Ledger> {
    const runId = run.id;
    const final = results.filter(({ outcome }) => outcome !== 'error');
    const mayGrow = run.suite.extraAttempts > 0 || run.explain !== undefined;
    const isWhole = !mayGrow && final.length === expectedResults(run, results);
    const [late, paid] = await Promise.all([
      this.store.list(keys.marks(runId, 'late')),
      isWhole ? [] : this.store.list(keys.marks(runId, 'paid')),
    ]);
    const summed = new Set(
      paid.length > 0 ? final.map((result) => keys.mark({ runId, ...result }, 'paid')) : [],
    );
    const unsummed = [...late, ...paid.filter((key) => !summed.has(key))];
    const entries = await pMap(unsummed, (key) => this.#entryAt(run, key).catch(unlessDamaged), {
      concurrency: storeConcurrency,
    });
    const fresh = new Map(entries.flatMap((entry) => (entry ? [[attemptName(entry), entry] as const] : [])));
    if (fresh.size === 0) return { results, unfinished: [] };
    const withResult = new Set(results.map(attemptName));
    return {
      results: results.map((result) => ({ ...result, ...fresh.get(attemptName(result)) })),
      unfinished: [...fresh.values()].filter((entry) => !withResult.has(attemptName(entry))),
    };
  }

  /** One result as `read` gives it, once its attempt has ended. */
  async withLateCalls(run: RunRecord, result: AttemptResult): Promise<AttemptResult> {
    const late = keys.mark({ runId: run.id, ...result }, 'late');
    return { ...result, ...(await this.#entryAt(run, late).catch(unlessDamaged)) };
  }

  async #entryAt(run: RunRecord, markKey: string): Promise<LedgerEntry | undefined> {
    const id = await readRecord(this.store, markKey, mark);
    if (!id) return undefined;
    const origin = originOf(run, id);
    const ref = { runId: run.id, ...id };
    // The agent's calls of a regraded attempt are in its trace alone.
    const { agent, byModel, judge } = totalsOf(
      await (origin.regraded ? readTrace(this.store, ref) : this.#journal(ref)),
    );
    return { ...id, ...origin, agent, ...(byModel && { byModel }), judge };
  }

  async #journal(ref: AttemptRef): Promise<TraceEvent[]> {
    const events: TraceEvent[] = [];
    for (const key of await this.store.list(keys.journal(ref))) {
      if (key === keys.kept(ref)) continue;
      const found = this.#events.get(key) ?? (await readEvents(this.store, key).catch(unlessDamaged));
      if (!found?.length) continue;
      if (!this.#events.has(key)) this.#events.set(key, found);
      events.push(...found);
    }
    return events;
  }
}
