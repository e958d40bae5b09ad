import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../adapters/paths.js';
import { inside } from '../adapters/sandbox/mounts.js';
import type { Mount } from '../adapters/sandbox/sandbox.js';
import { podSetting } from '../domain/suite/sandbox.js';
import type { StepContext } from './context.js';

/** A program of the user's: an agent or a grader. Its paths are relative to the suite. */
export interface FrozenCommand {
  command: string[];
  mounts: string[];
  /** The stored content of its files, by their paths. */
  frozen: Record<string, string>;
}

/**
 * Writes a command's frozen files into `folder`, and shows each in the sandbox at its original path, so that a
 * script finds its mounts and its modules beside it. A pod can be given files only under Retrial's own folder, so there
 * the paths start from that.
 */
export async function placeCommand(
  { command, mounts, frozen }: FrozenCommand,
  folder: string,
  { suite, services }: StepContext,
  isUnconfined = suite.sandbox === 'none',
): Promise<{ argv: string[]; mounts: Mount[] }> {
  const declared = mounts.map((mount) => resolve(suite.folder, mount));
  const shown: Mount[] = declared.map((source) => ({ source }));
  const places = new Map<string, string>();
  const root = podSetting(suite.sandbox) ? join(inside.own, 'files') : '/';
  for (const [written, blob] of Object.entries(frozen)) {
    const target = join(root, resolve(suite.folder, written));
    places.set(written, target);
    if (declared.some((mount) => isInside(target, mount))) continue;
    const source = join(folder, target);
    await mkdir(dirname(source), { recursive: true });
    await writeFile(source, runnable(await services.blobs.get(blob)), { mode: 0o755 });
    if (isUnconfined) places.set(written, source);
    else shown.push({ source, target });
  }
  return { argv: command.map((word) => places.get(word) ?? word), mounts: shown };
}

/** A script saved on Windows names an interpreter that does not exist, and breaks a shell on every line. */
function runnable(file: Buffer): Buffer | string {
  const isWindowsScript = /^(\uFEFF#!|#![^\n]*\r\n)/.test(file.subarray(0, 256).toString());
  return isWindowsScript ? new TextDecoder().decode(file).replaceAll('\r\n', '\n') : file;
}
