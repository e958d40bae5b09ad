// Times how long Chromium takes to open a run of 20,000 attempts and a trace of 5,000 steps: from a new tab
// with nothing cached until the view is painted. The server first reads a run for its leaderboard, and remembers it.
// CPU is that of the server's and the page's main threads, which a busy machine changes far less (Linux only).
// Usage: node scripts/build.mjs && node bench/dashboard.mjs
import '../dist/kinds/index.js';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaNode } from 'execa';
import { chromium } from 'playwright-core';
import which from 'which';
import { openServices } from '../dist/adapters/services.js';
import { writeTrace } from '../dist/adapters/store/journal.js';
import { storeRun } from './stored-run.mjs';

const targetSeconds = 2;
const views = [
  ['leaderboard, 1,000 x 4 x 5', 'runs/long/leaderboard', '.figure-plot svg'],
  ['leaderboard, 200 x 20 x 5', 'runs/wide/leaderboard', '.figure-plot svg'],
  ['grid, 1,000 x 4 x 5', 'runs/long/grid', 'a.mark'],
  ['grid, 200 x 20 x 5', 'runs/wide/grid', 'a.mark'],
  ['compare, 1,000 x 4 x 5', 'runs/long/compare', 'a.mark'],
  ['why it fails, 1,000 x 4 x 5', 'runs/long/failures', 'a.reading'],
  [
    'trace, at step 4,998',
    'runs/long/attempt?case=case-0&variant=variant-0&attempt=1&step=4998',
    '.step .body',
  ],
];

function eventOf(seq) {
  const stamp = {
    format: 1,
    seq,
    try: 1,
    at: new Date().toISOString(),
    clockMs: seq * 500,
    ms: 100 + (seq % 900),
  };
  const call = { id: `call-${seq >> 1}`, name: 'shell', input: { command: `grep -rn name_${seq >> 1} src` } };
  const tokens = { input: seq * 30, output: 90, cacheRead: 0, cacheWrite: 0 };
  const output = `src/module_${seq}.py:12: def name(self, value):\n`.repeat(45);
  return seq % 2
    ? { ...stamp, type: 'tool_result', callId: call.id, name: call.name, output, isError: false }
    : {
        ...stamp,
        type: 'model_call',
        model: 'm',
        text: 'I will look further. '.repeat(10),
        toolCalls: [call],
        tokens,
        usd: 0.01,
      };
}

const cpuOf = ({ pid }) => Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8'), 10) / 1e9;

async function timeOpening(browser, server, url, ready) {
  const page = await browser.newPage();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable');
  const before = cpuOf(server);
  page.setDefaultTimeout(300_000);
  await page.goto(url, { waitUntil: 'commit' });
  await page.waitForFunction((selector) => document.querySelector(selector) !== null, ready);
  const ms = await page.evaluate(
    () => new Promise((painted) => requestAnimationFrame(() => setTimeout(() => painted(performance.now())))),
  );
  const serverCpu = cpuOf(server) - before;
  const { metrics } = await devtools.send('Performance.getMetrics');
  await page.close();
  return { wall: ms / 1000, serverCpu, pageCpu: metrics.find(({ name }) => name === 'ThreadTime').value };
}

const describe = ({ wall, serverCpu, pageCpu }) =>
  `${wall.toFixed(2)} s (CPU ${serverCpu.toFixed(2)} + ${pageCpu.toFixed(2)})`;

const env = { RETRIAL_HOME: mkdtempSync(join(tmpdir(), 'retrial-bench-')), RETRIAL_STORE: '' };
const services = await openServices(env);
await storeRun(services, 'long', { cases: 1000, variants: 4, attempts: 5 });
await storeRun(services, 'wide', { cases: 200, variants: 20, attempts: 5 });
const traced = { runId: 'long', case: 'case-0', variant: 'variant-0', attempt: 1 };
await writeTrace(services.store, traced, [...Array(5000).keys()].map(eventOf));

const server = execaNode('dist/clients/cli/main.js', ['serve', '--port', '0', '--no-worker'], {
  env,
  reject: false,
});
const url = String(await once(server.stdout, 'data')).trim();
const browser = await chromium.launch({ executablePath: await which('chromium'), args: ['--disable-gpu'] });
try {
  for (const [name, address, ready] of views) {
    const times = [];
    while (times.length < 5) times.push(await timeOpening(browser, server, `${url}/#/${address}`, ready));
    const [first, median] = [times[0], times.toSorted((a, b) => a.wall - b.wall)[2]];
    const verdict = Math.max(first.wall, median.wall) < targetSeconds ? 'met' : 'MISSED';
    console.log(`${name.padEnd(30)}first ${describe(first)}, median ${describe(median)}  ${verdict}`);
  }
  console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
} finally {
  await browser.close();
  server.kill();
  await server;
  rmSync(env.RETRIAL_HOME, { recursive: true });
}
