import type { Exit } from '../adapters/sandbox/sandbox.js';
import type { AttemptContext } from './context.js';

/** Journals a program's two streams apart, each with what was cut from it. */
export async function journalOutput(
  journal: AttemptContext['journal'],
  source: string,
  { stdout, stderr, code, cutBytes, stderrCutBytes }: Exit,
): Promise<void> {
  if (stderr)
    await journal.append({
      type: 'output',
      source: `${source} stderr`,
      text: stderr,
      cutBytes: stderrCutBytes,
    });
  await journal.append({
    type: 'output',
    source,
    text: stdout,
    exitCode: code,
    cutBytes: cutBytes - (stderrCutBytes ?? 0) || undefined,
  });
}
