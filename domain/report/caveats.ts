import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import { groupBy } from './group.js';
import { listOf, plural } from './text.js';

const noSandbox = 'Agents ran with no sandbox (sandbox: none), so they could have read the answers.';

/** What changes how the scores should be read, each said once. */
export function caveatsOf(run: RunRecord, results: readonly AttemptResult[]): string[] {
  const noted = results.flatMap(({ caveats, variant }) =>
    [...new Set(caveats)].map((text) => ({ text, variant })),
  );
  const ofAttempts = [...groupBy(noted, ({ text }) => text)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([text, notes]) => {
      const variants = listOf([...new Set(notes.map(({ variant }) => variant))], 3);
      return `${text} (${plural(notes.length, 'attempt')} of ${variants})`;
    });
  return [...(run.suite.sandbox === 'none' ? [noSandbox] : []), ...new Set(run.caveats), ...ofAttempts];
}
