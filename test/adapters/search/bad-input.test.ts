import fc from 'fast-check';
import getPort from 'get-port';
import { expect, test } from 'vitest';
import { listIndexes } from '../../../clients/sdk/indexes.js';
import { index } from '../../../clients/sdk/search.js';
import { garage, pathsOf, repository } from './repository.js';

fc.configureGlobal({ seed: 20_260_101 });

test('counts what it skips, and finds the rest', async () => {
  const { repo, env, commit, first, cli, write } = await repository();
  await write({ 'outside.txt': 'swordfish' });
  const files = {
    'logo.png': Buffer.from([0x89, 0x50, 0, 0, 0xff]),
    'app.min.js': 'function swordfish(){};'.repeat(500),
    'dump.sql': 'swordfish\n'.repeat(200_000),
    'empty.py': '',
    'latin.py': Buffer.from('# caf\xe9\ndef espresso(): pass\n', 'latin1'),
    'windows.py': '\ufeffdef notepad():\r\n    pass\r\n',
    'nested.js': `${'(\n'.repeat(20_000)}labyrinth`,
    'word.txt': `${'a'.repeat(800_000)}\n${'marathon\n'.repeat(15_000)}`,
  };
  const script = [
    'ln -s ../outside.txt link.py',
    'mkdir sub',
    `git update-index --add --cacheinfo 160000,${first},sub`,
    `echo 'def oddname(): pass' > "$(printf 'caf\\351 x.py')"`,
  ];
  await commit(files, script.join(' && '));

  const { stdout } = await cli('index', '--repo', repo);
  expect(stdout).toContain('Skipped: 1 minified, 1 huge, 1 empty, 1 symlink, 1 binary, 1 submodule');
  const { search } = await index(repo, { env });
  expect(await search('swordfish')).toEqual([]);
  expect(await search('espresso')).toMatchObject([{ path: 'latin.py', symbol: 'espresso' }]);
  expect(await search('notepad')).toMatchObject([{ text: 'def notepad():\n    pass' }]);
  expect(await search('oddname')).toMatchObject([{ text: 'def oddname(): pass' }]);
  expect(pathsOf(await search('labyrinth'))).toEqual(['nested.js']);
  expect(pathsOf(await search('marathon', 1))).toEqual(['word.txt']);
});

test('a repository with nothing to index matches nothing', async () => {
  const { repo, env, endpoint } = await repository({ 'empty.py': '' });
  expect(await (await index(repo, { env, embeddings: endpoint.spec })).search('anything')).toEqual([]);
});

test('any text is a query', async () => {
  const { repo, env, endpoint } = await repository();
  const { searchFiles } = await index(repo, { env, embeddings: endpoint.spec });
  for (const query of ['', ' \n', '"(*:^', '\0\ud800']) expect(await searchFiles(query)).toEqual([]);
  const words = Array.from({ length: 200_000 }, (_, n) => `w${n}`).join(' ');
  const noises = [words, 'x'.repeat(2e6), 'a.'.repeat(1e6), 'AND OR NOT "', '__proto__ constructor'];
  for (const noise of noises)
    expect(pathsOf(await searchFiles(`evictOldest\n${noise}`, 1))).toEqual(['src/cache.ts']);
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: 'binary' }), async (noise) => {
      const found = await searchFiles(`evictOldest ${noise}`);
      expect(pathsOf(found)).toContain('src/cache.ts');
      expect(found.every(({ score }) => Number.isFinite(score))).toBe(true);
    }),
    { numRuns: 30 },
  );
});

test('an unreachable Qdrant is named, and leaves no index', async () => {
  const QDRANT_URL = `http://127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  const { repo, cli, env } = await repository(garage, { QDRANT_URL });
  const { exitCode, stderr } = await cli('index', '--repo', repo);
  expect(stderr).toContain(`Cannot reach Qdrant at ${QDRANT_URL}`);
  expect(exitCode).toBe(1);
  expect(await listIndexes({ env })).toEqual([]);
});

test.each([
  [['search', 'x', '--commit', 'nope'], 'has no commit nope'],
  [['search', 'x', '--embeddings', 'openai-compatible/m'], 'need a baseUrl'],
  [['index', '--embeddings', 'minilm'], 'PROVIDER/MODEL'],
  [['index', 'prune', '--unused-for', '30'], 'Give a unit'],
])('%j is refused', async (args, message) => {
  const { repo, cli } = await repository();
  expect(await cli(...args, { cwd: repo })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});
