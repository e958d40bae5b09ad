// node bench/faults.mjs [ATTEMPTS] [FAULTS] [SEED] [questions]
// The same run twice, each on two workers, a Temporal server and S3: undisturbed, and under injected faults.
import { isDeepStrictEqual } from 'node:util';
import { createServer } from 'vite';

const [attempts = 500, faultCount = 50, seed = 1] = process.argv.slice(2, 5).map(Number);
const questions = process.argv[5] === 'questions';
const loader = await createServer({
  configFile: false,
  server: { middlewareMode: true, ws: false, watch: null },
});
await loader.ssrLoadModule('./test/support/register-kinds.ts');
const { storm, modelLimit } = await loader.ssrLoadModule('./test/storm/storm.ts');

const [calm, { outcomes, ...found }] = await Promise.all([
  storm({ attempts, faultCount: 0, seed, questions }),
  storm({ attempts, faultCount, seed, questions, log: console.error }),
]);
await loader.close();
const sameResults = isDeepStrictEqual(outcomes, calm.outcomes);
console.log({ attempts, sameResults, calmSeconds: calm.seconds, modelLimit, ...found });

const flaws = ['errors', 'brokenTraces', 'repeatedThoughNotInFlight', 'workspacesLeft', 'processesLeft'];
process.exitCode =
  sameResults &&
  found.tokensUnaccountedFor === 0 &&
  found.peak <= modelLimit &&
  flaws.every((flaw) => found[flaw].length === 0)
    ? 0
    : 1;
