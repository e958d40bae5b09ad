import { setTimeout as sleep } from 'node:timers/promises';
import { unsafeUniformIntDistribution, xoroshiro128plus } from 'pure-rand';
import { waitUntil } from '../../adapters/programs/servers.js';
import { openServices } from '../../adapters/services.js';
import { numbered, processesWith, tinyCases } from '../pipeline/scene.js';
import { project } from '../support/project.js';
import { startSeaweed } from '../support/seaweed.js';
import { startCluster } from '../support/temporal.js';
import { audit } from './audit.js';
import { supervisedWorker } from './crew.js';
import { shouldPass, unrulyModel } from './unruly-model.js';

const heartbeatMs = 10_000;
export const modelLimit = 6;

/** Each takes the scene and a worker, does its harm, and undoes what a supervisor or time would. */
const faults = {
  async killWorker({ model }, worker) {
    model.abandon(worker.key);
    model.frozen.add(worker.key);
    await worker.killAndRestart();
  },
  async killTemporal({ cluster }) {
    await cluster.kill();
    await cluster.start();
  },
  async fillDisk({ workers: [small] }) {
    if ((await small.fillDisk()) !== 'ENOSPC') throw new Error('The small disk did not fill');
    await sleep(4000);
    await small.freeDisk();
  },
  async killS3({ s3 }) {
    await s3.kill();
    await s3.start();
  },
  async freezeWorker({ model }, worker) {
    model.abandon(worker.key);
    model.frozen.add(worker.key);
    worker.signal('SIGSTOP');
    await sleep(heartbeatMs + 3000);
    worker.signal('SIGCONT');
    await sleep(3000);
    model.frozen.delete(worker.key);
  },
};

/** They are made in batches. An answer is the call's serial number. */
function questionsFor(ids) {
  const task = (id) => ({
    id,
    prompt: `Fix <${id}>`,
    expect: { regex: shouldPass(id) ? '^\\d+$' : 'never' },
  });
  return { 'cases/all.json': ids.map(task) };
}

/** One run on two workers, a cluster and S3, with `faultCount` faults spread over it and nobody to type a command. */
export async function storm({ attempts, faultCount, seed, questions = false, log = () => undefined }) {
  const turns = questions ? 1 : 3;
  const generator = xoroshiro128plus(seed);
  const below = (count) => unsafeUniformIntDistribution(0, count - 1, generator);
  const plan = Array.from({ length: faultCount }, (_, at) => ({
    name: Object.keys(faults)[at % 5],
    worker: below(2),
    order: below(1e9),
  }));
  plan.sort((a, b) => a.order - b.order);

  const model = await unrulyModel(() => below(1e6) / 1e6, faultCount > 0 ? 0.05 : 0, turns);
  const [cluster, s3] = await Promise.all([startCluster(), startSeaweed()]);
  const env = { ...cluster.env, ...s3.env, RETRIAL_HEARTBEAT_TIMEOUT: `${heartbeatMs}ms` };
  const ids = numbered(attempts);
  const suite = {
    cases: './cases',
    concurrency: modelLimit * 2,
    models: { main: { ...model.server.spec('openai'), concurrency: modelLimit } },
    variants: [{ id: 'v', model: 'main' }],
  };
  const p = await project(
    { ...(questions ? questionsFor(ids) : tinyCases(...ids)), 'suite.yaml': suite },
    env,
  );
  const workers = await Promise.all(
    [true, false].map((smallDisk, at) => supervisedWorker(`w${at}`, env, { smallDisk })),
  );
  try {
    const share = (parts) => (attempts * turns * parts) / (faultCount + 2);
    model.allowed = share(2);
    const started = Date.now();
    await p.json('run', 'suite.yaml', '--id', 'storm', '--detach');
    const struck = [];
    for (const [at, { name, worker }] of plan.entries()) {
      model.allowed = share(at + 2);
      await waitUntil(`fault ${at + 1}'s turn`, () => model.calls.length >= share(at + 1), {
        timeoutMs: 600_000,
      });
      log(`${at + 1}. ${name}, after ${model.calls.length} calls`);
      const from = Date.now();
      await faults[name]({ model, cluster, s3, workers }, workers[worker]);
      struck.push({ name, from, to: Date.now() });
    }
    model.allowed = Number.POSITIVE_INFINITY;
    await cluster.client.workflow.getHandle('run/storm').result();
    const seconds = Math.round((Date.now() - started) / 1000);

    const workspacesLeft = (await Promise.all(workers.map((worker) => worker.workspaces()))).flat();
    await Promise.all(workers.map((worker) => worker.stop()));
    const processesLeft = workers.flatMap((worker) => processesWith(worker.dir));
    const found = await audit(await openServices(p.env), ids, model.calls, struck, turns);
    return {
      ...found,
      faults: struck.length,
      providerFaults: model.mishaps,
      peak: model.peak,
      workspacesLeft,
      processesLeft,
      seconds,
    };
  } finally {
    model.allowed = Number.POSITIVE_INFINITY;
    await Promise.all(workers.map((worker) => worker.close()));
    await Promise.all([p.close(), cluster.close(), s3.close(), model.server.close()]);
  }
}
