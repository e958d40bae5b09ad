export const skipReasons = ['binary', 'minified', 'huge', 'empty', 'symlink', 'submodule'] as const;

export type SkipReason = (typeof skipReasons)[number];

const largestFileBytes = 2 ** 20;
const longLine = 1000;

/** What git's listing alone says against indexing an entry. */
export function skipByListing({ mode, bytes }: { mode: string; bytes: number }): SkipReason | undefined {
  if (mode === '120000') return 'symlink';
  if (mode === '160000') return 'submodule';
  return bytes > largestFileBytes ? 'huge' : undefined;
}

export function skipByText(text: string, lines: readonly string[]): SkipReason | undefined {
  if (text.includes('\0')) return 'binary';
  // Judged by the share of the file in long lines, so that one long literal does not exclude the rest of the file.
  const packed = lines.reduce((total, line) => total + (line.length > longLine ? line.length : 0), 0);
  return packed > 0.9 * text.length ? 'minified' : undefined;
}
