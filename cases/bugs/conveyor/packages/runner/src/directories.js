import { mkdir, rm } from 'node:fs/promises';

/** Makes one directory that only the worker's user can enter. Its parent must exist, and it must not. */
export async function createDirectory(path) {
  try {
    await mkdir(path, { mode: 0o700 });
  } catch (error) {
    throw new Error(`could not create ${path}: ${error.message}`);
  }
}

export function removeDirectory(path) {
  return rm(path, { recursive: true, force: true });
}
