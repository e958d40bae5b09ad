import type { Command } from 'commander';
import type { PruneOptions } from '../../sdk/prune.js';
import { print, printJson, say } from '../output.js';

export function register(program: Command): void {
  program
    .command('prune')
    .description('Delete old runs, with their results and traces')
    .requiredOption('--older-than <duration>', 'how long ago a run must have ended, such as 90d')
    .option('--dry-run', 'only say what would go')
    .option('--json', 'print JSON')
    .action(async ({ json, ...options }: PruneOptions & { json?: boolean }) => {
      const pruned = await (await import('../../sdk/prune.js')).prune(options);
      if (json) return printJson(pruned);
      print(pruned.join('\n'));
      say(`Runs ${options.dryRun ? 'that would be ' : ''}deleted: ${pruned.length}`);
    });
}
