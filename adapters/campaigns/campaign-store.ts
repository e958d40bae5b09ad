import pMap from 'p-map';
import { type CampaignRecord, campaignId, campaignRecord } from '../../domain/campaigns/campaign.js';
import { type Firing, firing } from '../../domain/campaigns/firing.js';
import { ConflictError, NotFoundError } from '../../domain/problems.js';
import { keys } from '../store/keys.js';
import { commitRecord, readEach, readRecord, storeConcurrency } from '../store/records.js';
import type { Store } from '../store/store.js';

/** Campaigns and their firings, as the store records them. */
export class CampaignStore {
  constructor(private readonly store: Store) {}

  async create(record: CampaignRecord): Promise<void> {
    if (!(await commitRecord(this.store, keys.campaign(record.id), campaignRecord.parse(record))))
      throw taken(record.id);
  }

  async checkFree(id: string): Promise<void> {
    if (await this.#find(id)) throw taken(id);
  }

  async get(id: string): Promise<CampaignRecord> {
    const record = await this.#find(id);
    if (record) return record;
    throw new NotFoundError(
      `There is no campaign named ${JSON.stringify(id)}. \`retrial campaign list\` shows those there are.`,
    );
  }

  async all(): Promise<CampaignRecord[]> {
    const found = await pMap(await this.store.folders(keys.campaigns), (id) => this.#find(id), {
      concurrency: storeConcurrency,
    });
    return found.flatMap((record) => record ?? []);
  }

  /** Its firings stay, so that a campaign made again under the same name carries on the trend. */
  delete(id: string): Promise<void> {
    return this.store.delete(keys.campaign(id));
  }

  firing(id: string, runId: string): Promise<Firing | undefined> {
    return readRecord(this.store, keys.firing(id, runId), firing);
  }

  putFiring(id: string, record: Firing): Promise<void> {
    return this.store.put(keys.firing(id, record.runId), JSON.stringify(record));
  }

  /** The latest, oldest first. */
  async firings(id: string, limit: number): Promise<Firing[]> {
    const latest = (await this.store.list(keys.firings(id))).slice(-limit);
    return (await readEach(this.store, latest, firing)).sort((a, b) => a.at.localeCompare(b.at));
  }

  /** The last firing before this one that finished, however long ago. */
  async previousFinished(id: string, { at }: Pick<Firing, 'at'>): Promise<Firing | undefined> {
    for (const key of (await this.store.list(keys.firings(id))).reverse()) {
      const earlier = await readRecord(this.store, key, firing);
      if (earlier?.state === 'finished' && !earlier.stoppedEarly && earlier.at < at) return earlier;
    }
    return undefined;
  }

  async #find(id: string): Promise<CampaignRecord | undefined> {
    return campaignId.safeParse(id).success
      ? readRecord(this.store, keys.campaign(id), campaignRecord)
      : undefined;
  }
}

function taken(id: string): ConflictError {
  const fix = `To change it, run \`retrial campaign delete ${id}\` first. Its trend is kept`;
  return new ConflictError([{ message: `There is already a campaign named ${id}.`, fix }]);
}
