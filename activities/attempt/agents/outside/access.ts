import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuote } from '../../../../adapters/sandbox/shell-quote.js';
import { eventsOf, survivingEvents } from '../../../../domain/trace/events.js';
import type { Tool } from '../../tool.js';
import type { AgentContext } from '../agent.js';

const searchTool = 'search_code';

/** With no full stop, which Codex would drop: the trace is searched for these words. */
const searchFirstRefusal = `The files are closed until you have searched with ${searchTool}`;
const noFilesRefusal = 'There are no files here. Use the tools of the retrial server.';

/** How an outside agent gets at its case. */
export interface Access {
  /** Retrial's tools that it is offered over MCP. */
  served: Tool[];
  /** False in `rag`, where its own would have nothing to work on. */
  ownTools: boolean;
  /** In `hybrid`: whether the files are closed to it until it has searched. */
  searchFirst: boolean;
}

export function accessOf({ stage, variant }: AgentContext): Access {
  const has = (name: string) => stage.tools.some((tool) => tool.name === name);
  // Where `loop` has a shell, a program runs in the same place and needs nothing of ours but the index.
  const inPlace = has('shell');
  return {
    served: stage.tools.filter(({ name }) => !inPlace || name === searchTool),
    ownTools: inPlace || variant.access !== 'rag',
    searchFirst: inPlace && has(searchTool) && variant.searchFirst !== false,
  };
}

/**
 * A shell command that refuses a CLI's file tools while they are closed, and the tools whose use opens them.
 * The two meet in a folder, which the worker and the sandbox may know by different paths.
 */
export function guardOf(
  { served, ownTools, searchFirst }: Access,
  folder: { written: string; seen: string },
): { guard: string | undefined; tools: Tool[] } {
  const refuse = (why: string) => `{ echo '${why}' >&2; exit 2; }`;
  if (!searchFirst) return { guard: ownTools ? undefined : refuse(noFilesRefusal), tools: served };
  const unlocking = (tool: Tool): Tool => ({
    ...tool,
    async run(input, signal) {
      const output = await tool.run(input, signal);
      // Exclusive, so that a link which the agent has put there is not followed.
      if (!output.isError)
        await writeFile(join(folder.written, 'searched'), '', { flag: 'wx' }).catch(() => {});
      return output;
    },
  });
  const mark = shellQuote(join(folder.seen, 'searched'));
  return { guard: `test -e ${mark} || ${refuse(searchFirstRefusal)}`, tools: served.map(unlocking) };
}

/** What the report must say where the access mode could not be enforced, and was not kept. */
export function accessBreach(context: AgentContext, fileTools?: readonly string[]): string | undefined {
  if (context.stage.objection?.())
    return `The agent ended without using ${searchTool}, which its access mode requires.`;
  if (!accessOf(context).searchFirst) return undefined;
  const results = eventsOf(survivingEvents(context.journal.events), 'tool_result');
  const search = results.findIndex(({ name, facts }) => name === searchTool && !facts?.own);
  const early = results.slice(0, Math.max(search, 0)).filter(({ facts }) => facts?.own);
  return early.some(
    ({ name, output }) => (fileTools?.includes(name) ?? true) && !output.includes(searchFirstRefusal),
  )
    ? `The agent used tools of its own before ${searchTool}, which hybrid access could not prevent.`
    : undefined;
}
