import { z } from 'zod';
import { toRaw } from '../../adapters/git/git.js';
import type { Snapshot } from '../../adapters/git/snapshot.js';
import { readSource } from '../../adapters/search/source-files.js';
import { withDefaults } from '../../domain/search/settings.js';
import { defineTool, type Tool } from '../attempt/tool.js';
import type { StepContext } from '../context.js';
import { openIndex } from './open-index.js';
import { searchIndex } from './search-index.js';

export async function searchCodeTool(snapshot: Snapshot, context: StepContext): Promise<Tool> {
  const index = await openIndex(snapshot, context.suite.search, context);
  return defineTool({
    name: 'search_code',
    description:
      'Searches the repository, as it was before your changes, and shows the code that matches best.',
    input: z.object({ query: z.string().describe('Words, identifiers, an error message or a whole issue') }),
    changesState: false,
    async run({ query }) {
      const found = await searchIndex(index, query, withDefaults(context.suite.search).results);
      const blocks = await Promise.all(
        found.map(async ({ path, symbol, startLine, endLine }) => {
          const { lines } = await readSource(snapshot, toRaw(path));
          const body = lines.slice(startLine - 1, endLine).map((line, at) => `${startLine + at}\t${line}`);
          return [`${path}:${startLine}-${endLine} ${symbol}`.trimEnd(), ...body].join('\n');
        }),
      );
      return {
        output: blocks.join('\n\n') || 'No code matches.',
        seen: found.map(({ path, startLine, endLine }) => ({
          path,
          how: 'surfaced',
          lines: [startLine, endLine],
        })),
      };
    },
  });
}
