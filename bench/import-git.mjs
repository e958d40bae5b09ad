// Imports cases from a clone's history, and validates them: the yield, the time for each case, and whether every
// reference passes and doing nothing fails. Exits with 1 if a validation finds anything wrong.
// Usage: node scripts/build.mjs && node bench/import-git.mjs CLONE [--limit 15] [--validations 3]
//          [--test COMMAND] [--setup COMMAND] [--range A..B] [--keep DIR]
// --keep leaves the suite and the store in that folder.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { importGit, report, validate } from '../dist/clients/sdk/index.js';

const text = { type: 'string' };
const { values: args, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    limit: { ...text, default: '15' },
    validations: { ...text, default: '3' },
    ...{ test: text, setup: text, range: text, keep: text },
  },
});
const dir = args.keep ? resolve(args.keep) : mkdtempSync(join(tmpdir(), 'retrial-bench-'));
const env = { ...process.env, RETRIAL_HOME: join(dir, 'home') };
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

try {
  const started = performance.now();
  const { test, setup, range } = args;
  const options = { test, setup, range, limit: Number(args.limit), env, progress: console.error };
  const { suite, cases, leftOut } = await importGit(positionals[0], { ...options, out: join(dir, 'suite') });
  const ms = performance.now() - started;

  const reasons = {};
  for (const { reason } of leftOut) reasons[reason] = (reasons[reason] ?? 0) + 1;
  const { no_code, no_tests, in_pull_request, too_large, ...tried } = reasons;
  const dropped = Object.values(tried).reduce((sum, count) => sum + count, 0);
  const proofs = cases.flatMap((each) => each.ms ?? []).sort((a, b) => a - b);
  console.log(`${cases.length} cases from ${cases.length + dropped} commits tried. Left out:`, reasons);
  if (proofs.length > 0)
    console.log(
      `${seconds(ms)} in all, ${seconds(ms / cases.length)} a case. The median proof took ${seconds(proofs[proofs.length >> 1])}.`,
    );

  for (let round = 1; round <= Number(args.validations); round++) {
    const validation = await validate(suite, { env });
    const wrong = validation.cases.filter(
      (each) => each.problems.length + each.errors.length + each.unchecked.length,
    );
    const cells = (await report(validation.runId, { env })).cases.flatMap((each) => each.cells);
    const passes = (id) =>
      cells.filter(({ variant, attempts }) => variant === id && attempts[0].outcome === 'pass').length;
    console.log(
      `Validation ${round}: ${wrong.length} wrong. Of ${validation.cases.length}, reference passes ${passes('reference')} and noop ${passes('noop')}.`,
    );
    for (const each of wrong) console.log(each);
    if (wrong.length > 0) process.exitCode = 1;
  }
} finally {
  if (!args.keep) rmSync(dir, { recursive: true, force: true });
}
