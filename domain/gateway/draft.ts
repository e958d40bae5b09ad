import type { ToolCall } from '../trace/events.js';
import type { Tokens } from '../trace/usage.js';

/** Fields that a server added to a reply and to each of its tool calls, and needs back with them. */
export interface Echo {
  ofMessage: Record<string, unknown>;
  ofCalls: Record<string, unknown>[];
}

/** A model's reply, as far as it has been read. */
export interface Draft {
  text: string;
  reasoning: string;
  /** By the provider's index. Input that is streamed gathers in `json`. */
  toolCalls: Map<number, { id: string; name: string; input?: unknown; json?: string }>;
  /** The provider's word for why it ended. Unset until it has. */
  ending?: string | undefined;
  /** Whether the model declined in a field of its own, whatever the ending says. */
  refused?: boolean;
  /** The length of streamed output that the fields above do not hold, or not yet. */
  streamed: number;
  /** Which of `toolCalls` a stream's index last stood for. */
  slots: Map<number | undefined, number>;
  echo?: Echo | undefined;
  tokens?: Tokens;
  /** The part of `tokens.cacheWrite` that is kept for an hour. */
  hourCacheWrite?: number;
  /** Usage that could not be read, as the provider wrote it. */
  badUsage?: string;
}

export function emptyDraft(): Draft {
  return { text: '', reasoning: '', toolCalls: new Map(), streamed: 0, slots: new Map() };
}

/** How many characters the model has put out. It grows with each event that is more than a keep-alive. */
export function lengthOf({ text, reasoning, toolCalls, streamed }: Draft): number {
  let length = text.length + reasoning.length + streamed;
  for (const { name, json, input } of toolCalls.values())
    length += name.length + (json ?? JSON.stringify(input) ?? '').length;
  return length;
}

export function toolCallsOf(draft: Draft): ToolCall[] {
  return [...draft.toolCalls.values()].map(({ id, name, input, json }) => ({
    id,
    name,
    input: json ? parsedOrText(json) : (input ?? {}),
  }));
}

/** Providers' words for a reply that did not reach its natural end. Any other word is taken for one that did. */
const endings: [reason: string, words: RegExp][] = [
  ['length', /length|max_.*tokens|context_window|continuation/i],
  ['content-filter', /filter|refusal|safety|prohibited|blocklist|recitation|spii|guardrail|sensitive/i],
  ['malformed-call', /malformed|unexpected_tool_call|too_many_tool_calls/i],
  ['other', /^(other|language|pause_turn|incomplete)$/i],
];

export function finishReasonOf({ ending, refused, toolCalls }: Draft): string {
  if (ending === undefined) return 'error';
  const early = endings.find(([, words]) => words.test(refused ? 'refusal' : ending))?.[0];
  if (early) return early;
  if (toolCalls.size > 0) return 'tool-calls';
  // The server saw the start of a call, and could not parse it.
  return /^(tool_calls|tool_use)$/.test(ending) ? 'malformed-call' : 'stop';
}

export function parsedOrText(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
