// node bench/faults.mjs [ATTEMPTS] [FAULTS] [SEED]
// The same run twice, on two workers, a Temporal server and S3: undisturbed, and then under injected faults.
import { isDeepStrictEqual } from 'node:util';
import { runnerImport } from 'vite';

const [attempts = 500, faultCount = 50, seed = 1] = process.argv.slice(2).map(Number);
const { storm, modelLimit } = (await runnerImport('./test/storm/storm.ts')).module;

const calm = await storm({ attempts, faultCount: 0, seed });
const { outcomes, ...found } = await storm({ attempts, faultCount, seed, log: console.error });
const sameResults = isDeepStrictEqual(outcomes, calm.outcomes);
console.log({ attempts, sameResults, calmSeconds: calm.seconds, modelLimit, ...found });

const flaws = ['errors', 'brokenTraces', 'repeatedThoughNotInFlight', 'workspacesLeft', 'processesLeft'];
process.exitCode =
  sameResults && found.peak <= modelLimit && flaws.every((flaw) => found[flaw].length === 0) ? 0 : 1;
