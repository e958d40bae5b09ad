import { parsePatch, type StructuredPatch } from 'diff';

/** One file's part of a diff. */
export interface FileDiff {
  /** Where the file ends up or, if it is deleted, where it was. */
  path: string;
  /** Undefined for a new file. */
  oldPath: string | undefined;
  deleted: boolean;
  patch: StructuredPatch;
}

/** Throws, saying where, when the text is not a well-formed diff. */
export function parseDiff(text: string): FileDiff[] {
  return patchesIn(text.replaceAll('\r\n', '\n')).flatMap((patch) => {
    const oldPath = patch.isCreate ? undefined : pathOf(patch.oldFileName);
    const newPath = patch.isDelete ? undefined : pathOf(patch.newFileName);
    const path = newPath ?? oldPath;
    if (path === undefined) return [];
    // `diff -u a.c.orig a.c` names two files and means one.
    const from = patch.isRename || patch.isCopy ? oldPath : oldPath && path;
    return [{ path, oldPath: from, deleted: newPath === undefined, patch }];
  });
}

function patchesIn(text: string): StructuredPatch[] {
  // An editor that trims a file takes the last hunk's blank lines of context with it.
  const padding = '\n\n\n\n';
  try {
    return parsePatch(text + padding);
  } catch {
    // A last line of spaces, which git passes over, reads as one line of context too many.
    return parsePatch(text.trimEnd() + padding);
  }
}

/** Without its first folder, whatever that is called, as `git apply` reads it. */
function pathOf(name: string | undefined): string | undefined {
  return name === undefined || name === '/dev/null' ? undefined : name.replace(/^[^/]*\/(?:\.\/)?/, '');
}

/** Every path that a diff writes or removes. */
export function touchedPaths(files: readonly FileDiff[]): string[] {
  const paths = files.flatMap(({ path, oldPath, patch }) =>
    patch.isRename && oldPath ? [oldPath, path] : [path],
  );
  return [...new Set(paths)];
}

export function linesOf({ patch }: FileDiff, sign: '+' | '-'): string[] {
  return patch.hunks.flatMap((hunk) =>
    hunk.lines.filter((line) => line[0] === sign).map((line) => line.slice(1)),
  );
}
