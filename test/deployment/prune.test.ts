import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CampaignStore } from '../../adapters/campaigns/campaign-store.js';
import { openServices } from '../../adapters/services.js';
import { keys } from '../../adapters/store/keys.js';
import { createSchedule } from '../../clients/sdk/campaigns.js';
import { prune } from '../../clients/sdk/prune.js';
import { campaignRecord } from '../../domain/campaigns/campaign.js';
import { gateRules } from '../../domain/report/gate-rules.js';
import { folderWith, load } from '../adapters/suite-files/load.js';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

test('prune deletes old runs, and none that is unfinished, a baseline or an ancestor of one that stays', async () => {
  const folder = await folderWith();
  const { tasks: _, ...frozen } = await load(folder);
  const { runs, store } = await openServices(folder.env);
  const make = async (id, age, parent?, baselineRun?) => {
    await runs.create({
      format: 1,
      id,
      createdAt: daysAgo(age ?? 400),
      ...frozen,
      parent: parent && { runId: parent, how: 'errors' },
      untilDecided: baselineRun && {
        baselineRun,
        pairs: [{ baseline: 'floor', candidate: 'floor' }],
        rules: gateRules.parse({}),
        looks: 1,
      },
    });
    await store.put(keys.trace({ runId: id, case: 'one', variant: 'floor', attempt: 1 }), '');
    if (age)
      await store.put(keys.ending(id), JSON.stringify({ format: 1, state: 'finished', at: daysAgo(age) }));
  };
  await make('old', 100);
  await make('old-rerun', 95, 'old');
  await make('gate-baseline', 100);
  await make('unfinished', undefined, undefined, 'gate-baseline');
  await make('grandparent', 300);
  await make('parent', 200, 'grandparent');
  await make('old-but-new', 89, 'parent', 'old');
  await make('baseline', 300);
  const campaign = {
    format: 1,
    id: 'nightly',
    cron: '0 3 * * *',
    baseline: 'baseline',
    createdAt: daysAgo(1),
  };
  await new CampaignStore(store).create({ ...campaign, source: { frozen: '0'.repeat(64) } });
  const left = () => readdirSync(join(store.location, 'runs'));

  expect(await folder.json('prune', '--older-than', '90d', '--dry-run')).toEqual(['old-rerun', 'old']);
  expect(await folder.cli('prune', '--older-than', '90')).toMatchObject({ exitCode: 2 });
  expect(left()).toHaveLength(8);
  await folder.json('prune', '--older-than', '90d');
  expect(left()).toEqual(['baseline', 'gate-baseline', 'grandparent', 'old-but-new', 'parent', 'unfinished']);
  expect(await runs.trace({ runId: 'old', case: 'one', variant: 'floor', attempt: 1 })).toEqual([]);
  await expect(make('old', 1)).rejects.toThrow('pruned');
});

test("prune keeps the definition that only a campaign's schedule names, until the campaign is deleted", async () => {
  const { env } = await folderWith();
  const services = await openServices(env);
  const campaigns = new CampaignStore(services.store);
  const source = { frozen: await services.blobs.put('A suite') };
  const record = { format: 1, id: 'nightly', cron: '0 3 * * *', createdAt: daysAgo(1), source };
  const campaign = { format: 1, ...campaignRecord.parse(record) };
  await campaigns.create(campaign);
  const create = vi.fn();
  await createSchedule(services, { create }, campaign);
  const [[{ definition }]] = create.mock.calls;
  onTestFinished(() => void vi.useRealTimers());
  const pruneOnTwoDays = async () => {
    await prune({ olderThan: '90d', env });
    vi.setSystemTime(Date.now() + 25 * 3600_000);
    await prune({ olderThan: '90d', env });
  };

  await pruneOnTwoDays();
  expect(await services.blobs.json(definition, campaignRecord)).toEqual(campaign);
  await campaigns.delete('nightly');
  await pruneOnTwoDays();
  expect(await services.store.list(keys.blobs)).toEqual([]);
});
