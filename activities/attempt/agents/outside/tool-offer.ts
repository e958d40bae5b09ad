import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuote } from '../../../../adapters/sandbox/shell-quote.js';
import { eventsOf, survivingEvents } from '../../../../domain/trace/events.js';
import type { Tool } from '../../tool.js';
import type { AgentContext } from '../agent.js';

const searchTool = 'search_code';

/** Has no final full stop, because Codex drops one, and the trace is later searched for exactly this text. */
const searchFirstRefusal = `The files are closed until you have searched with ${searchTool}`;
const noFilesRefusal = 'There are no files here. Use the tools of the retrial server.';

/** How an outside agent gets at its case. */
export interface ToolOffer {
  /** Retrial's tools that it is offered over MCP. */
  served: Tool[];
  /** False in `rag`, where its own would have nothing to work on. */
  ownTools: boolean;
  /** In `hybrid`: whether the files are closed to it until it has searched. */
  searchFirst: boolean;
}

export function toolOfferOf({ environment, variant }: AgentContext): ToolOffer {
  const has = (name: string) => environment.tools.some((tool) => tool.name === name);
  // Where the environment has a shell, the program runs there with its own tools, and Retrial offers it only the
  // search tool and what else a shell cannot do.
  const inPlace = has('shell');
  return {
    served: environment.tools.filter(
      (tool) => !inPlace || tool.name === searchTool || tool.isOutOfShellsReach,
    ),
    ownTools: inPlace || variant.access !== 'rag',
    searchFirst: inPlace && has(searchTool) && variant.searchFirst !== false,
  };
}

/**
 * A shell command that refuses a CLI's file tools while they are closed, and the tools whose use opens them.
 * The two meet in a folder, which the worker and the sandbox may know by different paths.
 */
export function guardOf(
  { served, ownTools, searchFirst }: ToolOffer,
  folder: { written: string; seen: string },
): { guard: string | undefined; tools: Tool[] } {
  const refuse = (why: string) => `{ echo '${why}' >&2; exit 2; }`;
  if (!searchFirst) return { guard: ownTools ? undefined : refuse(noFilesRefusal), tools: served };
  const unlocking = (tool: Tool): Tool => ({
    ...tool,
    async run(input, signal) {
      const output = await tool.run(input, signal);
      // The file is created exclusively, so that a symbolic link which the agent has put at its path is not
      // followed.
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
  if (context.environment.objection?.())
    return `The agent ended without using ${searchTool}, which its access mode requires.`;
  if (!toolOfferOf(context).searchFirst) return undefined;
  const results = eventsOf(survivingEvents(context.journal.events), 'tool_result');
  const search = results.findIndex(({ name, facts }) => name === searchTool && !facts?.own);
  const early = results.slice(0, Math.max(search, 0)).filter(({ facts }) => facts?.own);
  return early.some(
    ({ name, output }) => (fileTools?.includes(name) ?? true) && !output.includes(searchFirstRefusal),
  )
    ? `The agent used tools of its own before ${searchTool}, which hybrid access could not prevent.`
    : undefined;
}
