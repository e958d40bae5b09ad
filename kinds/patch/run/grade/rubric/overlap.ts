/** Files and Location, the dimensions that code decides. */
import { listOf } from '../../../../../domain/report/text.js';
import { type FileChange, placeNames } from '../../../schema/change-map.js';
import type { Score } from '../../../schema/findings.js';

/** The best level that fits. `found` is a share of the reference's changes, and `apt` of the agent's. */
const overlapLevels = [
  { level: 4, found: 1, apt: 1 },
  { level: 3, found: 0.75, apt: 0.5 },
  { level: 2, found: 0.5, apt: 0 },
  { level: 1, found: Number.MIN_VALUE, apt: 0 },
];

export function filesScore(reference: readonly FileChange[], agent: readonly FileChange[]): Score {
  const pathsOf = (changes: readonly FileChange[]) => changes.map(({ path }) => path);
  return overlapScore('files', pathsOf(reference), pathsOf(agent));
}

export function locationScore(reference: readonly FileChange[], agent: readonly FileChange[]): Score {
  return overlapScore('places', placeNames(reference), placeNames(agent));
}

function overlapScore(noun: string, ofReference: string[], ofAgent: string[]): Score {
  // A series of commits may change a file more than once.
  const [wanted, touched] = [[...new Set(ofReference)], [...new Set(ofAgent)]];
  const missed = wanted.filter((name) => !touched.includes(name));
  const extra = touched.filter((name) => !wanted.includes(name));
  const shared = wanted.length - missed.length;
  const fits = ({ found, apt }: (typeof overlapLevels)[number]) =>
    shared / wanted.length >= found && shared / touched.length >= apt;
  const reason = [
    `Changes ${shared} of the reference's ${wanted.length} ${noun}.`,
    missed.length > 0 && `Misses ${listOf(missed, 5)}.`,
    extra.length > 0 && `Also changes ${listOf(extra, 5)}.`,
  ];
  return { level: overlapLevels.find(fits)?.level ?? 0, reason: reason.filter(Boolean).join(' ') };
}
