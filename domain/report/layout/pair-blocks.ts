import { fewestDiffering, isSignificant } from '../../statistics/paired.js';
import type { Block } from '../blocks.js';
import type { Pair } from '../pair.js';
import type { Standings, VariantPair } from '../standings.js';
import {
  formatEstimate,
  formatInterval,
  formatMs,
  formatNumber,
  formatPoints,
  formatPValue,
  formatSigned,
  formatTokens,
  formatUsd,
  none,
} from '../text.js';
import { type Field, paragraph, table } from './table.js';
import { leaderOf } from './variant-fields.js';

const fewPairs = 6;

const pairName: Field<VariantPair> = {
  title: 'A vs B',
  words: true,
  cell: ({ baseline, candidate }) => `${candidate} vs ${baseline}`,
};

export const pairFields: Field<VariantPair>[] = [
  pairName,
  { title: 'Points', cell: ({ difference }) => formatPoints(difference.value) },
  { title: '95% interval', cell: ({ difference }) => formatInterval(difference, formatPoints) },
  { title: 'W-T-L', cell: ({ wins, ties, losses }) => `${wins}-${ties}-${losses}` },
  { title: 'Holm p', cell: ({ adjustedPValue }) => formatPValue(adjustedPValue) },
  {
    title: 'A is',
    words: true,
    cell: ({ finding }) => (finding === 'undecided' ? 'not told apart' : finding),
  },
];

export const effortChangeFields: Field<Pair>[] = [
  changeField('Time', 'ms', formatMs),
  changeField('Tokens', 'totalTokens', formatTokens),
  changeField('Cost', 'usd', formatUsd),
];

/** Every pair where they are few, or all are asked for. Otherwise those of the best variant that uses a model. */
export function shownPairs({ variants, comparisons }: Standings, full: boolean): VariantPair[] {
  if (full || comparisons.length <= fewPairs) return comparisons;
  const leader = leaderOf(variants);
  return comparisons.filter(({ baseline, candidate }) => baseline === leader?.id || candidate === leader?.id);
}

export function pairBlocks(standings: Standings, full: boolean): Block[] {
  const { comparisons } = standings;
  const shown = shownPairs(standings, full);
  const needed: Field<VariantPair> = {
    title: 'Cases needed',
    when: ({ finding }) => full && finding === 'undecided',
    cell: ({ finding, casesNeeded }) => (finding === 'undecided' ? formatNumber(casesNeeded) : none),
  };
  const scores =
    comparisons.length === 1
      ? paragraph(comparisons[0]?.summary)
      : [...table(shown, [...pairFields, needed]), ...paragraph(...pairNotes(shown, comparisons.length))];
  const changed = shown.filter((pair) => full && effortChangeFields.some(({ when }) => when?.(pair)));
  return [...scores, ...table(changed, [pairName, ...effortChangeFields])];
}

function pairNotes(shown: VariantPair[], all: number): (string | false)[] {
  if (shown.length === 0) return [];
  const overruled = shown.some(({ pValue, finding }) => finding === 'undecided' && isSignificant(pValue));
  return [
    'W-T-L: cases won, tied and lost.',
    `p is adjusted for ${formatNumber(all)} pairs${shown.length < all ? ' (--full shows all)' : ''}.`,
    overruled && 'To test one pair chosen beforehand, use retrial compare.',
    shown.some(({ wins, losses }) => wins + losses < fewestDiffering) &&
      'Fewer than six differing cases can never reach p < 0.05.',
  ];
}

function changeField(
  title: string,
  measure: keyof Pair['effort'],
  format: (size: number) => string,
): Field<Pair> {
  return {
    title: `${title} per attempt`,
    when: ({ effort }) => Boolean(effort[measure].value),
    cell: ({ effort }) => formatEstimate(effort[measure], (value) => formatSigned(value, format)),
  };
}
