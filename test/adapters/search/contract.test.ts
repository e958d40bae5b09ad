import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { searchServicesOf } from '../../../adapters/search/search-services.js';
import { openServices } from '../../../adapters/services.js';
import { listIndexes, pruneIndexes } from '../../../clients/sdk/indexes.js';
import { index } from '../../../clients/sdk/search.js';
import { shelves } from '../../../domain/search/manifest.js';
import { searchModes } from '../../../domain/search/modes.js';
import { garage, manyFiles, pathsOf, repository } from './repository.js';

const { QDRANT_URL, QDRANT_API_KEY } = process.env;
if (!QDRANT_URL) console.warn('Skipping the Qdrant half of the search contract: QDRANT_URL is not set');

const backends = { SQLite: {}, Qdrant: { QDRANT_URL, QDRANT_API_KEY } };

async function scene(name: string, files: object = garage) {
  const r = await repository(files, backends[name]);
  onTestFinished(async () => void (await pruneIndexes({ unusedFor: '0s', env: r.env })));
  return {
    ...r,
    open: (commit = r.first, mode: (typeof searchModes)[number] = 'hybrid') =>
      index(r.repo, { commit, mode, embeddings: r.endpoint.spec, env: r.env }),
    backend: async () => (await searchServicesOf(await openServices(r.env))).backend,
  };
}

for (const name of Object.keys(backends)) {
  describe.skipIf(name === 'Qdrant' && !QDRANT_URL)(name, () => {
    test('finds by keyword, by meaning and by both', async () => {
      const { open, first, backend } = await scene(name);
      const best = async (mode, query) => (await (await open(first, mode)).search(query))[0];
      expect((await backend()).name).toContain(name);
      expect(await best('keyword', 'http headers')).toMatchObject({
        path: 'src/http.go',
        symbol: 'parseHTTPHeader',
        startLine: 3,
        endLine: 4,
      });
      expect(await best('keyword', 'automobile velocity')).toBeUndefined();
      expect((await best('vector', 'automobile velocity'))?.path).toBe('src/car.py');
      const both = await (await open()).searchFiles('automobile velocity paint');
      expect(pathsOf(both)).toEqual(expect.arrayContaining(['src/car.py', 'README.md']));
    });

    test('holds a chunk that has no term', async () => {
      const { open } = await scene(name, { 'a.txt': 'A'.repeat(200), ...garage });
      const { summary, searchFiles } = await open();
      expect(summary.files).toBe(6);
      expect(pathsOf(await searchFiles('evictOldest', 1))).toEqual(['src/cache.ts']);
    });

    test('sees exactly its own commit', async () => {
      const { open, commit } = await scene(name);
      const later = await commit(
        { 'src/fix.py': 'def secret_fix(): pass\n' },
        'git mv src/car.py src/moved.py',
      );
      const query = 'secret_fix car_speed';
      const [after, before] = [await open(later), await open()];
      expect(pathsOf(await after.search(query))).toEqual(
        expect.arrayContaining(['src/fix.py', 'src/moved.py']),
      );
      expect(pathsOf(await after.search(query))).not.toContain('src/car.py');
      expect(JSON.stringify(await before.search(query))).not.toMatch(/fix|moved/);
    });

    test('scores the same when a commit full of the query words is indexed beside it', async () => {
      const { open, commit } = await scene(name);
      const query = 'retry distance header';
      const alone = await (await open()).search(query);
      await open(await commit(manyFiles(400, 'retry(retry)')));
      expect(alone.length).toBeGreaterThan(2);
      expect(await (await open()).search(query)).toEqual(alone);
    });

    test('orders more ties than a look-up brings back by path', async () => {
      const files = manyFiles(350, 'flush()');
      const { open, first } = await scene(name, files);
      expect(pathsOf(await (await open(first, 'keyword')).searchFiles('flush', 1000))).toEqual(
        Object.keys(files).sort(),
      );
    });

    test('pays only for what another commit changed', async () => {
      const { open, commit } = await scene(name);
      await open();
      const later = await commit({
        'src/car.py': `${garage['src/car.py']}\ndef brake(): pass\n`,
        'src/copy.ts': garage['src/cache.ts'],
      });
      const { effort, searchFiles } = await open(later);
      expect(effort).toEqual({ parsedFiles: 1, embeddedTexts: 1, embeddingTokens: 7 });
      expect(pathsOf(await searchFiles('evictOldest', 2))).toEqual(['src/cache.ts', 'src/copy.ts']);
    });

    test('serves a worker with an empty disk, which embeds nothing again', async () => {
      const { open, env } = await scene(name);
      const before = await (await open()).search('car retry');
      await rm(join(env.RETRIAL_HOME, 'cache'), { recursive: true });
      const again = await open();
      expect(again.effort.embeddedTexts).toBe(0);
      expect(await again.search('car retry')).toEqual(before);
    });

    test('refuses to answer from an index that has lost a part, and restores it when opened', async () => {
      const { open, backend } = await scene(name);
      const [opened, before] = [await open(), await (await open()).search('car retry')];
      await (await backend()).keepOnly(new Map([[shelves.files, new Set(['0'.repeat(24)])]]));
      await expect(opened.search('car retry')).rejects.toThrow(/Part of the index has gone/);
      expect(await (await open()).search('car retry')).toEqual(before);
    });

    test('prunes an unused index and keeps what another shares with it', async () => {
      const { open, commit, env, first } = await scene(name);
      const later = await commit({ 'src/car.py': 'def brake(): pass\n' });
      const old = await open();
      await open(later);
      const { catalogue } = await searchServicesOf(await openServices(env));
      await catalogue.putSummary({ ...old.summary, usedAt: '2020-01-01T00:00:00.000Z' });

      expect((await pruneIndexes({ env, dryRun: true })).pruned).toHaveLength(1);
      expect((await pruneIndexes({ env })).pruned).toMatchObject([{ snapshot: first }]);
      expect(await listIndexes({ env })).toMatchObject([{ snapshot: later }]);
      expect((await open(later)).effort.parsedFiles).toBe(0);
      await expect(old.search('car')).rejects.toThrow(/Part of the index has gone/);
      expect((await open()).effort.parsedFiles).toBe(1);
    });

    test("leaves another store's index alone when it prunes", async () => {
      const [mine, theirs] = [await scene(name), await scene(name)];
      const [, kept] = [await mine.open(), await theirs.open()];
      await pruneIndexes({ unusedFor: '0s', env: mine.env });
      expect(pathsOf(await kept.searchFiles('evictOldest', 1))).toEqual(['src/cache.ts']);
    });
  });
}

test.skipIf(!QDRANT_URL).each(searchModes)(
  'both backends give the same %s scores, to the bit',
  async (mode) => {
    const files = { ...garage, ...manyFiles(400, 'retry(distance)') };
    const results = [];
    for (const name of Object.keys(backends)) {
      const { open, first } = await scene(name, files);
      results.push(await (await open(first, mode)).search('retry job_7 when the car is at a distance', 50));
    }
    expect(results[0]).toHaveLength(50);
    expect(results[1]).toEqual(results[0]);
  },
);
