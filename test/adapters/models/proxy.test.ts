import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { postWebhook } from '../../../adapters/campaigns/webhook.js';
import { sourceGit } from '../../../adapters/git/source.js';
import { openGitHub } from '../../../adapters/github/client.js';
import { QdrantBackend } from '../../../adapters/search/backends/qdrant.js';
import { endpointEmbedder } from '../../../adapters/search/embeddings/endpoint.js';
import { modelFile } from '../../../adapters/search/embeddings/model-files.js';
import { openStore } from '../../../adapters/store/open-store.js';
import { Api } from '../../../kinds/triage/run/sources/http/api.js';
import { attempt } from '../../activities/agents/attempt.js';
import { nodeAgent } from '../../activities/agents/node-agent.js';
import { lacksPrograms } from '../../support/programs.js';
import { startSeaweed } from '../../support/seaweed.js';
import { using } from '../../support/using.js';

const seen = [];
beforeEach(() => void seen.splice(0));

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

const target = await listening(
  createServer((_, response) => {
    seen.push('target');
    response.writeHead(401).end('{}');
  }),
);

/** It forwards plain HTTP on loopback. It opens no tunnel: to see that one is asked for is enough. */
const proxy = await listening(
  createServer((incoming, response) => {
    const { url, method, headers } = incoming;
    seen.push('proxy');
    if (!url.startsWith('http://127.0.0.1:')) return response.writeHead(403).end();
    const onward = request(url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  }).on('connect', ({ url, headers }, socket) => {
    seen.push(`CONNECT ${url} ${atob(headers['proxy-authorization']?.slice(6) ?? '')}`);
    socket.end('HTTP/1.1 407 Who are you\r\n\r\n');
  }),
);

const folder = await mkdtemp(join(tmpdir(), 'retrial-proxy-'));
afterAll(() => rm(folder, { recursive: true }));

const { signal } = new AbortController();
const modelAt = (baseUrl) => ({ provider: 'openai-compatible', model: 'm', baseUrl, retryFor: '1ms' });
const keys = { AWS_ACCESS_KEY_ID: 'made-up', AWS_SECRET_ACCESS_KEY: 'made-up' };

const callers = {
  'the built-in agent': (url, env) => attempt('loop', { model: modelAt(url), env }),
  'the gateway': (url, env) => attempt(nodeAgent('await ask()'), { model: modelAt(url), env }),
  'a remote agent': (url, env) => attempt({ remote: { url, target: 'm' } }, { env }),
  embeddings: async (url, env) =>
    (await endpointEmbedder(modelAt(url), env)).embed(['a'], { signal, onRetry() {} }),
  "a model's download": (url, env) =>
    modelFile({ model: 'm' }, 'f', { ...env, HF_ENDPOINT: url, XDG_CACHE_HOME: folder }),
  Qdrant: (url, env) => QdrantBackend.connect(url, undefined, 'test-', env),
  'a webhook': (url, env) => postWebhook(url, 'id', {}, undefined, env),
  GitHub: (url, env) => openGitHub({ ...env, GITHUB_API_URL: url }).bytes({ path: '/' }),
  'an HTTP source': (url, env) =>
    new Api('logs', url, {}, { timeout: '1m', retryFor: '1ms' }, env).text({ path: '/' }, { signal }),
  S3: async (url, env) =>
    (await openStore('s3://bucket', { ...env, ...keys, AWS_ENDPOINT_URL: url })).get('a'),
  git: (url, env) => sourceGit(folder, ['ls-remote', url], { env: { ...env, HOME: folder } }),
};

describe.skipIf(lacksPrograms('bwrap'))('a proxy', () => {
  test.each(Object.entries(callers))('is used for %s, unless NO_PROXY names the host', async (_, call) => {
    const routeOf = async (url, env) => {
      await call(url, env).catch(() => undefined);
      return [...new Set(seen.splice(0))];
    };
    const https = { HTTPS_PROXY: `http://ada:made-up@${proxy}` };
    expect(await routeOf(`https://${target}`, https)).toEqual(
      expect.arrayContaining([expect.stringContaining(`CONNECT ${target}`)]),
    );
    expect(await routeOf(`http://${target}`, { http_proxy: proxy })).toEqual(['proxy', 'target']);
    expect(await routeOf(`http://${target}`, { http_proxy: proxy, NO_PROXY: 'a.test,127.0.0.1' })).toEqual([
      'target',
    ]);
  });

  test('is given the password in its URL, and stops the run by refusing it', async () => {
    const env = { HTTPS_PROXY: `http://ada:made-up@${proxy}` };
    const { fault } = await attempt('loop', { model: modelAt(`https://${target}`), env });
    expect(seen).toEqual([`CONNECT ${target} ada:made-up`]);
    expect(fault).toMatchObject({ kind: 'credentials', message: expect.stringContaining('HTTPS_PROXY') });
  });

  test.skipIf(lacksPrograms('weed'))('carries all that a store does to a real S3 server', async () => {
    const { env } = await using(startSeaweed());
    const store = await openStore(env.RETRIAL_STORE, { ...env, HTTP_PROXY: proxy });
    const large = randomBytes(11 * 2 ** 20);
    await writeFile(join(folder, 'large'), large);
    await store.upload("a(1)'/large", join(folder, 'large'));
    await store.download("a(1)'/large", join(folder, 'copy'));
    expect(large.equals(await readFile(join(folder, 'copy')))).toBe(true);
    expect([await store.putIfAbsent('b/c', '1'), await store.putIfAbsent('b/c', '2')]).toEqual([true, false]);
    expect(await store.list("a(1)'/")).toEqual(["a(1)'/large"]);
    expect([await store.has('b/d'), await store.get('b/d')]).toEqual([false, undefined]);
    expect(seen).toContain('proxy');
  });
});
