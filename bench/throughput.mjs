// node bench/throughput.mjs [ATTEMPTS...]
// Empty attempts (the noop agent on triage cards) through the embedded engine, in one `retrial run` for each size.
import '../dist/kinds/index.js';
import { readFileSync } from 'node:fs';
import { runnerImport } from 'vite';
import { openTemporal } from '../dist/adapters/temporal/connection.js';

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2000, 20_000];
const attempts = 10;
const { project } = (await runnerImport('./test/support/project.ts')).module;

const secondsSince = (start) => Number(((performance.now() - start) / 1000).toFixed(2));
const peakMb = (pid) =>
  Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] / 1024);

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
  const card = (_, at) => ({ id: `c${at}`, report: `Report ${at}`, expected_verdict: 'unknown' });
  const p = await project({
    'cards.json': Array.from({ length: size / attempts }, card),
    'suite.yaml': {
      cases: 'cards.json',
      attempts,
      concurrency: 50,
      variants: [{ id: 'floor', agent: 'noop' }],
    },
  });
  const started = performance.now();
  const command = p.cli('run', 'suite.yaml', '--id', 'r', '--json');
  let peakMemoryMb = 0;
  const sampler = setInterval(() => {
    if (command.exitCode === null) peakMemoryMb = peakMb(command.pid) || peakMemoryMb;
  }, 100);
  const { stdout } = await command;
  const seconds = secondsSince(started);
  clearInterval(sampler);
  const reportStarted = performance.now();
  await p.cli('report', 'r');
  const reportSeconds = secondsSince(reportStarted);
  const { scored } = JSON.parse(stdout).variants[0];
  const perSecond = Number((scored / seconds).toFixed(1));
  const row = {
    scored,
    seconds,
    perSecond,
    peakMemoryMb,
    reportSeconds,
    longestHistory: await longestHistory(p.env),
  };
  await p.close();
  return row;
}

const rows = [];
for (const size of sizes) rows.push(await measure(size));
console.table(rows);
