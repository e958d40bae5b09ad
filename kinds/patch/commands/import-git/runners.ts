/** How to install a repository's dependencies and run its tests, as far as its own files tell. */
import { z } from 'zod';
import { shellQuote } from '../../../../adapters/sandbox/shell-quote.js';
import { parseToml } from '../../../../adapters/suite-files/parse-toml.js';
import { jsonOf } from '../../../../domain/json.js';

export interface Commands {
  test: string;
  setup?: string;
}

/** The files of one commit. */
export interface Tree {
  paths: string[];
  read(path: string): Promise<string | undefined>;
}

interface Ecosystem {
  /** Its source files. */
  source: RegExp;
  suggest(tree: Tree): Promise<Partial<Commands> | undefined>;
}

const dependencies = z.record(z.string(), z.string()).catch({});
const manifest = z.object({ scripts: dependencies, dependencies, devDependencies: dependencies });

const nodeRunners: [RegExp, string][] = [
  [/\bvitest\b/, 'npx vitest run --reporter=json --outputFile={report} {files}'],
  [/\bjest\b/, 'npx jest --ci --coverage=false --json --outputFile={report} {files}'],
  [/\bnode\b[^&|;]* --test\b/, 'node --test --test-reporter=tap {files}'],
  [/\bmocha\b/, 'npx mocha --reporter=xunit --reporter-option output={report} {files}'],
];

async function suggestNode({ paths, read }: Tree): Promise<Partial<Commands> | undefined> {
  const found = manifest.safeParse(jsonOf((await read('package.json'))?.trim() ?? '')).data;
  if (!found) return undefined;
  const packages = Object.keys({ ...found.dependencies, ...found.devDependencies });
  const clues = [found.scripts.test ?? '', Object.values(found.scripts).join(';'), packages.join(' ')];
  const named = clues.flatMap((clue) => nodeRunners.filter(([pattern]) => pattern.test(clue)))[0]?.[1];
  const hasScript = found.scripts.test && !found.scripts.test.includes('no test specified');
  const test = named ?? (hasScript ? 'npm test' : 'node --test --test-reporter=tap {files}');
  if (packages.length === 0) return { test };
  if (paths.includes('pnpm-lock.yaml')) return { test, setup: 'npx --yes pnpm install --frozen-lockfile' };
  if (paths.includes('yarn.lock')) return { test, setup: 'npx --yes yarn install --frozen-lockfile' };
  const install = paths.includes('package-lock.json') ? 'ci' : 'install --no-package-lock';
  return { test, setup: `npm ${install} --no-audit --no-fund` };
}

const pyproject = z.object({
  value: z.object({
    'dependency-groups': z.record(
      z.string(),
      z.array(z.union([z.string(), z.object({ 'include-group': z.string() })])),
    ),
  }),
});

/** The packages of the tests' dependency groups (PEP 735), which pip before 25.1 cannot install by their name. */
function groupedForTests(project: string): string[] {
  const [parsed] = parseToml(project);
  const groups = pyproject.safeParse(parsed).data?.value['dependency-groups'] ?? {};
  const names = new Set(['test', 'tests', 'testing']);
  const packages: string[] = [];
  for (const name of names) {
    for (const entry of groups[name] ?? []) {
      if (typeof entry === 'string') packages.push(entry);
      else names.add(entry['include-group']);
    }
  }
  return packages;
}

async function suggestPython({ paths, read }: Tree): Promise<Commands | undefined> {
  if (!paths.some((path) => path.endsWith('.py'))) return undefined;
  const [project = '', ...others] = await Promise.all(['pyproject.toml', 'setup.py', 'setup.cfg'].map(read));
  const settings = [project, ...others].join('\n');
  const isPackage = paths.includes('setup.py') || /^\[(?:project|build-system|tool\.poetry)\]/m.test(project);
  // pip passes over an extra that the project does not have.
  const extra = /^\s*["']?(tests?|testing)["']? ?[=:]/m.exec(settings)?.[1];
  const lists = paths.filter((path) =>
    /^(?:requirements(?:[-_/](?:dev|tests?))?|(?:dev|test)[-_]requirements|tests\/requirements)\.txt$/.test(
      path,
    ),
  );
  const plugins = new Set(settings.match(/(?<=["'\s])pytest-(?:asyncio|cov|mock|timeout|xdist)\b/g));
  const wanted = [
    ...(isPackage ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    ...lists.map((path) => `-r ${path}`),
    ...groupedForTests(project).map(shellQuote),
  ];
  return {
    test: 'python3 -m pytest --continue-on-collection-errors --junitxml={report} {files}',
    // The home folder is the sandbox's own, so there is no system to break.
    setup: `PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --user ${[...wanted, 'pytest', ...plugins].join(' ')}`,
  };
}

/** Both warm the build cache. Code that does not compile is for the tests to report, so it fails no setup. */
const go: Commands = {
  test: 'go test -json -vet=off {packages}',
  setup: "go mod download && { go test -run='^$' ./... || true; }",
};
const cargo: Commands = {
  test: 'cargo test --offline --workspace --tests --no-fail-fast',
  setup: 'cargo fetch && { cargo test --workspace --tests --no-run || true; }',
};

const ecosystems: Ecosystem[] = [
  { source: /\.go$/, suggest: async ({ paths }) => (paths.includes('go.mod') ? go : undefined) },
  { source: /\.rs$/, suggest: async ({ paths }) => (paths.includes('Cargo.toml') ? cargo : undefined) },
  { source: /\.[cm]?[jt]sx?$/, suggest: suggestNode },
  { source: /\.py$/, suggest: suggestPython },
];

/** For the language that most of the test files are in, since a repository may hold several. */
export async function suggestCommands(tree: Tree, testFiles: string[]): Promise<Partial<Commands>> {
  const share = ({ source }: Ecosystem, paths: string[]) => paths.filter((path) => source.test(path)).length;
  const likeliest = ecosystems.toSorted(
    (a, b) => share(b, testFiles) - share(a, testFiles) || share(b, tree.paths) - share(a, tree.paths),
  );
  for (const ecosystem of likeliest.filter((each) => share(each, tree.paths) > 0)) {
    const commands = await ecosystem.suggest(tree);
    if (commands) return commands;
  }
  return {};
}

/** A runner as people type it, the flags that would show that it already names its tests, and what makes it do so. */
const reporting: [RegExp, RegExp, string][] = [
  [/^go test\b/, / -(?:json|v)\b/, '$& -json'],
  [/^cargo test\b/, /--no-fail-fast/, '$& --no-fail-fast'],
  [/^pytest\b/, /--junit-?xml/, 'python3 -m pytest --junitxml={report}'],
  [/^\S*python[\d.]* -m pytest\b/, /--junit-?xml/, '$& --junitxml={report}'],
  [/^(?:npx |yarn |pnpm )?jest\b/, /--json|--reporters/, 'npx jest --json --outputFile={report}'],
  [
    /^(?:npx |yarn |pnpm )?vitest(?: run)?\b/,
    /--reporter/,
    'npx vitest run --reporter=json --outputFile={report}',
  ],
  [/^node --test(?= |$)/, /--test-reporter/, '$& --test-reporter=tap'],
];

/** Has a plain call of a known runner report each test by name. Any other command is left as it is. */
export function withNamedResults(command: string): string {
  if (/[;&|\n]|\{report\}/.test(command)) return command;
  const rule = reporting.find(([runner, already]) => runner.test(command) && !already.test(command));
  return rule ? command.replace(rule[0], rule[2]) : command;
}
