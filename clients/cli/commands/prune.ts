import type { Command } from 'commander';
import type { PruneOptions } from '../../sdk/prune.js';
import { print, printJson, say } from '../output.js';

export function register(program: Command): void {
  program
    .command('prune')
    .description('Delete old runs, with their results and traces, and the setup layers unused for as long')
    .requiredOption('--older-than <duration>', 'how long ago a run must have ended, such as 90d')
    .option('--images', 'also remove the container images that Retrial pulled, if unused for as long')
    .option('--dry-run', 'only say what would go')
    .option('--json', 'print JSON')
    .action(async ({ json, ...options }: PruneOptions & { json?: boolean }) => {
      const deleted = options.dryRun ? 'that would be deleted' : 'deleted';
      const onLayers = (count: number) => count > 0 && say(`Setup layers ${deleted}: ${count}`);
      const onBlobs = (count: number) => count > 0 && say(`Blobs ${deleted}: ${count}`);
      const onImages: PruneOptions['onImages'] = ({ removed, kept }) => {
        for (const { name, reason } of kept) say(`The image ${name} stays. ${reason}`);
        say([`Images ${deleted}: ${removed.length}`, ...removed].join('\n  '));
      };
      const pruned = await (await import('../../sdk/prune.js')).prune({
        ...options,
        onLayers,
        onBlobs,
        onImages,
      });
      if (json) return printJson(pruned);
      print(pruned.join('\n'));
      say(`Runs ${deleted}: ${pruned.length}`);
    });
}
