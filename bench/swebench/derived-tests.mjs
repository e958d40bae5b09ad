// Imports the pull requests behind SWE-bench Lite's sympy instances, and checks that each derived failToPass holds
// the published one.
// Usage: node scripts/build.mjs && node bench/swebench/derived-tests.mjs --data DIR --python PREFIX --sympy CLONE
//          [--runs 5] [--select REGEX] [--keep DIR]
// PREFIX: as for agreement.mjs.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { importGit } from '../../dist/clients/sdk/index.js';
import { commonOptions, readLines } from './data.mjs';

const text = { type: 'string' };
const { values: args } = parseArgs({
  options: { ...commonOptions, python: text, select: text, keep: text, runs: { ...text, default: '5' } },
});
const numberOf = (row) => Number(row.instance_id.split('-').at(-1));
/** The instances that run on Python 3.9. */
const rows = readLines(join(args.data, 'lite.jsonl')).filter(
  (row) =>
    row.repo === 'sympy/sympy' &&
    numberOf(row) >= 21379 &&
    new RegExp(args.select ?? '').test(row.instance_id),
);
const merges = execFileSync('git', ['-C', args.sympy, 'log', '--merges', '--format=%H %s'], {
  maxBuffer: 2 ** 28,
}).toString();

const dir = args.keep ? resolve(args.keep) : mkdtempSync(join(tmpdir(), 'retrial-bench-'));
try {
  let holding = 0;
  for (const row of rows) {
    const [, merge] = new RegExp(`^(\\w+) Merge pull request #${numberOf(row)} `, 'm').exec(merges);
    const { cases, leftOut } = await importGit(args.sympy, {
      range: `${merge}^..${merge}`,
      test: 'python -m pytest {files}',
      setup: '',
      mounts: [args.python],
      runs: Number(args.runs),
      limit: 1,
      out: join(dir, 'suite'),
      env: { ...process.env, RETRIAL_HOME: join(dir, 'home') },
    });
    if (cases.length === 0) {
      console.log(`${row.instance_id}: left out. ${leftOut[0].detail}`);
      continue;
    }
    const derived = parse(readFileSync(cases[0].file, 'utf8')).test.failToPass.map((id) =>
      id.split('.').at(-1),
    );
    const published = JSON.parse(row.FAIL_TO_PASS);
    const less = (some, others) => some.filter((name) => !others.includes(name));
    if (less(published, derived).length === 0) holding++;
    console.log(
      `${row.instance_id}: lacks [${less(published, derived)}], adds [${less(derived, published)}]`,
    );
  }
  console.log(`The derived failToPass holds the published one for ${holding} of ${rows.length}.`);
} finally {
  if (!args.keep) rmSync(dir, { recursive: true, force: true });
}
