import { join } from 'node:path';
import { createDirectory, removeDirectory } from './directories.js';

/** Keeps a second worker process out of the same root. Returns the function that gives the root up. */
export async function lockRoot(root) {
  const lock = join(root, '.lock');
  await createDirectory(lock);
  return () => removeDirectory(lock);
}
