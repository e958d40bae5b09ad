// Times `retrial report` on stored runs of 20,000 attempts in several shapes, and on one of the demo's size.
// Usage: node scripts/build.mjs && node bench/report.mjs
import '../dist/kinds/index.js';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openServices } from '../dist/adapters/services.js';
import { storeRun } from './stored-run.mjs';

const shapes = [
  { cases: 10, variants: 5, attempts: 3 },
  { cases: 1000, variants: 4, attempts: 5 },
  { cases: 200, variants: 20, attempts: 5 },
  { cases: 10_000, variants: 2, attempts: 1 },
];
const views = [[], ['--json'], ['--by', 'size'], ['--format', 'md'], ['--format', 'junit']];
const printUsage = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;

const env = { PATH: process.env.PATH, RETRIAL_HOME: mkdtempSync(join(tmpdir(), 'retrial-bench-')) };
const services = await openServices(env);

function time(id, flags) {
  const started = performance.now();
  const args = ['--import', printUsage, 'dist/clients/cli/main.js', 'report', id, ...flags];
  const { status, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8', maxBuffer: 2 ** 30 });
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  const seconds = [(performance.now() - started) / 1e3, (userCPUTime + systemCPUTime) / 1e6].map((s) =>
    s.toFixed(2),
  );
  return `${seconds[0]} s, ${seconds[1]} s of CPU, ${Math.round(maxRSS / 1024)} MB`;
}

try {
  for (const shape of shapes) {
    const id = Object.values(shape).join('x');
    await storeRun(services, id, shape);
    for (const flags of views) console.log(`${[id, ...flags].join(' ').padEnd(28)}${time(id, flags)}`);
  }
} finally {
  rmSync(env.RETRIAL_HOME, { recursive: true });
}
