/** A finished run changes only when it is resumed, which gives it a new ending, or labelled. */
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { Services } from '../../adapters/services.js';
import { keys, sha256 } from '../../adapters/store/keys.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import { Runs } from '../../adapters/store/runs.js';
import { NotFoundError } from '../../domain/problems.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import type { RunRecord } from '../../domain/runs/run.js';

/** A worker that was given up for lost can still turn an error into a result, so nothing is kept for ever. */
const ttl = 10 * 60_000;

/** Reads a finished run's results once, however many requests ask at the same time or later. */
export class RememberedRuns extends Runs {
  readonly #results = new LRUCache<string, AttemptResult[], string>({
    ttl,
    maxSize: 100_000,
    sizeCalculation: (results) => results.length + 1,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => super.results(context),
  });

  constructor(private readonly services: Services) {
    super(services.store, services.blobs);
  }

  /** A server outlives the runs that another process prunes. */
  override async get(runId: string): Promise<RunRecord> {
    const run = await super.get(runId);
    if (await this.services.store.has(keys.run(runId))) return run;
    throw new NotFoundError(`The run ${runId} has been pruned.`);
  }

  override async results(runId: string): Promise<AttemptResult[]> {
    const at = await finishedAt(this, runId);
    if (!at) return super.results(runId);
    return [...(await this.#results.forceFetch(`${runId} ${at}`, { context: runId }))];
  }
}

/** Answers about finished runs, as they are sent. */
export class RememberedAnswers {
  readonly #texts = new LRUCache<string, string, () => Promise<string>>({
    ttl,
    maxSize: 100_000_000,
    sizeCalculation: (text) => text.length + 1,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => context(),
  });

  constructor(private readonly services: Services) {}

  async get(question: string, runIds: string[], build: () => Promise<string>): Promise<string> {
    const versions = await Promise.all([...new Set(runIds)].map((runId) => this.#versionOf(runId)));
    if (versions.includes(undefined)) return build();
    return this.#texts.forceFetch(sha256(JSON.stringify([question, versions])), { context: build });
  }

  async #versionOf(runId: string): Promise<string | undefined> {
    const { runs, store } = this.services;
    const at = await finishedAt(runs, runId);
    if (!at) return undefined;
    const labels = await pMap(await store.list(keys.labels(runId)), (key) => store.get(key), {
      concurrency: storeConcurrency,
    });
    return [at, ...labels].join();
  }
}

async function finishedAt(runs: Runs, runId: string): Promise<string | undefined> {
  const ending = await runs.ending((await runs.get(runId)).id);
  return ending?.state === 'finished' ? ending.at : undefined;
}
