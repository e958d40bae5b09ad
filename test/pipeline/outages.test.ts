import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import { expect, it, vi } from 'vitest';
import { withStoreRetries } from '../../adapters/outages.js';
import { openServices } from '../../adapters/services.js';
import { keys } from '../../adapters/store/keys.js';
import { RunWorkflow } from '../../adapters/temporal/run-workflow.js';
import { throughRestarts } from '../../adapters/temporal/through-restarts.js';
import { run } from '../../clients/sdk/run.js';
import { lacksPrograms } from '../support/programs.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { startCluster } from '../support/temporal.js';
import { using } from '../support/using.js';

it.skipIf(lacksPrograms('temporal'))("waiting for a run outlasts the client's own retries", async () => {
  const cluster = await using(startCluster());
  const connection = await using(
    Connection.connect({ address: cluster.env.TEMPORAL_ADDRESS, interceptors: [] }),
  );
  const client = new Client({ connection, namespace: 'evals' });
  const handle = await cluster.client.workflow.start('run', { workflowId: 'run/r', taskQueue: 'unserved' });
  await cluster.kill();
  const ending = new RunWorkflow({ client }, 'r').result(new AbortController().signal).catch(String);
  await cluster.start();
  await handle.terminate('It was ended afterwards');
  expect(await ending).toContain('It was ended afterwards');
});

it.skipIf(lacksPrograms('temporal'))('a request that ran out of time is made again', async () => {
  const { client } = await using(startCluster());
  const handle = await client.workflow.start('run', { workflowId: 'run/r', taskQueue: 'unserved' });
  const request = vi
    .fn(() => handle.terminate('It was ended afterwards').then(() => handle.result()))
    .mockImplementationOnce(() => client.withDeadline(Date.now() + 100, () => handle.result()));
  const ending = throughRestarts(client, new AbortController().signal, request);
  await expect(ending).rejects.toThrow('It was ended afterwards');
});

it('a store is waited for once it has answered, and not before', async () => {
  const user = await using(project({ '.retrial/store': 'A file is in the way' }));
  const folder = join(user.env.RETRIAL_HOME, 'store');
  const plain = await openServices(user.env);
  const put = vi.spyOn(plain.store, 'put');
  const { store } = withStoreRetries(plain, undefined);
  await expect(store.put('a/key', 'first')).rejects.toThrow('The store at');
  rmSync(folder);
  await store.put('a/key', 'second');

  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  const written = store.put('a/key', 'third');
  await expect(put.mock.results.at(-1).value).rejects.toThrow('The store at');
  rmSync(folder);
  mkdirSync(folder);
  await written;
  expect(String(await store.get('a/key'))).toBe('third');
});

it.skipIf(lacksPrograms('temporal'))(
  'a run gives its report though the store is away as it ends',
  async () => {
    const model = await using(scriptedModel(() => ({ text: 'Yes' })));
    const user = await using(
      project({
        'cases/all.json': [{ id: 'c', prompt: 'Is it?', expect: { equals: 'Yes' } }],
        'suite.yaml': {
          cases: './cases',
          models: { main: model.spec() },
          variants: [{ id: 'v', model: 'main' }],
        },
      }),
    );
    const folder = join(user.env.RETRIAL_HOME, 'store');
    let outage;
    async function takeAway() {
      renameSync(folder, `${folder}-away`);
      // A link to itself fails every read. A missing folder would only look empty.
      symlinkSync(folder, folder);
      await sleep(3000);
      unlinkSync(folder);
      renameSync(`${folder}-away`, folder);
    }
    const onProgress = () => {
      if (!outage && existsSync(join(folder, keys.ending('r')))) outage = takeAway();
    };
    const report = await run(join(user.dir, 'suite.yaml'), { id: 'r', env: user.env, onProgress });
    expect([outage !== undefined, report.spend.paid.calls]).toEqual([true, 1]);
  },
);

it.skipIf(lacksPrograms('temporal'))(
  'a worker with no work removes the folders of one that was killed',
  async () => {
    const cluster = await using(startCluster());
    const user = await using(project({ 'tmp/not-ours': '' }, cluster.env));
    const parents = [join(user.env.RETRIAL_HOME, 'cache', 'scratch'), join(user.dir, 'tmp')];
    const killed = `const { makeScratch } = await import('./dist/adapters/sandbox/scratch.js');
    for (const parent of ${JSON.stringify(parents)}) await makeScratch(parent);`;
    await execa(process.execPath, ['--input-type=module', '--eval', killed]);
    const found = () => parents.flatMap((parent) => readdirSync(parent));
    expect(found()).toHaveLength(3);
    await user.cli('worker', '--until-idle', '1s', { env: { TMPDIR: parents[1] } });
    expect(found()).toEqual(['not-ours']);
  },
);
