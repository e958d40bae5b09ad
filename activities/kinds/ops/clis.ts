import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { copyInto } from '../../../adapters/sandbox/folders.js';
import type { Blobs } from '../../../adapters/store/blobs.js';
import type { OpsCase } from '../../../domain/ops/case.js';

/** Puts a wrapper for each of the task's CLIs in `clis`/bin, which records its calls in `audit`. */
export async function installClis(
  task: OpsCase,
  paths: { clis: string; audit: string },
  blobs: Blobs,
): Promise<void> {
  const recorder = join(paths.clis, 'record-call.cjs');
  await mkdir(join(paths.clis, 'bin'), { recursive: true });
  await copyFile(new URL('record-call.cjs', import.meta.url), recorder);
  for (const { name, folder, path } of task.clis) {
    await copyInto(join(paths.clis, folder), await blobs.folder(folder));
    const argv = [process.execPath, recorder, paths.audit, name, join(paths.clis, folder, path)];
    const words = argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
    await writeFile(join(paths.clis, 'bin', name), `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 });
  }
}
