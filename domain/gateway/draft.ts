import type { ToolCall } from '../trace/events.js';
import type { Tokens } from '../trace/usage.js';

/** A model's reply, as far as it has been read. */
export interface Draft {
  text: string;
  reasoning: string;
  /** By the provider's index. Input that is streamed gathers in `json`. */
  toolCalls: Map<number, { id: string; name: string; input?: unknown; json?: string }>;
  /** The provider's word for why it ended. Unset until it has. */
  ending?: string | undefined;
  tokens?: Tokens;
}

export function emptyDraft(): Draft {
  return { text: '', reasoning: '', toolCalls: new Map() };
}

export function toolCallsOf(draft: Draft): ToolCall[] {
  return [...draft.toolCalls.values()].map(({ id, name, input, json }) => ({
    id,
    name,
    input: json ? parsedOrText(json) : (input ?? {}),
  }));
}

/** In the words that the `loop` agent's traces use. */
export function finishReasonOf({ ending, toolCalls }: Draft): string {
  if (ending === undefined) return 'error';
  if (/length|max_.*tokens|context_window/i.test(ending)) return 'length';
  if (/filter|refusal|safety|prohibited|blocklist|recitation/i.test(ending)) return 'content-filter';
  return toolCalls.size > 0 ? 'tool-calls' : 'stop';
}

export function parsedOrText(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
