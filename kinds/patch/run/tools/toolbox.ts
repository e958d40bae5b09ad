import { shellTool } from '../../../../activities/attempt/shell-tool.js';
import type { Tool } from '../../../../activities/attempt/tool.js';
import type { AttemptContext } from '../../../../activities/context.js';
import type { Snapshot } from '../../../../adapters/git/snapshot.js';
import { withTimeLimit } from '../../../../adapters/programs/time-limit.js';
import type { RawPath, Sandbox } from '../../../../adapters/sandbox/sandbox.js';
import { toMs } from '../../../../domain/suite/fields.js';
import { commandTimeoutOf, type Variant } from '../../../../domain/suite/variant.js';
import type { PatchCase } from '../../schema/case.js';
import { usesSearch } from '../uses-search.js';
import { editFileTool, writeFileTool } from './edit.js';
import { findTool, grepTool } from './explore.js';
import { readFileTool } from './read-file.js';
import { refusal } from './script.js';

export interface Toolbox {
  tools: Tool[];
  /** Why the agent may not use files or answer yet, if it may not. */
  objection(): string | undefined;
}

export async function searchToolFor(
  { source = '', origin }: PatchCase,
  snapshot: Snapshot,
  context: AttemptContext,
): Promise<Tool | undefined> {
  if (!usesSearch(context.variant)) return undefined;
  const { searchCodeTool } = await import('../../../../activities/index/search-code-tool.js');
  return searchCodeTool(snapshot, origin ?? { repository: source, commit: snapshot.id }, context);
}

/** An access mode is its tools: what a mode forbids is not there to be called. */
export function toolboxFor(
  variant: Variant,
  sandbox: Sandbox,
  search: Tool | undefined,
  env: Record<string, string>,
  installed: readonly RawPath[] = [],
): Toolbox {
  const { access, searchFirst = true } = variant;
  const limit = commandTimeoutOf(variant);
  // A file tool can hang too, on a named pipe or a pattern that takes for ever.
  const limited = (tool: Tool): Tool => ({
    ...tool,
    run: (input, signal) => withTimeLimit(toMs(limit), signal, (inTime) => tool.run(input, inTime)),
  });
  const editing = [editFileTool(sandbox), writeFileTool(sandbox)].map(limited);
  const looking = [grepTool(sandbox, installed), findTool(sandbox, installed), readFileTool(sandbox)].map(
    limited,
  );
  const purpose = "Runs a command in the repository's root, with no network.";
  const shell = shellTool(
    purpose,
    { exec: (command) => sandbox.exec({ ...command, env }), endProcesses: () => sandbox.endProcesses() },
    limit,
  );
  const onFiles = access === 'rag' ? editing : [...looking, ...editing, shell];
  if (search && searchFirst) return lockedUntilSearch(search, onFiles);
  return { tools: search ? [search, ...onFiles] : onFiles, objection: () => undefined };
}

/** The other tools refuse until a search has been answered. */
function lockedUntilSearch(search: Tool, others: Tool[]): Toolbox {
  let searched = false;
  const objection = () => (searched ? undefined : `Call ${search.name} first.`);
  const unlocking: Tool = {
    ...search,
    // Replayed after a crash, so that a resumed attempt unlocks the other tools at the same point as before.
    changesState: true,
    async run(input, signal) {
      const output = await search.run(input, signal);
      searched ||= !output.isError;
      return output;
    },
  };
  const lock = (tool: Tool): Tool => ({
    ...tool,
    async run(input, signal) {
      const why = objection();
      return why ? refusal(`${tool.name} is locked. ${why}`) : tool.run(input, signal);
    },
  });
  return { tools: [unlocking, ...others.map(lock)], objection };
}
