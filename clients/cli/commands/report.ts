import type { Command } from 'commander';
import { InputError } from '../../../domain/problems.js';
import { type ReportFormat, renderReport, reportFormats } from '../../render/index.js';
import { formatOption, jsonOption } from '../format-option.js';
import { print, say } from '../output.js';
import { whereOption } from '../where-option.js';

interface Flags {
  format: ReportFormat | 'html';
  traces?: boolean;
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
    .addOption(formatOption({ ...reportFormats, html: true }, 'terminal'))
    .addOption(jsonOption())
    .option('--full', 'add the long tables: every pair, every k and every case')
    .option('--by <label>', 'slice by a case label (repeatable)', addLabel)
    .addOption(whereOption())
    .option('--traces', "put every attempt's prompts, tool results and diffs in the HTML")
    .action(async (runId: string, { format, json, full, by, where, traces }: Flags) => {
      if (format === 'html') {
        const { reportPage } = await import('../../sdk/report-page.js');
        const { text, warnings } = await reportPage(runId, { by, where, traces });
        for (const warning of warnings) say(warning);
        return print(text);
      }
      if (traces) throw new InputError('--traces goes with --format html.');
      const { report } = await import('../../sdk/report.js');
      print(await renderReport(await report(runId, { by, where }), json ? 'json' : format, { full }));
    });
}

function addLabel(label: string, earlier: string[] = []): string[] {
  return [...earlier, label.trim()];
}
