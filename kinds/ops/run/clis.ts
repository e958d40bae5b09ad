import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findBin } from '../../../adapters/cluster/find-bin.js';
import { copyInto } from '../../../adapters/sandbox/folders.js';
import { shellQuote } from '../../../adapters/sandbox/shell-quote.js';
import type { Services } from '../../../adapters/services.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import type { OpsCase } from '../schema/case.js';

/** Puts a wrapper for each of the task's CLIs in `clis`/bin, which records its calls in `audit`. */
export async function installClis(
  task: OpsCase,
  paths: { clis: string; audit: string },
  { blobs, env }: Services,
): Promise<void> {
  const recorder = join(paths.clis, 'record-call.cjs');
  await mkdir(join(paths.clis, 'bin'), { recursive: true });
  await copyFile(new URL('record-call.cjs', import.meta.url), recorder);
  for (const { name, folder, path } of task.clis) {
    await copyInto(join(paths.clis, folder), await blobs.folder(folder));
    const program = await findBin(`./${path}`, join(paths.clis, folder), env);
    if (typeof program !== 'string') throw new Fault('permanent', `The task's CLI ${program.message}`);
    const argv = [process.execPath, recorder, paths.audit, name, program];
    const words = argv.map(shellQuote).join(' ');
    await writeFile(join(paths.clis, 'bin', name), `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 });
  }
}
