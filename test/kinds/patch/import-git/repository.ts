import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A new git repository. Each commit is a day after the last, from 1 March 2024. */
export function repository(dir) {
  mkdirSync(dir, { recursive: true });
  let day = 0;
  const git = (...args) => {
    const date = new Date(Date.UTC(2024, 2, day, 12)).toISOString();
    const settings = ['user.name=t', 'user.email=t@example.com', 'commit.gpgSign=false'].flatMap((each) => [
      '-c',
      each,
    ]);
    const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    return execFileSync('git', [...settings, ...args], { cwd: dir, env, stdio: 'pipe' })
      .toString()
      .trim();
  };
  git('init', '-qb', 'main');
  const head = () => git('rev-parse', '--short=7', 'HEAD');
  const commit = (message, files) => {
    day++;
    for (const [path, text] of Object.entries<string>(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), text);
    }
    git('add', '-A');
    git('commit', '-qm', message);
    return head();
  };
  /** Merges a branch with the commits that `work` makes on it. */
  const merge = (message, work) => {
    const target = git('branch', '--show-current');
    const branch = `branch-${git('branch').split('\n').length}`;
    git('checkout', '-qb', branch);
    work();
    git('checkout', '-q', target);
    day++;
    git('merge', '-q', '--no-ff', '-m', message, branch);
    return head();
  };
  return { dir, git, commit, merge };
}

/** A test script that prints TAP, and starts much sooner than a real runner. Each check is a shell condition. */
export const tap = (checks) =>
  `echo 1..${Object.keys(checks).length}\n${Object.entries(checks)
    .map(
      ([name, check], at) =>
        `if ${check}; then echo 'ok ${at + 1} - ${name}'; else echo 'not ok ${at + 1} - ${name}'; bad=1; fi\n`,
    )
    .join('')}exit \${bad:-0}\n`;

/** The files of a commit that mends `NAME.sh` and tests it. */
export const mending = (name, more = {}) => ({
  [`${name}.sh`]: 'echo right\n',
  [`tests/${name}.sh`]: tap({ [`${name} is right`]: `[ "$(sh ${name}.sh)" = right ]`, ...more }),
});
