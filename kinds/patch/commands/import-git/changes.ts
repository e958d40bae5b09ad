/** Finds the commits and merged pull requests that change both code and tests, and splits each in two. */
import { createTwoFilesPatch } from 'diff';
import type { ChangedFile, Commit, History } from '../../../../adapters/git/history.js';
import { testsIn, withTestsOf } from '../../run/grade/inline-tests/merge.js';
import type { LeftOut } from '../../run/import/job.js';
import { isNamedAsTest, isProse, isTestFile } from '../../schema/file-roles.js';
import { isPullMerge, messageOf, pullNumberOf } from './messages.js';

/** A larger change is a release, a rewrite or a move to another runner, which no issue describes. */
const largest = { codeFiles: 20, codeLines: 1000, testFiles: 30 };

/** Files that no fix consists of alone: those of tools, and lists of dependencies. */
const housekeeping = /(?:^|\/)\.[^/]|\.lock$|-lock\.\w+$|(?:^|\/)(?:go\.sum|LICENSE[^/]*)$/;

export interface Change {
  commit: Commit;
  base: string;
  /** What the commit, or the pull request's commits, say of it. */
  message: string;
  /** The same, with its references to issues. */
  fullMessage: string;
  reference: Buffer;
  hidden: Buffer;
  codeLines: number;
}

export type Found = Change | (LeftOut & { commit: Commit });

export const isHiddenFile = (path: string) =>
  isTestFile(path) || /(?:^|\/)__(?:snapshots|mocks)__\//.test(path);

/** A merged pull request is one change. Where it cannot be, as when it is too large, its commits are tried singly. */
export async function* changesIn(history: History, commits: Commit[]): AsyncGenerator<Found> {
  const pullOf = new Map<string, string>();
  for (const commit of commits) {
    const [base, branch] = commit.parents;
    const pull = pullOf.get(commit.hash);
    if (base === undefined || (branch !== undefined && (pull || !isPullMerge(commit)))) continue;
    if (pull) {
      yield { commit, reason: 'in_pull_request', detail: `It is part of ${pull.slice(0, 7)}` };
      continue;
    }
    const members = branch === undefined ? [] : await history.commits(`${base}..${branch}`);
    // A release branch holds pull requests of its own, and each of those is a change.
    if (new Set(members.flatMap((member) => pullNumberOf(member) ?? [])).size > 1) continue;
    const parts = await split(history, base, commit.hash);
    if ('reason' in parts) {
      yield { commit, ...parts };
      if (parts.reason === 'too_large') continue;
    } else {
      const told = [commit, ...members.filter(({ parents }) => parents.length === 1).reverse()];
      const fullMessage = told.map(({ message }) => message).join('\n\n');
      yield { commit, base, message: messageOf(told), fullMessage, ...parts };
    }
    for (const { hash } of members) pullOf.set(hash, commit.hash);
  }
}

async function split(
  history: History,
  base: string,
  commit: string,
): Promise<Pick<Change, 'reference' | 'hidden' | 'codeLines'> | LeftOut> {
  const files = await history.changedFiles(base, commit);
  const tests = files.filter(({ path }) => isHiddenFile(path));
  const others = files.filter(({ path }) => !isHiddenFile(path));
  const code = others.filter(({ path }) => !isProse(path) && !housekeeping.test(path));
  if (code.length === 0) return { reason: 'no_code', detail: 'It changes no code' };
  const codeLines = code.reduce((sum, { lines }) => sum + lines, 0);
  // Fixtures do not count, since one test may need many.
  const testFiles = tests.filter(({ path }) => isNamedAsTest(path)).length;
  if (code.length > largest.codeFiles || codeLines > largest.codeLines || testFiles > largest.testFiles) {
    const detail = `It changes ${codeLines} lines in ${code.length} files of code, and ${testFiles} files of tests`;
    return { reason: 'too_large', detail };
  }
  const inline = await Promise.all(code.map(({ path }) => inlineTestsDiff(history, base, commit, path)));
  // A commit that only deletes tests would leave {files} empty, and so run every test for nothing.
  if (tests.every(({ isDeleted }) => isDeleted) && !inline.some(Boolean))
    return { reason: 'no_tests', detail: 'It adds or changes no test' };
  const diffOf = (some: ChangedFile[]) =>
    history.diff(
      base,
      commit,
      some.map(({ path }) => path),
    );
  const hidden = Buffer.concat([await diffOf(tests), Buffer.from(inline.join(''))]);
  return { reference: await diffOf(others), hidden, codeLines };
}

/** For a Rust file that holds its own tests: the diff that gives the base's code the commit's tests. */
async function inlineTestsDiff(
  history: History,
  base: string,
  commit: string,
  path: string,
): Promise<string> {
  if (!/^[\w./-]+\.rs$/.test(path)) return '';
  const [before, after] = await Promise.all(
    [base, commit].map(async (at) => (await history.file(at, path))?.toString()),
  );
  if (before === undefined || after === undefined || testsIn(path, before) === testsIn(path, after))
    return '';
  const tested = withTestsOf(after, {
    path,
    base: before,
    patched: before,
    reference: after,
    hidden: before,
  });
  const diff = createTwoFilesPatch(`a/${path}`, `b/${path}`, before, tested, undefined, undefined, {
    context: 3,
  });
  return tested === before ? '' : diff.replace(/^=+\n/, `diff --git a/${path} b/${path}\n`);
}
