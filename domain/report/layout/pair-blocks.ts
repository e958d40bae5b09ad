import type { Estimate } from '../../statistics/estimate.js';
import { fewestDiffering, isSignificant } from '../../statistics/paired.js';
import type { Block } from '../blocks.js';
import type { Finding, Pair } from '../pair.js';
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
  listOf,
  none,
} from '../text.js';
import { type Field, list, paragraph, table } from './table.js';
import { bestFirst, leaderOf } from './variant-fields.js';

const fewPairs = 6;

const pairName: Field<VariantPair> = {
  title: 'A vs B',
  words: true,
  cell: ({ baseline, candidate }) => `${candidate} vs ${baseline}`,
};

export const pairFields: Field<VariantPair>[] = [
  pairName,
  { title: 'Points', cell: ({ difference }) => formatPoints(difference.value) },
  { title: 'W-T-L', cell: ({ wins, ties, losses }) => `${wins}-${ties}-${losses}` },
  {
    title: 'On these cases',
    words: true,
    cell: ({ onTheseCases }) => answer(onTheseCases.finding, onTheseCases),
  },
  {
    title: 'On cases like these',
    words: true,
    cell: ({ finding, difference }) => answer(finding, difference),
  },
  { title: 'Holm p', cell: ({ adjustedPValue }) => formatPValue(adjustedPValue) },
];

function answer(finding: Finding, interval: Pick<Estimate, 'low' | 'high'>): string {
  return `${finding === 'undecided' ? 'unsure' : finding} ${formatInterval(interval, formatPoints)}`;
}

export function looksNote({ looks }: Pick<Pair, 'looks'>): string | false {
  return looks > 1 && `The intervals are widened to allow for up to ${looks} looks at the results.`;
}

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
      ? paragraph(comparisons[0]?.summary, comparisons[0] && looksNote(comparisons[0]))
      : [
          ...paragraph(closestRival(standings)?.summary),
          ...table(shown, [...pairFields, needed]),
          ...paragraph(...pairNotes(shown, comparisons.length)),
        ];
  const changed = shown.filter((pair) => full && effortChangeFields.some(({ when }) => when?.(pair)));
  return [
    ...scores,
    ...list(shown.flatMap(luckLine), full),
    ...table(changed, [pairName, ...effortChangeFields]),
  ];
}

/** The pair that most readers came for: the leader, and the next best. Those with a model come first. */
function closestRival({ variants, comparisons }: Standings): VariantPair | undefined {
  const best = bestFirst(variants)
    .sort((a, b) => Number(a.baseline) - Number(b.baseline))
    .slice(0, 2)
    .map(({ id }) => id);
  return comparisons.find(({ baseline, candidate }) => best.includes(baseline) && best.includes(candidate));
}

function luckLine(pair: VariantPair): string[] {
  const cases = pair.beyondLuck.map((each) => `${each.case} (${formatPoints(each.difference)})`);
  return cases.length === 0 ? [] : [`${pairName.cell(pair)}, changed beyond luck: ${listOf(cases, 10)}`];
}

function pairNotes(shown: VariantPair[], all: number): (string | false)[] {
  if (shown.length === 0) return [];
  const overruled = shown.some(({ pValue, finding }) => finding === 'undecided' && isSignificant(pValue));
  return [
    'W-T-L: cases won, tied and lost. On these cases, only the luck of the attempts is in doubt.',
    'On cases like these, so is the choice of cases, and p decides.',
    shown[0] !== undefined && looksNote(shown[0]),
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
