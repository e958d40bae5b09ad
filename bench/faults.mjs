// node bench/faults.mjs [ATTEMPTS] [FAULTS] [SEED] [WORKLOAD...]
// The workloads of test/storm/workloads.ts twice, each time on two workers, a Temporal server and S3: undisturbed,
// and under injected faults. Naming some leaves out the others, with their share of the attempts.
import { createServer } from 'vite';

const [attempts = 5000, faultCount = 200, seed = 1] = process.argv.slice(2, 5).map(Number);
const only = process.argv.length > 5 ? process.argv.slice(5) : undefined;
const loader = await createServer({
  configFile: false,
  optimizeDeps: { noDiscovery: true },
  server: { middlewareMode: true, ws: false, watch: null },
});
await loader.ssrLoadModule('./test/support/register-kinds.ts');
const { stormBesideCalm } = await loader.ssrLoadModule('./test/storm/storm.ts');

const log = (text) => console.error(new Date().toISOString().slice(11, 19), text);
const { rows, faults, flaws } = await stormBesideCalm({
  attempts,
  faultCount,
  seed,
  only,
  heartbeatMs: 5000,
  log,
});
await loader.close();

const allFlaws = [...rows.flatMap((row) => row.flaws.map((flaw) => `${row.name}: ${flaw}`)), ...flaws];
const counts = ['attempts', 'mishaps', 'billed', 'lost', 'estimated'];
const countsOf = (some) =>
  Object.fromEntries(counts.map((name) => [name, some.reduce((sum, row) => sum + row[name], 0)]));
const lineOf = (row) => ({
  faults: row.struck.length,
  ...countsOf([row]),
  flaws: row.flaws.length,
  seconds: row.seconds,
  conclusion: row.conclusion ?? '',
});
console.table({
  ...Object.fromEntries(rows.map((row) => [row.name, lineOf(row)])),
  total: { faults, ...countsOf(rows), flaws: allFlaws.length },
});
for (const flaw of allFlaws) console.log(flaw.slice(0, 1500));
process.exitCode = allFlaws.length > 0 ? 1 : 0;
