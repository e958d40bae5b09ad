import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { waitUntil } from '../../adapters/programs/servers.js';
import { openServices } from '../../adapters/services.js';
import { hasWorker } from '../../adapters/temporal/queues.js';
import { seeded } from '../forks/planted.js';
import { project } from '../support/project.js';
import { startSeaweed } from '../support/seaweed.js';
import { startCluster } from '../support/temporal.js';
import { supervisedWorker } from './crew.js';
import { faults } from './faults.js';
import { findingsOf } from './findings.js';
import { leftovers, processesLeft, sortsOfObject } from './leftovers.js';
import { Pace } from './pace.js';
import { pricedModel, unrulyProvider } from './unruly-provider.js';
import { workloads } from './workloads.js';

export const faultNames = Object.keys(faults);
const fewestAttempts = 6;
const stalled = { timeoutMs: 600_000, everyMs: 20 };

/** The same workloads twice, undisturbed and under faults. Gives a row for each, whose `flaws` should be empty. */
export async function stormBesideCalm(options) {
  const [calm, stormy] = await Promise.all([
    storm({ ...options, isCalm: true, log: undefined }),
    storm(options),
  ]);
  const rows = stormy.rows.map(({ results, flaws, ...row }, at) => {
    const twin = calm.rows[at];
    const differing = Object.keys({ ...results, ...twin.results })
      .filter((name) => !isDeepStrictEqual(results[name], twin.results[name]))
      .map(
        (name) =>
          `${name} is ${JSON.stringify(results[name])}, and in the calm ${JSON.stringify(twin.results[name])}`,
      );
    const inCalm = twin.flaws.map((flaw) => `In the calm: ${flaw}`);
    return { ...row, conclusion: results.conclusion?.summary, flaws: [...flaws, ...differing, ...inCalm] };
  });
  const strays = stormy.objects.filter((sort) => !calm.objects.includes(sort));
  return {
    rows,
    faults: stormy.faults,
    flaws: [...stormy.flaws, ...calm.flaws, ...strays.map((sort) => `The store is left with ${sort}`)],
  };
}

/** Workloads on two workers, a Temporal server and S3, with `faultCount` faults and nobody to type a command. */
async function storm(options) {
  const { attempts, faultCount, seed, isCalm, heartbeatMs = 10_000, only, log = () => undefined } = options;
  const [random, luck] = [seeded(seed), seeded(seed + 1)];
  const [jobs, workers, killedAt] = [[], [], new Map()];
  const provider = await unrulyProvider(jobs, killedAt, () => !isCalm && luck() < 0.05);
  const [cluster, s3] = await Promise.all([startCluster(), startSeaweed()]);
  try {
    const env = {
      ...cluster.env,
      ...s3.env,
      RETRIAL_HEARTBEAT_TIMEOUT: `${heartbeatMs}ms`,
      OPENAI_BASE_URL: `${provider.url}/imports/main/v1`,
    };
    const marker = `storm-${randomUUID()}`;
    const chosen = workloads.filter(({ name }) => only?.includes(name) ?? true);
    for (const workload of chosen) jobs.push(await jobOf(workload, attempts, { provider, env, marker }));
    const hire = async (smallDisk, at) => {
      workers[at] = await supervisedWorker(`w${at}`, env, { smallDisk });
    };
    await Promise.all([true, false].map(hire));
    const services = await openServices(jobs[0].user.env);
    const scene = { cluster, s3, workers, services, killedAt, freezes: [], heartbeatMs, marker, random, log };

    const waves = wavesOf(jobs, faultCount, random);
    for (const wave of waves) await weather(isCalm ? { ...wave, plan: [] } : wave, scene);
    await Promise.all(workers.map((worker) => worker.stop()));
    const flaws = processesLeft(scene);
    const rows = [];
    for (const job of jobs) rows.push(await findingsOf(job, scene));
    const objects = await sortsOfObject(services.store);
    return { rows, flaws, objects, faults: waves.flatMap(({ plan }) => plan).length };
  } finally {
    for (const { pace } of jobs) pace.allowed = Number.POSITIVE_INFINITY;
    await Promise.all(workers.map((worker) => worker.close()));
    await Promise.all([
      ...jobs.map(({ user }) => user.close()),
      cluster.close(),
      s3.close(),
      provider.close(),
    ]);
  }
}

