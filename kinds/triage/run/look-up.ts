/** Asks the sources for what a card expects, as the reference agent, `validate` and `mine` all do. */

import { runTool } from '../../../activities/attempt/call-tool.js';
import type { Tool, ToolOutput } from '../../../activities/attempt/tool.js';
import type { ToolCall } from '../../../domain/trace/events.js';
import { type ExpectedEvidence, hasMatcher, type TriageCase } from '../schema/case.js';
import { lineShowing, origin } from './observations.js';
import { nothingFound } from './tools.js';

/** The call that should show the evidence. Outside the database, the text that it contains will do as a search. */
export function callFor({ source, query, contains }: ExpectedEvidence): Omit<ToolCall, 'id'> | undefined {
  if (source === 'database') return query ? { name: 'query_database', input: { sql: query } } : undefined;
  const search = query ?? [contains ?? []].flat().join(' ');
  if (!source || !search) return undefined;
  if (source === 'issues' && /^#\S+$/.test(search)) return { name: 'read_issue', input: { id: search } };
  return { name: `search_${source}`, input: { query: search } };
}

/** What an agent would quote of the result. With no matcher to pick a line, all of it. */
export function quoteFor(item: ExpectedEvidence, { output, facts, isError }: ToolOutput): string | undefined {
  if (isError) return undefined;
  if (!hasMatcher(item)) return output === nothingFound ? undefined : output;
  return lineShowing(item, { ...origin.parse(facts ?? {}), text: output });
}

/** Makes the card's own look-ups: the lines that show its evidence, and a sentence for each piece that is gone. */
export async function lookUpEvidence(
  card: TriageCase,
  tools: readonly Tool[],
  signal: AbortSignal,
): Promise<{ shown: string[]; stale: string[] }> {
  const shown: string[] = [];
  const stale: string[] = [];
  for (const item of card.evidence) {
    const call = callFor(item);
    if (!call) continue;
    const result = await runTool(tools, { id: 'check', ...call }, signal);
    const quote = quoteFor(item, result);
    const why = result.isError ? `fails: ${result.output}` : 'does not show it';
    if (quote === undefined) stale.push(`"${item.text}": its query of the ${item.source} ${why}`);
    else shown.push(quote);
  }
  return { shown, stale };
}
