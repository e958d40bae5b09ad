import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createDirectory } from './directories.js';

/** Gives an attempt an empty directory, inside one that its project's attempts share. */
export async function prepareWorkspace(root, job, attempt) {
  const shared = join(root, job.project);
  if (!(await readdir(root)).includes(job.project)) await createDirectory(shared);
  const workspace = join(shared, `${job.id}-${attempt.number}`);
  await createDirectory(workspace);
  return workspace;
}
