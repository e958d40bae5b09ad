import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pMap from 'p-map';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { sha256 } from '../../../adapters/store/keys.js';
import { openStore } from '../../../adapters/store/open-store.js';
import { lacksPrograms } from '../../support/programs.js';
import { startSeaweed } from '../../support/seaweed.js';

let dir;
beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'retrial-store-'));
});
afterAll(() => rm(dir, { recursive: true, force: true }));

function contract(open) {
  let store;
  beforeAll(async () => {
    store = await open();
  });

  it('gives back the bytes that were put, and nothing for a key that is absent or deleted', async () => {
    const bytes = Buffer.from([0, 255, 13, 10]);
    await store.put('bytes/a', 'old');
    await store.put('bytes/a', bytes);
    await store.put('bytes/empty', '');
    expect(await store.get('bytes/a')).toEqual(bytes);
    expect(await store.get('bytes/empty')).toHaveLength(0);
    await store.delete('bytes/a');
    await store.delete('bytes/a');
    expect([await store.get('bytes/a'), await store.has('bytes/a')]).toEqual([undefined, false]);
    expect(await store.download('bytes/a', join(dir, 'absent'))).toBe(false);
  });

  it('lets exactly one of many conditional writers win', async () => {
    for (const key of ['race/1', 'race/2', 'race/3']) {
      const won = await Promise.all(
        Array.from({ length: 16 }, (_, writer) => store.putIfAbsent(key, `${writer}`)),
      );
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(String(await store.get(key))).toBe(`${won.indexOf(true)}`);
    }
  });

  it('lists past 1,000 keys and folders, in order, and only below the prefix', async () => {
    const names = Array.from({ length: 1010 }, (_, index) => String(index).padStart(4, '0'));
    await pMap(names, (name) => store.put(`many/${name}/x`, ''), { concurrency: 32 });
    await store.put('many-more/x', '');
    expect(await store.list('many/')).toEqual(names.map((name) => `many/${name}/x`));
    expect(await store.folders('many/')).toEqual(names);
    expect(await store.folders('')).toEqual(expect.arrayContaining(['many', 'many-more']));
    expect([await store.list('none/'), await store.folders('none/')]).toEqual([[], []]);
  });

  it('streams an object of several parts', async () => {
    const bytes = randomBytes(40 * 2 ** 20);
    await writeFile(join(dir, 'large'), bytes);
    await store.upload('large/object', join(dir, 'large'));
    expect(await store.download('large/object', join(dir, 'copy'))).toBe(true);
    expect(sha256(await readFile(join(dir, 'copy')))).toBe(sha256(bytes));
  });

  it('keeps odd characters in a key', async () => {
    await store.put('odd/é +%2F&?#~.json', 'x');
    expect(await store.list('odd/')).toEqual(['odd/é +%2F&?#~.json']);
  });

  it.each(['../x', 'a/../../x', '/x', 'a//b', 'a\\b'])('refuses the key %s', async (key) => {
    await expect(async () => store.put(key, 'x')).rejects.toThrow('not a valid store key');
  });
}

describe('the folder store', () => contract(() => openStore(join(dir, 'store'), {})));

describe.skipIf(lacksPrograms('weed'))('the S3 store, on SeaweedFS', () => {
  let s3;
  beforeAll(async () => {
    s3 = await startSeaweed();
  });
  afterAll(() => s3?.close());

  contract(() => openStore(s3.env.RETRIAL_STORE, s3.env));

  it('does not take a missing bucket for an empty store', async () => {
    const store = await openStore('s3://no-such-bucket/evals', s3.env);
    await expect(store.list('runs/')).rejects.toThrow(/no-such-bucket/);
  });
});
