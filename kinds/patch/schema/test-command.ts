import type { FileDiff } from './diff.js';

const sourceCode = /\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|c|cc|cpp|sh|bats|exs?)$/;

/** A script run by its relative path, or by an interpreter with no options. */
const opening =
  /^(?:\.\/|(?:sh|bash|python[\d.]*|node|ruby|perl) +(?:\.\/)?(?=\S+\.\w+(?:\s|$)))(\w[\w./-]*)(?:\s|$)/;

/** The file of the repository that a command starts with, if it plainly does. Later ones may be built on the way. */
export function openingScript(command: string): string | undefined {
  return opening.exec(command)?.[1];
}

function shellQuote(word: string): string {
  return /^[\w./@%+:,=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The hidden tests' files that a runner can be given: not deleted ones, nor the data that tests read. */
function runnableFiles(hidden: readonly FileDiff[]): string[] {
  const paths = hidden.filter((file) => !file.deleted).map((file) => file.path);
  const code = paths.filter((path) => sourceCode.test(path));
  return (code.length > 0 ? code : paths).map((path) => (path.startsWith('-') ? `./${path}` : path));
}

/** Labels as SWE-bench gives them to django's runtests.py: tests/queries/test_q.py is queries.test_q. */
function modulesOf(paths: readonly string[]): string[] {
  return paths
    .filter((path) => path.endsWith('.py'))
    .map((path) => path.replace(/^tests\/|\.py$/g, '').replaceAll('/', '.'));
}

/** The Go packages that the files belong to. What is in testdata belongs to the package above it. */
function packagesOf(paths: readonly string[]): string[] {
  const folders = paths.map((path) => `./${path}`.replace(/\/testdata\/.*|\/[^/]*$/, ''));
  return [...new Set(folders)];
}

export function fillCommand(command: string, hidden: readonly FileDiff[], report: string): string {
  const files = runnableFiles(hidden);
  const words = { files, modules: modulesOf(files), packages: packagesOf(files), report: [report] };
  return command.replace(/(?<!\$)\{(files|modules|packages|report)\}/g, (_, name: keyof typeof words) =>
    words[name].map(shellQuote).join(' '),
  );
}

export function writesReport(command: string): boolean {
  return command.includes('{report}');
}