async function jobOf({ name, share, plan }, attempts, { provider, env, marker }) {
  const planned = plan(Math.max(fewestAttempts, Math.round(attempts * share)), {
    name,
    marker,
    registryUrl: `${provider.registryUrl}/${name}`,
    model: (id) => ({ ...pricedModel, baseUrl: `${provider.url}/${name}/${id}/v1` }),
  });
  const seen = { calls: [], mishaps: [], actedOn: new Set(), struck: [], flaws: [] };
  return { name, ...planned, ...seen, pace: new Pace(), user: await project(planned.files, env) };
}

/**
 * Each job takes its turn with a share of the faults, which has every kind in it. Where there are too few for that,
 * jobs run side by side, and one fault strikes them all.
 */
function wavesOf(jobs, faultCount, random) {
  const roundOf = (at) => Math.floor(at / faultNames.length);
  const count = Math.min(jobs.length, Math.max(1, roundOf(faultCount)));
  const all = Array.from({ length: faultCount }, (_, at) => ({
    name: faultNames[at % faultNames.length],
    wave: roundOf(at) % count,
    worker: Math.floor(random() * 2),
    order: random(),
  }));
  return Array.from({ length: count }, (_, wave) => ({
    jobs: jobs.filter((_job, at) => at % count === wave),
    plan: all.filter((fault) => fault.wave === wave).sort((a, b) => a.order - b.order),
  }));
}

/** Takes a wave's jobs to their end. Each fault strikes when they have come to a random point of its part of the way. */
async function weather({ jobs, plan }, scene) {
  const { cluster, workers, random, log } = scene;
  // A command that finds no worker does the work itself.
  await waitUntil('a worker', () => hasWorker({ ...cluster, namespace: 'evals' }, 'retrial'), stalled);
  await Promise.all(jobs.map((job) => job.prepare?.(job.user)));
  const stepsAt = (job, parts) => Math.floor((job.steps * parts) / (plan.length + 1));
  const started = Date.now();
  for (const job of jobs) job.pace.taken = 0;
  const endings = jobs.map((job) => work(job, scene));
  for (const [at, { name, worker }] of plan.entries()) {
    const point = at + 0.5 + random();
    for (const job of jobs) job.pace.allowed = Math.max(1, stepsAt(job, at + 1.5));
    const isDue = (job) => job.hasEnded || job.pace.taken >= Math.max(1, stepsAt(job, point));
    while (!jobs.every(isDue)) {
      const before = progressOf(jobs);
      await waitUntil(`a step after ${before}`, () => progressOf(jobs) !== before, stalled);
    }
    await sleep(random() * 200);
    log(`${progressOf(jobs)}: ${name}`);
    for (const job of jobs) if (!job.hasEnded) job.struck.push(name);
    await faults[name](scene, workers[worker]);
  }
  for (const job of jobs) job.pace.allowed = Number.POSITIVE_INFINITY;
  await Promise.all(endings);
  const left = await leftovers(scene);
  for (const job of jobs) {
    job.flaws.push(...left);
    if (job.struck.length < plan.length) job.flaws.push('It ended before all of its faults');
    job.seconds = Math.round((Date.now() - started) / 1000);
  }
}

function progressOf(jobs): string {
  return jobs
    .map((job) => `${job.name} ${job.hasEnded ? 'ended' : `${job.pace.taken}/${job.steps}`}`)
    .join(', ');
}

/** Gives the job's one command, and waits for what that leaves to the workers. */
async function work(job, { cluster, log }) {
  const { exitCode, stdout, stderr } = await job.user.cli(...job.command, '--json');
  if (exitCode === 0) job.printed = JSON.parse(stdout);
  else job.flaws.push(`The command exited with ${exitCode}: ${stderr.slice(-500)}`);
  const isClosed = () =>
    cluster.client.workflow
      .getHandle(`run/${job.name}`)
      .describe()
      .then(
        ({ status }) => !['RUNNING', 'CONTINUED_AS_NEW'].includes(status.name),
        () => false,
      );
  if (job.printed && job.command.includes('--detach')) while (!(await isClosed())) await sleep(500);
  job.hasEnded = true;
  log(`${job.name} has ended. ${job.flaws.join(' ')}`);
}
