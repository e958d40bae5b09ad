import type { Block } from '../blocks.js';
import type { Gate } from '../gate-rules.js';
import type { Report } from '../report.js';
import { formatNumber, formatUsd, plural } from '../text.js';
import { paragraph } from './table.js';

/** The verdicts of a run that was to stop once decided, and what stopping saved. */
export function decisionBlocks({ decision, progress }: Report): Block[] {
  if (!decision) return [];
  const { gates, look, looks, spared, savedUsd } = decision;
  const why = gates.some(({ verdict }) => verdict === 'inconclusive')
    ? 'since the remaining attempts could decide no more'
    : 'once that was decided';
  const dollars = savedUsd ? ` and about ${formatUsd(savedUsd)}` : '';
  return [
    ...gates.flatMap((gate) => gateBlocks(gate, `Gate of ${gate.candidate} against ${gate.baseline}`)),
    ...paragraph(
      spared > 0 &&
        `The run stopped early, at look ${look} of ${looks}, ${why}. That saved ${formatNumber(spared)} of ${plural(progress.planned, 'attempt')}${dollars}.`,
    ),
  ];
}

export function gateBlocks({ verdict, reason, nextStep }: Gate, name = 'Gate'): Block[] {
  const commands = nextStep?.commands ?? [];
  return [
    ...paragraph(`${name}: ${verdict}. ${reason}`, nextStep?.text),
    ...(commands.length > 0 ? [{ type: 'commands' as const, lines: commands }] : []),
  ];
}
