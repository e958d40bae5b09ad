import type { Command } from 'commander';
import { type ComparisonFormat, comparisonFormats, renderComparison } from '../../render/index.js';
import { formatOption, jsonOption } from '../format-option.js';
import { type GateFlags, gateExitCodes, gateOptions, splitGateFlags } from '../gate-options.js';
import { print } from '../output.js';
import { whereOption } from '../where-option.js';

interface Flags extends GateFlags {
  format: ComparisonFormat;
  json?: boolean;
  full?: boolean;
  gate?: boolean;
  dashboard?: string;
  score?: string;
  where?: Record<string, string>;
}

export function register(program: Command): void {
  const command = program
    .command('compare')
    .description('Say whether a candidate did better than a baseline, on the cases that they share')
    .argument('<baseline>', 'RUN:VARIANT, or RUN if it has one variant')
    .argument('<candidate>', 'likewise')
    .addOption(formatOption(comparisonFormats, 'terminal'))
    .addOption(jsonOption())
    .option('--full', 'list every case that differs')
    .option('--dashboard <url>', 'link the traces in Markdown to this `retrial serve`')
    .addOption(whereOption())
    .option(
      '--score <name>',
      'compare this score in place of passes. Higher is better, and --margin is in its units',
    )
    .option('--gate', 'exit with 3 on a regression, and 4 if inconclusive. Any flag below implies it')
    .action(async (baseline: string, candidate: string, flags: Flags) => {
      const { format, json, full, gate, dashboard, where, score } = flags;
      const { compare } = await import('../../sdk/compare.js');
      const rules = splitGateFlags(flags).rules ?? (gate ? {} : undefined);
      const comparison = await compare(baseline, candidate, { gate: rules, where, score });
      print(await renderComparison(comparison, json ? 'json' : format, { full, dashboard }));
      if (comparison.gate) process.exitCode = gateExitCodes[comparison.gate.verdict];
    });
  for (const option of gateOptions({ takesScore: true })) command.addOption(option);
}
