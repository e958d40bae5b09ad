// Harbor's tasks: how long a dataset takes to load, and whether Retrial and Harbor give the same rewards.
// Usage: node scripts/build.mjs && node bench/harbor.mjs load FOLDER
//        node scripts/build.mjs && node bench/harbor.mjs rewards FOLDER reference,noop TASK...
// `rewards` needs `harbor` and `podman-compose` on PATH, and a Podman that has or can pull the tasks' base images.
// With RECORDS set to the folder that an earlier use printed, what is there is not run again.
import '../dist/kinds/index.js';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { glob } from 'tinyglobby';
import { openServices } from '../dist/adapters/services.js';
import { loadSuite } from '../dist/adapters/suite-files/load-suite.js';
import { trace } from '../dist/clients/sdk/trace.js';

const [mode, folder, agents = 'noop', ...tasks] = process.argv.slice(2);
const dir = process.env.RECORDS ?? (await mkdtemp(join(tmpdir(), 'retrial-bench-')));
const env = { ...process.env, RETRIAL_HOME: join(dir, 'home'), HARBOR_TELEMETRY: 'off' };
const suiteFile = join(dir, 'suite.json');
const suite = {
  cases: tasks.length > 0 ? tasks.map((task) => resolve(folder, task)) : resolve(folder),
  sandbox: 'podman',
  // Neither side is given limits, so that an engine without cgroups will do.
  harbor: { resources: 'ignore' },
  concurrency: 2,
  variants: agents.split(',').map((agent) => ({ id: agent, agent })),
};
await writeFile(suiteFile, JSON.stringify(suite));

/** A reward of 0 is also what a verifier that could not start gives, so pytest's own counts are compared too. */
const countsIn = (log) =>
  [...log.matchAll(/^=+ (\d+ \w+.*) in [\d.]+s/gm)].map(([, counts]) =>
    counts.replace(/, \d+ warnings?/, ''),
  );

async function load() {
  const services = await openServices(env);
  for (const store of ['an empty store', 'a store that has them']) {
    const [started, cpu] = [performance.now(), process.cpuUsage()];
    const { cases } = await loadSuite(suiteFile, services, { runsHere: false });
    const [seconds, { user, system }] = [(performance.now() - started) / 1000, process.cpuUsage(cpu)];
    console.log(
      `${cases.length} tasks into ${store}: ${seconds.toFixed(1)} s, and ${((user + system) / 1e6).toFixed(1)} s of CPU`,
    );
  }
}

async function ofHarbor(agent) {
  const flags = [
    '--env=podman',
    '--cpus=ignore',
    '--memory=ignore',
    '--n-concurrent=2',
    '--no-delete',
    '--quiet',
    '--yes',
  ];
  const chosen = tasks.map((task) => `--include-task-name=${task}`);
  const peer = { reference: 'oracle', noop: 'nop' }[agent];
  const job = [`--path=${resolve(folder)}`, `--agent=${peer}`, `--jobs-dir=${dir}`, `--job-name=${agent}`];
  if (!existsSync(join(dir, agent))) await execa('harbor', ['run', ...job, ...flags, ...chosen], { env });
  const found = {};
  for (const file of await glob('*/result.json', { cwd: join(dir, agent), absolute: true })) {
    const { task_id, verifier_result, exception_info } = JSON.parse(await readFile(file, 'utf8'));
    const log = await readFile(join(dirname(file), 'verifier/test-stdout.txt'), 'utf8').catch(() => '');
    found[basename(task_id.path)] = {
      rewards: verifier_result?.rewards ?? exception_info?.exception_type,
      counts: countsIn(log),
    };
  }
  return found;
}

async function rewards() {
  const retrial = (...args) =>
    execa('node', [resolve(import.meta.dirname, '../dist/clients/cli/main.js'), ...args], {
      env,
      reject: false,
    });
  if (!existsSync(env.RETRIAL_HOME)) await retrial('run', suiteFile, '--id', 'bench');
  const rows = (await retrial('export', 'bench', '--format', 'jsonl')).stdout
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const agent of agents.split(',')) {
    const theirs = await ofHarbor(agent);
    for (const row of rows.filter(({ variant }) => variant === agent)) {
      const { events } = await trace('bench', { case: row.case, variant: agent, env });
      const log = events.findLast(({ source }) => source === 'verifier')?.text ?? '';
      const ours = { rewards: row.outcome === 'error' ? row.reason : row.scores, counts: countsIn(log) };
      const verdict = isDeepStrictEqual(ours, theirs[row.case])
        ? 'same'
        : `DIFFERENT from ${JSON.stringify(theirs[row.case])}`;
      console.log(`${row.case} ${agent}: ${JSON.stringify(ours)} ${verdict}`);
    }
  }
}

await { load, rewards }[mode]();
console.log(`Both sides' records are in ${dir}`);
