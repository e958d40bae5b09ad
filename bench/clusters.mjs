// How long a fresh local cluster takes to be ready, with and without a node. Usage: node bench/clusters.mjs [ROUNDS]
import '../dist/kinds/index.js';
import { loadavg, tmpdir } from 'node:os';
import { openCluster } from '../dist/adapters/cluster/open-cluster.js';
import { withScratch } from '../dist/adapters/sandbox/scratch.js';

const rounds = Number(process.argv[2] ?? 5);
const targets = [
  { name: 'control plane', node: false, limit: 5 },
  { name: 'with a node', node: true, limit: 8 },
];

async function secondsToReady(node, dir) {
  const request = { attempt: 'bench', try: 1, task: 'bench', folder: dir, env: process.env, dir, node };
  const started = performance.now();
  const cluster = await openCluster(
    { provider: 'local' },
    { ...request, signal: new AbortController().signal },
  );
  const seconds = (performance.now() - started) / 1000;
  await cluster.close();
  return seconds;
}

for (const { name, node, limit } of targets) {
  const times = [];
  // The first round installs the programs and reads them from disk.
  for (let round = 0; round <= rounds; round++)
    times.push(await withScratch(tmpdir(), (dir) => secondsToReady(node, dir)));
  const sorted = times.slice(1).sort((a, b) => a - b);
  const [median, slowest] = [sorted[Math.floor(rounds / 2)], sorted.at(-1)];
  const figures = `median ${median.toFixed(1)} s, slowest ${slowest.toFixed(1)} s of ${rounds}`;
  console.log(
    `${name}: ${figures}; target ${limit} s ${median <= limit ? 'met' : 'MISSED'}; load ${loadavg()[0].toFixed(1)}`,
  );
}
