// Grades SWE-bench Lite patches by their tests, through Temporal and a SeaweedFS bucket, and compares
// each outcome with the official evaluation's. Exits with 1 on any difference.
// Usage: node scripts/build.mjs && node bench/swebench/agreement.mjs --data DIR --python PREFIX
//          [--sympy CLONE] [--django CLONE] [--select REGEX] [--keep DIR]
// PREFIX: micromamba create -p PREFIX -c conda-forge python=3.9 mpmath pytest asgiref sqlparse jinja2 pytz tzdata
// --keep stores the run in that folder instead of a bucket, for `retrial report` and `retrial trace`.
import '../../dist/kinds/index.js';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { runnerImport } from 'vite';
import { stringify } from 'yaml';
import { renderReport, run } from '../../dist/clients/sdk/index.js';
import { officialCommand } from '../../dist/kinds/patch/load/datasets/swe-bench.js';
import { commonOptions, officialResults, predictionsOf, readLines, systems } from './data.mjs';

const text = { type: 'string' };
const { values: args } = parseArgs({ options: { ...commonOptions, python: text, select: text, keep: text } });
const [data, python] = [resolve(args.data), resolve(args.python)];

/** The instances that run on Python 3.9, with no image of their own. */
const runsHere = {
  'sympy/sympy': ({ instance_id }) => args.sympy && Number(instance_id.split('-').at(-1)) >= 21379,
  'django/django': ({ version }) => args.django && version === '4.2',
};
const ids = readLines(join(data, 'lite.jsonl'))
  .filter((row) => runsHere[row.repo](row) && new RegExp(args.select ?? '').test(row.instance_id))
  .map((row) => row.instance_id);

const repository = (clone, command, env) =>
  clone && { source: resolve(clone), test: { command, env, mounts: [python] } };
const suite = {
  name: 'swebench-lite',
  cases: join(data, 'lite.jsonl'),
  concurrency: 2,
  repos: {
    'sympy/sympy': repository(args.sympy, 'python -m pytest --junitxml={report} {files}'),
    'django/django': repository(args.django, officialCommand({ repo: 'django/django' }), {
      PYTHONPATH: '.',
      LANG: 'C.UTF-8',
    }),
  },
  variants: [
    { id: 'reference', agent: 'reference' },
    { id: 'noop', agent: 'noop' },
    ...systems.map((id) => ({ id, agent: { predictions: predictionsOf(data, id) } })),
  ],
};

const dir = mkdtempSync(join(tmpdir(), 'retrial-bench-'));
const bucket = args.keep
  ? undefined
  : await (await runnerImport('./test/support/seaweed.ts')).module.startSeaweed();
try {
  writeFileSync(join(dir, 'suite.yaml'), stringify(suite));
  console.log(stringify(suite));
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  const env = {
    PATH,
    HOME,
    XDG_CACHE_HOME,
    RETRIAL_HOME: resolve(args.keep ?? join(dir, 'home')),
    ...bucket?.env,
  };
  const report = await run(join(dir, 'suite.yaml'), { env, select: `^(${ids.join('|')})$` });
  console.log(await renderReport(report));

  const isResolved = officialResults(data);
  const official = (variant, id) =>
    systems.includes(variant) ? isResolved(variant, id) : variant === 'reference';
  const outcomes = report.cases.flatMap(({ id, cells }) =>
    cells.map(({ variant, attempts }) => ({ id, variant, ...attempts[0] })),
  );
  const differing = outcomes.filter(
    ({ id, variant, outcome }) => outcome !== (official(variant, id) ? 'pass' : 'fail'),
  );
  for (const { id, variant, outcome, reason } of differing)
    console.log(`DIFFERS ${id} ${variant}: ${outcome}, ${reason}`);
  for (const { id } of report.variants) {
    const passed = outcomes.filter(({ variant, outcome }) => variant === id && outcome === 'pass');
    console.log(
      `${id} passes ${passed.length}: ${passed.map((each) => each.id.split('-').at(-1)).join(' ')}`,
    );
  }
  const agreeing = ids.filter((id) => !differing.some((each) => each.id === id));
  console.log(
    `${outcomes.length - differing.length} of ${outcomes.length} outcomes agree with the official ones.`,
  );
  console.log(`${agreeing.length} of ${ids.length} instances agree for every variant.`);
  process.exitCode = differing.length > 0 ? 1 : 0;
} finally {
  await bucket?.close();
  rmSync(dir, { recursive: true, force: true });
}
