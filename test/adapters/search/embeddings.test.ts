import { expect, test } from 'vitest';
import { modelFile } from '../../../adapters/search/embeddings/model-files.js';
import { listIndexes } from '../../../clients/sdk/indexes.js';
import { index } from '../../../clients/sdk/search.js';
import { defaultEmbeddings } from '../../../domain/search/modes.js';
import { lacks } from '../../support/programs.js';
import { manyFiles, pathsOf, repository } from './repository.js';

const downloaded = await modelFile(defaultEmbeddings, 'tokenizer.json', process.env).catch(() => undefined);

test.skipIf(lacks('the default embedding model', downloaded))(
  'the local model finds code by other words',
  async () => {
    const { repo, env } = await repository();
    const { searchFiles } = await index(repo, { mode: 'vector', env });
    expect(pathsOf(await searchFiles('how fast an automobile travels', 1))).toEqual(['src/car.py']);
  },
);

test('a keyword index needs no download, and one that does says what to do without it', async () => {
  const { repo, env, dir, endpoint } = await repository();
  const offline = { ...env, XDG_CACHE_HOME: dir, HF_ENDPOINT: endpoint.spec.baseUrl };
  endpoint.close();
  expect((await index(repo, { mode: 'keyword', env: offline })).summary.files).toBe(5);
  const embeddings = { provider: 'local', model: 'some/model' } as const;
  await expect(index(repo, { embeddings, env: offline })).rejects.toThrow(/Cannot download .*\n.*keyword/);
});

test.each(['openai', 'google', 'openai-compatible'] as const)('embeds through %s', async (provider) => {
  const { repo, env, endpoint } = await repository();
  const embeddings = {
    ...endpoint.spec,
    provider,
    apiKeyEnv: 'KEY',
    queryPrefix: 'q: ',
    documentPrefix: 'd: ',
  };
  const { searchFiles } = await index(repo, { mode: 'vector', embeddings, env: { ...env, KEY: 'made-up' } });
  expect(pathsOf(await searchFiles('automobile', 1))).toEqual(['src/car.py']);
  expect([...endpoint.keys]).toEqual([expect.stringContaining('made-up')]);
  expect(endpoint.texts.slice(-2)).toEqual([expect.stringMatching(/^d: /), 'q: automobile']);
});

test('waits out a rate limit, and says so', async () => {
  const { repo, env, endpoint } = await repository();
  const [statuses, said] = [[undefined, 429], [] as string[]];
  endpoint.intercept = () => statuses.shift();
  const { summary } = await index(repo, {
    embeddings: endpoint.spec,
    env,
    progress: (text) => said.push(text),
  });
  expect(summary.embeddedChunks).toBe(6);
  expect(said).toContainEqual(expect.stringMatching(/^Waiting: bag answered 429/));
});

test('an endpoint that fails half way leaves no index, and what it gave is kept', async () => {
  const { repo, env, endpoint } = await repository(manyFiles(100));
  endpoint.intercept = () => (endpoint.texts.length > 64 ? 401 : undefined);
  await expect(index(repo, { embeddings: endpoint.spec, env })).rejects.toThrow(/answered 401/);
  expect(await listIndexes({ env })).toEqual([]);
  endpoint.intercept = () => undefined;
  expect((await index(repo, { embeddings: endpoint.spec, env })).effort).toMatchObject({
    parsedFiles: 0,
    embeddedTexts: 36,
  });
});

test('goes on after kill -9, and ranks as an unbroken index does', async () => {
  const { repo, env, endpoint, cli, json, dir } = await repository(manyFiles(600));
  const child = cli('index', '--repo', repo, ...endpoint.flags);
  endpoint.intercept = () => void (endpoint.texts.length > 540 && child.kill('SIGKILL'));
  expect((await child).signal).toBe('SIGKILL');
  expect(await listIndexes({ env })).toEqual([]);

  endpoint.intercept = () => undefined;
  expect(await json('index', '--repo', repo, ...endpoint.flags)).toMatchObject({
    embeddedChunks: 600,
    effort: { parsedFiles: 0, embeddedTexts: 100 },
  });
  const searchIn = async (home) =>
    (await index(repo, { embeddings: endpoint.spec, env: { ...env, RETRIAL_HOME: home } })).search('job_599');
  expect(await searchIn(env.RETRIAL_HOME)).toEqual(await searchIn(`${dir}/unbroken`));
});

test('other weights under the same name are refused, until a new revision embeds afresh', async () => {
  const { repo, env, endpoint } = await repository();
  await index(repo, { embeddings: endpoint.spec, env });
  endpoint.salt = 'other';
  await expect(index(repo, { embeddings: endpoint.spec, env })).rejects.toThrow(
    /bag has changed.*\n.*revision/,
  );
  const { effort } = await index(repo, { embeddings: { ...endpoint.spec, revision: '2' }, env });
  expect(effort).toMatchObject({ parsedFiles: 0, embeddedTexts: 6 });
});

test('another model gets an index of its own', async () => {
  const { repo, env, endpoint } = await repository();
  await index(repo, { embeddings: endpoint.spec, env });
  expect(
    (await index(repo, { embeddings: { ...endpoint.spec, model: 'sack' }, env })).effort.embeddedTexts,
  ).toBe(6);
  expect((await listIndexes({ env })).map(({ model }) => model)).toEqual(['sack', 'bag']);
});
