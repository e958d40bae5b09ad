import type { FileDiff } from './diff.js';
import { isNamedAsTest } from './file-roles.js';

const sourceCode = /\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|c|cc|cpp|sh|bats|exs?)$/;

export function shellQuote(word: string): string {
  return /^[\w./@%+:,=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The hidden tests' files that a runner can be given: not deleted ones, nor the data that tests read. */
function runnableFiles(hidden: readonly FileDiff[]): string[] {
  const paths = hidden.filter((file) => !file.deleted).map((file) => file.path);
  const code = paths.filter((path) => sourceCode.test(path));
  return (code.length > 0 ? code : paths).map((path) => (path.startsWith('-') ? `./${path}` : path));
}

/** Labels as django's runtests.py takes them: tests/queries/test_q.py is queries.test_q. */
function modulesOf(paths: readonly string[]): string[] {
  const tests = paths.filter(isNamedAsTest);
  return (tests.length > 0 ? tests : paths).map((path) =>
    path.replace(/^tests\/|(?:\/__init__)?\.py$/g, '').replaceAll('/', '.'),
  );
}

export function fillCommand(command: string, hidden: readonly FileDiff[], report: string): string {
  const files = runnableFiles(hidden);
  const words = { files, modules: modulesOf(files), report: [report] };
  return command.replace(/(?<!\$)\{(files|modules|report)\}/g, (_, name: keyof typeof words) =>
    words[name].map(shellQuote).join(' '),
  );
}

export function writesReport(command: string): boolean {
  return command.includes('{report}');
}
