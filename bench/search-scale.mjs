// Times indexing and queries on a large repository, through the CLI and the SDK.
// Usage: node scripts/build.mjs && node bench/search-scale.mjs REPO COMMIT NEXT_COMMIT [keyword|hybrid]...
//   --queries-only times the queries alone, on indexes that it keeps in RETRIAL_HOME for the next time.
// With QDRANT_URL set, it measures that backend.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { index, pruneIndexes } from '../dist/clients/sdk/index.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'queries-only': { type: 'boolean' } },
});
const [repo, commit, next, ...modes] = positionals;
const git = (...args) => execFileSync('git', ['-C', repo, ...args], { maxBuffer: 2 ** 30 }).toString();
const printUsage = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;
const round = (value) => Number(value.toFixed(1));

/** CPU time and memory are Node's own, without git's. */
function timed(env, ...args) {
  const started = performance.now();
  const command = ['--import', printUsage, 'dist/clients/cli/main.js', ...args, '--repo', repo, '--json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { env, encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  const usage = JSON.parse(stderr.trim().split('\n').at(-1));
  return {
    'wall s': round((performance.now() - started) / 1000),
    'CPU s': round((usage.userCPUTime + usage.systemCPUTime) / 1e6),
    'peak MB': Math.round(usage.maxRSS / 1024),
    ...JSON.parse(stdout).effort,
  };
}

/** The repository's own comments: single lines as short queries, and runs of 40 as the length of an issue. */
function queries() {
  const lines = git('grep', '-I', '-h', '-E', '^\\s*(//|#) [A-Za-z ,.]{40,}$', commit).split('\n');
  const spread = (length) =>
    Array.from({ length: 100 }, (_, i) =>
      lines
        .slice(Math.floor((i * lines.length) / 100))
        .slice(0, length)
        .join('\n'),
    );
  return { short: spread(1), 'issue-sized': spread(40) };
}

async function latencies(opened, texts) {
  const [wall, cpu] = [[], []];
  for (const text of texts) {
    const [started, used] = [performance.now(), process.cpuUsage()];
    await opened.search(text);
    const { user, system } = process.cpuUsage(used);
    wall.push(performance.now() - started);
    cpu.push((user + system) / 1000);
  }
  const at = (times, share) => round(times.sort((a, b) => a - b)[Math.ceil(share * times.length) - 1]);
  return {
    'p50 ms': at(wall, 0.5),
    'p95 ms': at(wall, 0.95),
    'max ms': at(wall, 1),
    'p95 CPU ms': at(cpu, 0.95),
  };
}

async function timeQueries(mode, env) {
  const opened = await index(repo, { commit: next, mode, env });
  const times = {};
  for (const [name, texts] of Object.entries(queries())) times[name] = await latencies(opened, texts);
  const { files, chunks, embeddedChunks } = opened.summary;
  console.log(
    `${mode}: ${files} files, ${chunks} chunks, ${embeddedChunks} embedded. Load ${round(loadavg()[1])}`,
  );
  console.table(times);
}

async function timeFromScratch(mode) {
  const env = { ...process.env, RETRIAL_HOME: mkdtempSync(join(tmpdir(), 'retrial-bench-')) };
  const cli = (command, at, ...query) => timed(env, command, '--mode', mode, '--commit', at, ...query);
  const steps = {
    'first commit': cli('index', commit),
    'next commit': cli('index', next),
    'one search, from a cold start': cli('search', next, 'close idle connections'),
  };
  await timeQueries(mode, env);
  console.table(steps);
  await pruneIndexes({ unusedFor: '0s', env });
  rmSync(env.RETRIAL_HOME, { recursive: true });
}

const counts = git('grep', '-I', '-c', '-h', '', commit).trim().split('\n');
console.log(`${counts.reduce((sum, count) => sum + Number(count), 0)} lines in ${counts.length} text files`);
console.log(`The next commit:${git('diff', '--shortstat', commit, next)}`);

for (const mode of modes.length ? modes : ['keyword', 'hybrid'])
  await (values['queries-only'] ? timeQueries(mode, process.env) : timeFromScratch(mode));
