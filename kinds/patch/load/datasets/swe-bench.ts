/** SWE-bench (Jimenez et al., 2024), with Lite, Verified and Multilingual, and how its images run the tests. */
import { z } from 'zod';
import { imageName } from '../../../../domain/suite/sandbox.js';
import type { FileDiff } from '../../schema/diff.js';
import { stepsOf } from './eval-script.js';
import {
  bashCommand,
  commonColumns,
  commonFields,
  condaEnv,
  type Harness,
  imageSuffix,
  type Row,
} from './row.js';

const columns = commonColumns.extend({
  version: z.union([z.string(), z.number()]).transform(String).nullish(),
  difficulty: z.string().nullish(),
  // Only later releases have these three.
  image: imageName.nullish(),
  eval_script: z.string().nullish(),
  log_parser: z.string().nullish(),
});

type Columns = z.infer<typeof columns>;
type Diffs = Record<'reference' | 'hidden', FileDiff[]>;

export const sweBenchRow = columns.transform(
  (row): Row => ({
    ...commonFields(row),
    labels: { version: row.version, difficulty: row.difficulty },
    harness: (diffs) => ({
      image: row.image ?? `docker.io/swebench/sweb.eval.x86_64.${imageSuffix(row.instance_id)}:latest`,
      ...(isPython(row, diffs) ? pythonHarness(row, diffs) : otherHarness(row)),
    }),
  }),
);

const pythonParser =
  /^parse_log_(?:pytest\w*|astroid|astropy|django|flask|marshmallow|matplotlib|pvlib|pydicom|pylint|pyvista|requests|scikit|seaborn|sphinx|sqlfluff|sympy|xarray)$/;

/** The harness's other parsers that read what Retrial reads too. */
const readableParsers = ['parse_log_gotest', 'parse_log_cargo', 'parse_log_tap'];

/** Told by name, since some have Python scripts, fixtures or tests that no pytest runs. */
const multilingualRepos = new Set(
  `apache/druid apache/lucene astral-sh/ruff axios/axios babel/babel briannesbitt/carbon burntsushi/ripgrep
  caddyserver/caddy facebook/docusaurus faker-ruby/faker fastlane/fastlane fluent/fluentd fmtlib/fmt gin-gonic/gin
  gohugoio/hugo google/gson hashicorp/terraform immutable-js/immutable-js javaparser/javaparser jekyll/jekyll
  jordansissel/fpm jqlang/jq laravel/framework micropython/micropython mrdoob/three.js nlohmann/json nushell/nushell
  php-cs-fixer/php-cs-fixer phpoffice/phpspreadsheet preactjs/preact projectlombok/lombok prometheus/prometheus
  reactivex/rxjava redis/redis rubocop/rubocop sharkdp/bat tokio-rs/axum tokio-rs/tokio uutils/coreutils
  valkey-io/valkey vuejs/core`.split(/\s+/),
);

function isPython({ repo, log_parser, FAIL_TO_PASS }: Columns, { reference, hidden }: Diffs): boolean {
  if (log_parser) return pythonParser.test(log_parser);
  if (multilingualRepos.has(repo.toLowerCase())) return false;
  return (
    runners.some((runner) => runner.repo === repo) ||
    [...hidden, ...reference].some(({ path }) => path.endsWith('.py')) ||
    (FAIL_TO_PASS ?? []).some((test) => test.includes('.py::'))
  );
}

function otherHarness({ eval_script, log_parser }: Columns): Harness {
  if (log_parser && !readableParsers.includes(log_parser))
    return { obstacle: `Retrial cannot read the results that SWE-bench reads with ${log_parser}` };
  const steps = log_parser && stepsOf(eval_script ?? '');
  if (!steps)
    return {
      obstacle: 'The rows are not of Python, and lack the eval_script and log_parser of later releases',
    };
  return {
    command: bashCommand([...steps.prepare, ...steps.run]),
    // The agent has a home folder of its own, where Go would look for the modules in vain.
    env: log_parser === 'parse_log_gotest' ? { GOMODCACHE: '/root/go/pkg/mod' } : {},
  };
}

/** Of Verified. Other instances whose reference fails are found out by running it. */
const needNetwork = /^psf__requests-(?:1724|1766|1921|2317)$/;
const needTheirScript = /^astropy__astropy-(?:8707|8872)$/;

const compiledSource = /\.(?:c|cc|cpp|h|hpp|pyx|pxd|pxi)(?:\.tp|\.in)?$/;
const rebuild = 'python -m pip install --no-index --no-deps --no-build-isolation -e .';

function pythonHarness(row: Columns, { reference }: Diffs): Harness {
  const env = { ...condaEnv, ...(isInstalledAsCopy(row) && { PYTHONPATH: '/testbed' }) };
  if (needNetwork.test(row.instance_id))
    return { env, obstacle: 'The listed tests call a public web service, and tests have no network' };
  const build = reference.some(({ path }) => compiledSource.test(path)) ? [rebuild] : [];
  const steps = stepsOf(row.eval_script ?? '');
  if (steps) {
    const run = steps.run.map((line) => line.replace(/^tox .* --(?= |$)/, `$& ${toxFlags}`));
    return { env, command: bashCommand([...steps.prepare, ...build, ...run]) };
  }
  if (needTheirScript.test(row.instance_id))
    return { env, obstacle: 'The tests start only after a step of the eval_script that later releases have' };
  return { env, command: [...build, officialCommand(row)].join('\n') };
}

/**
 * These images hold a copy of the project in site-packages, which the harness installs again after each patch. That
 * takes root, and would leave the agent running the copy, so the workspace is put ahead of it instead.
 */
function isInstalledAsCopy({ repo, version }: Columns): boolean {
  return repo === 'psf/requests' || (repo === 'django/django' && /^[12](?:\.|$)/.test(version ?? ''));
}

/** Sphinx's images write this into their own tox.ini, which the snapshot replaces. */
const toxFlags = '-rA';

/** For releases with no script. The first that fits counts, and every other repository runs pytest. */
const runners = [
  { repo: 'django/django', versions: /^1\.9$/, command: './tests/runtests.py --verbosity 2 {modules}' },
  {
    repo: 'django/django',
    command: './tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1 {modules}',
  },
  {
    repo: 'sympy/sympy',
    command: "PYTHONWARNINGS='ignore::UserWarning,ignore::SyntaxWarning' bin/test -C --verbose {files}",
  },
  { repo: 'sphinx-doc/sphinx', command: `tox --current-env -epy39 -v -- ${toxFlags} {files}` },
  {
    repo: 'astropy/astropy',
    versions: /^[01]\./,
    command: 'pytest -rA -vv -o console_output_style=classic --tb=no {files}',
  },
];

/** @public The agreement benchmark runs django's tests with it. */
export function officialCommand({ repo, version }: Pick<Columns, 'repo' | 'version'>): string {
  const runner = runners.find((each) => each.repo === repo && (each.versions?.test(version ?? '') ?? true));
  return runner?.command ?? 'pytest -rA {files}';
}
