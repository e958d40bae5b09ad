import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';

/** One working copy for each repository, moved from commit to commit: far quicker than a snapshot of each. */
export function checkouts(mirrors, folder) {
  const dirs = new Map();
  return (repo, commit) => {
    if (!dirs.has(repo)) {
      dirs.set(repo, join(folder, String(dirs.size)));
      execFileSync('git', [
        'clone',
        '-q',
        '--shared',
        '--no-checkout',
        resolve(mirrors, repo),
        dirs.get(repo),
      ]);
    }
    execFileSync('git', ['-C', dirs.get(repo), 'checkout', '-qf', commit]);
    return { id: commit, dir: dirs.get(repo) };
  };
}
