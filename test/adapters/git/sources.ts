import { execFileSync } from 'node:child_process';

/** Runs a shell script in a folder, as a user with no git configuration but a name. */
export function inFolder(dir: string, script: string): string {
  const who = { NAME: 'Test', EMAIL: 'test@localhost' };
  const identity = Object.entries(who).flatMap(([key, value]) => [
    [`GIT_AUTHOR_${key}`, value],
    [`GIT_COMMITTER_${key}`, value],
  ]);
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...Object.fromEntries(identity) };
  return execFileSync('sh', ['-ec', script], { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export const commitAll = 'git add -Af && git commit -qm change && git rev-parse HEAD';
