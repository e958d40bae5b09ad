import type { Command } from 'commander';
import { type IndexFlags, indexFrom, withIndexOptions } from '../index-options.js';
import { print, printJson } from '../output.js';

interface Flags {
  json?: boolean;
}

export function register(program: Command): void {
  const index = withIndexOptions(program.command('index'))
    .description('Index a commit for search. Only what is new costs anything')
    .option('--json', 'print JSON')
    .action(async (flags: IndexFlags & Flags) => {
      const { summary, effort } = await indexFrom(flags);
      if (flags.json) printJson({ ...summary, effort });
      else print((await import('../../render/indexes.js')).indexText(summary, effort));
    });

  index
    .command('list')
    .description('List the indexes, the most recently used first')
    .option('--json', 'print JSON')
    .action(async ({ json }: Flags) => {
      const summaries = await (await import('../../sdk/indexes.js')).listIndexes();
      if (json) printJson(summaries);
      else print((await import('../../render/indexes.js')).indexListText(summaries));
    });

  index
    .command('prune')
    .description('Delete unused indexes, and the vectors that only they need')
    .option('--unused-for <duration>', 'how long since it was last opened. 0s prunes all', '30d')
    .option('--dry-run', 'only say what would go')
    .option('--json', 'print JSON')
    .action(async ({ json, ...options }: Flags & { unusedFor: string; dryRun?: boolean }) => {
      const { pruned, kept } = await (await import('../../sdk/indexes.js')).pruneIndexes(options);
      if (json) return printJson({ pruned, kept });
      if (pruned.length > 0) print((await import('../../render/indexes.js')).indexListText(pruned));
      print(
        `${options.dryRun ? 'Would prune' : 'Pruned'} ${pruned.length} of ${pruned.length + kept.length} indexes.`,
      );
    });
}
