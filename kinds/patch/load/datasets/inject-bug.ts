/** Makes an ordinary case of a row that gives the bug in place of the fix. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unstage } from '../../../../adapters/git/entries.js';
import { fromRaw, GitError, type RawPath, type Repository } from '../../../../adapters/git/git.js';
import { openSnapshot, withPrivateRepository } from '../../../../adapters/git/snapshot.js';
import { storeCommit } from '../../../../adapters/git/store-snapshot.js';
import type { Services } from '../../../../adapters/services.js';
import { oneLine } from '../../../../domain/report/text.js';
import { touchedPaths } from '../../schema/diff.js';
import { isTestFile } from '../../schema/file-roles.js';
import { type Draft, type GivenDiff, givenDiff } from '../draft.js';
import type { Base } from '../sources.js';
import { goTestName } from './swe-smith.js';

/**
 * The new base has the bug, and lacks the files of the tests that show it, as in SWE-smith. Those files become the
 * hidden tests, and the bug's reverse becomes the reference. Undefined where that fails, having recorded why.
 */
export async function injectBug(
  draft: Draft,
  bug: GivenDiff,
  working: Base,
  services: Services,
): Promise<{ draft: Draft; base: Base } | undefined> {
  const { entry, written } = draft;
  try {
    if (working.source) await storeCommit(working.source, working.snapshot, services);
    const snapshot = await openSnapshot(working.snapshot, services);
    return await withPrivateRepository(snapshot, async (repository, workingCommit) => {
      const input = bug.bytes.at(-1) === 0x0a ? bug.bytes : Buffer.concat([bug.bytes, Buffer.from('\n')]);
      await repository.run(['apply', '--cached', '--whitespace=nowarn', '-'], { input });
      const broken = await repository.line(['write-tree']);
      const inBug = touchedPaths(bug.files);
      const tests = await filesOfTests(written.test?.failToPass ?? [], repository);
      await unstage(
        repository,
        tests.filter((path) => !inBug.includes(fromRaw(path))),
      );
      const shown = await repository.line(['write-tree']);
      const author = ['-c', 'user.name=Retrial', '-c', 'user.email=retrial@localhost'];
      const commit = await repository.line([...author, 'commit-tree', '-m', 'Base', shown]);
      await storeCommit(repository.gitDir, commit, services);

      const diff = async (from: string, to: string) =>
        from === to
          ? undefined
          : givenDiff(entry, bug.field, await repository.run(['diff-tree', '-p', '--binary', from, to]));
      const read = async (path: string) =>
        readFile(join((await openSnapshot(commit, services)).dir, path), 'utf8').catch(() => undefined);
      return {
        draft: { ...draft, reference: await diff(broken, workingCommit), hidden: await diff(shown, broken) },
        base: { snapshot: commit, read, origin: working.origin && { ...working.origin, commit: null } },
      };
    });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    entry.problem(
      bug.field,
      `cannot make the bug of ${written.id}: ${oneLine(error.message, 200)}`,
      `The source must be a clone of ${written.repo}, on its default branch.`,
    );
    return undefined;
  }
}

/** pytest's ids hold their file, which for a doctest is code, and stays. Go's tests are found by their functions. */
async function filesOfTests(ids: string[], repository: Repository): Promise<RawPath[]> {
  const named = new Set(ids.map((id) => id.split('::')[0]));
  const files = await repository.records(['ls-files', '-z']);
  const ofPytest = files.filter((path) => named.has(fromRaw(path)) && isTestFile(path));
  const functions = new Set(ids.flatMap((id) => goTestName.exec(id)?.[0] ?? []));
  if (functions.size === 0) return ofPytest;
  const patterns = [...functions].flatMap((name) => ['-e', `func ${name}(`]);
  const ofGo = await repository
    .records(['grep', '--cached', '-lzF', ...patterns, '--', '*_test.go'])
    .catch((error: unknown) => {
      // git grep fails when nothing matches.
      if (error instanceof GitError) return [];
      throw error;
    });
  return [...ofPytest, ...ofGo];
}
