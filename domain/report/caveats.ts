import { hostsOf } from '../agents/outside.js';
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
  const reach = run.suite.variants.flatMap((variant) => {
    const hosts = hostsOf(variant).join(', ');
    return hosts ? `${variant.id} could reach ${hosts}. What it read or spent there is not recorded.` : [];
  });
  return [...(run.suite.sandbox === 'none' ? [noSandbox] : reach), ...new Set(run.caveats), ...ofAttempts];
}
