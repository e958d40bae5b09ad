import { mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const sourcesIn = (folders) =>
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

export const isStale = (target, sources) => sources.some((source) => changedAt(source) >= changedAt(target));

/** Replaces the file in one step, so a command that is running during a build never reads half of it. */
export function emit(target, content) {
  mkdirSync(dirname(target), { recursive: true });
  const draft = `${target}.${process.pid}`;
  writeFileSync(draft, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  renameSync(draft, target);
}
