// node bench/throughput.mjs [ATTEMPTS...]
// One-call questions, against an instant scripted model, through the embedded engine, in one `retrial run` for each size.
import '../dist/kinds/index.js';
import { readdirSync, readFileSync } from 'node:fs';
import { runnerImport } from 'vite';
import { openTemporal } from '../dist/adapters/temporal/connection.js';

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000];
const attempts = 10;
const { project } = (await runnerImport('./test/support/project.ts')).module;
const { instantModel } = await import('./peers/work.mjs');

/** Closed only at the end: deleting one run's files would keep the disk busy while the next is timed. */
const opened = [];

const secondsSince = (start) => Number(((performance.now() - start) / 1000).toFixed(2));

/** Of every process that has this home: the command, the keeper and Temporal's server. */
function memoryMb(home) {
  const kilobytes = readdirSync('/proc').map((pid) => {
    try {
      const isOurs = ['environ', 'cmdline'].some((file) =>
        readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(home),
      );
      return isOurs ? Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) : 0;
    } catch {
      return 0;
    }
  });
  return Math.round(kilobytes.reduce((sum, each) => sum + each, 0) / 1024);
}

async function longestHistory(env) {
  const engine = await openTemporal({ home: env.RETRIAL_HOME, env });
  let longest = 0;
  for await (const { historyLength } of engine.client.workflow.list({ query: 'WorkflowType = "run"' })) {
    longest = Math.max(longest, historyLength);
  }
  await engine.close();
  return longest;
}

async function measure(size) {
  const question = (_, at) => ({ id: `c${at}`, prompt: `Question ${at}`, expect: { contains: 'unknown' } });
  const model = await instantModel();
  const p = await project({
    'questions.json': Array.from({ length: size / attempts }, question),
    'suite.yaml': {
      cases: 'questions.json',
      attempts,
      concurrency: 32,
      models: { main: model.spec() },
      variants: [{ id: 'agent', model: 'main' }],
    },
  });
  opened.push(p, model);
  const started = performance.now();
  const command = p.cli('run', 'suite.yaml', '--id', 'r', '--json');
  let peakMemoryMb = 0;
  const sampler = setInterval(() => {
    peakMemoryMb = Math.max(peakMemoryMb, memoryMb(p.env.RETRIAL_HOME));
  }, 1000);
  const { stdout } = await command;
  const seconds = secondsSince(started);
  clearInterval(sampler);
  const reportStarted = performance.now();
  await p.cli('report', 'r');
  const reportSeconds = secondsSince(reportStarted);
  const { scored } = JSON.parse(stdout).variants[0];
  const perSecond = Number((scored / seconds).toFixed(1));
  return {
    scored,
    seconds,
    perSecond,
    peakMemoryMb,
    reportSeconds,
    longestHistory: await longestHistory(p.env),
  };
}

const rows = [];
for (const size of sizes) rows.push(await measure(size));
console.table(rows);
await Promise.all(opened.map((each) => each.close()));
