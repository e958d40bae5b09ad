import { expect, test, vi } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { keys } from '../../../adapters/store/keys.js';
import { planBlobSweep } from '../../../adapters/store/unused-blobs.js';
import { project } from '../../support/project.js';
import { using } from '../../support/using.js';

test('a sweep frees what only the leaving runs need, and a stray blob a day later', async () => {
  const { store, blobs } = await openServices((await using(project())).env);
  const names = ['old patch', 'shared', 'nested', 'unfinished', 'campaign', 'reused', 'stray'];
  const hash = Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await blobs.put(name)])),
  );
  const record = (key, ...named) => store.put(key, JSON.stringify(named));
  await record(keys.run('old'), hash.shared, hash.reused, await blobs.putJson([hash['old patch']]));
  await record(keys.run('new'), hash.shared, await blobs.putJson({ files: [hash.nested] }));
  await record(keys.event({ runId: 'new', case: 'c', variant: 'v', attempt: 1 }, 3), hash.unfinished);
  await record(keys.campaign('nightly'), hash.campaign);
  const left = async () => {
    const listed = await store.list(keys.blobs);
    return names.filter((name) => listed.includes(keys.blob(hash[name])));
  };

  const sweep = await planBlobSweep(store, ['old']);
  await store.delete(keys.run('old'));
  await record(keys.run('meanwhile'), hash.reused);
  await sweep.finish();
  expect(await left()).toEqual(names.slice(1));

  vi.setSystemTime(Date.now() + 25 * 3600_000);
  const later = await planBlobSweep(store, []).finally(() => vi.useRealTimers());
  await later.finish();
  expect(await left()).toEqual(names.slice(1, -1));
});
