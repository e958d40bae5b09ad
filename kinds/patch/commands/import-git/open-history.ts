import { GitError } from '../../../../adapters/git/git.js';
import { type Commit, History } from '../../../../adapters/git/history.js';
import { type GitContext, isRepository, isUrl } from '../../../../adapters/git/source.js';
import { InputError } from '../../../../domain/problems.js';
import { isHiddenFile } from './changes.js';

export interface OpenHistory {
  history: History;
  commits: [Commit, ...Commit[]];
  /** Those of the newest commit. */
  testFiles: string[];
}

/** Refuses at once a repository that can give no case. */
export async function openHistory(
  repo: string,
  range: string | undefined,
  gitContext: GitContext,
): Promise<OpenHistory> {
  const refuse = (message: string, fix?: string) => new InputError([{ message, fix }]);
  if (isUrl(repo))
    throw refuse('The repository must be on this machine', 'Clone it, and give the folder of the clone');
  if (!isRepository(repo)) throw refuse(`${repo} is not a git repository`, 'Give the top folder of a clone');
  const history = new History(repo, gitContext);
  const [newest, ...older] = await history.commits(range ?? 'HEAD').catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    const what = range === undefined ? `${repo} has no commits to read` : `--range: git cannot read ${range}`;
    throw refuse(`${what} (${error.message.split('\n')[0]})`);
  });
  if (!newest) throw refuse(`--range: ${range} holds no commits`, 'In A..B, A is the older end');
  const commits: OpenHistory['commits'] = [newest, ...older];
  if (commits.some(({ parents }) => parents.length === 0) && (await history.isShallow())) {
    throw refuse(
      `${repo} is a shallow clone, so its history is cut off`,
      'Run git fetch --unshallow there, or give a --range of commits that it has',
    );
  }
  const paths = await history.paths(newest.hash);
  const testFiles = paths.filter(isHiddenFile);
  // Rust keeps tests in the files that they test.
  if (testFiles.length === 0 && !paths.some((path) => path.endsWith('.rs'))) {
    throw refuse(
      `${repo} has no tests, and a case is proven by the tests that come with its fix`,
      'Tests are known by their paths, such as tests/, test_*.py, *_test.go and *.test.js',
    );
  }
  return { history, commits, testFiles };
}
