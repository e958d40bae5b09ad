import type { ReactNode } from 'react';
import type { Finding } from '../../../domain/report/pair.js';
import { visible } from '../parts/text.js';
import { useRun } from './run-context.js';

export const findingLooks: Record<Finding, { sign: string; tone: string; words: string }> = {
  better: { sign: '▲', tone: 'good', words: 'better' },
  worse: { sign: '▼', tone: 'bad', words: 'worse' },
  undecided: { sign: '≈', tone: 'plain', words: 'not told apart' },
};

const mirrored: Record<Finding, Finding> = { better: 'worse', worse: 'better', undecided: 'undecided' };

interface VersusProps {
  candidate: string;
  baseline: string;
  /** The sign alone. */
  terse?: boolean;
}

/** What the report found of one variant against another, leading to their comparison. */
export function Versus({ candidate, baseline, terse }: VersusProps): ReactNode {
  const { report, link } = useRun();
  const between = (a: string, b: string) =>
    report.comparisons.find((pair) => pair.baseline === a && pair.candidate === b);
  const pair = between(baseline, candidate) ?? between(candidate, baseline);
  if (!pair?.cases) return null;
  const facing = (finding: Finding) => (pair.baseline === baseline ? finding : mirrored[finding]);
  const { sign, tone, words: likeThese } = findingLooks[facing(pair.finding)];
  const here = facing(pair.onTheseCases.finding);
  const words = pair.finding === 'undecided' && here !== 'undecided' ? `${here} on these cases` : likeThese;
  return (
    <a
      className={`${terse ? 'tile' : 'badge'} ${tone}`}
      href={link('compare', { baseline, candidate })}
      title={visible(pair.summary)}
      aria-label={visible(`${words}: ${candidate} against ${baseline}`)}
    >
      <span>{sign}</span>
      {!terse && words}
    </a>
  );
}
