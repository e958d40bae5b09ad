import type { Block } from '../blocks.js';
import { type ComparedSide, type Flip, sideName } from '../comparison.js';
import type { GatedComparison } from '../gate.js';
import {
  formatEstimate,
  formatInterval,
  formatNumber,
  formatPercent,
  formatScore,
  listOf,
  none,
  oneLine,
  plural,
  shellWord,
  unitsOf,
} from '../text.js';
import { gateBlocks } from './decision-blocks.js';
import { effortChangeFields, looksNote } from './pair-blocks.js';
import { type Field, list, paragraph, section, table } from './table.js';

const fewFlips = 12;

export interface ComparisonLayout {
  /** The most changed cases to list, where that is not all of them. */
  mostFlips?: number;
  /** Gives each side's cell the address of its example's trace. */
  traceUrl?(side: ComparedSide, caseId: string, attempt: number): string;
  /** Adds the command that shows each case's failure. */
  traceCommands?: boolean;
}

/** The verdict comes first, and then the cases behind it. */
export function comparisonBlocks(
  comparison: GatedComparison,
  full: boolean,
  layout: ComparisonLayout = {},
): Block[] {
  const { baseline, candidate, wins, ties, losses, gate, score, cases } = comparison;
  const isOnAllCases = cases >= Math.max(baseline.cases, candidate.cases);
  const sides = [
    { role: 'Baseline', ...baseline },
    { role: 'Candidate', ...candidate },
  ];
  const changed = effortChangeFields.some(({ when }) => when?.(comparison));
  return [
    ...(gate ? gateBlocks(gate) : []),
    ...paragraph(comparison.summary, looksNote(comparison)),
    ...section(
      `${plural(wins, 'win')}, ${plural(ties, 'tie')}, ${plural(losses, 'loss', 'losses')}`,
      flipBlocks(comparison, { mostFlips: full ? undefined : fewFlips, ...layout }),
    ),
    ...section(
      `${score === undefined ? 'Pass rates' : 'Pass rates and scores'}${isOnAllCases ? '' : ` on ${plural(cases, 'shared case')}`}`,
      table(sides, [
        { title: 'Side', words: true, cell: ({ role }) => role },
        { title: 'Variant', words: true, cell: sideName },
        {
          title: 'Pass rate',
          cell: ({ passRate, missing, spared }) =>
            `${formatPercent(passRate.value)}${missing + spared > 0 ? ' (partial)' : ''}`,
        },
        { title: '95% interval', cell: ({ passRate }) => formatInterval(passRate) },
        {
          title: score ?? '',
          when: (side) => side.score !== undefined,
          cell: (side) => (side.score ? formatEstimate(side.score, formatScore) : none),
        },
      ]),
    ),
    ...section('Candidate minus baseline', table(changed ? [comparison] : [], effortChangeFields)),
    ...section('Warnings', list(full ? comparison.warnings : comparison.warnings.map(shortened), full, 8)),
  ];
}

function shortened(warning: string): string {
  return oneLine(warning, 1000);
}

function flipBlocks(
  { baseline, candidate, flipped, score }: GatedComparison,
  { mostFlips = flipped.length, traceUrl, traceCommands }: ComparisonLayout,
): Block[] {
  const beyondLuck = flipped.filter((flip) => flip.beyondLuck);
  const shown = [...beyondLuck, ...flipped.filter((flip) => !flip.beyondLuck)].slice(0, mostFlips);
  const tallyField = (title: string, role: 'baseline' | 'candidate', side: ComparedSide): Field<Flip> => ({
    title,
    cell: ({ [role]: tally }) =>
      tally.score === undefined ? `${tally.passes}/${tally.scored}` : formatScore(tally.score),
    link: traceUrl && ((flip) => traceUrl(side, flip.case, flip[role].example)),
  });
  const command = (flip: Flip) => {
    const [side, { example }] = flip.difference < 0 ? [candidate, flip.candidate] : [baseline, flip.baseline];
    return `retrial trace ${side.runId} ${shellWord(flip.case)} ${shellWord(side.variant)} ${example}`;
  };
  const names = beyondLuck.map((flip) => flip.case);
  return [
    ...table(shown, [
      { title: 'Case', words: true, cell: (flip) => flip.case },
      tallyField('Baseline', 'baseline', baseline),
      tallyField('Candidate', 'candidate', candidate),
      {
        title: score === undefined ? 'Points' : 'Change',
        cell: (flip) => unitsOf({ score }).format(flip.difference),
      },
      {
        title: score === undefined ? 'A failure' : 'The lowest',
        words: true,
        when: () => Boolean(traceCommands),
        cell: command,
      },
    ]),
    ...paragraph(
      shown.length < flipped.length &&
        `And ${formatNumber(flipped.length - shown.length)} more (--full shows all).`,
      names.length > 0 && `Changed beyond luck: ${listOf(names, 10)}.`,
      score === undefined &&
        names.length === 0 &&
        flipped.length > 0 &&
        'Taken alone, each of these could be luck.',
    ),
  ];
}
