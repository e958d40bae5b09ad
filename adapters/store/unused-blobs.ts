/**
 * Finds the blobs that nothing needs. Any text that looks like a hash counts as a reference, in any record and in
 * any blob that a record leads to. So a new kind of record is safe without being known here, but a blob that only
 * Temporal names is not.
 */
import { posix } from 'node:path';
import pMap from 'p-map';
import { z } from 'zod';
import { campaignRecord } from '../../domain/campaigns/campaign.js';
import { keys } from './keys.js';
import { readRecord, storeConcurrency, unlessDamaged } from './records.js';
import type { Store } from './store.js';

/** Large and binary, and they name no blob. */
const unread = new Set(['blobs', 'layers', 'snapshots', 'search', '.drafts']);
/** Work under way stores a blob before the record that names it, so one that nothing names may only be new. */
const leastUnusedMs = 24 * 3600_000;

const unusedRecord = z.object({ format: z.literal(1), since: z.record(z.string(), z.iso.datetime()) });

export interface BlobSweep {
  /** The blobs that only these runs need, and those that an earlier sweep found unused a day or more ago. */
  doomed: string[];
  /** Deletes them. Call it once the runs are gone, so that no run is left without its blobs. */
  finish(): Promise<void>;
}

export async function planBlobSweep(store: Store, leavingRuns: string[]): Promise<BlobSweep> {
  const stored = new Set((await store.list(keys.blobs)).map((key) => posix.basename(key)));
  const leaving = new Set(leavingRuns.map((id) => `${keys.runs}${id}/`));
  const ofLeaving = await new Reach(store, stored).from([...leaving]);
  const needed = new Reach(store, stored);
  const staying = async () => (await folders(store)).filter((folder) => !leaving.has(folder));
  await needed.from(await staying());
  const unused = () => [...stored].filter((hash) => !needed.found.has(hash));
  for (const hash of await campaignDefinitions(store, unused())) needed.found.add(hash);
  const { since = {} } = (await readRecord(store, keys.unusedBlobs, unusedRecord).catch(unlessDamaged)) ?? {};
  const now = new Date();
  const isDue = (hash: string) =>
    ofLeaving.has(hash) || +now - Date.parse(since[hash] ?? '') >= leastUnusedMs;
  return {
    doomed: unused().filter(isDue),
    async finish() {
      // Again, for the records that were written during the first look.
      await needed.from(await staying());
      await pMap(unused().filter(isDue), (hash) => store.delete(keys.blob(hash)), {
        concurrency: storeConcurrency,
      });
      const waiting = unused().flatMap((hash) =>
        isDue(hash) ? [] : [[hash, since[hash] ?? now.toISOString()]],
      );
      await store.put(keys.unusedBlobs, JSON.stringify({ format: 1, since: Object.fromEntries(waiting) }));
    },
  };
}

/**
 * Those of the blobs that are a copy of an existing campaign's record. Each firing reads one, and only the campaign's
 * schedule, which is in Temporal, names it.
 */
async function campaignDefinitions(store: Store, hashes: string[]): Promise<string[]> {
  if ((await store.folders(keys.campaigns)).length === 0) return [];
  const ifDefinition = async (hash: string) => {
    const id = campaignIn(await store.get(keys.blob(hash)));
    return id !== undefined && (await store.has(keys.campaign(id))) ? [hash] : [];
  };
  return (await pMap(hashes, ifDefinition, { concurrency: 8 })).flat();
}

function campaignIn(bytes: Buffer | undefined): string | undefined {
  try {
    return campaignRecord.parse(JSON.parse(String(bytes))).id;
  } catch {
    return undefined;
  }
}

async function folders(store: Store): Promise<string[]> {
  const tops = (await store.folders('')).filter((name) => !unread.has(name) && `${name}/` !== keys.runs);
  return [...tops, ...(await store.folders(keys.runs)).map((id) => keys.runs + id)].map((name) => `${name}/`);
}

/** The stored blobs that some records lead to. Each object is read once. */
class Reach {
  readonly found = new Set<string>();
  readonly #read = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly stored: ReadonlySet<string>,
  ) {}

  async from(prefixes: string[]): Promise<Set<string>> {
    for (const prefix of prefixes) {
      let next = withoutRepeats(await this.store.list(prefix)).filter((key) => !this.#read.has(key));
      for (const key of next) this.#read.add(key);
      while (next.length > 0)
        next = (await pMap(next, (key) => this.#newBlobsIn(key), { concurrency: 8 })).flat();
    }
    return this.found;
  }

  async #newBlobsIn(key: string): Promise<string[]> {
    const text = (await this.store.get(key))?.toString('latin1') ?? '';
    const named = [...new Set(text.match(/(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])/g))];
    const fresh = named.filter((hash) => this.stored.has(hash) && !this.found.has(hash));
    for (const hash of fresh) this.found.add(hash);
    return fresh.map(keys.blob);
  }
}

/** Less the journals of attempts with a final result, whose traces hold the same. */
function withoutRepeats(listed: string[]): string[] {
  const all = new Set(listed);
  return listed.filter((key) => {
    const [, run, attempt] = /^(runs\/[^/]+)\/attempts\/(.+)\/journal\/[^/]+$/.exec(key) ?? [];
    return !(all.has(`${run}/results/${attempt}.json`) && all.has(`${run}/attempts/${attempt}/trace.jsonl`));
  });
}
