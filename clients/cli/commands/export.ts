import type { Command } from 'commander';
import { exportFormats } from '../../sdk/export/formats.js';
import type { ExportOptions } from '../../sdk/export.js';
import { formatOption } from '../format-option.js';
import { positiveInt } from '../options.js';
import { print, say } from '../output.js';

export function register(program: Command): void {
  program
    .command('export')
    .description("Write out a run's attempts, ATIF trajectories, SWE-bench predictions or a static site")
    .argument('<run>')
    .addOption(formatOption(exportFormats, 'jsonl'))
    .option('--case <id>', 'only this case')
    .option('--variant <id>', 'only this variant; swebench needs it if there are several')
    .option(
      '--attempt <n>',
      'only this attempt of each case; swebench takes the first by default',
      positiveInt,
    )
    .option('--out <folder>', 'where to write the site (default: site)')
    .option('--traces', "put every attempt's prompts, tool results and diffs in the site")
    .action(async (runId: string, options: ExportOptions) => {
      const { exportRun } = await import('../../sdk/export.js');
      const { text, warnings } = await exportRun(runId, options);
      print(text);
      for (const warning of warnings) say(warning);
    });
}
