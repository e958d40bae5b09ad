import type { Block } from '../blocks.js';
import { sideName } from '../comparison.js';
import type { GatedComparison } from '../gate.js';
import { formatInterval, formatNumber, formatPercent, formatPoints, plural } from '../text.js';
import { effortChangeFields } from './pair-blocks.js';
import { list, paragraph, section, table } from './table.js';

const fewFlips = 12;

export function comparisonBlocks(comparison: GatedComparison, full: boolean): Block[] {
  const { baseline, candidate, wins, ties, losses, flipped, gate } = comparison;
  const sides = [
    { role: 'Baseline', ...baseline },
    { role: 'Candidate', ...candidate },
  ];
  const shown = full ? flipped : flipped.slice(0, fewFlips);
  const changed = effortChangeFields.some(({ when }) => when?.(comparison));
  return [
    ...paragraph(comparison.summary),
    ...table(sides, [
      { title: 'Side', words: true, cell: ({ role }) => role },
      { title: 'Variant', words: true, cell: sideName },
      { title: 'Pass rate', cell: ({ passRate }) => formatPercent(passRate.value) },
      { title: '95% interval', cell: ({ passRate }) => formatInterval(passRate) },
    ]),
    ...section(`${plural(wins, 'win')}, ${plural(ties, 'tie')}, ${plural(losses, 'loss', 'losses')}`, [
      ...table(shown, [
        { title: 'Case', words: true, cell: (flip) => flip.case },
        { title: 'Baseline', cell: (flip) => `${flip.baseline.passes}/${flip.baseline.scored}` },
        { title: 'Candidate', cell: (flip) => `${flip.candidate.passes}/${flip.candidate.scored}` },
        { title: 'Points', cell: (flip) => formatPoints(flip.difference) },
      ]),
      ...paragraph(
        shown.length < flipped.length &&
          `And ${formatNumber(flipped.length - shown.length)} more (--full shows all).`,
      ),
    ]),
    ...section('Candidate minus baseline', table(changed ? [comparison] : [], effortChangeFields)),
    ...section('Warnings', list(comparison.warnings, full, 8)),
    ...paragraph(gate && `Gate: ${gate.verdict}. ${gate.reason}`),
  ];
}
