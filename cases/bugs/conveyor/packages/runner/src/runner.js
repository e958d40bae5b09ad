import { join } from 'node:path';
import { removeDirectory } from './directories.js';
import { environmentFor } from './environment.js';
import { toLog } from './logs.js';
import { expiredAttempts } from './retention.js';
import { prepareWorkspace } from './workspace.js';

const WORKSPACES_KEPT = 2;

/** Runs attempts on one worker. `execute` runs a script and resolves with its exit code, output and files. */
export class Runner {
  constructor({ root, cache, execute, now = Date.now }) {
    this.root = root;
    this.cache = cache;
    this.execute = execute;
    this.now = now;
  }

  /** Resolves with the report to send to the API. */
  async run(project, job) {
    const attempt = job.attempts.at(-1);
    const startedAt = this.now();
    const { exitCode, output, files } = await this.execute(job.script, {
      cwd: await prepareWorkspace(this.root, job, attempt),
      env: environmentFor(project, job, attempt),
      restored: job.cacheKey ? this.cache.restore(job.cacheKey) : undefined,
    });
    if (exitCode === 0 && job.cacheKey) this.cache.save(job.cacheKey, files);
    await this.sweep(job);
    const error = exitCode === 0 ? undefined : output.trimEnd().split('\n').at(-1);
    return { attempt: attempt.number, exitCode, startedAt, error, log: toLog(output, project.secrets) };
  }

  async sweep(job) {
    for (const { number } of expiredAttempts(job, WORKSPACES_KEPT)) {
      await removeDirectory(join(this.root, job.project, `${job.id}-${number}`));
    }
  }
}
