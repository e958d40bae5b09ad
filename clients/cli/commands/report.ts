import type { Command } from 'commander';
import { type ReportFormat, renderReport, reportFormats } from '../../render/index.js';
import { formatOption, jsonOption } from '../format-option.js';
import { print } from '../output.js';
import { whereOption } from '../where-option.js';

interface Flags {
  format: ReportFormat;
  json?: boolean;
  full?: boolean;
  by?: string[];
  where?: Record<string, string>;
}

export function register(program: Command): void {
  program
    .command('report')
    .description("Show a run's pass rates, comparisons, time and cost")
    .argument('<run>')
    .addOption(formatOption(reportFormats, 'terminal'))
    .addOption(jsonOption())
    .option('--full', 'add the long tables: every pair, every k and every case')
    .option('--by <label>', 'slice by a case label (repeatable)', addLabel)
    .addOption(whereOption())
    .action(async (runId: string, { format, json, full, by, where }: Flags) => {
      const { report } = await import('../../sdk/report.js');
      print(await renderReport(await report(runId, { by, where }), json ? 'json' : format, { full }));
    });
}

function addLabel(label: string, earlier: string[] = []): string[] {
  return [...earlier, label.trim()];
}
