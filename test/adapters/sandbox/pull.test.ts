import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import { openServices } from '../../../adapters/services.js';
import { prune } from '../../../clients/sdk/prune.js';
import { standInRegistry } from '../../kinds/ops/support/stand-in-registry.js';
import { evalScript } from '../../kinds/patch/datasets/eval-script.js';
import { commit, diffOf, jsonLines } from '../../kinds/patch/diffs.js';
import { lacksOnPath } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { using } from '../../support/using.js';
import { privatePodman } from './podman.js';
import { folders } from './scene.js';

const folder = folders();

describe.skipIf(lacksOnPath('podman', 'crun', 'busybox', 'catatonit'))('pulling images', () => {
  let engine: Awaited<ReturnType<typeof privatePodman>>;
  let host: string;
  let isLimited = false;

  beforeAll(async () => {
    const extras = folder({ 'testbed/bin/bash': '#!/bin/sh\nexec sh "$@"\n' });
    chmodSync(join(extras, 'testbed/bin/bash'), 0o755);
    const registry = await standInRegistry(extras);
    const limiter = createServer(({ url, method }, reply) => {
      if (url === '/v2/') return void reply.end();
      if (isLimited) {
        reply.writeHead(429, { 'content-type': 'application/json', 'retry-after': '0' });
        return void reply.end(
          JSON.stringify({ errors: [{ code: 'TOOMANYREQUESTS', message: 'Slow down' }] }),
        );
      }
      forward(registry.url + url, { method }, (got) =>
        got.pipe(reply.writeHead(got.statusCode, got.headers)),
      ).end();
    });
    await once(limiter.listen(0, '127.0.0.1'), 'listening');
    host = `127.0.0.1:${limiter.address().port}`;
    engine = await privatePodman(folder());
    writeFileSync(
      engine.env.CONTAINERS_REGISTRIES_CONF,
      `[[registry]]\nlocation = "${host}"\ninsecure = true\n`,
    );
    return () => {
      limiter.close().closeAllConnections();
      registry.close();
    };
  });
  afterAll(() => engine?.leave());

  async function starter() {
    const env = { ...engine.env, HOME: folder(), RETRIAL_HOME: folder() };
    const setting = { engine: 'podman', image: `${host}/busybox`, relayImage: `${host}/busybox` } as const;
    const provider = await openSandboxProvider(setting, await openServices(env), { trusted: true });
    const start = async (name, options = {}) =>
      (await provider.start({ image: `${host}/${name}`, ...options })).stop();
    return { env, start };
  }

  it("a registry's rate limit is waited out, and a cancel ends only its own attempt's wait", async () => {
    const { start } = await starter();
    isLimited = true;
    const cancel = new AbortController();
    const said = [];
    const lift = (text) => {
      said.push(text);
      isLimited = false;
    };
    const ends = await Promise.allSettled([
      start('pause', { signal: cancel.signal, progress: () => cancel.abort('cancelled') }),
      start('pause', { progress: lift }),
    ]);
    expect(ends).toEqual([{ status: 'rejected', reason: 'cancelled' }, { status: 'fulfilled' }]);
    expect(said).toEqual(["waiting out the image registry's rate limit", undefined]);
  });

  it('an image that does not exist, or not for the platform, is not waited for', async () => {
    const { start } = await starter();
    await expect(start('busybox:none')).rejects.toThrow('cannot be pulled');
    await expect(start('busybox', { platform: 'linux/s390x' })).rejects.toThrow('linux/s390x');
  });

  it("prune removes the unused images that Retrial pulled, and never the user's own", async () => {
    const { env, start } = await starter();
    const names = async () =>
      (await engine.podman('images', '--format={{.Repository}}:{{.Tag}}')).stdout
        .split('\n')
        .filter((name) => /:\d$/.test(name))
        .map((name) => name.replace(`${host}/`, ''))
        .sort();
    await engine.podman('pull', `${host}/nginx:1`);
    for (const name of ['nginx:1', 'nginx:2', 'pause:3']) await start(name);
    await engine.podman('tag', `${host}/nginx:1`, `${host}/pause:3`);
    const removed = [];
    const options = { env, olderThan: '1ms', onImages: (images) => removed.push(images) };
    await prune(options);
    await prune({ ...options, images: true, olderThan: '1d' });
    await prune({ ...options, images: true, dryRun: true });
    expect(await names()).toEqual(['nginx:1', 'nginx:2', 'pause:3']);
    await prune({ ...options, images: true });
    expect(await names()).toEqual(['nginx:1', 'pause:3']);
    expect(removed).toEqual(
      [[], [`${host}/nginx:2`], [`${host}/nginx:2`]].map((each) => ({ removed: each, kept: [] })),
    );
  });

  it("a dataset's row runs its script in its image, and one that cannot is an error", async () => {
    const code = { 'a.txt': 'wrong\n' };
    const user = await using(project({ 'repo/a.txt': code['a.txt'] }, engine.env));
    const test_patch = diffOf(
      {},
      { 'test.sh': 'echo 1..1; grep -q "$WANTED" a.txt || printf "not "; echo ok 1 works\n' },
    );
    const row = {
      instance_id: 'readable',
      repo: 'acme/shop',
      base_commit: commit(join(user.dir, 'repo')),
      problem_statement: 'a.txt is wrong',
      patch: diffOf(code, { 'a.txt': 'right\n' }),
      test_patch,
      FAIL_TO_PASS: ['works'],
      image: `${host}/testbed`,
      eval_script: evalScript(test_patch, ["export WANTED='right'"], 'sh test.sh'),
      log_parser: 'parse_log_tap',
    };
    await user.write({
      'rows.jsonl': jsonLines([row, { ...row, instance_id: 'unreadable', log_parser: 'parse_log_maven' }]),
      'suite.yaml': {
        cases: './rows.jsonl',
        sandbox: { engine: 'podman', image: row.image, relayImage: row.image },
        repos: { 'acme/shop': { source: './repo' } },
        variants: ['reference', 'noop'].map((agent) => ({ id: agent, agent })),
      },
    });
    await user.json('run', 'suite.yaml', '--id', 'rows');
    expect((await user.rows('rows')).map(({ outcome, reason }) => `${outcome}: ${reason}`).sort()).toEqual([
      expect.stringMatching(/^error: .*unreadable cannot be run.*parse_log_maven. Set repos/),
      expect.stringMatching(/^error/),
      'fail: works (failToPass) fails',
      'pass: the listed test passes',
    ]);
  });
});
