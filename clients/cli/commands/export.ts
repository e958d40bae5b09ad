import type { Command } from 'commander';
import { exportFormats } from '../../sdk/export/formats.js';
import type { ExportOptions } from '../../sdk/export.js';
import { formatOption } from '../format-option.js';
import { positiveInt } from '../options.js';
import { print, say } from '../output.js';

export function register(program: Command): void {
  program
    .command('export')
    .description("Write out a run's attempts, or its patches as SWE-bench predictions")
    .argument('<run>')
    .addOption(formatOption(exportFormats, 'jsonl'))
    .option('--variant <id>', 'only this variant; swebench needs it if there are several')
    .option(
      '--attempt <n>',
      'only this attempt of each case; swebench takes the first by default',
      positiveInt,
    )
    .action(async (runId: string, options: ExportOptions) => {
      const { exportRun } = await import('../../sdk/export.js');
      const { text, warnings } = await exportRun(runId, options);
      print(text);
      for (const warning of warnings) say(warning);
    });
}
