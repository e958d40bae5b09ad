import { RE2JS } from 're2js';
import { z } from 'zod';
import { eventsOf, survivingEvents, type TraceEvent } from '../../../domain/trace/events.js';
import type { ExpectedEvidence } from '../schema/case.js';
import { namedSource, type SourceName, sourceName } from '../schema/sources.js';
import type { Citation } from './answer.js';

/** Where some text came from. The tools record it in the trace, unseen by the agent. */
export const origin = z.object({ source: sourceName.optional(), tables: z.array(z.string()).default([]) });

export type Origin = z.infer<typeof origin>;

/** Text that the agent had in front of it. With no step, it was found in the source afterwards. */
export interface Observation extends Origin {
  text: string;
  step?: number;
  /** From an outside agent's own tool, whose output it can make up. */
  own?: boolean;
  /** The tool call that it answers. */
  call?: { name: string; input?: unknown };
}

export interface CheckedCitation extends Citation {
  /**
   * Every place where the quote occurs, the named source's first. A citation with none is not real.
   * Each holds the quoted text with the source's own line breaks, whatever the agent made of them.
   */
  found: Observation[];
}

export function observationsOf(trace: readonly TraceEvent[]): Observation[] {
  return eventsOf(survivingEvents(trace), 'tool_result').map(({ name, input, output, seq, facts }) => ({
    ...origin.parse(facts ?? {}),
    step: seq,
    call: { name, input },
    own: facts?.own === true || undefined,
    text: output,
  }));
}

/** Line breaks and runs of spaces do not make a quote false. */
export function flattened(text: string): string {
  return text.normalize().replace(/\s+/g, ' ').trim();
}

export function occursIn(text: string, quote: string): boolean {
  return flattened(text).includes(flattened(quote));
}

/** As `flattened`, position for position, but with a line break wherever the spacing held one. */
function withLines(text: string): string {
  return text
    .normalize()
    .replace(/\s+/g, (spacing) => (spacing.includes('\n') ? '\n' : ' '))
    .trim();
}

/**
 * Checks each citation against the tool results. An outside agent can forge its own tools' output, so that
 * counts only for a source that the suite does not declare, where Retrial cannot look for itself.
 */
export function checkCitations(
  citations: Citation[],
  observations: Observation[],
  declared: SourceName[],
): CheckedCitation[] {
  const texts = observations.map(({ text }) => flattened(text));
  return citations.map((citation) => {
    const quote = flattened(citation.quote);
    const named = namedSource(citation.source);
    const isAskable = named !== undefined && declared.includes(named);
    const found = observations
      .flatMap((observation, index) => {
        const at = texts[index]?.indexOf(quote) ?? -1;
        if (at < 0 || (observation.own && isAskable)) return [];
        return { ...observation, text: withLines(observation.text).slice(at, at + quote.length) };
      })
      .sort((a, b) => Number(b.source === named) - Number(a.source === named));
    return { ...citation, found };
  });
}

/** Whether it came from where the card says. A look-alike table does not count, nor `SELECT 'any words'`. */
export function isFrom(item: ExpectedEvidence, { source, tables }: Origin): boolean {
  if (source === 'database' && tables.length === 0) return false;
  const wanted = item.table?.toLowerCase();
  const isWanted = (table: string) => table === wanted || table.endsWith(`.${wanted}`);
  if (wanted && !tables.some((table) => isWanted(table.toLowerCase()))) return false;
  return !item.source || item.source === source;
}

export function satisfies(item: ExpectedEvidence, text: string): boolean {
  const plain = flattened(text);
  const lower = plain.toLowerCase();
  const holdsAll = [item.contains ?? []]
    .flat()
    .every((part) => lower.includes(flattened(part).toLowerCase()));
  return holdsAll && (!item.matches || RE2JS.compile(item.matches).matcher(plain).find());
}

/** The line that shows the evidence. Taking one line keeps two rows from passing as one. */
export function lineShowing(item: ExpectedEvidence, observation: Observation): string | undefined {
  return isFrom(item, observation)
    ? observation.text.split('\n').find((line) => satisfies(item, line))
    : undefined;
}
