import { type Command, InvalidArgumentError } from 'commander';
import { type ReportFormat, renderReport, reportFormats } from '../../render/index.js';
import { formatOption, jsonOption } from '../format-option.js';
import { print } from '../output.js';

interface Flags {
  format: ReportFormat;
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
    .option('--where <label=value>', 'only the cases with this label (repeatable)', addFilter)
    .action(async (runId: string, { format, full, by, where }: Flags) => {
      const { report } = await import('../../sdk/report.js');
      print(await renderReport(await report(runId, { by, where }), format, { full }));
    });
}

function addLabel(label: string, earlier: string[] = []): string[] {
  return [...earlier, label.trim()];
}

function addFilter(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, label, value] = /^\s*([^=]+?)\s*=\s*(.*?)\s*$/.exec(text) ?? [];
  if (label === undefined || value === undefined) throw new InvalidArgumentError('Expected LABEL=VALUE.');
  if (Object.hasOwn(earlier, label)) {
    throw new InvalidArgumentError('A case has one value for a label. To see several values, use --by.');
  }
  return { ...earlier, [label]: value };
}
