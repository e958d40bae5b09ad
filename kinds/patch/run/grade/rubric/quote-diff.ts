import type { FileDiff } from '../../../schema/diff.js';

const mostCharacters = 120_000;

/** A diff for a judge to read. Room goes to the smallest files first, so that a generated one cannot crowd out the fix. */
export function quoteDiff(files: readonly FileDiff[]): string {
  const parts = files.map((file) => ({ head: headOf(file), body: bodyOf(file) }));
  let room = mostCharacters;
  for (const part of parts.toSorted((a, b) => a.body.length - b.body.length)) {
    const kept = part.body.slice(0, Math.max(room, 0));
    room -= part.head.length + kept.length;
    if (kept !== part.body)
      part.body = `${kept}\n[${part.body.length - kept.length} more characters are not shown]`;
  }
  return parts
    .map(({ head, body }) => `${head}\n${body}`)
    .join('\n')
    .slice(0, 2 * mostCharacters);
}

function headOf({ path, oldPath, deleted }: FileDiff): string {
  return `--- ${oldPath ?? '/dev/null'}\n+++ ${deleted ? '/dev/null' : path}`;
}

function bodyOf({ patch }: FileDiff): string {
  if (patch.hunks.length === 0) return '[no change of text]';
  return patch.hunks
    .flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ])
    .join('\n');
}
