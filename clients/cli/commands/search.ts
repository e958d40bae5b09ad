import { text as textOf } from 'node:stream/consumers';
import type { Command } from 'commander';
import { type IndexFlags, indexFrom, withIndexOptions } from '../index-options.js';
import { positiveInt } from '../options.js';
import { print, printJson } from '../output.js';

interface Flags extends IndexFlags {
  files?: boolean;
  limit: number;
  json?: boolean;
}

export function register(program: Command): void {
  withIndexOptions(program.command('search'))
    .description("Search a commit's code as an agent's search_code does, indexing it first if need be")
    .argument('<query...>', 'any text, or - to read it from stdin')
    .option('--files', 'rank files, not chunks')
    .option('--limit <n>', 'how many', positiveInt, 10)
    .option('--json', 'print JSON')
    .action(async (words: string[], flags: Flags) => {
      const typed = words.join(' ');
      const query = typed === '-' ? await textOf(process.stdin) : typed;
      const index = await indexFrom(flags);
      const { oneLine, printable } = await import('../../../domain/report/text.js');
      const { excerptsText } = await import('../../../domain/search/excerpt.js');
      if (flags.files) {
        const files = await index.searchFiles(query, flags.limit);
        if (flags.json) printJson(files);
        else
          print(
            files.map(({ path, score }) => `${score.toFixed(2)}\t${oneLine(path)}`).join('\n') ||
              excerptsText([]),
          );
      } else {
        const excerpts = await index.search(query, flags.limit);
        if (flags.json) printJson(excerpts);
        else print(printable(excerptsText(excerpts)));
      }
    });
}
