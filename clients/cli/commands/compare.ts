import { type Command, Option } from 'commander';
import type { Gate, GateRules } from '../../../domain/report/gate.js';
import { type ComparisonFormat, comparisonFormats, renderComparison } from '../../render/index.js';
import { formatOption, jsonOption } from '../format-option.js';
import { print } from '../output.js';
import { share } from '../share.js';
import { whereOption } from '../where-option.js';

interface Flags extends Partial<GateRules> {
  format: ComparisonFormat;
  json?: boolean;
  full?: boolean;
  gate?: boolean;
  where?: Record<string, string>;
}

const exitCodes: Record<Gate['verdict'], number> = { pass: 0, regression: 3, inconclusive: 4 };

export function register(program: Command): void {
  program
    .command('compare')
    .description('Say whether a candidate did better than a baseline, on the cases that they share')
    .argument('<baseline>', 'RUN:VARIANT, or RUN if it has one variant')
    .argument('<candidate>', 'likewise')
    .addOption(formatOption(comparisonFormats, 'terminal'))
    .addOption(jsonOption())
    .option('--full', 'list every case that differs')
    .addOption(whereOption())
    .option('--gate', 'exit with 3 on a regression, and 4 if inconclusive')
    .addOption(rule('--margin <share>', 'gate, tolerating this drop in pass rate (default: 0.05)'))
    .addOption(rule('--max-errors <share>', 'gate, allowing this share of attempts no score (default: 0.1)'))
    .action(async (baseline: string, candidate: string, flags: Flags) => {
      const { format, json, full, gate, margin, maxErrors, where } = flags;
      const { compare } = await import('../../sdk/compare.js');
      const comparison = await compare(baseline, candidate, {
        gate: gate ? { margin, maxErrors } : undefined,
        where,
      });
      print(await renderComparison(comparison, json ? 'json' : format, { full }));
      if (comparison.gate) process.exitCode = exitCodes[comparison.gate.verdict];
    });
}

function rule(flags: string, description: string): Option {
  return new Option(flags, description).argParser(share).implies({ gate: true });
}
