import { posix } from 'node:path';
import { z } from 'zod';
import type { Sandbox } from '../../../../adapters/sandbox/sandbox.js';

/** Text that can be a program's argument. */
export const argument = z
  .string()
  .min(1)
  .max(30_000)
  .refine((text) => !text.includes('\0'), 'NUL characters are not allowed');

export const filePath = argument.describe("Relative to the repository's root");

/** A path as diffs name it, if it is inside the workspace. */
export function repoPath(sandbox: Sandbox, path: string): string {
  const absolute = posix.resolve(sandbox.workdir, path);
  const relative = posix.relative(sandbox.workdir, absolute) || '.';
  return /^\.\.(?:\/|$)/.test(relative) ? absolute : relative;
}

/** A path that no program can take for an option. */
export function operand(sandbox: Sandbox, path: string): string {
  return repoPath(sandbox, path).replace(/^(?![./])/, './');
}
