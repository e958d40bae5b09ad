// Times `retrial report` on stored runs of 20,000 attempts in several shapes, and on one of the demo's size.
// Usage: node scripts/build.mjs && node bench/report.mjs
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pMap from 'p-map';
import { xoroshiro128plus } from 'pure-rand';
import { openServices } from '../dist/adapters/services.js';

const shapes = [
  { cases: 10, variants: 5, attempts: 3 },
  { cases: 1000, variants: 4, attempts: 5 },
  { cases: 200, variants: 20, attempts: 5 },
  { cases: 10_000, variants: 2, attempts: 1 },
];
const views = [[], ['--json'], ['--by', 'size'], ['--format', 'md'], ['--format', 'junit']];
const printUsage = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;

const env = { PATH: process.env.PATH, RETRIAL_HOME: mkdtempSync(join(tmpdir(), 'retrial-bench-')) };
const { runs } = await openServices(env);
const generator = xoroshiro128plus(1);
const random = () => (generator.unsafeNext() >>> 0) / 2 ** 32;
const range = (length) => [...Array(length).keys()];
const at = new Date().toISOString();

function resultOf(entry, variant, attempt, chance) {
  const input = Math.round(random() * 200_000);
  const agent = {
    calls: 6,
    input,
    output: 3000,
    cacheRead: 0,
    cacheWrite: 0,
    replayed: input >> 1,
    usd: input / 1e6,
  };
  const outcome = random() < 0.02 ? 'error' : random() < chance ? 'pass' : 'fail';
  const work = { toolCalls: 9, tries: 1, ms: random() * 300_000, waitedMs: 0, finishedAt: at };
  const named = { format: 1, case: entry.id, variant: variant.id, attempt };
  return { ...named, outcome, reason: `${entry.id}: ${outcome}`, agent, judge: agent, ...work };
}

async function store(id, shape) {
  const variants = range(shape.variants).map((index) => ({ id: `variant-${index}` }));
  const cases = range(shape.cases).map((index) => ({
    id: `case-${index}`,
    kind: 'patch',
    labels: { size: ['S', 'M', 'L'][index % 3] },
    blob: '0'.repeat(64),
  }));
  const suite = { name: id, cases: '.', folder: '.', attempts: shape.attempts, extraAttempts: 0, variants };
  await runs.create({ format: 1, id, createdAt: at, suite, cases });
  const results = cases.flatMap((entry) => {
    const chance = random();
    return variants.flatMap((variant) =>
      range(shape.attempts).map((n) => resultOf(entry, variant, n + 1, chance)),
    );
  });
  await pMap(results, (result) => runs.putResult(id, result), { concurrency: 32 });
  await runs.end(id, { state: 'finished' });
}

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
    await store(id, shape);
    for (const flags of views) console.log(`${[id, ...flags].join(' ').padEnd(28)}${time(id, flags)}`);
  }
} finally {
  rmSync(env.RETRIAL_HOME, { recursive: true });
}
