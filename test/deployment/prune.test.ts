import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CampaignStore } from '../../adapters/campaigns/campaign-store.js';
import { openServices } from '../../adapters/services.js';
import { keys } from '../../adapters/store/keys.js';
import { folderWith, load } from '../adapters/suite-files/load.js';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

test('prune deletes old runs, and none that is unfinished, a baseline or an ancestor of one that stays', async () => {
  const folder = await folderWith();
  const { tasks: _, ...frozen } = await load(folder);
  const { runs, store } = await openServices(folder.env);
  const make = async (id, age, parent?) => {
    await runs.create({
      format: 1,
      id,
      createdAt: daysAgo(age ?? 400),
      ...frozen,
      parent: parent && { runId: parent, how: 'errors' },
    });
    await store.put(keys.trace({ runId: id, case: 'one', variant: 'floor', attempt: 1 }), '');
    if (age)
      await store.put(keys.ending(id), JSON.stringify({ format: 1, state: 'finished', at: daysAgo(age) }));
  };
  await make('old', 100);
  await make('old-rerun', 95, 'old');
  await make('unfinished', undefined);
  await make('grandparent', 300);
  await make('parent', 200, 'grandparent');
  await make('old-but-new', 89, 'parent');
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
  expect(left()).toHaveLength(7);
  await folder.json('prune', '--older-than', '90d');
  expect(left()).toEqual(['baseline', 'grandparent', 'old-but-new', 'parent', 'unfinished']);
  expect(await runs.trace({ runId: 'old', case: 'one', variant: 'floor', attempt: 1 })).toEqual([]);
  await expect(make('old', 1)).rejects.toThrow('pruned');
});
