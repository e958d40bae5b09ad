import type { Agent } from '../../../../activities/attempt/agents/agent.js';
import { BaselineTools } from '../../../../activities/attempt/agents/baseline-tools.js';
import type { EventOf } from '../../../../domain/trace/events.js';
import type { PatchCase } from '../../schema/case.js';
import { cluesIn, type Excerpt, isSource, likeliestFiles, lineAt, suspects } from './clues.js';
import { type Proposal, propose } from './repairs.js';

const cluesTried = 8;
const filesRead = 3;

/**
 * Finds the likeliest line with the tools of its access mode, and tries a stock repair there. It reads only
 * the issue, a fork's hint and what the tools show, and calls no model.
 */
export const baselineAgent: Agent<PatchCase> = {
  async run(context) {
    const issue = [context.testCase.issue, context.start?.hint].filter(Boolean).join('\n');
    const tools = new BaselineTools(context);
    const proposal = propose(issue, suspects(issue, await lookAround(issue, tools)));
    const edited = proposal && (await edit(proposal, tools));
    const answer = edited
      ? `In ${proposal.place.excerpt.path}: ${proposal.name}.`
      : 'Found nothing to change.';
    return { answer, stop: tools.stop ?? { reason: 'answered' } };
  },
};

async function lookAround(issue: string, tools: BaselineTools): Promise<Excerpt[]> {
  if (!tools.has('search_code'))
    return read(await grepFor(issue, cluesIn(issue).slice(0, cluesTried), tools), tools);
  const hits = excerptsIn(await tools.call('search_code', { query: issue })).filter(({ path }) =>
    isSource(path),
  );
  return tools.has('read_file') ? read([...new Set(hits.map(({ path }) => path))], tools) : hits;
}

/** Half of the clues are dropped each time that they match more than the tool will show. */
async function grepFor(issue: string, clues: string[], tools: BaselineTools): Promise<string[]> {
  const found = await tools.call('grep', { pattern: clues.join('|'), ignoreCase: true });
  if (found?.cutBytes && clues.length > 1) return grepFor(issue, clues.slice(0, clues.length / 2), tools);
  return likeliestFiles(issue, found?.output ?? '');
}

async function read(paths: string[], tools: BaselineTools): Promise<Excerpt[]> {
  const excerpts: Excerpt[] = [];
  for (const path of paths.slice(0, filesRead))
    excerpts.push(...excerptsIn(await tools.call('read_file', { path })));
  return excerpts;
}

/** A result shows runs of numbered lines, one for each place that it says was seen. */
function excerptsIn(result: EventOf<'tool_result'> | undefined): Excerpt[] {
  const runs = result?.output.match(/(?:^\d+\t.*\n?)+/gm) ?? [];
  return runs.flatMap((run, at) => {
    const path = result?.seen?.[at]?.path;
    return path
      ? {
          path,
          lines: run
            .trimEnd()
            .replace(/^\d+\t?/gm, '')
            .split('\n'),
        }
      : [];
  });
}

/** The lines before it go along, since an edit must match the file in one place only. */
async function edit({ place, replacement }: Proposal, tools: BaselineTools): Promise<boolean> {
  const { path, lines } = place.excerpt;
  const before = lines.slice(Math.max(0, place.at - 3), place.at);
  const [old, changed] = [lineAt(place), replacement].map((line) => [...before, line].join('\n'));
  return (await tools.call('edit_file', { path, old, new: changed })) !== undefined;
}
