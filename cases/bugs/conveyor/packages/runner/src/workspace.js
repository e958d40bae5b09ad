import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createDirectory } from './directories.js';

/** Gives an attempt an empty directory, inside one that its project's attempts share. */
export async function prepareWorkspace(root, job, attempt) {
  const shared = join(root, job.project);
  if (!existsSync(shared)) await createDirectory(shared);
  const workspace = join(shared, `${job.id}-${attempt.number}`);
  await createDirectory(workspace);
  return workspace;
}
